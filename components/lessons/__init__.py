"""Lessons: the menu, and the bar that walks through one. The lessons themselves are in lessons.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dash import html

from meanshift_lab.components.lessons.markdown import rendered
from meanshift_lab.components.lessons.quoted_values import QUOTED_VALUES
from meanshift_lab.components.model import Request, ServerState, Settings, schema
from meanshift_lab.components.ui import FACTS, Feed, action, attributes, controls, sets, when
from meanshift_lab.components.views import explore, sharpening, theory
from meanshift_lab.components.views.explore import followed_point, probe

LESSONS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("lessons.toml").read_text(encoding="utf-8"))
LOOKS = (
    "v",
    "present",
    "play",
    "export",
    "tool",
    "trails",
    "contours",
    "turn",
    "tilt",
    "names",
    "other",
    "other_sheet",
    "confidence",
    "listed",
)
"""Settings that no stop's words depend on."""
ASIDES = ("panel", "sweep", "ellipses", "landscape", "basins", "arrows")
"""Settings that a stop's words depend on only if the stop sets them."""
FIELDS = tuple(name for name in schema() if name not in (*LOOKS, "step"))
"""Any other setting withdraws the words when it differs from the stop's. The browser compares the step itself."""
NEEDS = {name: name for name in ("bandwidth", "k", "centres", "spatial_bandwidth")} | {
    "in_window": "point",
    "in_probe": "probe",
    "probe_steps": "probe",
}
"""The setting without which a quoted value would be blank, or about something that is not on screen."""
FOCUSES = {"trail": "trail", "tree": "choose", "separation": "clusters", "outcome": "clusters", "panel": None}
"""What a stop can focus on, and the panel that has it."""


def lessons_of(lab: ServerState) -> dict[str, Any]:
    """The teacher's own come first."""
    return lab.own_lessons() | LESSONS


def lesson_named(lab: ServerState, name: str) -> dict[str, Any]:
    if name not in (known := lessons_of(lab)):
        raise ValueError(f"There is no such lesson. Choose one of {', '.join(known)}.")
    return known[name]


def words_of(text: str, request: Request) -> list[Any]:
    """Markdown as components, with the values that it quotes measured on the request's run."""

    def quote(name: str) -> str:
        if name not in QUOTED_VALUES:
            raise ValueError(f"There is no value {{{name}}} to quote. Choose among {', '.join(QUOTED_VALUES)}.")
        if name in NEEDS and getattr(request.settings, NEEDS[name]) is None:
            raise ValueError(f"{{{name}}} cannot be measured without the setting “{NEEDS[name]}”.")
        try:
            return QUOTED_VALUES[name](request)
        except (TypeError, LookupError, AttributeError, AssertionError):  # a teacher may quote any value at any stop
            raise ValueError(f"{{{name}}} cannot be measured with this stop's settings.") from None

    return rendered(text, quote)


def stop_queries(lessons: Mapping[str, Any] = LESSONS) -> dict[str, list[dict[str, str]]]:
    return {
        name: [lesson["settings"] | stop.get("settings", {}) for stop in lesson["stops"]]
        for name, lesson in lessons.items()
    }


def check_focus(focus: str | None, settings: Settings) -> None:
    """Raises a ValueError if the stop would not show the part that it is about."""
    if focus is not None and focus not in FOCUSES:
        raise ValueError(f"There is no focus “{focus}”. Choose among {', '.join(FOCUSES)}.")
    if focus and FOCUSES[focus] not in (None, settings.panel):
        raise ValueError(f'This focus needs the setting panel = "{FOCUSES[focus]}".')
    if settings.play == "window" and not (focus and settings.panel == "trail"):
        raise ValueError('The window is in the Variance trail, so the stop needs focus = "trail".')


