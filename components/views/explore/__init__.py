"""The Explore view.

One run fills the stage and the scores. The sidebar sets its data and method, and the panels below examine it.
"""

import json
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

import numpy as np
from dash import html

from meanshift_lab.components.model import (
    AXES,
    FIRST_SAMPLE,
    METHODS,
    PANELS,
    RUN,
    SCORED,
    UNITS,
    Request,
    Settings,
    as_text,
    clustering,
    dataset,
    timeline_steps,
)
from meanshift_lab.components.ui import (
    FACTS,
    Feed,
    attributes,
    charts,
    hint,
    marks,
    once_shown,
    segments,
    sets,
    stage_scene,
    timeline,
    unless,
    when,
)
from meanshift_lab.components.views.explore import (
    followed_point,
    probe,
    reading_notes,
    score_chart,
    sidebar,
    steering,
    summary,
    toolbar,
)
from meanshift_lab.components.views.explore.layers import landscape
from meanshift_lab.components.views.explore.panels import trail
from meanshift_lab.components.views.explore.stage import TIMELINE, stage_colouring, stage_figure, takes_probe

PANEL_MODULES = {name: import_module(f"{__name__}.panels.{name}") for name in PANELS}
QUESTIONS = {
    "trail": "How wide is each cluster? σ is its standard deviation.",
    "choose": "Which settings give the same clusters?",
    "clusters": "What is each cluster, and how far apart are they?",
    "new_rows": "Which clusters do another file's rows belong to?",
    "stability": "Would other rows have given the same clusters?",
    "table": "What was read?",
}


def render(request: Request) -> dict[str, Any]:
    settings = request.settings
    run = clustering(request.during(0, 0.7)).run
    steps = timeline_steps(request.during(0.7, 0.8))
    colouring = stage_colouring(request, is_hidden=settings.hide_answer)
    scored = score_chart.render(request.during(0.8, 1))
    start = len(steps) - 1 if settings.pinned else int(np.searchsorted(steps, run.answer_step))
    frames = marks.frames(
        request.key("timeline", (*RUN, "pinned")),
        summary.step_names(request, steps),
        values=steps.tolist(),
        start=start,
    )
    return {
        **scored,
        "stage.figure": stage_figure(
            request, steps, colouring, frames, is_narrow=bool(settings.pinned), is_hidden=settings.hide_answer
        ),
        "headline.children": summary.headline(clustering(request)),
        "explanation.children": summary.explanation(request),
        "reading-notes.children": reading_notes.notes(request),
        "legend.children": colouring.legend,
        "pin.data-set": json.dumps({"pinned": urlencode(settings.query(RUN))}),
        FACTS: sidebar.facts(request) | _stage_facts(request) | scored[FACTS],
        **(_beside(request, settings.pinned) if settings.pinned else {}),
    }


def _stage_facts(request: Request) -> dict[str, str]:
    """These decide which tools, layers, keys and charts are offered."""
    view, kind, found = stage_scene(request), landscape.landscape_of(request), clustering(request)
    flat = "line" if view.is_line else "plane" if view.is_plane else "projection" if view.keeps_distances else "columns"
    values = {
        "picture": "surface" if kind == "surface" else flat,
        "landscape": kind,
        "has_basins": view.is_plane,
        "has_arrows": view.is_plane and landscape.has_shift(found.run),
        "takes_probe": takes_probe(request),
        "several_clusters": len(found.run.modes) > 1,
        "moving": "points" if found.method.is_mean_shift else "centres",
    }
    return {name: as_text(value) for name, value in (dict(zip(AXES, view.choices, strict=True)) | values).items()}


def _beside(request: Request, pinned: Settings) -> dict[str, Any]:
    settings = request.settings
    has_same_units = pinned.only(UNITS) == settings.only(UNITS)
    shared = {
        name: getattr(settings, name) for name in (*landscape.LAYERS, *((*AXES, "colour") if has_same_units else ()))
    }
    other = request.under(pinned.changed(**shared))
    has_same_rows = has_same_units and np.array_equal(dataset(other).prepared.rows, dataset(request).prepared.rows)
    colouring = stage_colouring(other, like=request if has_same_rows else None)
    return {
        "pinned-stage.figure": stage_figure(other, timeline_steps(request), colouring, is_narrow=True),
        "pinned-title.children": f"Pinned: {summary.title(other, request)}. {summary.found(clustering(other).run)}",
        "stage-title.children": f"Now: {summary.title(request, other)}",
    }


