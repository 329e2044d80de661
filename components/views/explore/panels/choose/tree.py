"""The bandwidth tree: the modes at each h or K, merging as it grows, with the present value as a cursor."""

from itertools import pairwise

import numpy as np

from meanshift_lab.components.model import EXTRAS, SWEEPS, Candidates, Request, clustering, dataset
from meanshift_lab.components.ui import by_cluster, charts, marks, scene, still_points
from meanshift_lab.components.views.explore.panels.choose.chart import STABLE, value_axis
from meanshift_lab.components.words import count
from meanshift_lab.core.numerics import principal_axes, seeded, totals
from meanshift_lab.core.selection import Level, StableRange
from meanshift_lab.core.types import Floats

BRANCH = "#6f7fa8"
THINNEST, THICKEST = 0.8, 11
BEND = np.linspace(0, 1, 9)


def heights(tree: tuple[Level, ...]) -> list[Floats]:
    """Where each level's modes are drawn. In one column that is their value.

    In more, branches would cross. So each shares its stretch of the axis among those that merge into it, by their size
    and in their order along the modes' principal axis.
    """
    modes = np.vstack([level.modes for level in tree])
    if modes.shape[1] == 1:
        return [level.modes[:, 0] for level in tree]
    direction = principal_axes(modes).basis[:, 0]
    found: list[Floats] = []
    lows, spans = np.zeros(1), np.ones(1)
    for level in reversed(tree):
        parents = level.parents if found else np.zeros(len(level.parents), dtype=np.intp)
        # The square root leaves room for small clusters.
        room = np.sqrt(level.shares) * (parents >= 0)
        widths = spans[parents] * room / totals(parents.clip(0), room)[parents.clip(0)].clip(1e-300)
        along = level.modes @ direction
        order = np.argsort(np.argsort(along))
        lows = lows[parents] + ((parents[:, None] == parents) & (order[:, None] > order)) @ np.nan_to_num(widths)
        spans = np.where(parents >= 0, widths, np.nan)
        found.append(lows + spans / 2)
    return found[::-1]


def figure(found: Candidates, column_axis: dict[str, object] | None) -> charts.Figure:
    """`column_axis` is the axis of the one column, if there is only one."""
    values, places = [each.value for each in found.tried], heights(found.tree)
    every = np.concatenate(places)
    low, high = (np.nanmin(every), np.nanmax(every)) if column_axis else (0, 1)
    room = float(high - low) or 1.0
    branches = [
        branch
        for level, ends, (own, coarser) in zip(found.tree, pairwise(values), pairwise(places), strict=False)
        for branch in _branches(level, ends, own, coarser, room)
    ]
    y_axis = (column_axis or charts.axis("Modes", showticklabels=False)) | {"showgrid": False, "fixedrange": True}
    return charts.figure(
        [charts.extent([values[0], values[-1]], [low, high])],
        xaxis=value_axis(found) | {"range": (np.log10([values[0], values[-1]]) + np.array([-0.03, 0.03])).tolist()},
        yaxis=y_axis | {"range": [low - 0.04 * room, high + 0.14 * room]},
        shapes=[charts.band(each.low, each.high, _band_name(each), STABLE) for each in found.stable],
        meta=marks.overlay(None, branches),
    )


def _branches(level: Level, ends: tuple[float, float], own: Floats, coarser: Floats, room: float) -> list[marks.Mark]:
    """From each mode's height at one value to its parent's at the next. Those of one thickness are one mark."""
    is_linked = level.parents >= 0
    x = _short(np.geomspace(*ends, len(BEND)), ends[0])
    rise = coarser[level.parents[is_linked]] - own[is_linked]
    y = _short(own[is_linked, None] + rise[:, None] * BEND**2 * (3 - 2 * BEND), room)
    widths = (2 * (THINNEST + THICKEST * level.shares[is_linked] ** 0.7)).round() / 2
    drawn = []
    for width in np.unique(widths).tolist():
        lines = np.pad(y[widths == width], ((0, 0), (0, 1)), constant_values=np.nan)
        drawn.append(marks.curve(np.tile([*x, np.nan], len(lines)), lines.ravel(), BRANCH, width=width))
    return drawn


def _band_name(stable: StableRange) -> str:
    """A narrow band has room only for the number."""
    return count(stable.main_clusters, "cluster") if stable.high > 1.9 * stable.low else str(stable.main_clusters)


def cursor(method: str, value: float | None) -> marks.Mark:
    """At `value`, or unseen until the chart is pressed. Dragging it loads that method."""
    varies = SWEEPS[method].varies
    also = {"method": method, **dict.fromkeys(EXTRAS)}
    return marks.handle(varies, np.nan if value is None else value, whole=varies != "bandwidth", also=also)


def current_picture(request: Request) -> charts.Figure:
    """The stage is out of sight while the cursor is dragged, so its answer is repeated in small."""
    view, colouring = scene(request), by_cluster(request)
    heights = seeded().uniform(-1, 1, len(dataset(request).shown)) if view.is_line else None
    x, y = view.modes_of(clustering(request).run, charts.MOST_CLUSTERS).T
    drawn = [
        still_points(request, colouring.codes, colouring.palette, heights=heights),
        marks.dots(x, y, colouring.palette[: len(x)], size=5, outline=True),
    ]
    layout = {
        name: axis | {"visible": False, "fixedrange": True} for name, axis in view.layout().items() if "axis" in name
    }
    extent = charts.extent(charts.bulk_range(view.start[:, 0]), [-3, 3]) if view.is_line else view.extent()
    return charts.figure([extent], meta=marks.overlay(None, drawn), margin=dict.fromkeys("lrtb", 4), **layout)


def _short(values: Floats, scale: float) -> Floats:
    """With no more digits than a picture needs, which makes the reply a quarter as long."""
    return values.round(3 - int(np.floor(np.log10(scale))))
