"""A run or a lesson as one HTML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import jinja2
import orjson
from dash import html

from meanshift_lab import data
from meanshift_lab.components import exports, lessons, page
from meanshift_lab.components.model import RUN, UPLOAD, Request, clustering, schema
from meanshift_lab.components.saving.program import START, late_scripts, packed, program
from meanshift_lab.components.saving.recording import CHOICES, FEEDS, STAND_IN, Node, Recording, nodes
from meanshift_lab.components.ui import to_json

TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
FIXED = sorted({name for feed in FEEDS.values() for name in feed.fields} - CHOICES)
"""The settings whose change would need a reply that is not recorded."""
NOT_SAVED = ("lesson", "stop", "present", "export", "tool", "hide_answer", "pinned")
"""Of the run on screen. A pinned run is written apart."""


@dataclass(frozen=True)
class SavedPage:
    title: str
    file_name: str
    holds: str
    """A sentence on whose data it holds."""
    archive: str

    def html(self, program_address: str | None = None) -> bytes:
        """With the address of a copy of `program`, several pages share it."""
        shared = {"program_address": program_address} if program_address else {"program": program()}
        start = START.read_text(encoding="utf-8")
        return TEMPLATES.get_template("page.html").render(page=self, start=start, **shared).encode()


def run_page(request: Request) -> SavedPage:
    settings = request.settings
    query = settings.query(tuple(name for name in schema() if name not in NOT_SAVED)) | {"play": "run"}
    if settings.pinned:
        query["pinned"] = urlencode(settings.pinned.query(RUN))
    name = exports.subject_of(request)
    title = f"{name} · {clustering(request).title}" if settings.view == "explore" else name
    return _saved(request, [query], title, data.safe_file_name(name, "-run.html"))


def lesson_page(request: Request, contents_address: str | None = None) -> SavedPage:
    """`contents_address` is that of a list of lessons to link to."""
    name = request.settings.lesson
    lesson = lessons.lesson_named(request.lab, name)
    stops = lessons.stop_queries({name: lesson})[name]
    queries = [query | {"lesson": name, "stop": str(number)} for number, query in enumerate(stops, 1)]
    own = replace(request, upload_id=lesson.get("table"))
    return _saved(own, queries, lesson["title"], f"{name}.html", contents_address)


def _saved(
    request: Request, queries: Sequence[Mapping[str, str]], title: str, file_name: str, contents: str | None = None
) -> SavedPage:
    runs = [*queries, *(dict(parse_qsl(query.get("pinned", ""))) for query in queries)]
    if all(run.get("sample") != UPLOAD for run in runs):
        request = replace(request, upload_id=None)  # or the list of sources would name the tab's file
    layout = orjson.loads(to_json(page.layout(request.lab, {})))
    recording = Recording(layout)
    for at, query in enumerate(queries):
        recording.add(request.during(at / len(queries), (at + 1) / len(queries)), query)
    holds, lesson = _holds(request, runs), queries[0].get("lesson")
    link = [html.A("All lessons", href=contents)] if contents else []
    # A lesson's bar has its title.
    _put_in_header(layout, [*link, *([] if lesson else [html.B(title)]), html.Span(holds, id="saved-note")])
    _configure(layout, lesson, has_file=request.upload_id is not None)
    files = {"_dash-layout": orjson.dumps(layout), "places": orjson.dumps(recording.places)} | recording.files
    if any(query.get("view") == "theory" for query in queries):  # its statements are a dcc.Markdown
        files |= late_scripts("markdown", "mathjax")
    return SavedPage(title, file_name, holds, packed(files))


def _holds(request: Request, runs: Sequence[Mapping[str, str]]) -> str:
    uploads = (request.upload_id, *(run.get("other") for run in runs))
    if names := [name for each in uploads if (name := request.lab.upload_name(each))]:
        return f"This page holds data from {' and '.join(names)}. Share it only as you would share that data."
    if any(run.get("strokes") or run.get("names") for run in runs):
        return "This page holds sample data, with the points drawn or the names given by its author."
    return "This page holds sample data only."


def _put_in_header(layout: Node, note: list[Any]) -> None:
    """In the place of the views' tabs."""
    tabs = next(node for node in nodes(layout) if node["type"] == "Nav")
    tabs["props"] = {"children": orjson.loads(to_json(note)), "className": "row hint"}


def _configure(layout: Node, lesson: str | None, *, has_file: bool) -> None:
    """Leave the other lessons out, and tell the page what is fixed."""
    next(node for node in nodes(layout) if node["props"].get("id") == "lessons-menu")["props"]["children"] = None
    config = orjson.loads(layout["props"]["data-config"])
    config |= {
        "lessons": {lesson: config["lessons"][lesson]} if lesson else {},
        "opened": {"id": STAND_IN, "mark": STAND_IN} if has_file else None,
        "tables": {},
        "fixed": FIXED,
    }
    layout["props"]["data-config"] = orjson.dumps(config).decode()
