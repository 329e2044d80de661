"""From a PNG or JPEG file to a `Picture`."""

from __future__ import annotations

import io
import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from ..column_roles import describe_columns
from ..messages import counted
from ..report import Report
from .lab import to_lab
from .picture import COLOURS, POSITION, Picture

KEPT_PIXELS = 160_000
"""A larger picture is scaled down to about this many."""
MOST_PIXELS = 80_000_000
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"


def is_picture(raw: bytes) -> bool:
    """Whether `load_table` will read a file as a `Picture`.

    Parameters
    ----------
    raw : bytes
        The file, or its first bytes.

    Returns
    -------
    bool
        True for a PNG or a JPEG.

    Examples
    --------
    >>> data.is_picture(data.load_sample("astronaut").raw), data.is_picture(b"x,y")
    (True, False)
    """
    return raw.startswith((_PNG, _JPEG))


def read_picture(raw: bytes, name: str) -> Picture:
    notes: list[str] = []
    try:
        # These read only the header. Image.open would apply a limit of its own first, in words meant for programmers.
        image = (PngImageFile if raw.startswith(_PNG) else JpegImageFile)(io.BytesIO(raw))
        if image.width * image.height > MOST_PIXELS:
            raise ValueError(
                f"The picture is {image.width:,} × {image.height:,} pixels, and the limit is {MOST_PIXELS:,} in all. "
                "Save a smaller copy."
            )
        rgb, is_opaque = _decoded(image, notes)
    except (OSError, SyntaxError):
        raise ValueError("The picture is damaged or cut short. Save it again as a PNG or a JPEG.") from None
    (height, width), (y, x) = is_opaque.shape, np.nonzero(is_opaque)
    if len(x) < 2:
        raise ValueError(f"The picture has {counted(len(x), 'pixel')} that can be seen. Clustering needs at least 2.")
    if len(x) < is_opaque.size:
        notes.append(f"Left out {counted(is_opaque.size - len(x), 'transparent pixel')}.")
    frame = pd.DataFrame(dict(zip((*COLOURS, *POSITION), (*to_lab(rgb[is_opaque]).T, x, y), strict=True)))
    report = Report(f"{width:,} × {height:,} pixels in L*a*b*, from a {image.format} picture.", tuple(notes))
    return Picture(name, raw, frame, describe_columns(frame), report, width=width, height=height)


def _decoded(image: Image.Image, notes: list[str]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The upright, scaled picture as sRGB in 8 or 16 bits, and which pixels are at least half opaque."""
    whole, profile = image.size, image.info.get("icc_profile")
    size = _kept_size(*whole)
    image.draft(None, size)  # A JPEG can be decoded at a fraction of its size.
    is_turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    ImageOps.exif_transpose(image, in_place=True)
    whole, size = (whole[::-1], size[::-1]) if is_turned else (whole, size)
    if size != whole:
        notes.append("Scaled down from {:,} × {:,} to {:,} × {:,} pixels.".format(*whole, *size))
    if image.mode == "I;16":
        return _deep_grey(image, size)
    if image.mode != "CMYK":
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image = image.resize(size, Image.Resampling.BOX)
    is_opaque = np.asarray(image.convert("RGBA"))[..., 3] >= 128
    if profile:
        # A viewer ignores a profile that is broken or is for another kind of picture.
        with suppress(ImageCms.PyCMSError):
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
                or image
            )
    return np.asarray(image.convert("RGB")), is_opaque


def _kept_size(width: int, height: int) -> tuple[int, int]:
    scale = min(1, math.sqrt(KEPT_PIXELS / (width * height)))
    across, down = (min(KEPT_PIXELS, max(1, round(side * scale))) for side in (width, height))
    return across, down


def _deep_grey(image: Image.Image, size: tuple[int, int]) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """Pillow's conversion would clip 16-bit grey at 255."""
    values = np.asarray(image)
    is_opaque = values != image.info.get("transparency", -1)
    grey, opacity = (
        np.asarray(Image.fromarray(each.astype(np.float32)).resize(size, Image.Resampling.BOX))
        for each in (values * is_opaque, is_opaque)
    )
    return np.dstack([(grey / opacity.clip(0.5)).round().astype(np.uint16)] * 3), opacity >= 0.5
