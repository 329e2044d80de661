"""What a canvas draws over a chart's axes, frame by frame, without the server (assets/canvas/overlay.mjs).

A mark's `x` and `y` are each one sequence, which stays, or one sequence for every frame. Frames of equal length
glide into each other unless `jump=True`. NaN breaks a line. A colour is CSS, or "ink" for the text's colour.
Every mark also takes `axes` (such as "x2y2"), `opacity`, and `when` (the name of a flag in the settings).
"""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from dash import html
from plotly.io.json import to_json_plotly

from meanshift_lab.components.ui.controls import attributes
from meanshift_lab.core.types import Floats, Ints

Mark = dict[str, Any]
NO_REGION = 255


def _mark(kind: str, x: Any, y: Any, colour: Any, **style: Any) -> Mark:
    return {"kind": kind, "x": _lists(x), "y": _lists(y), "colour": colour, **style}


def _lists(values: Any) -> list[Any]:
    if len(values) and np.ndim(values[0]):
        return [_lists(frame) for frame in values]
    return np.asarray(values, dtype=float).tolist()


def curve(x: Any, y: Any, colour: str = "ink", **style: Any) -> Mark:
    """Styles: `width`, `dashed`, `fill` (the opacity inside it), `grow` (one more vertex with each frame)."""
    return _mark("curve", x, y, colour, **style)


def dots(x: Any, y: Any, colour: str | Sequence[str] = "ink", *, size: Any = 3, **style: Any) -> Mark:
    """`size` is a radius in pixels, or radii like `x`. Styles: `symbol` ("diamond", "ring"), `outline`, `grow`."""
    return _mark("dots", x, y, colour, size=_lists(size) if np.iterable(size) else size, **style)


def arrows(x: Any, y: Any, colour: str = "ink", **style: Any) -> Mark:
    """From the first vertex to the second, the third to the fourth, and so on."""
    return _mark("arrows", x, y, colour, **style)


def circle(x: Any, y: Any, radius: Any, colour: str = "ink", **style: Any) -> Mark:
    """One circle in the axes' units: numbers, or a number for every frame. Styles as for `curve`."""
    x, y, radius = (np.atleast_1d(value)[:, None] for value in np.broadcast_arrays(x, y, radius))
    return _mark("circle", x, y, colour, size=_lists(radius), **style)


def ellipse(x: Any, y: Any, covariances: Floats, colour: str = "ink", **style: Any) -> Mark:
    """One standard deviation about a centre, with a 2 x 2 covariance for every frame. Styles as for `curve`."""
    variances, axes = np.linalg.eigh(covariances)
    # Unlike the axes themselves, the symmetric square root glides from one frame to the next.
    roots = axes * np.sqrt(variances.clip(0))[:, None] @ axes.mT
    size = _lists(roots[:, [0, 0, 1], [0, 1, 1]])
    return _mark("ellipse", np.c_[x], np.c_[y], colour, size=size, **style)


def labels(x: Any, y: Any, texts: Sequence[str], **style: Any) -> Mark:
    """One that would cover an earlier one is left out."""
    return _mark("labels", x, y, "ink", texts=list(texts), **style)


def cursor(x: Any) -> Mark:
    """A vertical line at each frame's `x`. A click on the chart jumps to the nearest frame."""
    return _mark("cursor", np.asarray(x, dtype=float)[:, None], [], "ink")


def curtain(x: Any) -> Mark:
    """While the answer is hidden, this covers the chart to the right of each frame's `x`, but for half a unit."""
    return _mark("curtain", np.asarray(x, dtype=float)[:, None] + 0.5, [], "ink", when="hide_answer")


def handle(setting: str, x: float, y: float | None = None, **style: Any) -> Mark:
    """Dragging it changes a setting to its place. Without `y` it is a vertical line, and the setting is its `x`.

    Styles: `whole` (round `x`), `also` (more changes of settings).
    """
    return _mark("handle", [x], [] if y is None else [y], "ink", setting=setting, **style)


