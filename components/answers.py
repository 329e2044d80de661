"""Answering a feed's message: from the replies that the web process holds, or else by a job in a worker."""

import functools
import logging
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import orjson
from cachetools import TTLCache

from meanshift_lab.components.model import (
    TABLE,
    Download,
    Request,
    ServerState,
    SettingError,
    Settings,
    Upload,
    as_text,
)
from meanshift_lab.components.server import Cache, Cancelled, Job, Jobs, Link, WorkerLost
from meanshift_lab.components.ui import FACTS, Feed, Message, Reply
from meanshift_lab.data import AmbiguousTable

PATIENCE = 0.45
"""Seconds that a request waits for its job before it answers with the progress so far."""
CROWD, CROWD_PATIENCE = 12, 3
"""With so many tabs active, a request waits so many times as long, since each poll takes time from the jobs."""
QUICK_BUDGET, BACKGROUND_SHARE = 200_000_000, 1 / 4
"""The stages that a worker keeps: in bytes for a quick one, and otherwise as a share of the server's memory."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rendered:
    """A finished reply. It comes from the worker as JSON, so that the web process has only to pass it on."""

    outputs: bytes
    facts: Mapping[str, str]
    downloads: Mapping[str, Download]


class Answers:
    def __init__(self, lab: ServerState, jobs: Jobs) -> None:
        self.lab, self.jobs = lab, jobs
        self._tabs: TTLCache[str, bool] = TTLCache(CROWD, ttl=5)
        self._tabs_lock = threading.Lock()

    def answer(self, feed: Feed, message: Message) -> Reply:
        if message.get("cancel"):
            self.jobs.drop((message["tab"], feed.name))
            return {"state": "cancelled"}
        try:
            settings = Settings.parse(message["query"])
        except SettingError as error:
            return explain(error)
        request, is_crowded = Request(self.lab, settings, message.get("upload")), self.is_crowded_with(message["tab"])
        reply = self._reply(feed, request, message["tab"], PATIENCE * (CROWD_PATIENCE if is_crowded else 1))
        numeric = tuple(name for name in message["query"] if type(vars(settings).get(name)) in (int, float))
        return reply | {"numbers": settings.texts(numeric), "crowded": is_crowded}

    def prepare(self, questions: Iterable[tuple[Feed, Settings]]) -> None:
        """Compute replies ahead, one at a time and in the background."""
        for feed, settings in questions:
            table = self.lab.own.lessons.get(settings.lesson, {}).get("table")
            request = Request(self.lab, settings, table or next(iter(self.lab.opened), None))
            while self._reply(feed, request, "", PATIENCE, is_long=True)["state"] == "working":
                pass

    def is_crowded_with(self, tab: str) -> bool:
        """Whether so many tabs are active that none should ask for what its user has not scrolled to."""
        with self._tabs_lock:
            self._tabs[tab] = True
            return len(self._tabs) == CROWD

    def _reply(self, feed: Feed, request: Request, tab: str, patience: float, *, is_long: bool = False) -> Reply:
        own = request.under(request.settings.only(feed.fields))
        watcher, key = (tab, feed.name), (feed.name, own.settings, request.upload_id)
        self.lab.upload(request.upload_id)  # a file that is in use is the last to be dropped
        if (held := self.lab.results.get(key)) is not None:
            self.jobs.drop(watcher)
            return self._hold(key, held)

        def make() -> Job:
            work = functools.partial(
                _render, feed, own.settings, own.upload_id, int(BACKGROUND_SHARE * self.jobs.memory)
            )
            settings, is_large = request.settings, own.is_large
            # Small draws of one sample are quick to make again, and sharing a worker lets its lesson's runs be reused.
            subject = (settings.only(TABLE if is_large else ("view", "sample")), request.upload_id)
            return Job(work, tab, subject, is_long or is_large, not feed.leads, answer=lambda ask: ask(self.lab))

        # Nobody should wait for a job that is only being done ahead, since that has the lowest priority.
        job = self.jobs.watch(watcher, (key, is_long), make)
        if not wait([job.future], patience).done:
            return {"state": "working", "fraction": job.fraction}
        outcome = _outcome(job.future)
        reply = self._hold(key, outcome) if isinstance(outcome, Rendered) else outcome
        self.jobs.drop(watcher, job)
        return reply

    def _hold(self, key: object, rendered: Rendered) -> Reply:
        for name, value in ((key, rendered), *rendered.downloads.items()):
            if self.lab.results.get(name) is None:
                self.lab.results.set(name, value)
        return {"state": "done", "outputs": orjson.Fragment(rendered.outputs), "facts": rendered.facts}


class _WorkerState(ServerState):
    """A worker's own stages. Uploads stay in the web process, and are fetched when a stage needs one."""

    def __init__(self, link: Link, budget: int) -> None:
        super().__init__(results=_stages(budget if link.is_background else min(budget, QUICK_BUDGET)))
        self._link = link

    def own_lessons(self) -> dict[str, Any]:
        return self._link.ask(methodcaller("own_lessons"))

    def upload(self, upload_id: str | None) -> Upload | None:
        return self._link.ask(methodcaller("upload", upload_id)) if upload_id else None

    def upload_name(self, upload_id: str | None) -> str | None:
        return self._link.ask(methodcaller("upload_name", upload_id)) if upload_id else None


_stages = functools.cache(Cache)


def _render(feed: Feed, settings: Settings, upload_id: str | None, budget: int, link: Link) -> Rendered | Reply:
    """A feed's job, which runs in a worker."""
    request = Request(_WorkerState(link, budget), settings, upload_id, link.progress)
    try:
        values = feed.render(request)
        return Rendered(feed.json_of(values), values.get(FACTS, {}), request.published)
    except Cancelled:
        raise
    except Exception as error:
        return explain(error)


def _outcome(future: Future[Rendered | Reply]) -> Rendered | Reply:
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
        return reply | {"message": "The server has too little memory for this. Try fewer rows or columns."}
    if isinstance(error, WorkerLost):
        return reply | {"message": "The process that was computing this ended, perhaps for lack of memory. Try again."}
    logger.error("A job failed", exc_info=error)
    fault = "This could not be computed because of a fault in Mean-Shift Lab. The server's log has details."
    return reply | {"message": fault}
