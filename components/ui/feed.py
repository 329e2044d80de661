"""A feed fills one part of the page from the settings, as a job with progress, cancelling and messages.

The browser asks whenever one of the feed's fields changes while the feed is visible (assets/state/machine.mjs). A feed
is not a Dash callback, because Dash draws a callback's outputs before the browser can refuse them.
"""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

from dash import html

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
    query: NotRequired[dict[str, str]]
    upload: NotRequired[str | None]
    cancel: NotRequired[bool]


class Reply(TypedDict, total=False):
    """What the browser gets."""

    state: Literal["working", "done", "failed", "cancelled"]
    crowded: bool
    fraction: float
    outputs: Mapping[str, Any]
    facts: Mapping[str, str]
    numbers: Mapping[str, str]
    """The message's numeric settings, written as they were understood."""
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
    is_light: bool = False
    """It mostly reads what is held, so it does not queue with the slow jobs just because the data are large."""

    def spec(self) -> dict[str, Any]:
        """What the browser needs to know of it."""
        fills = [output.partition(".")[0] for output in self.outputs]
        return {"fields": self.fields, "fills": fills, "leads": self.leads, "onDemand": self.on_demand}

    def layout(self, *children: Any, class_name: str = "") -> html.Div:
        status = [
            html.Span(className="feed-message", role="status"),
            html.Progress(max="1", **attributes(aria_label="Progress")),
            html.Button(className="feed-action"),
        ]
        return html.Div(
            [html.Div(status, className="feed-status"), *children],
            id=f"{self.name}-feed",
            className=f"feed {class_name}",
            **attributes(data_feed=self.name),
        )

    def answer(self, lab: ServerState, message: Message) -> Reply:
        watcher = (message["tab"], self.name)
        if message.get("cancel"):
            lab.jobs.drop(watcher)
            return {"state": "cancelled"}
        try:
            parsed, upload_id = Settings.parse(message["query"]), message.get("upload")
        except SettingError as error:
            return explain(error)
        settings = parsed.only(self.fields)
        key = (self.name, settings, upload_id)

        def work(progress: Progress) -> Reply:
            request = Request(lab, settings, upload_id, progress)
            values = self.render(request)
            outputs = {output: values[output] for output in self.outputs if output in values}
            reply: Reply = {"state": "done", "outputs": outputs, "facts": values.get(FACTS, {})}
            lab.results.set(key, (reply, request.published))
            return reply

        # An answer that is held does not queue behind other people's work.
        reply, published = lab.results.get(key, (None, ()))
        if reply is not None and all(map(lab.results.get, published)):
            lab.jobs.drop(watcher)
        else:
            is_slow = not self.is_light and Request(lab, settings, upload_id).is_large
            job = lab.jobs.watch(watcher, key, work, is_slow=is_slow)
            if wait([job.future], PATIENCE).done:
                lab.jobs.drop(watcher, job)
                reply = _outcome(job.future)
            else:
                reply = {"state": "working", "fraction": job.fraction}
        numeric = tuple(name for name in message["query"] if type(vars(parsed).get(name)) in (int, float))
        return reply | {"numbers": parsed.texts(numeric), "crowded": lab.crowd.is_large_with(message["tab"])}


def _outcome(future: Future[Reply]) -> Reply:
    try:
        return future.result()
    except Cancelled:
        # An older request overtook this one. Asking again restarts the job.
        return {"state": "working", "fraction": 0}
    except Exception as error:
        return explain(error)


def explain(error: Exception) -> Reply:
    """What the page says about a failure. A traceback goes to the server's log only."""
    reply: Reply = {"state": "failed", "message": str(error)}
    if isinstance(error, AmbiguousTable):
        question = error.question
        answers = [(label, {question.option: as_text(value)}) for value, label in question.choices]
        return reply | {"message": question.text, "answers": answers}
    if isinstance(error, SettingError):
        return reply | {"field": error.field}
    if isinstance(error, ValueError):
        return reply
    if isinstance(error, MemoryError):
        return reply | {"message": "The server ran out of memory. Try fewer rows or columns."}
    logger.error("A job failed", exc_info=error)
    fault = "This could not be computed because of a fault in Mean-Shift Lab. The server's log has details."
    return reply | {"message": fault}
