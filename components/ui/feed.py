"""A feed fills one part of the page from the settings, as a job with progress, cancelling and messages.

The browser (assets/state/feeds.mjs) asks whenever one of the feed's fields changes while the feed is visible.
"""

import json
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from dash import Dash, Input, Output, dcc, html, no_update

from meanshift_lab.components.model import Request, ServerState, SettingError, Settings, as_text
from meanshift_lab.components.server import Cancelled
from meanshift_lab.components.ui.controls import attributes
from meanshift_lab.core.progress import Progress
from meanshift_lab.data import AmbiguousTable

PATIENCE = 0.45
"""Seconds that a request waits for its job before it answers with the progress so far."""
FACTS = "facts"
"""A key of a feed's result: text values for the controls that the settings leave open, and for `when`."""

logger = logging.getLogger(__name__)


class Message(TypedDict):
    """What the browser sends. It repeats a message for as long as the reply is "working"."""

    tab: str
    serial: int
    query: dict[str, str]
    upload: NotRequired[str | None]
    cancel: NotRequired[bool]


class Reply(TypedDict, total=False):
    """What the browser gets beside the outputs."""

    state: Literal["working", "done", "failed", "cancelled"]
    feed: str
    serial: int
    crowded: bool
    fraction: float
    facts: Mapping[str, str]
    message: str
    field: str
    """The setting that was refused."""
    answers: list[tuple[str, dict[str, str]]]
    """For a question: each button's label, and the settings that it changes."""


@dataclass(frozen=True)
class Feed:
    name: str
    fields: tuple[str, ...]
    """The settings that `render` depends on. Reading any other raises."""
    outputs: tuple[str, ...]
    """Each as "id.property"."""
    render: Callable[[Request], Mapping[str, Any]]
    """Gives values by output. A ValueError's message is shown to the user."""
    leads: bool = False
    """A view's own feed. The others wait for it, and settings that it refuses are taken back."""
    on_demand: bool = False

    def layout(self, *children: Any, class_name: str = "") -> html.Div:
        spec = {"name": self.name, "fields": self.fields, "leads": self.leads, "onDemand": self.on_demand}
        status = [
            html.Span(className="feed-message", role="status"),
            html.Progress(max="1", **attributes(aria_label="Progress")),
            html.Button(className="feed-action"),
        ]
        return html.Div(
            [
                html.Div(status, className="feed-status"),
                *children,
                dcc.Store(id=f"{self.name}-request"),
                dcc.Store(id=f"{self.name}-reply"),
            ],
            id=f"{self.name}-feed",
            className=f"feed {class_name}",
            **attributes(data_feed=json.dumps(spec)),
        )

    def register(self, app: Dash, lab: ServerState) -> None:
        outputs = [Output(name, prop) for name, prop in (output.split(".") for output in self.outputs)]

        @app.callback(
            [Output(f"{self.name}-reply", "data"), *outputs],
            Input(f"{self.name}-request", "data"),
            prevent_initial_call=True,
        )
        def respond(message: Message) -> list[Any]:
            reply, values = self._answer(lab, message)
            reply |= {
                "feed": self.name,
                "serial": message["serial"],
                "crowded": lab.crowd.is_large_with(message["tab"]),
            }
            return [reply, *(values.get(output, no_update) for output in self.outputs)]

        app.clientside_callback(
            "detail => { dispatchEvent(new CustomEvent('feed-reply', { detail })); }",
            Input(f"{self.name}-reply", "data"),
            prevent_initial_call=True,
        )

    def _answer(self, lab: ServerState, message: Message) -> tuple[Reply, Mapping[str, Any]]:
        watcher = (message["tab"], self.name)
        if message.get("cancel"):
            lab.jobs.drop(watcher)
            return {"state": "cancelled"}, {}
        try:
            settings, upload_id = Settings.parse(message["query"]).only(self.fields), message.get("upload")
            key = (self.name, settings, upload_id)

            def work(progress: Progress) -> Mapping[str, Any]:
                request = Request(lab, settings, upload_id, progress)
                values = self.render(request)
                lab.results.set(key, (values, request.published))
                return values

            # An answer that is held does not queue behind other people's work.
            values, published = lab.results.get(key, (None, ()))
            if values is not None and all(map(lab.results.get, published)):
                lab.jobs.drop(watcher)
            else:
                job = lab.jobs.watch(watcher, key, work, is_slow=Request(lab, settings, upload_id).is_large)
                if not wait([job.future], PATIENCE).done:
                    return {"state": "working", "fraction": job.fraction}, {}
                lab.jobs.drop(watcher, job)
                values = job.future.result()
        except Cancelled:
            # An older request overtook this one. Asking again restarts the job.
            return {"state": "working", "fraction": 0}, {}
        except Exception as error:
            return explain(error) | {"state": "failed"}, {}
        return {"state": "done", "facts": values.get(FACTS, {})}, values


def explain(error: Exception) -> Reply:
    """What the page says about a failure. A traceback goes to the server's log only."""
    if isinstance(error, AmbiguousTable):
        question = error.question
        answers = [(label, {question.option: as_text(value)}) for value, label in question.choices]
        return {"message": question.text, "answers": answers}
    if isinstance(error, SettingError):
        return {"message": str(error), "field": error.field}
    if isinstance(error, ValueError):
        return {"message": str(error)}
    if isinstance(error, MemoryError):
        return {"message": "The server ran out of memory. Try fewer rows or columns."}
    logger.error("A job failed", exc_info=error)
    return {"message": "This could not be computed because of a fault in Mean-Shift Lab. The server's log has details."}
