"""The whole page: the header, the lesson bar and the views."""

import json
from collections.abc import Iterator
from typing import Any

from dash import html

from meanshift_lab.components import exports, lessons
from meanshift_lab.components.model import VIEWS, ServerState, Settings, methods_with, schema
from meanshift_lab.components.ui import Feed, action, attributes, menu, once_shown, segments, sets, when
from meanshift_lab.components.views import explore, sharpening, theory
from meanshift_lab.data.drawing import TOOLS

VIEW_MODULES = {"explore": explore, "sharpening": sharpening, "theory": theory}
FEEDS = (*(feed for view in VIEW_MODULES.values() for feed in view.FEEDS), *exports.FEEDS, *lessons.FEEDS)
_PLANE = {"picture": ["plane"]}
NEEDS = {"tool": dict.fromkeys(TOOLS, _PLANE) | {"sink": _PLANE | {"method": methods_with("sinks")}}}
"""Values that a setting can hold only while other settings or facts have one of theirs. The browser drops the rest."""


def layout(lab: ServerState, of_routes: dict[str, Any]) -> html.Div:
    config = of_routes | {
        "settings": schema(),
        "needs": NEEDS,
        "feeds": {feed.name: feed.spec() for feed in FEEDS},
        "leads": {name: feed.name for name, view in VIEW_MODULES.items() for feed in view.FEEDS if feed.leads},
        "lessons": lessons.stop_queries(lessons.lessons_of(lab)),
    }
    views = [once_shown(name, module.layout(), **when(view=name)) for name, module in VIEW_MODULES.items()]
    message = html.Div(id="message", role="alert")
    return html.Div(
        [_header(lab), html.Main([message, lessons.bar(), *views])],
        id="page",
        **attributes(data_config=json.dumps(config)),
    )


def lesson_questions(lab: ServerState) -> Iterator[tuple[Feed, Settings]]:
    """What a browser asks at each stop of each lesson: the picture, any panel in focus, and the words."""
    every = lessons.lessons_of(lab)
    for name, queries in lessons.stop_queries(every).items():
        for number, (query, stop) in enumerate(zip(queries, every[name]["stops"], strict=True), 1):
            settings = Settings.parse(query | {"lesson": name, "stop": str(number)})
            feeds = lessons.stage_feeds(settings)
            if settings.view == "explore":
                feeds += [explore.sidebar.FEED, *(explore.PANEL_MODULES[settings.panel].FEEDS * ("focus" in stop))]
            yield from ((feed, settings) for feed in (*feeds, lessons.FEED))


def _joining(lab: ServerState) -> list[Any]:
    if lab.address is None:
        return [html.P("Only this machine can reach the lab. To let a class in, start it with --host 0.0.0.0.")]
    return [
        html.Img(id="qr-code", alt="QR code of the link to this page"),
        html.P("This link is too long for a QR code. Leave Present and use Copy link.", id="qr-too-long", hidden=True),
        html.P(lab.address),
    ]


def _header(lab: ServerState) -> html.Header:
    leave = html.Button(
        "Exit", id="leave", **sets(present=None), **when(present="1"), **attributes(aria_keyshortcuts="Escape")
    )
    commands = [
        lessons.menu(lab),
        action("Copy link", "copy-link", id="copy-link"),
        html.Div(exports.layout(), id="exports"),
        html.Button("Present", id="present", **sets(present="1"), **when(present="0")),
        html.Div(menu("QR code", _joining(lab), "join-menu"), **when(present="1")),
        html.Button("Full screen", id="full-screen", **when(present="1")),
        leave,
    ]
    return html.Header(
        [
            html.H1("Mean-Shift Lab"),
            html.Nav(segments("view", "Views", VIEWS, tabs=True)),
            html.Div(commands, className="row"),
        ]
    )
