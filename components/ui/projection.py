"""How the points are laid on a flat picture. The stage and the panels share it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.model import (
    AXES,
    POINTS,
    Dataset,
    Download,
    Request,
    SettingError,
    cached_on,
    column_name,
    column_position,
    dataset,
)
from meanshift_lab.components.ui import charts, marks
from meanshift_lab.components.ui.units import own_units
from meanshift_lab.core.numerics import principal_axes
from meanshift_lab.core.types import Floats, Ints

SCENE = (*POINTS, *AXES)
COMPONENTS = ("pc1", "pc2")
Choice = int | str
"""A column's position, one of `COMPONENTS`, or "auto"."""


@dataclass(frozen=True)
class Scene:
    """A linear view of the points, in the clustered units. With one column, the second axis is the caller's to fill."""

    basis: Floats
    offset: Floats
    axes: tuple[dict[str, Any], dict[str, Any]]
    choices: tuple[Choice, Choice]
    """The `x` and `y` settings in effect."""
    start: Floats
    """The shown points before they move."""
    identity: str
    """Changes with the table and its axes, and not with a drawing."""

    @property
    def is_line(self) -> bool:
        return len(self.basis) == 1

    @property
    def keeps_distances(self) -> bool:
        """Whether a ball around a point is drawn as a circle."""
        return True

    @property
    def is_plane(self) -> bool:
        """Whether a place in the picture is a point, so that points and sinks can be drawn on it."""
        return self.keeps_distances and np.array_equal(self.basis, np.eye(2)) and not self.offset.any()

    def project(self, points: Floats, rows: Ints | None = None) -> Floats:
        """`rows` says whose positions these are."""
        return points @ self.basis - self.offset

    def modes_of(self, run: core.Run, most: int) -> Floats:
        return self.project(run.modes[:most])

    def layout(self) -> dict[str, Any]:
        """Axes that zoom and pan, and keep their zoom until the data change."""
        x, y = ({**axis} for axis in self.axes)
        if self.keeps_distances and not self.is_line:
            y |= {"scaleanchor": "x", "scaleratio": x.get("units", [1])[0] / y.get("units", [1])[0]}
        return {"xaxis": x, "yaxis": y, "dragmode": "pan", "uirevision": self.identity}

    def extent(self) -> dict[str, Any]:
        x, y = (charts.bulk_range(values) for values in self.start.T)
        return charts.extent(x, y)

    def count_outside(self) -> int:
        """How many shown points lie beyond `extent`."""
        low, high = np.transpose([charts.bulk_range(values) for values in self.start.T])
        return int(((self.start < low) | (self.start > high)).any(axis=1).sum())


@dataclass(frozen=True)
class ColumnScene(Scene):
    """A view in which an axis is a column of the table that is no direction among the points."""

    prepared: data.Prepared
    moving: dict[int, int]
    """By axis, the position in `prepared.columns` of a column that can be recovered from a moved point."""
    fixed: dict[int, Floats]
    """By axis, every point's value in any other column."""

    @property
    def is_line(self) -> bool:
        return False

    @property
    def keeps_distances(self) -> bool:
        return False

    def project(self, points: Floats, rows: Ints | None = None) -> Floats:
        flat = super().project(points)
        for axis, column in self.moving.items():
            flat[..., axis] = self.prepared.to_original(points)[..., column]
        for axis, values in self.fixed.items():
            flat[..., axis] = np.nan if rows is None else values[rows]
        return flat

    def modes_of(self, run: core.Run, most: int) -> Floats:
        """Along a fixed axis, a mode is drawn at its cluster's median."""
        flat = super().modes_of(run, most)
        for axis, values in self.fixed.items():
            for cluster in range(len(flat)):
                if len(own := values[(run.labels == cluster) & np.isfinite(values)]):
                    flat[cluster, axis] = np.median(own)
        return flat


@cached_on(*SCENE)
def scene(request: Request) -> Scene:
    """The chosen view if it is linear, and else the default one. Windows and ellipses can be drawn on it."""
    source, chosen = dataset(request), _chosen(request)
    is_linear = all(isinstance(choice, str) or choice in _directions(source) for choice in chosen)
    return _linear_scene(request, chosen if is_linear else _defaults(source))