_TEXTS = ("headline", "explanation", "reading-notes", "legend", "pinned-title", "stage-title")
FEED = Feed(
    "explore",
    (*SCORED, *AXES, "colour", "names", "hide_answer", *landscape.LAYERS),
    (
        "stage.figure",
        "pinned-stage.figure",
        "scores.figure",
        "score-box.style",
        "pin.data-set",
        *(f"{name}.children" for name in _TEXTS),
    ),
    render,
    leads=True,
)
FEEDS = (
    FEED,
    sidebar.FEED,
    steering.FEED,
    followed_point.FEED,
    probe.FEED,
    *(feed for panel in PANEL_MODULES.values() for feed in panel.FEEDS),
)


def _key() -> html.Div:
    def entry(colour: str, text: str, shape: str = "dot", **conditions: Any) -> html.Span:
        return html.Span(charts.swatch(colour, text, shape), **when(**conditions))

    ink = "var(--ink)"
    entries = [
        entry(charts.translucent(landscape.COLOUR, 0.4), "density", "band", landscape="field", basins="0"),
        html.Span("Drag to turn", className="gesture", **when(picture="surface")),
        entry(ink, "mode: where paths end", "ring", moving="points", hide_answer="0"),
        entry(charts.translucent(charts.GREY, 0.5), "pale: start", moving="points"),
        entry(ink, "centre", "ring", moving="centres"),
        entry(ink, "1σ", "line", moving="centres", picture=toolbar.MAPS),
        entry(ink, "2σ", "dashed", moving="centres", picture=toolbar.MAPS),
        entry(ink, "outlier", "diamond", has_outliers="1"),
        entry(charts.GREY, "density at the start", picture="line"),
        entry(ink, "now", "line", picture="line"),
    ]
    return html.Div(entries, className="legend-row")


def _welcome() -> html.Div:
    sentence: list[Any] = [
        html.B("Mean shift"),
        " moves each point to the mean of its neighbours, over and over, and points that end together are a cluster.",
    ]
    start = html.Button("Start the first lesson", className="primary", **attributes(data_visit="lesson=climb"))
    shown = when(
        sample=FIRST_SAMPLE,
        method=[name for name, each in METHODS.items() if each.is_mean_shift],
        lesson="",
        present="0",
        all_scores="",
    )
    return html.Div([html.P(sentence), start], id="welcome", className="needs-server", **shown)


def _panels() -> html.Section:
    questions = [hint(QUESTIONS[name], **when(panel=name)) for name in PANELS]
    tabs = html.Div([segments("panel", "Panels", PANELS, tabs=True), *questions], id="panel-tabs", className="row")
    panels = [
        once_shown(name, panel.layout(), className="panel", **when(panel=name)) for name, panel in PANEL_MODULES.items()
    ]
    # A lesson shows a panel only at the stops that focus on one.
    shown = unless(lesson="*", focus="")
    return html.Section([tabs, *panels], id="panels", **shown, **attributes(aria_label="Panels"))


def layout() -> html.Div:
    unpin = html.Button("Unpin", id="unpin", **sets(pinned=None))
    pinned = [
        html.Div([html.P(id="pinned-title"), unpin], className="stage-title"),
        charts.graph("pinned-stage", "The pinned run's points", zoom=True),
    ]
    current = [
        html.Div(html.P(id="stage-title"), className="stage-title", **when(pinned="*")),
        charts.graph("stage", "The points at this step, with their trails and the numbered modes", zoom=True),
    ]
    headline = [
        html.H2(id="headline", className="outcome", **when(hide_answer="0"), **attributes(aria_live="polite")),
        html.Button("Show the answer", id="reveal", **sets(hide_answer=None), **when(hide_answer="1")),
    ]
    stage = [
        html.Div([*headline, toolbar.buttons()], className="row heading"),
        html.P(id="explanation", className="hint outcome", **when(tool="move", hide_answer="0")),
        html.Div(id="reading-notes"),
        toolbar.tools(),
        html.Div([html.Div(pinned, **when(pinned="*")), html.Div(current)], className="stages"),
        followed_point.layout(),
        probe.layout(),
        html.Div(
            trail.over_the_stage(),
            style={"display": "contents"},
            **when(picture=("line", "plane", "projection", "surface")),
        ),
        html.Div([html.Div(id="legend", className="legend-row"), _key()], className="row heading"),
        timeline(TIMELINE, "Step"),
        sidebar.shortcuts(),
    ]
    return html.Div(
        [
            sidebar.layout(),
            FEED.layout(
                _welcome(),
                html.Section(stage, className="stage", **attributes(aria_label="Stage")),
                score_chart.layout(),
                class_name="show",
            ),
            _panels(),
        ],
        className="view",
    )
