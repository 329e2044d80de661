"""Several plots, one above the other, that share their horizontal axis."""

from collections.abc import Mapping
from typing import Any

from components import charts

PLOT_SHARE = 0.8
"""Of each plot's height. The rest holds its title."""


def y_name(index: int) -> str:
    return f"y{index + 1}" if index else "y"


def stacked(x_axis: dict[str, Any], plots: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """A figure's layout, from each plot's title and the options of its vertical axis, top first."""
    layout: dict[str, Any] = {"xaxis": x_axis | {"anchor": y_name(len(plots) - 1)}, "annotations": []}
    for index, (title, options) in enumerate(plots.items()):
        bottom = (len(plots) - 1 - index) / len(plots)
        top = bottom + PLOT_SHARE / len(plots)
        layout[y_name(index).replace("y", "yaxis")] = charts.axis(domain=[bottom, top], **options)
        layout["annotations"].append(charts.heading(title, top))
    return layout
