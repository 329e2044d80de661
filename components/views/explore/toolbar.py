"""The controls above the stage: what it shows, drawing, and pinning a run."""

from dash import html

from meanshift_lab.components.model import LANDSCAPES
from meanshift_lab.components.ui import action, checkbox, hint, menu, segments, select, sets, slider, typed, when
from meanshift_lab.data.drawing import TOOLS

MAPS = ("plane", "projection", "surface")
"""The kinds of picture that keep distances in both directions."""
HOW = {
    "spray": "Drag to spray points.",
    "erase": "Drag over points to erase them.",
    "outlier": "Click to add one point.",
    "bridge": "Drag a line of points between clusters.",
    "sink": "Drag out a sink to absorb the points that enter it. Drag in one to resize it; click it to remove it.",
}


def buttons() -> html.Div:
    showing = [
        select("colour", "Colour by"),
        select("x", "Across"),
        select("y", "Up"),
        html.Div(
            [html.Span("Landscape"), segments("landscape", "Landscape", LANDSCAPES)],
            className="control",
            **when(picture=MAPS),
        ),
        slider("turn", "Turn", -180, 180, log=False, whole=True, **when(picture="surface")),
        slider("tilt", "Tilt", 15, 85, log=False, whole=True, **when(picture="surface")),
        checkbox("contours", "Contour lines", **when(picture=MAPS)),
        checkbox("basins", "Basins of attraction", **when(has_basins="1")),
        checkbox("arrows", "Mean-shift arrows, shortened", **when(has_arrows="1")),
        checkbox("trails", "Trails"),
        checkbox("ellipses", "1σ and 2σ ellipses", **when(picture=("line", *MAPS))),
        typed("probe", "Probe at", placeholder="x y", keypad="text", **when(takes_probe="1")),
        action("Follow a point, chosen at random", "follow-any", **when(is_picture="0")),
        hint(
            "Click a point to follow it, or anywhere else to drop a probe that you can drag.", **when(takes_probe="1")
        ),
        hint("Click a point to follow it.", **when(takes_probe="0", is_picture="0")),
        hint(
            "Scroll to zoom, drag to pan and double-click to reset.",
            **when(picture=("line", "plane", "projection", "columns")),
        ),
    ]
    return html.Div(
        [
            menu("Show", showing, "show-menu"),
            html.Button(
                "Draw",
                id="draw",
                title="Add or erase points by hand",
                **sets(tool="spray"),
                **when(picture="plane", tool="move"),
            ),
            html.Button("Pin to compare", id="pin", title="Keep this run beside the next, to compare them", **sets()),
        ],
        className="row toolbar",
    )


def tools() -> html.Div:
    drawing = [
        segments("tool", "Drawing tool", TOOLS),
        action("Undo", "undo-stroke", **when(strokes="*")),
        html.Button("Clear", **sets(strokes=None), **when(strokes="*")),
    ]
    return html.Div(
        [
            html.Div(drawing, className="row", **when(tool=TOOLS)),
            html.Button("Remove all", **sets(sinks=None), **when(tool="sink", sinks="*")),
            *(hint(text, **when(tool=tool)) for tool, text in HOW.items()),
            html.Button("Done", className="primary", **sets(tool=None)),
        ],
        className="row tools",
        **when(tool=HOW, picture="plane"),
    )
