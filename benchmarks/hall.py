"""A lecture hall: simulated students over loopback, on the same cores as the server"""

import hashlib
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from http.client import HTTPConnection
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import orjson
import pandas as pd
import psutil

from benchmarks.common import EARLIER, blobs, header, memory_of, row, served
from meanshift_lab.components import lessons
from meanshift_lab.components.model import Settings, without_outdated
from meanshift_lab.components.saving.recording import FEEDS, nodes
from meanshift_lab.components.ui.feed import Feed, to_json
from meanshift_lab.components.views import explore, sharpening
from meanshift_lab.components.views.explore import followed_point, sidebar
from meanshift_lab.components.views.explore.panels import trail

SECONDS = float(os.environ.get("HALL_SECONDS", "60"))
ARRIVAL_SECONDS = 10
PAUSE = (2, 6)
GIVE_UP_AFTER = 30
UPLOADERS = 4
HEAD_START = 10
"""Seconds between starting the server and the first student."""
FIRST_LESSONS = ["climb", "sharpen", "ring", "noise", "width", "prostate"]
"""Those of release 0.1.0."""
STOPS = lessons.stop_queries()


def changed(query: dict[str, str], name: str, text: str) -> dict[str, str]:
    return without_outdated(query, [name]) | {name: text}


@cache
def in_focus(panel: str, focus: str) -> list[Feed]:
    """The feeds of a panel that a browser asks at a stop, by the layout's own rules."""
    layout = orjson.loads(to_json(explore.PANEL_MODULES[panel].layout()))
    shown = nodes(layout, {"focus": focus, "several_clusters": "1", "dimensions": "many"})
    return [FEEDS[name] for node in shown if (name := node["props"].get("data-feed"))]


@dataclass
class Tally:
    waits: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    mix_ups: int = 0
    large_jobs: int = 0


