"""The rules for a page at rest. The address and the names say what should be on screen; the library computes it."""

import json
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from plotly.io.json import to_json_plotly

from meanshift_lab.components import lessons, page
from meanshift_lab.components.analysis import cluster_names
from meanshift_lab.components.lessons.quoted_values import QUOTED_VALUES
from meanshift_lab.components.model import Request, ServerState, Settings, schema
from meanshift_lab.components.ui import FACTS

FEEDS = {feed.name: feed for feed in page.FEEDS if not feed.on_demand}
SCHEMA = schema()


def query_of(link):
    return dict(parse_qsl(urlsplit(link).query, keep_blank_values=True))


def text_of(node):
    """The text content of Dash components, as JSON."""
    if isinstance(node, dict):
        return text_of(node["props"].get("children"))
    return "".join(map(text_of, node)) if isinstance(node, list) else "" if node is None else str(node)


class Oracle:
    """Has its own cache, and knows every file by its mark."""

    def __init__(self):
        self.lab, self._answers = ServerState(), {}

    def request(self, query, mark=None):
        return Request(self.lab, Settings.parse(query), query.get("file", mark))

    def answer(self, feed, request):
        """The feed's values as the browser would get them, or the message of its refusal."""
        key = request.key(feed.name, feed.fields), request.upload_id
        if key not in self._answers:
            try:
                self._answers[key] = json.loads(
                    to_json_plotly(feed.render(request.under(request.settings.only(feed.fields))))
                )
            except ValueError as error:
                self._answers[key] = str(error)
        return self._answers[key]

    def paths(self, url):
        return int(np.frombuffer(self.lab.results.get(url.split("/")[1]).content, "<u4").sum(dtype=np.uint64))


def check_one_story(seen, oracle, mark):
    """Every part of the page describes the address's data, settings and step. Gives the step that is on screen."""
    query = query_of(seen["address"])
    assert "names" not in query
    request = oracle.request(query | {"names": seen["names"]}, mark)
    if seen["nameBoxes"] and seen["feeds"]["descriptions"] is None:
        assert {at: name for at, name in enumerate(seen["nameBoxes"]) if name} == cluster_names(request)
    values, facts = {}, {}
    for name, failure in seen["feeds"].items():
        if name not in FEEDS or name == "statement" or failure == "Cancelled." or "no longer holds" in (failure or ""):
            continue
        answer = oracle.answer(FEEDS[name], request)
        assert failure == (answer if isinstance(answer, str) else None), name
        if not failure:
            values |= answer
            facts = answer.get(FACTS, {}) | facts
    values.pop("sample-select.children", None)  # it lists the tab's file, which is the second rule's matter
    figures = {key.split(".")[0]: value for key, value in values.items() if key.endswith(".figure")}
    for output, value in values.items():
        name, _, kind = output.partition(".")
        if kind == "children" and name in seen["texts"]:
            assert seen["texts"][name] == text_of(value), name
    for name in figures.keys() & seen["charts"].keys():
        _check_chart(name, seen["charts"][name], figures[name], oracle)
    _check_controls(seen, query, facts)
    shared = {name: text for name, text in query.items() if name != "present"} | {"v": "1"}
    for link in {"copied", "qrCode"} & seen.keys():
        assert query_of(seen[link]) == shared, link
    return _check_step(seen, query, figures)


def _check_chart(name, chart, figure, oracle):
    assert chart["traces"] == [[trace.get("x"), trace.get("y")] for trace in figure["data"]], name
    marks = (figure["layout"].get("meta") or {}).get("marks", [])
    # Addresses hold the file's id, which differs from server to server.
    plain = lambda each: [[mark.get(key) for key in ("kind", "x", "y", "colours", "texts")] for mark in each]  # noqa: E731
    assert plain(chart["marks"]) == plain(marks), name
    paths = (oracle.paths(mark["url"]) for mark in marks if mark["kind"] == "points")
    assert chart["paths"] == next(paths, None), name


def _check_controls(seen, query, facts):
    has_failure = any(seen["feeds"].values())
    for control in seen["controls"]:
        name, value, default = control["name"], control["value"], SCHEMA[control["name"]]["default"]
        is_open = name not in query or (query[name] == "auto" and not default)
        text = facts.get(name, default) if is_open else query[name]
        if control["kind"] == "item":
            assert control["isOn"] == (value in text.split(",")), control
        elif control["kind"] == "checkbox":
            assert control["isOn"] == (text == "1"), control
        elif control["kind"] == "submit":
            assert control["isOn"] == (value == text), control
        elif not (has_failure and value == ""):  # a feed that was cancelled may owe a list its options
            assert value == text, (control, text)


def _check_step(seen, query, figures):
    scripts = {name: figure["layout"].get("meta") or {} for name, figure in figures.items() if name in seen["charts"]}
    main = next(
        (script for script in scripts.values() if script.get("frames") and script["timeline"] != "window"), None
    )
    if main is None:
        assert seen["frame"] is None
        return None
    frames = main["frames"]
    frame = frames["values"].index(int(query["step"])) if "step" in query else frames["start"]
    assert seen["frame"] == frames["names"][frame]
    for name, script in scripts.items():
        if script.get("timeline") == main["timeline"]:
            assert seen["charts"][name]["position"] == frame, name
            for cell, texts in script["captions"].items():
                text = texts[min(frame, len(texts) - 1)]
                assert seen["texts"].get(cell, text) == text, cell
    return frames["values"][frame]


def check_lesson(seen, oracle, step):
    """A lesson's words quote the run, the step and the parts that are on screen, or else Restore is offered."""
    query = query_of(seen["address"])
    if "lesson" not in query or seen["feeds"]["lesson"]:
        assert seen["quoted"] is None
        return
    assert seen["offersRestore"] == (seen["quoted"] is None)
    if seen["quoted"] is not None:
        stop = lessons.stop_queries()[query["lesson"]][int(query.get("stop", 1)) - 1]
        request = oracle.request(query | {"step": str(step)})
        assert seen["quoted"] == [[name, QUOTED_VALUES[name](request)] for name, _ in seen["quoted"]]
        parts = ("view", *stop.keys() & {"panel", "point", "ellipses"})
        assert request.settings.only(parts) == Settings.parse(stop).only(parts)
        assert not any(seen["feeds"].values())
