"""How the clustered columns are laid on a flat picture. The stage and the panels share it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from meanshift_lab.components.model import (
    AXES,
    POINTS,
    Download,
    Request,
    SettingError,
    cached_on,
    column_name,
    column_position,
    dataset,
)
from meanshift_lab.components.ui import charts, marks
from meanshift_lab.core.numerics import principal_axes
from meanshift_lab.core.types import Floats, Ints

SCENE = (*POINTS, *AXES)
COMPONENTS = ("pc1", "pc2")
SCALED = {"standard": "standardised", "robust": "robustly scaled"}


@dataclass(frozen=True)
class Scene:
    """With one column, the second axis is the caller's to fill."""

    basis: Floats
    offset: Floats
    titles: tuple[str, str]
    choices: tuple[int | str, int | str]
    """The `x` and `y` settings in effect."""
    start: Floats
    """The shown points before they move."""
    identity: str
    """Changes with the table and its axes, and not with a drawing."""

    @property
    def is_line(self) -> bool:
        return len(self.basis) == 1

    def project(self, points: Floats) -> Floats:
        return points @ self.basis - self.offset

    def layout(self) -> dict[str, Any]:
        """Axes of equal scale that zoom and pan, and keep their zoom until the data change."""
        x_title, y_title = self.titles
        return {
            "xaxis": charts.axis(x_title, fixedrange=False),
            "yaxis": charts.axis(y_title, fixedrange=False, scaleanchor=None if self.is_line else "x"),
            "dragmode": "pan",
            "uirevision": self.identity,
        }

    def extent(self) -> dict[str, Any]:
        low, high = self.start.min(axis=0), self.start.max(axis=0)
        return charts.extent([low[0], high[0]], [low[1], high[1]])


@cached_on(*SCENE)
def scene(request: Request) -> Scene:
    settings, source = request.settings, dataset(request)
    prepared = source.prepared
    points, width = prepared.points[source.shown], len(prepared.columns)
    positions = [column_position(source.frame, name) for name in prepared.columns]
    defaults: tuple[int | str, ...] = COMPONENTS if width > 2 else (positions[0], positions[-1])
    x, y = (
        default if chosen == "auto" or width < 3 else chosen
        for chosen, default in zip((settings.x, settings.y), defaults, strict=True)
    )
    principal = principal_axes(points) if width > 2 else None
    units = ", ".join(filter(None, ["log" if prepared.log else "", SCALED.get(prepared.scaling)]))
    basis, offset, titles = np.zeros((width, 2)), np.zeros(2), []
    for index, choice in enumerate((x, y)):
        if principal is not None and isinstance(choice, str):
            component = COMPONENTS.index(choice)
            basis[:, index] = principal.basis[:, component]
            offset[index] = principal.center @ basis[:, index]
            titles.append(f"Principal axis {component + 1} ({principal.explained[component]:.0%} of the variance)")
        elif choice in positions:
            basis[positions.index(int(choice)), index] = 1
            titles.append(charts.plain(column_name(source.frame, int(choice))) + (f" ({units})" if units else ""))
        else:
            raise SettingError(AXES[index], "An axis must be one of the clustered columns.")
    if width == 1:
        basis[:, 1], titles[1] = 0, ""
    identity = request.key("scene", tuple(name for name in SCENE if name != "strokes"))
    return Scene(basis, offset, (titles[0], titles[1]), (x, y), points @ basis - offset, identity)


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
