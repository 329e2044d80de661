"""A picture beside its pixels in colour space. At each step a pixel has the colour that it has moved to."""

from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core, data
from meanshift_lab.components.model import RUN, Download, Request, cached_on, clustering, dataset
from meanshift_lab.components.ui import MOST_CLUSTERS, Colouring, charts, marks
from meanshift_lab.components.words import amount
from meanshift_lab.core.numerics import Pool, compact, members, pool_rows
from meanshift_lab.core.types import Floats, Ints
from meanshift_lab.data.pictures import COLOURS, from_lab

AXES = "x3y3"
MOST_IN_LEGEND = 3
OWN_COLOURS = 200
"""The pixels in colour space are drawn in about this many colours."""
BACKDROP = "rgba(128, 132, 140, 0.3)"
"""Behind the pixels, so that white ones and black ones both show."""


def _picture(request: Request) -> data.Picture:
    if (picture := dataset(request).picture) is None:
        raise ValueError("The data are not a picture. Choose a PNG or JPEG file first.")
    return picture


def _colours(request: Request, places: Floats, codes: Ints) -> tuple[Floats, Ints]:
    """The L*a*b* of the places that are in use, and each point's code among them.

    A channel that was not clustered is the mean of the place's pixels.
    """
    prepared, used = dataset(request).prepared, compact(codes)
    moved = dict(zip(prepared.columns, prepared.to_original(places[codes[members(used)]]).T, strict=True))
    if missing := [name for name in COLOURS if name not in moved]:
        own = _picture(request).frame[missing].to_numpy()[prepared.rows]
        moved |= zip(missing, Pool.of(own, np.ones(len(own)), used).points.T, strict=True)
    return np.column_stack([moved[name] for name in COLOURS]), used


def _painted(request: Request, places: Floats, codes: Ints, *, lossy: bool = False) -> bytes:
    """A pixel that was left out of the clustering keeps its colour."""
    picture, rows = _picture(request), dataset(request).prepared.rows
    colours, codes = _colours(request, places, codes)
    if len(rows) < len(picture.frame):
        every = picture.colours.copy()
        every[rows] = colours[codes]
        return picture.painted(every, lossy=lossy)
    return picture.painted(colours, codes, lossy=lossy)


def segmented(request: Request) -> bytes:
    """A PNG in which each pixel has its cluster's colour."""
    run = clustering(request).run
    return _painted(request, run.modes, run.labels)


def label_mask(request: Request) -> bytes:
    labels = np.full(len(_picture(request).frame), -1)
    labels[dataset(request).prepared.rows] = clustering(request).run.labels
    return _picture(request).mask(labels)


def _frame(request: Request, step: int) -> bytes:
    request.progress(0.0)
    found, picture = clustering(request), _picture(request)
    if step == found.run.answer_step:
        return segmented(request)
    if step == 0:
        return picture.painted(picture.colours, lossy=True)
    if isinstance(fit := found.result, core.Fit):
        return _painted(request, fit.mixtures[step].centers, fit.assign(fit.run.points, step), lossy=True)
    frame = found.run.frame(step)
    return _painted(request, frame.places, frame.place_of(), lossy=True)


def picture_mark(request: Request, steps: Ints) -> marks.Mark:
    name, picture = f"picture {steps.tolist()}", _picture(request)
    files = request.cached(name, RUN, lambda own: [_frame(own, step) for step in steps.tolist()])
    url = request.publish(name, RUN, lambda: Download(b"".join(files)))
    return marks.pictures(url, [len(file) for file in files], picture.width, picture.height, axes=AXES)


def make_room(picture: data.Picture, layout: dict[str, Any], *, is_narrow: bool) -> dict[str, Any]:
    """Moves the points' axes aside for the picture's, or down if the stage `is_narrow`. Gives the picture's trace."""
    own, rest = ([0.5, 1], [0, 0.47]) if is_narrow else ([0, 0.6], [0.69, 1])
    # The room that is left is too narrow for axes of equal scale.
    layout["yaxis"] = {key: value for key, value in layout["yaxis"].items() if not key.startswith("scale")}
    letter = "y" if is_narrow else "x"
    for name in (f"{letter}axis", f"{letter}axis2"):
        if name in layout:
            layout[name]["domain"] = np.interp(layout[name].get("domain", [0, 1]), [0, 1], rest).tolist()
    for each, other, length in (("x", "y", picture.width), ("y", "x", picture.height)):
        domain = own if each == letter else [0, 1]
        layout[f"{each}axis3"] = {"visible": False, "anchor": f"{other}3", "domain": domain, "range": [0, length]}
    layout["xaxis3"] |= {"constrain": "domain", "fixedrange": True}
    layout["yaxis3"] |= {"constrain": "domain", "fixedrange": True, "scaleanchor": "x3"}
    box = {"type": "rect", "layer": "below", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
    layout["shapes"] = [
        box | {"xref": "x domain", "yref": "y domain", "fillcolor": BACKDROP, "line": {"width": 0}},
        box | {"xref": "x3 domain", "yref": "y3 domain", "line": {"color": charts.GREY, "width": 2}},
    ]
    layout["margin"] = {"l": 48 if is_narrow else 2, "r": 4, "t": 8, "b": 38}
    return charts.extent([0, picture.width], [0, picture.height], xaxis="x3", yaxis="y3")


def _hex(colours: Floats) -> list[str]:
    return [f"#{rgb.tobytes().hex()}" for rgb in from_lab(colours)]


@cached_on(*RUN)
def own_colouring(request: Request) -> Colouring:
    """Each pixel in its own colour, and each cluster in its mode's."""
    run, source = clustering(request).run, dataset(request)
    clusters = _hex(_colours(request, run.modes, run.labels)[0][:MOST_CLUSTERS])
    own = _picture(request).colours[source.prepared.rows[source.shown]]
    pool = pool_rows(own, np.ones(len(own)), OWN_COLOURS)
    palette = [*clusters, *[charts.GREY] * (MOST_CLUSTERS + 1 - len(clusters)), *_hex(pool.points)]
    sizes = run.sizes[:MOST_IN_LEGEND]
    legend = [charts.swatch(clusters[at], f"{at}: {amount(size)}", "chip") for at, size in enumerate(sizes)]
    more = [html.Span(f"and {len(run.sizes) - len(sizes):,} more")] if len(sizes) < len(run.sizes) else []
    return Colouring(MOST_CLUSTERS + 1 + pool.cell_of, palette, [html.Span("Cluster: pixels"), *legend, *more])
