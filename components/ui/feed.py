"""A feed fills one part of the page from the settings, as a job with progress, cancelling and messages.

The browser asks whenever one of the feed's fields changes while the feed is visible (assets/state/machine.mjs). A feed
is not a Dash callback, because Dash draws a callback's outputs before the browser can refuse them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

import orjson
from dash import html

from meanshift_lab.components.model import Request
from meanshift_lab.components.ui.controls import attributes

FACTS = "facts"
"""A key of a feed's result: text values for the controls that the settings leave open, and for `when`."""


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
    outputs: orjson.Fragment
    """Values by output, as JSON."""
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
    """Gives values by output, in a worker process. A ValueError's message is shown to the user."""
    leads: bool = False
    """A view's own feed. The others wait for it, and settings that it refuses are taken back."""
    on_demand: bool = False

    def json_of(self, values: Mapping[str, Any]) -> bytes:
        """The outputs among what `render` gave."""
        return to_json({output: values[output] for output in self.outputs if output in values})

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


def to_json(outputs: object) -> bytes:
    """Plotly's own encoder would first copy every figure in Python, which takes a tenth of a change's time."""

    def plain(value: Any) -> Any:
        return value.to_plotly_json() if hasattr(value, "to_plotly_json") else value.tolist()

    return orjson.dumps(outputs, plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
