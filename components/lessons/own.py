"""A teacher's own file of lessons, read and tried before anyone sees them. docs/sharing.md has the format."""

import hashlib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from meanshift_lab.components.analysis import opens_with, read_upload
from meanshift_lab.components.lessons import LESSONS, check_focus, stage_feeds, words_of
from meanshift_lab.components.lessons.places import Keys, line_of
from meanshift_lab.components.model import (
    UPLOAD,
    OwnLessons,
    Request,
    ServerState,
    Settings,
    check_known,
    schema,
    with_values,
)

_STOPS = [stop for lesson in LESSONS.values() for stop in lesson["stops"]]
LESSON_KEYS = {key: type(value) for lesson in LESSONS.values() for key, value in lesson.items()} | {"table": str}
STOP_KEYS = {key: type(value) for stop in _STOPS for key, value in stop.items()}
"""A teacher may write whatever the built-in lessons do."""
KINDS = {str: "text in quotes", list: "a list in [ ]", dict: "a table in { }", bool: "true or false", int: "a number"}
OF_A_LINK = ("v", "file", "lesson", "stop", "present")
"""What a copied link holds besides the settings of its picture."""


def read_lessons(path: Path) -> OwnLessons:
    """Raises a ValueError that gives the file, the line, the lesson and the stop of the first mistake."""
    try:
        source = read_upload(path).raw.decode("utf-8-sig")
        written = tomllib.loads(source)
    except UnicodeDecodeError:
        raise ValueError(f"{path}: Save the file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        advice = " Put text with backslashes in single quotes." if "\\" in str(error) else ""
        raise ValueError(f"{path}: {error}.{advice}") from None
    if not written:
        raise ValueError(f"{path}: There is no lesson in the file.")
    reader = _Reader(path, source)
    for name, lesson in written.items():
        reader.add(name, lesson)
    return reader.lab.own


@dataclass
class _Reader:
    path: Path
    source: str
    lab: ServerState = field(default_factory=ServerState)

    @contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Gives a mistake its place."""
        try:
            yield
        except ValueError as error:
            stop = "".join(f", stop {key + 1}" for key in keys if isinstance(key, int))
            place = f"{self.path}, line {line_of(self.source, keys)} (lesson “{keys[0]}”{stop})"
            raise ValueError(f"{place}: {error}") from None

    def add(self, name: str, written: Any) -> None:
        with self.at(name):
            _check_name(name)
        self.check_keys((name,), written, LESSON_KEYS, needed=("title", "stops"))
        lesson = {"question": ""} | written
        brought: dict[str, str] = {}
        if "table" in written:
            with self.at(name, "table"):
                upload = read_upload(self.path.parent / written["table"])
                brought = {"sample": UPLOAD} | opens_with(upload.raw)
            lesson["table"] = f"lesson-{hashlib.sha256(upload.raw).hexdigest()[:16]}"
            self.lab.own.tables[lesson["table"]] = upload
        request = Request(self.lab, Settings(), lesson.get("table"))
        with self.at(name, *written.keys() & {"settings"}):
            lesson["settings"] = _query(request, brought, written.get("settings", {}))
        lesson["stops"] = [self.stop(request, name, at, lesson) for at in range(len(written["stops"]))]
        self.lab.own.lessons[name] = lesson | {"settings": {}}

    def stop(self, request: Request, name: str, at: int, lesson: dict[str, Any]) -> dict[str, Any]:
        """The stop with all its settings. Its picture is drawn, since only that finds every mistake."""
        keys, stop = (name, "stops", at), lesson["stops"][at]
        self.check_keys(keys, stop, STOP_KEYS, needed=("words",))
        with self.at(*keys, *stop.keys() & {"settings"}):
            query = _query(request, lesson["settings"], stop.get("settings", {}))
            request = request.under(Settings.parse(query))
            for feed in stage_feeds(request.settings):
                feed.render(request)
        with self.at(*keys, *stop.keys() & {"focus"}):
            check_focus(stop.get("focus"), request.settings)
        for part in ("intro", "words"):
            with self.at(*keys, part):
                words_of(stop.get(part, ""), request)
        for part in ("question", "takeaway") if at == len(lesson["stops"]) - 1 else ("question",):
            with self.at(name, part):
                words_of(lesson.get(part, ""), request)
        return stop | {"settings": query}

    def check_keys(self, keys: Keys, written: Any, kinds: Mapping[str, type], needed: Collection[str]) -> None:
        with self.at(*keys):
            if not isinstance(written, dict):
                raise ValueError("Begin a lesson with a line such as [name], and each stop with [[name.stops]].")
        for key, value in written.items():
            with self.at(*keys, key):
                check_known(key, kinds, "key")
                if not isinstance(value, kinds[key]) and not (key == "settings" and isinstance(value, str)):
                    raise ValueError(f"“{key}” must be {KINDS[kinds[key]]}.")
        with self.at(*keys):
            if missing := [key for key in needed if not written.get(key)]:
                raise ValueError(f"“{missing[0]}” is missing.")


def _check_name(name: str) -> None:
    """It becomes part of a link, and the name of a file."""
    if not re.fullmatch(r"[a-z0-9_-]{1,60}", name):
        raise ValueError("A lesson's name may have small letters from a to z, digits, - and _.")
    if name in (*LESSONS, "index"):
        raise ValueError("This name is taken. Choose another.")


def _query(request: Request, inherited: Mapping[str, str], written: str | Mapping[str, Any]) -> dict[str, str]:
    """Settings as a link has them, from a copied link or from a table that may call columns by their names."""
    is_link = isinstance(written, str)
    pairs = parse_qsl(written.split("?")[-1], keep_blank_values=True) if isinstance(written, str) else written.items()
    own = {name: value for name, value in pairs if name not in OF_A_LINK}
    for name in own:
        check_known(name, [each for each, entry in schema().items() if not entry["isPrivate"]], "setting")
    # A link leaves out what is default, so it inherits nothing.
    if (own if is_link else {**inherited, **own}).get("sample") == UPLOAD and request.upload_id is None:
        raise ValueError('These settings are for a file of your own. Name it in the lesson: table = "file.csv".')
    query = own if is_link else with_values(request, inherited, own)
    Settings.parse(query)
    return query
