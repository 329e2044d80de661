"""The prepared points, and the way back to the table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..column_patterns import Floats
from ..messages import counted, listed
from ..table import Table
from ..transforms import ColumnScaling, Logarithm, Step


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """Points to cluster, and the way back to the table.

    Attributes
    ----------
    points : ndarray of shape (n, d)
        The values after the transform.
    rows : ndarray of int
        Each point's position in the frame.
    index : pandas.Index
        Each point's label in the frame's index, by which results are joined to the frame.
    columns : tuple of str
        The table's columns that were used. On the globe, and for a wide table, they need not number d.
    axes : tuple of str
        A name for each of the d columns of `points`, which says what was done to it.
    scaling, log : str and bool
        What was applied.
    weights : ndarray or None
        Each point's frequency.
    left_out : int
        The number of the frame's other rows.
    filled : ndarray of bool
        Whether a gap of each point was filled.
    coordinates : (str, str) or None
        The latitude and the longitude, if they are among `columns`.
    notes : tuple of str
        What was decided, in sentences.
    center, scale : ndarray
        What was subtracted from each of `columns` after any logarithm, and what it was then divided by.

    Examples
    --------
    >>> table = data.load_table(b"name;x\\na;1,5\\nb;2,5\\n")
    >>> prepared = data.prepare(table.frame, scaling="standard")
    >>> prepared.axes, prepared.to_original([0]).tolist()
    (('x (standardised)',), [2.0])
    """

    points: Floats
    rows: NDArray[np.intp]
    index: pd.Index
    columns: tuple[str, ...]
    axes: tuple[str, ...]
    scaling: str
    log: bool
    weights: Floats | None
    left_out: int
    filled: NDArray[np.bool_]
    coordinates: tuple[str, str] | None
    notes: tuple[str, ...]
    center: Floats
    scale: Floats
    _steps: tuple[Step, ...]
    _medians: Floats | None = None
    """What fills each column's gaps, here and in new rows."""

    def __repr__(self) -> str:
        return f"Prepared({len(self.points)} rows of {listed(list(self.axes))}; {self.left_out} left out)"

    @property
    def nbytes(self) -> int:
        held = (value for owner in (self, *self._steps) for value in vars(owner).values())
        return sum(value.nbytes for value in held if isinstance(value, np.ndarray | pd.Index))

    @property
    def is_columnwise(self) -> bool:
        """Whether each axis is an increasing function of its own column alone."""
        return all(isinstance(step, Logarithm | ColumnScaling) for step in self._steps)

    def to_original(self, points: ArrayLike) -> Floats:
        """Values of `columns` for points, which have the axes along their last dimension.

        Standardised rows come back with a typical row's mean and spread, and a reduced table without what its dropped
        axes held.
        """
        values = np.array(points, dtype=np.float64)
        for step in reversed(self._steps):
            values = step.backward(values)
        return values

    def from_original(self, values: ArrayLike) -> Floats:
        """Points for values of `columns`. A value that has no logarithm gives NaN or minus infinity."""
        points = np.array(values, dtype=np.float64)
        for step in self._steps:
            points = step.forward(points)
        return points


def left_out_line(table: Table, prepared: Prepared) -> str:
    """One line that names whatever in the file was not clustered, to stand beside the result.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.

    Returns
    -------
    str
        Empty if nothing was left out.

    Examples
    --------
    >>> table = data.load_table(b"Survey\\nname;x\\na;1,5\\nb;2,5\\nc;\\n")
    >>> data.left_out_line(table, data.prepare(table.frame))
    'Left out: the column “name”; 1 row of data; 1 line above the table.'
    """
    used = set(prepared.columns)
    # Numeric columns first, since those are the ones that a user may have expected to be clustered.
    unused = sorted((each for each in table.columns if each.name not in used), key=lambda each: each.kind != "number")
    parts = [f"the column{'s' * (len(unused) > 1)} {listed([each.name for each in unused])}"] * bool(unused)
    parts += [f"{counted(prepared.left_out, 'row')} of data"] * bool(prepared.left_out)
    parts += table.report.omitted
    return f"Left out: {'; '.join(parts)}." if parts else ""