def pack_grids(grids: Any, rim: int) -> bytes:
    """Each frame's 8-bit values at `[i, j]`, deflated. The outermost nodes become `rim`, which closes every outline."""
    inner = np.array(grids, dtype=np.uint8).mT[:, 1:-1, 1:-1]
    return zlib.compress(np.pad(inner, ((0, 0), (1, 1), (1, 1)), constant_values=rim).tobytes(), 4)


def field(url: str, x: Floats, y: Floats, colour: str, **style: Any) -> Mark:
    """Contours of heights on evenly spaced axes, fetched as `pack_grids` made them, with a rim of 0.

    A value is 255 times the square root of its share of the greatest height. Styles: `fill` (the opacity that each
    contour adds), `lines` (inked), `surface` (in relief, with all the chart's marks laid on it).
    """
    return _mark("field", x[[0, -1]], y[[0, -1]], colour, url=url, shape=[len(x), len(y)], **style)


def regions(url: str, x: Floats, y: Floats, palette: Sequence[str]) -> Mark:
    """As `field`, but each value is a place in the palette, or `NO_REGION`, which is also the rim."""
    return _mark("regions", x[[0, -1]], y[[0, -1]], list(palette), url=url, shape=[len(x), len(y)])


def pictures(url: str, lengths: Sequence[int], width: int, height: int, **style: Any) -> Mark:
    """A PNG or JPEG for every frame, with its lower left corner at 0. `url` gives the files end to end."""
    return _mark("pictures", [0, width], [0, height], "ink", url=url, lengths=list(lengths), **style)


def pack_paths(rows: Ints, frames: Floats, origin: Floats) -> bytes:
    """Row numbers, then for each frame every x and every y. Offsets from `origin` keep their digits in 32 bits."""
    offsets = (frames - origin).astype("<f4").transpose(0, 2, 1)
    return rows.astype("<u4").tobytes() + offsets.tobytes()


def points(url: str, origin: Floats, colours: Ints, palette: Sequence[str], **style: Any) -> Mark:
    """Up to 100,000 moving points, fetched from `url` as `pack_paths` made them.

    `colours` index the palette, which is in hex, once or for every frame. Styles: `paths` (trails and starting places),
    `describe` (an address for hover), `pick` (a setting for the row that is clicked), `drop` (one for the place of any
    other click).
    """
    codes = [base64.b64encode(each.astype(np.uint8).tobytes()).decode() for each in np.atleast_2d(colours)]
    return {
        "kind": "points",
        "url": url,
        "origin": origin.tolist(),
        "colours": codes if colours.ndim > 1 else codes[0],
        "palette": list(palette),
        **style,
    }


def frames(
    identity: str, names: Sequence[str], *, values: Sequence[int] | None = None, start: int | None = None
) -> dict[str, Any]:
    """A timeline's frames, with a name to show for each. It goes to `start` (the last) when `identity` changes.

    `values` are what the link's `step` calls them; by default they count from 0.
    """
    values = range(len(names)) if values is None else values
    start = len(names) - 1 if start is None else start
    return {"identity": identity, "names": list(names), "values": [int(value) for value in values], "start": start}


def overlay(
    timeline: str | None,
    marks: Sequence[Mark],
    *,
    frames: dict[str, Any] | None = None,
    captions: Mapping[str, Sequence[str]] | None = None,
    **more: Any,
) -> dict[str, Any]:
    """A figure's `meta`. One overlay on a timeline gives its `frames`. `captions` fill empty elements, by id."""
    return {"timeline": timeline, "marks": list(marks), "frames": frames, "captions": dict(captions or {}), **more}


def layer(name: str, chart: str) -> html.Div:
    """Holds more marks for another feed's chart, drawn while it is visible. Its output is "<name>.data-layer"."""
    return html.Div(id=name, **attributes(data_layer_of=chart, data_layer=json.dumps(None)))


def layer_data(marks: Sequence[Mark], captions: Mapping[str, Sequence[str]] | None = None) -> str:
    return str(to_json_plotly({"marks": list(marks), "captions": dict(captions or {})}))
