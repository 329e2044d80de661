"""The server's replies to what a browser would ask at given settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from meanshift_lab.components import page
from meanshift_lab.components.answers import explain
from meanshift_lab.components.model import PRIVATE, Request, Settings, schema
from meanshift_lab.components.ui import FACTS, Feed, controls

Node = dict[str, Any]
"""A Dash component as JSON."""
STAND_IN = "saved"
"""Takes the place of an upload's id, with which anyone could read the file from the server."""
CHOICES = {"scores", "hide_answer"}
"""The settings that need another reply, and that a reader may still change."""
FEEDS = {feed.name: feed for feed in page.FEEDS if not feed.on_demand}


def nodes(tree: Any, texts: Mapping[str, str] | None = None) -> Iterator[Node]:
    """The components of a layout, with those that `once_shown` holds back. With `texts`, only the shown ones."""
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child, texts)
    elif isinstance(tree, dict) and (texts is None or controls.is_shown(tree["props"], texts)):
        yield tree
        pending = tree["props"].get("data-pending")
        yield from nodes(orjson.loads(pending) if pending else tree["props"].get("children"), texts)


@dataclass
class Recording:
    layout: Node
    places: list[dict[str, Any]] = field(default_factory=list)
    """Each has its `query`, and by feed the name of the file with its reply."""
    files: dict[str, bytes] = field(default_factory=dict)

    def add(self, request: Request, query: Mapping[str, str]) -> None:
        """Record the feeds that are in sight under `query`, and under whatever its buttons for `CHOICES` lead to."""
        public = {name: text for name, text in query.items() if name not in PRIVATE}
        if any(place["query"] == public for place in self.places):
            return
        replies, shown = self._replies(request.under(Settings.parse(query)), query)
        self.places.append({"query": public, "replies": replies})
        for node in shown:
            changes = orjson.loads(node["props"].get("data-set", "{}"))
            if changes and changes.keys() <= CHOICES:
                changed = {name: text for name, text in {**query, **changes}.items() if text is not None}
                self.add(request.during(1, 1), changed)

    def _replies(self, request: Request, query: Mapping[str, str]) -> tuple[dict[str, str], list[Node]]:
        """The names of the replies' files by feed, and the components in sight. Facts may bring more into sight."""
        defaults = {name: entry["default"] for name, entry in schema().items()}
        replies: dict[str, str] = {}
        facts: dict[str, str] = {}
        while True:
            shown = list(nodes(self.layout, defaults | facts | dict(query)))
            names = (node["props"].get("data-feed") for node in shown)
            if not (due := [FEEDS[name] for name in names if name in FEEDS and name not in replies]):
                return replies, shown
            feed, done = max(due, key=lambda each: each.leads), 1 - 0.5 ** len(replies)
            reply = self._reply(feed, request.during(done, (1 + done) / 2))
            facts = reply.get("facts", {}) | facts
            replies[feed.name] = f"reply/{request.key(feed.name, feed.fields)}"
            self.files[replies[feed.name]] = orjson.dumps(reply)

    def _reply(self, feed: Feed, request: Request) -> dict[str, Any]:
        """A refusal is recorded too, unless it is the view's own."""
        own = replace(request, settings=request.settings.only(feed.fields), published={})
        try:
            values = feed.render(own)
        except ValueError as error:
            if feed.leads:
                raise
            return dict(explain(error))
        outputs = orjson.loads(feed.json_of(values))
        figures = [value for output, value in outputs.items() if output.endswith(".figure")]
        for mark in (mark for figure in figures for mark in figure["layout"].get("meta", {}).get("marks", ())):
            mark.pop("describe", None)  # a row's cells stay on the server
            if url := mark.get("url"):
                self.files[url] = own.published[url.removeprefix("download/")].content
        # No address holds the private settings, so they arrive as facts.
        private = {"names": request.settings.names, "other": request.settings.other and STAND_IN} if feed.leads else {}
        return {"state": "done", "outputs": outputs, "facts": values.get(FACTS, {}) | private, "numbers": {}}
