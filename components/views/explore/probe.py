"""A start anywhere on the stage: its window, its climb and where it ends."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from meanshift_lab import core
from meanshift_lab.components.model import (
    Request,
    SettingError,
    clustering,
    dataset,
    method_settings,
)
from meanshift_lab.components.ui import Feed, marks, stage_scene
from meanshift_lab.components.views.explore.followed_point import (
    FIELDS,
    Told,
    among_centres,
    bar,
    formula_text,
    layer_of,
    pull_marks,
    steps_of,
    window_text,
)
from meanshift_lab.components.views.explore.layers.landscape import has_shift
from meanshift_lab.components.views.explore.stage import placed, takes_probe
from meanshift_lab.components.words import count
from meanshift_lab.core.engine import Pull, follow_start
from meanshift_lab.core.numerics import squared_distances
from meanshift_lab.core.types import Floats

FARTHEST = 1e100
AT_THE_MODE = 0.1
"""As a share of the window's radius."""


def render(request: Request) -> dict[str, Any]:
    found, start = clustering(request), _start(request)
    if isinstance(found.result, core.Fit):
        told = among_centres(request, start, None)
    else:
        told = _climb(request) if has_shift(found.run) else _by_neighbours(request, start)
    return layer_of(request, "probe", "Probe", told, start)


def _start(request: Request) -> Floats:
    if not takes_probe(request):
        raise SettingError("probe", "A probe needs a stage that shows all of the clustered columns: one or two.")
    return np.array(request.settings.probe or (0.0, 0.0))[: len(stage_scene(request).basis)].clip(-FARTHEST, FARTHEST)


def pulls_on_probe(request: Request) -> tuple[Pull, ...]:
    """What acts on the probe at each step, until it rests or a sink takes it."""
    run, sinks = clustering(request).run, vars(method_settings(request)).get("sinks", ())
    climb = follow_start(run, _start(request), among=dataset(request).shown, progress=request.progress)
    for step, pull in enumerate(climb):
        if any(np.hypot(*(pull.position - [x, y])) <= radius for x, y, radius in sinks):
            return (*climb[:step], replace(pull, target=pull.position))
    return climb


def _climb(request: Request) -> Told:
    """The last frame shows where the climb ends, even if it takes more steps than the run."""
    run, view, steps, climb = clustering(request).run, stage_scene(request), steps_of(request), pulls_on_probe(request)
    pulls = (*(climb[min(step, len(climb) - 1)] for step in steps[:-1]), climb[-1])
    texts = [window_text(run.window(step), pull) for step, pull in zip(steps, pulls, strict=True)]
    formulas = [formula_text(run.window(step), pull) for step, pull in zip(steps, pulls, strict=True)]
    if climb[0].total_weight:
        texts[-1] = f"after {count(len(climb) - 1, 'step')} it ends {_where(request, climb[-1])}."
    x, y = np.array([placed(view, pull.position, None, min(at, run.n_steps)) for at, pull in enumerate(climb)]).T
    path = [marks.curve(x, y, width=1.5, opacity=0.8), marks.dots(x, y, size=2.5)]
    return [*path, *pull_marks(run, view, None, steps, pulls)], texts, formulas


def _where(request: Request, end: Pull) -> str:
    """Its cluster is that of the row whose path ends nearest."""
    run, shown = clustering(request).run, dataset(request).shown
    cluster = run.labels[shown[squared_distances(run.positions(run.n_steps, shown), end.position).argmin()]]
    is_there = np.linalg.norm(end.position - run.modes[cluster]) <= AT_THE_MODE * end.reach
    return f"{'at' if is_there else 'short of'} the mode of cluster {cluster}"


def _by_neighbours(request: Request, start: Floats) -> Told:
    """For a method that moves only its own rows."""
    run, view = clustering(request).run, stage_scene(request)
    cluster = int(run.predict([start])[0])
    x, y = np.array([placed(view, start, None, 0), placed(view, run.modes[cluster], None, run.answer_step)]).T
    text = f"the rows nearest to it put it in cluster {cluster}."
    return (
        [marks.arrows(x, y, dashed=True)],
        [text],
        ["Only rows climb under this method. Choose Kernel to see a probe climb."],
    )


FEED = Feed("probe", (*FIELDS, "probe"), ("probe-layer.data-layer",), render)


def layout() -> html.Div:
    return bar(FEED, "probe", "Remove the probe")