@cached_on(*SCENE)
def stage_scene(request: Request) -> Scene:
    """The chosen view, on which any numeric column can be an axis."""
    source, chosen = dataset(request), _chosen(request)
    prepared, own = source.prepared, _directions(source)
    if prepared.coordinates and len(prepared.axes) == 3 and not own and chosen == ("auto", "auto"):
        # A flat view of the whole globe would lay one hemisphere over the other.
        north, east = (column_position(source.frame, name) for name in prepared.coordinates)
        chosen = (east, north)
    columns = {axis: choice for axis, choice in enumerate(chosen) if isinstance(choice, int) and choice not in own}
    if not columns:
        return scene(request)
    x, y = (default if axis in columns else chosen[axis] for axis, default in enumerate(_defaults(source)))
    linear = _linear_scene(request, (x, y), is_line=False)
    is_invertible = prepared.scaling != "rows" and len(prepared.columns) <= len(prepared.axes)
    axes, moving, fixed = list(linear.axes), {}, {}
    for axis, position in columns.items():
        name = column_name(source.frame, position)
        if source.table.columns[position].kind != "number":
            raise SettingError(AXES[axis], "An axis must be a column of numbers.")
        axes[axis] = charts.axis(charts.plain(name), fixedrange=False)
        if is_invertible and name in prepared.columns:
            moving[axis] = prepared.columns.index(name)
        else:
            values = source.numbers(position)
            fixed[axis] = np.where(np.isfinite(values), values, np.nan)
    shared: dict[str, Any] = vars(linear) | {"axes": tuple(axes), "choices": chosen}
    view = ColumnScene(**shared, prepared=prepared, moving=moving, fixed=fixed)
    return replace(view, start=view.project(prepared.points[source.shown], source.shown))


def _directions(source: Dataset) -> dict[int, int]:
    """For each column of the table that is an axis of the points, which one."""
    columns = source.prepared.columns if source.prepared.is_columnwise else ()
    return {column_position(source.frame, name): index for index, name in enumerate(columns)}


def _defaults(source: Dataset) -> tuple[Choice, Choice]:
    prepared, own = source.prepared, list(_directions(source))
    if own and prepared.coordinates:
        north, east = (column_position(source.frame, name) for name in prepared.coordinates)
        return east, north
    if source.picture and len(own) == 3 and prepared.columns == source.picture.channels:
        # Lightness goes up, against whichever of the other two varies more.
        return own[1 + int(prepared.points[source.shown, 1:].var(axis=0).argmax())], own[0]
    if len(prepared.axes) > 2 and prepared.scaling != "globe":
        return "pc1", "pc2"
    return (own[0], own[-1]) if own else ("auto", "auto")


def _chosen(request: Request) -> tuple[Choice, Choice]:
    source, settings = dataset(request), request.settings
    unset = ("auto", *COMPONENTS) if len(source.prepared.axes) == 1 else ("auto",)
    x, y = _defaults(source)
    return x if settings.x in unset else settings.x, y if settings.y in unset else settings.y


def _linear_scene(request: Request, choices: tuple[Choice, Choice], *, is_line: bool = True) -> Scene:
    source = dataset(request)
    prepared, own = source.prepared, _directions(source)
    points, width = prepared.points[source.shown], len(prepared.axes)
    principal = principal_axes(points) if set(choices) & set(COMPONENTS) else None
    basis, offset, axes = np.zeros((width, 2)), np.zeros(2), []
    for axis, choice in enumerate(choices):
        if principal is not None and choice in COMPONENTS:
            component = COMPONENTS.index(choice)
            basis[:, axis] = principal.basis[:, component]
            offset[axis] = principal.center @ basis[:, axis]
            title = f"Principal axis {component + 1} ({principal.explained[component]:.0%} of the variance)"
            axes.append(charts.axis(title, fixedrange=False))
        else:
            index = own[choice] if isinstance(choice, int) else min(axis, width - 1)
            basis[index, axis] = 1
            axes.append(own_units(prepared, index, charts.bulk_range(points[:, index])))
    if width == 1 and is_line:
        basis[:, 1], axes[1] = 0, charts.axis("", fixedrange=False)
    identity = request.key("scene", tuple(name for name in SCENE if name != "strokes"))
    return Scene(basis, offset, (axes[0], axes[1]), choices, points @ basis - offset, identity)


def still_points(
    request: Request, colours: Ints, palette: list[str], *, heights: Floats | None = None, **style: Any
) -> marks.Mark:
    """The shown points where they start, for a panel's picture. One column is spread out by `heights`."""
    view, shown = scene(request), dataset(request).shown
    start = view.start if heights is None else np.column_stack([view.start[:, 0], heights])
    origin = np.median(start[:1000], axis=0)
    name = "still points" if heights is None else f"spread points {hash(heights.tobytes())}"
    url = request.publish(name, SCENE, lambda: Download(marks.pack_paths(shown, start[None], origin)))
    return marks.points(url, origin, colours, palette, **style)
