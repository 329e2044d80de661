"""The whole page: the header, the lesson bar and the views."""

import json
from typing import Any

from dash import html

from meanshift_lab import data
from meanshift_lab.components import exports, lessons
from meanshift_lab.components.model import VIEWS, ServerState, schema
from meanshift_lab.components.ui import action, attributes, menu, once_shown, segments, sets, when
from meanshift_lab.components.views import explore, sharpening, theory

VIEW_MODULES = {"explore": explore, "sharpening": sharpening, "theory": theory}
FEEDS = (*(feed for view in VIEW_MODULES.values() for feed in view.FEEDS), *exports.FEEDS, *lessons.FEEDS)


def layout(lab: ServerState) -> html.Div:
    config = {
        "settings": schema(),
        "lessons": lessons.stop_queries(),
        "mostBytes": data.MAX_BYTES,
        "tooLarge": data.TOO_LARGE,
        "address": lab.address,
        "opened": next(({"id": upload_id} for upload_id in lab.opened), None),
    }
    views = [once_shown(name, module.layout(), **when(view=name)) for name, module in VIEW_MODULES.items()]
    message = html.Div(id="message", role="alert")
    return html.Div(
        [_header(lab), html.Main([message, lessons.bar(), *views])],
        id="page",
        **attributes(data_config=json.dumps(config)),
    )


def _joining(lab: ServerState) -> list[Any]:
    if lab.address is None:
        return [html.P("Only this machine can reach the lab. To let a class in, start it with --host 0.0.0.0.")]
    return [html.Img(id="qr-code", alt="QR code of the link to this page"), html.P(lab.address)]


def _header(lab: ServerState) -> html.Header:
    leave = html.Button(
        "Exit", id="leave", **sets(present=None), **when(present="1"), **attributes(aria_keyshortcuts="Escape")
    )
    commands = [
        lessons.menu(),
        action("Copy link", "copy-link", id="copy-link"),
        html.Div(exports.layout(), id="exports", **when(view="explore")),
        html.Button("Present", id="present", **sets(present="1"), **when(present="0")),
        html.Div(menu("QR code", _joining(lab), "join-menu"), **when(present="1")),
        leave,
    ]
    return html.Header(
        [
            html.H1("Mean-Shift Lab"),
            html.Nav(segments("view", "Views", VIEWS, tabs=True)),
            html.Div(commands, className="row"),
        ]
    )
