"""Points sprayed onto two prepared columns, or erased from them. A drawing is its strokes, so a link can hold it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from .column_patterns import Floats
from .messages import counted
from .preparing import Prepared
from .table import Table

TOOLS = {"spray": "Spray", "erase": "Erase", "outlier": "Outlier", "bridge": "Bridge"}
SPRAYED_AT_A_VERTEX = 10
BRIDGE_POINTS_IN_A_RADIUS = 5
MOST_IN_A_BRIDGE = 500


def draw(
    table: Table,
    prepared: Prepared,
    strokes: Sequence[Sequence[Any]],
    *,
    progress: Callable[[float], None] | None = None,
) -> tuple[Table, Prepared]:
    """Spray points onto two prepared columns, or erase some.

    Parameters
    ----------
    table : Table
        As it was loaded.
    prepared : Prepared
        The points that were clustered.
    strokes : sequence of (tool, radius, x, y, x, y, ...)
        In the clustered units, which drawing does not change.
    progress : callable, optional
        Called with the fraction done. Raise from it to stop.

    Returns
    -------
    table : Table
        With a further row for each drawn point. Erased rows stay in it.
    prepared : Prepared
        The points after the strokes.

    Examples
    --------
    >>> table = data.load_sample("moons", size=400)
    >>> table, prepared = data.draw(table, data.prepare(table.frame, ["x", "y"]), [("outlier", 0.1, 5, 5)])
    >>> len(prepared.points)
    401
    """
    if len(prepared.columns) != 2:
        raise ValueError("Drawing needs exactly two clustered columns.")
    if len(prepared.axes) != 2:
        raise ValueError("These places are too far apart for a flat map to draw on. Choose the scaling “none”.")
    points = prepared.points
    kept = np.ones(len(points), dtype=bool)
    for seed, (tool, radius, *coordinates) in enumerate(strokes):
        if progress:
            progress(seed / len(strokes))
        vertices = np.reshape(np.asarray(coordinates, dtype=float), (-1, 2))
        if tool == "erase":
            kept &= ~_is_near(points, vertices, radius)
        else:
            added = _new_points(tool, vertices, radius, RandomState(seed))
            points = np.vstack([points, added])
            kept = np.concatenate([kept, np.ones(len(added), dtype=bool)])
    if kept.sum() < 2:
        raise ValueError("That would erase nearly every point. Clustering needs at least 2.")
    own, drawn = np.split(kept, [len(prepared.points)])
    new_points = points[len(own) :][drawn]
    new_rows = pd.DataFrame(prepared.to_original(new_points), columns=list(prepared.columns))
    weights, erased = prepared.weights, int((~own).sum())
    changes = ((len(new_points), "point", "drawn"), (erased, "row", "erased"))
    rows = np.concatenate([prepared.rows[own], len(table.frame) + np.arange(len(new_points))])
    return replace(table, frame=pd.concat([table.frame, new_rows], ignore_index=True)), replace(
        prepared,
        points=points[kept],
        rows=rows,
        index=pd.Index(rows),
        filled=np.concatenate([prepared.filled[own], np.zeros(len(new_points), dtype=bool)]),
        left_out=prepared.left_out + erased,
        weights=None if weights is None else np.concatenate([weights[own], np.ones(len(new_points))]),
        notes=(*prepared.notes, *(f"{counted(n, noun)} {verb}." for n, noun, verb in changes if n)),
    )


def _new_points(tool: str, vertices: Floats, radius: float, random: RandomState) -> Floats:
    if tool == "outlier":
        return vertices[-1:]
    if tool == "spray":
        centres = np.repeat(vertices, SPRAYED_AT_A_VERTEX, axis=0)
        return centres + random.normal(0, radius / 2, centres.shape)
    if tool == "bridge":
        radii = float(np.linalg.norm(vertices[-1] - vertices[0])) / radius
        line = np.linspace(vertices[0], vertices[-1], int(min(2 + radii * BRIDGE_POINTS_IN_A_RADIUS, MOST_IN_A_BRIDGE)))
        return line + random.normal(0, radius / 8, line.shape)
    raise ValueError(f"There is no drawing tool {tool!r}. Choose one of {', '.join(TOOLS)}.")


def _is_near(points: Floats, vertices: Floats, radius: float) -> np.typing.NDArray[np.bool_]:
    """Which points lie within `radius` of the line through the vertices."""
    near = np.zeros(len(points), dtype=bool)
    x, y = np.ascontiguousarray(points.T)
    low, high = vertices.min(axis=0) - radius, vertices.max(axis=0) + radius
    in_box = np.flatnonzero((x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]))
    # With the points in order across, each segment looks only at its own strip of them.
    order = in_box[np.argsort(x[in_box])]
    x, y = x[order], y[order]
    for start, end in pairwise([vertices[0], *vertices]):
        segment, low, high = end - start, np.minimum(start, end) - radius, np.maximum(start, end) + radius
        first, last = np.searchsorted(x, low[0]), np.searchsorted(x, high[0], side="right")
        rows = order[first:last][(y[first:last] >= low[1]) & (y[first:last] <= high[1])]
        rows = rows[~near[rows]]
        offsets = points[rows] - start
        along = np.clip(offsets @ segment / (segment @ segment or 1), 0, 1)
        near[rows] = np.linalg.norm(offsets - along[:, None] * segment, axis=1) <= radius
    return near