def stage_feeds(settings: Settings) -> list[Feed]:
    """The feeds that draw a stop's picture, the view's own first."""
    if settings.view != "explore":
        return [(sharpening if settings.view == "sharpening" else theory).FEED]
    layers = [(followed_point.FEED, settings.point), (probe.FEED, settings.probe)]
    return [explore.FEED, *(feed for feed, chosen in layers if chosen is not None)]


def _differs(shown: Settings, stop: Settings, compared: list[str]) -> bool:
    """Showing more scores than the stop does, or its answer, takes nothing from its words."""
    if shown.hide_answer > stop.hide_answer or not set(stop.scores) <= set(shown.scores):
        return True
    exact = [field for field in compared if field not in ("scores", "hide_answer")]
    return shown.only(exact) != stop.only(exact)


def render(request: Request) -> dict[str, Any]:
    name, number = request.settings.lesson, request.settings.stop
    lesson = LESSONS.get(name) or lessons_of(request.lab).get(name)
    if not lesson or number > len(lesson["stops"]):
        raise ValueError("There is no such lesson, or no such stop in it. Choose one from the Lessons menu.")
    stops = lesson["stops"]
    query = stop_queries({name: lesson})[name][number - 1] | {"lesson": name, "stop": str(number)}
    own = replace(request, settings=Settings.parse(query), upload_id=lesson.get("table"))
    compared = [field for field in FIELDS if field in query or field not in ASIDES]
    has_strayed = _differs(request.settings, own.settings, compared)
    stop = stops[number - 1]
    texts = {
        "point": lesson["question"],
        "intro": "" if has_strayed else stop.get("intro", ""),
        "words": "" if has_strayed else stop["words"],
        "takeaway": lesson.get("takeaway", "") if number == len(stops) else "",
    }
    return {
        "lesson-title.children": f"{lesson['title']} · {number} of {len(stops)}",
        **{f"lesson-{part}.children": words_of(text, own) for part, text in texts.items()},
        FACTS: {"strayed": "1" if has_strayed else "", "focus": stop.get("focus", "")},
    }


_PARTS = ("title", "point", "intro", "words", "takeaway")
FEED = Feed("lesson", FIELDS, tuple(f"lesson-{part}.children" for part in _PARTS), render)
FEEDS = (FEED,)


def menu(lab: ServerState) -> html.Details:
    entries = [
        html.Button(f"{number}. {lesson['title']}", **attributes(data_visit=f"lesson={name}"))
        for number, (name, lesson) in enumerate(lessons_of(lab).items(), 1)
    ]
    return controls.menu("Lessons", entries, "lessons-menu")


def bar() -> html.Section:
    def turn(label: str, by: int, **more: Any) -> html.Button:
        return action(label, "turn-lesson", **attributes(data_by=str(by)), **more)

    strayed: list[Any] = ["This stop's words are about other settings or another step. ", turn("Restore them", 0)]
    texts = [
        html.H2(id="lesson-point"),
        html.Div(id="lesson-intro", className="prose"),
        html.Div(id="lesson-words", className="prose outcome", **when(strayed="")),
        html.P(strayed, id="lesson-strayed", className="outcome", **when(strayed="1")),
        html.Div(id="lesson-takeaway", className="prose outcome"),
    ]
    onward = action("Next lesson", "next-lesson", id="next-lesson", className="primary needs-server", hidden=True)
    close = html.Button("×", **sets(lesson=None), **attributes(aria_label="Leave the lesson"))
    buttons = [
        turn("Back", -1, id="lesson-back"),
        turn("Next", 1, id="lesson-next", className="primary"),
        onward,
        close,
    ]
    return html.Section(
        [
            FEED.layout(html.Div(texts, id="lesson-texts", **attributes(aria_live="polite"))),
            html.Div(
                [html.P(id="lesson-title", className="hint"), html.Div(buttons, className="row")], id="lesson-turns"
            ),
        ],
        id="lesson",
        **when(lesson="*"),
        **attributes(aria_label="Lesson"),
    )
