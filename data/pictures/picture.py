"""A picture as a table, and the pictures that are made from its rows."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..column_roles import Floats
from ..table import Table
from .lab import from_lab

COLOURS = ("L*", "a*", "b*")
POSITION = ("x", "y")
NO_LABEL = 2**16 - 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture(Table):
    """A table with a row for each pixel that is not transparent, in reading order.

    Attributes
    ----------
    name, raw, columns, report, origin
        As in `Table`.
    frame : pandas.DataFrame
        The colour as "L*", "a*" and "b*", and the place as "x" and "y", in pixels from the top left.
    width, height : int
        After any turning and scaling.

    Examples
    --------
    >>> picture = data.load_sample("astronaut")
    >>> run = core.segment(picture.colours, pixels=picture.pixels, spatial_bandwidth=12)
    >>> picture.painted(run.modes[run.labels])[:4]
    b'\\x89PNG'
    """

    width: int
    height: int

    @property
    def colours(self) -> Floats:
        return self.frame[list(COLOURS)].to_numpy()

    @property
    def pixels(self) -> NDArray[np.intp]:
        return self.frame[list(POSITION)].to_numpy(dtype=np.intp)

    @property
    def channels(self) -> tuple[str, ...]:
        """The columns to cluster: lightness alone, if the picture is grey."""
        return COLOURS if self.colours[:, 1:].any() else COLOURS[:1]

    def painted(self, colours: Floats, codes: ArrayLike | None = None, *, lossy: bool = False) -> bytes:
        """A PNG of a colour in L*a*b* for each row, or of `colours[codes]`.

        With `lossy`, a picture that has no transparent pixel is a JPEG, which is smaller and much quicker to make.
        """
        rgb = from_lab(colours) if codes is None else from_lab(colours).take(np.asarray(codes), axis=0)
        if len(self.frame) < self.width * self.height:
            return self._file(np.pad(rgb, ((0, 0), (0, 1)), constant_values=255), 0, format="PNG", compress_level=3)
        return self._file(rgb, 0, **({"format": "JPEG", "quality": 82} if lossy else {"format": "PNG"}))

    def mask(self, labels: ArrayLike) -> bytes:
        """A 16-bit grey PNG of the rows' labels. Transparent pixels, and those labelled -1, are 65,535."""
        codes = np.asarray(labels)
        if codes.max() >= NO_LABEL:
            raise ValueError(f"A mask holds at most {NO_LABEL:,} labels. Use a larger bandwidth, or export the table.")
        return self._file(codes.astype(np.uint16), NO_LABEL, format="PNG")

    def _file(self, values: NDArray[Any], blank: int, **options: Any) -> bytes:
        if len(values) != len(self.frame):
            raise ValueError(f"Give a value for each of the picture's {len(self.frame):,} rows, not {len(values):,}.")
        shape = (self.height, self.width, *values.shape[1:])
        if len(values) == self.height * self.width:
            grid = values.reshape(shape)
        else:
            grid = np.full(shape, blank, dtype=values.dtype)
            grid[tuple(self.pixels.T[::-1])] = values
        file = io.BytesIO()
        Image.fromarray(grid).save(file, **options)
        return file.getvalue()