class Student:
    """Makes the requests of a browser that follows a lesson, and plays with its settings."""

    def __init__(self, url: str, seed: int, tally: Tally) -> None:
        self.connection = HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=GIVE_UP_AFTER)
        self.chance, self.tab, self.tally = random.Random(seed), f"tab {seed}", tally
        self.asked: dict[str, list[str | None]] = {}
        self.upload: str | None = None

    def fetch(self, path: str, body: object = None) -> bytes:
        content = body if isinstance(body, bytes | None) else orjson.dumps(body)
        self.connection.request("POST" if content else "GET", path, content, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{path[:40]} answered {response.status}")
        return response.read()

    def ask(self, feed: Feed, query: dict[str, str], deadline: float = 0) -> tuple[dict[str, Any], bytes]:
        """The feed's reply and the points that it names, if its settings have changed."""
        if self.asked.get(feed.name) == (key := [query.get(name) for name in feed.fields]):
            return {}, b""
        self.asked[feed.name] = key
        deadline = deadline or time.monotonic() + GIVE_UP_AFTER
        while time.monotonic() < deadline:
            raw = self.fetch(f"/feed/{feed.name}", {"query": query, "tab": self.tab, "upload": self.upload})
            reply = orjson.loads(raw)
            if reply["state"] == "failed":
                raise RuntimeError(reply["message"])
            if reply["state"] == "done":
                keys = re.findall(r"download/(\w+)", raw.decode())
                return reply, b"".join(self.fetch(f"/download/{key}") for key in keys)
        raise TimeoutError(feed.name)

    def show(self, query: dict[str, str]) -> float:
        """Seconds until everything on the student's screen is up to date."""
        start = time.perf_counter()
        is_explore = query.get("view", "explore") == "explore"
        lead = explore.FEED if is_explore else sharpening.FEED
        reply, points = self.ask(lead, query)
        stop = lessons.LESSONS[query["lesson"]]["stops"][int(query["stop"]) - 1]
        panel = in_focus(query.get("panel", "trail"), stop["focus"]) if is_explore and "focus" in stop else []
        others = [
            *([sidebar.FEED] if is_explore else []),
            *([followed_point.FEED] if query.keys() & {"point", "probe"} else []),
            lessons.FEED,
        ]
        others += [trail.ELLIPSES] if "ellipses" in query else []
        for feed in (*others, *panel):
            self.ask(feed, query)
        if reply:
            self.check(lead, query, reply, points)
        return time.perf_counter() - start

    def check(self, lead: Feed, query: dict[str, str], reply: dict[str, Any], points: bytes) -> None:
        """The reply names this student's settings, and equal settings give everyone the same points."""
        facts = reply["facts"]
        is_own = all(float(facts[name]) == float(query[name]) for name in ("bandwidth", "k", "h") if name in query)
        digest = hashlib.sha1(points + orjson.dumps(reply["outputs"].get("headline.children"))).hexdigest()
        first = self.tally.results.setdefault(repr(Settings.parse(query).only(lead.fields)), digest)
        self.tally.mix_ups += not (is_own and digest == first)

    def next_query(self, lesson: str, query: dict[str, str]) -> dict[str, str]:
        """The next stop, a slider moved up to 15 notches, or a new draw, which nobody else will have."""
        stop, roll = int(query["stop"]), self.chance.random()
        own = STOPS[lesson][stop - 1]
        name = next((name for name in ("bandwidth", "k", "h") if name in own), None)
        if roll < 0.4 or name is None:
            stop = stop % len(STOPS[lesson]) + 1
            return STOPS[lesson][stop - 1] | {"lesson": lesson, "stop": str(stop)}
        if roll < 0.5:
            return changed(query, "seed", str(self.chance.randrange(10**6)))
        value = float(own[name]) * 1.05 ** self.chance.randint(-15, 15)
        return changed(query, name, str(round(value)) if name == "k" else f"{value:.3g}")

    def attend(self, until: float, among: list[str]) -> None:
        time.sleep(self.chance.uniform(0, ARRIVAL_SECONDS))
        lesson = self.chance.choice(among)
        query = STOPS[lesson][0] | {"lesson": lesson, "stop": "1"}
        for path in (*re.findall(r'src="(/[^"]+)"', self.fetch("/").decode()), "/_dash-layout", "/_dash-dependencies"):
            self.fetch(path)
        while time.monotonic() < until:
            self.tally.waits.append(self.show(query))
            time.sleep(self.chance.uniform(*PAUSE))
            query = self.next_query(lesson, query)

    def cluster_a_million(self, until: float) -> None:
        while time.monotonic() < until:
            self.ask_large({"sample": "blobs", "size": "1000000", "seed": str(self.chance.randrange(10**6))}, until)

    def upload_again_and_again(self, until: float, file: bytes) -> None:
        time.sleep(self.chance.uniform(0, ARRIVAL_SECONDS))
        while time.monotonic() < until:
            self.upload = orjson.loads(self.fetch(f"/upload?name=large.csv&replaces={self.upload}", file))["id"]
            self.ask_large({"sample": "upload"}, until)

    def ask_large(self, query: dict[str, str], until: float) -> None:
        self.asked.clear()
        with suppress(TimeoutError):
            self.ask(explore.FEED, query, until)
            self.tally.large_jobs += 1


def measure(n_students: int, among: list[str], *, with_large_jobs: bool = False) -> float:
    tally, peak = Tally(), 0

    def record_errors(act: Any, until: float) -> None:
        try:
            act(until)
        except Exception as error:
            tally.errors.append(repr(error))

    with served("--url", "http://localhost/") as (url, pid):
        acts: list[Any] = [partial(Student(url, seed, tally).attend, among=among) for seed in range(n_students)]
        if with_large_jobs:
            file = pd.DataFrame(blobs(210_000, 5)).add_prefix("x").to_csv(index=False).encode()  # 20 MB
            analysts = [Student(url, -1 - number, tally) for number in range(UPLOADERS + 1)]
            acts += [partial(each.upload_again_and_again, file=file) for each in analysts[1:]]
            acts.append(analysts[0].cluster_a_million)
        time.sleep(HEAD_START)
        threads = [threading.Thread(target=record_errors, args=(act, time.monotonic() + SECONDS)) for act in acts]
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            with suppress(psutil.Error):
                peak = max(peak, memory_of(pid))
            time.sleep(0.5)
    middle, high = np.percentile(tally.waits, [50, 95]).tolist()
    errors = f"{len(tally.errors)} {tally.errors[0]}" if tally.errors else 0
    large = f"yes, {tally.large_jobs} finished" if with_large_jobs else "no"
    row(n_students, len(among), large, len(tally.waits), middle, high, errors, tally.mix_ups, peak / 1e9)
    return high


def measure_earlier(n_students: int) -> float:
    """By that version's own benchmark, since the requests differ between versions."""
    script = f"from benchmarks import hall; hall.measure({n_students}, False)"
    line = subprocess.check_output([sys.executable, "-c", script], cwd=f"{EARLIER}/meanshift_lab", text=True)
    _, _, _, changes, middle, high, *faults, _ = map(str.strip, line.split("|"))
    row(f"{n_students}, earlier version", len(FIRST_LESSONS), "no", changes, middle, high, *faults, "")
    return float(high)


def most_held(high_of: Callable[[int], float], sizes: Sequence[int]) -> int:
    return max(takewhile(lambda size: high_of(size) < 1, sizes), default=sizes[0])


def main() -> None:
    header("students", "lessons", "large jobs", "changes", "median, s", "95%, s", "errors", "wrong results", "GB")
    if EARLIER:
        most_held(measure_earlier, range(60, 500, 10))
    held = most_held(partial(measure, among=FIRST_LESSONS), range(240, 2000, 30))
    measure(held, FIRST_LESSONS, with_large_jobs=True)
    most_held(partial(measure, among=list(STOPS)), range(200, 2000, 50))
