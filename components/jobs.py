"""Work in threads: shared by all who want the same result, stopped when nobody does, and fair to quick jobs."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from core.inputs import Progress

QUICK_WORKERS = 1
"""More would only fight over the interpreter, and make every job later."""
SLOW_WORKERS = 3
CROWD = 12
SLOW_AFTER = 0.4
"""Seconds of work after which a job gives way to newer ones."""
GIVE_WAY = 6
"""A slow job waits for quick ones up to this many times as long as it has just worked."""
ABANDONED_AFTER = 20.0
"""Seconds without a poll after which a job's tab counts as closed."""


class Cancelled(Exception):
    """Nobody waits for the job any more."""


class _NoSeat(Exception):
    """The job has turned out slow while every seat for slow jobs is taken."""


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]
    future: Future[Any] = field(default_factory=Future)
    fraction: float = 0.0
    watchers: dict[Hashable, float] = field(default_factory=dict)
    """Who waits for it, and when each last asked."""
    seated: bool = False

    def is_wanted(self) -> bool:
        return time.monotonic() - max(list(self.watchers.values()), default=-float("inf")) < ABANDONED_AFTER


class Crowd:
    """Tells when so many tabs are active that none should ask for what its user has not scrolled to."""

    def __init__(self) -> None:
        self._tabs: TTLCache[str, bool] = TTLCache(CROWD, ttl=5)
        self._lock = threading.Lock()

    def is_large_with(self, tab: str) -> bool:
        with self._lock:
            self._tabs[tab] = True
            return len(self._tabs) == CROWD


class Jobs:
    """Slow jobs hold at most SLOW_WORKERS threads and queue among themselves, so a quick job always finds one."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._quick: set[Job] = set()
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(QUICK_WORKERS)
        self._seats = threading.Semaphore(SLOW_WORKERS)
        self._pool = ThreadPoolExecutor(QUICK_WORKERS + SLOW_WORKERS, "job")
        self._seat_queue = ThreadPoolExecutor(1, "seat")

    def watch(self, watcher: Hashable, key: Hashable, work: Callable[[Progress], Any], *, is_slow: bool = False) -> Job:
        """Start or join the job for `key`, in place of whatever the watcher waited for before."""
        with self._lock:
            self._release(watcher, keep=key)
            job = self._jobs.get(key)
            is_new = job is None
            if job is None:
                job = self._jobs[key] = Job(work)
            job.watchers[watcher] = time.monotonic()
        if is_new and is_slow:
            self._seat_queue.submit(self._run_when_seated, job)
        elif is_new:
            self._pool.submit(self._run, job)
        return job

    def drop(self, watcher: Hashable, job: Job | None = None) -> None:
        """Stop waiting: for `job` alone, or for anything."""
        with self._lock:
            if job is None or watcher in job.watchers:
                self._release(watcher)

    def close(self) -> None:
        with self._lock:
            for job in self._jobs.values():
                job.watchers.clear()
        self._seat_queue.shutdown()
        self._pool.shutdown()

    def _release(self, watcher: Hashable, keep: Hashable = None) -> None:
        for key, job in list(self._jobs.items()):
            if key != keep:
                job.watchers.pop(watcher, None)
            if not job.is_wanted():
                del self._jobs[key]

    def _run(self, job: Job) -> None:
        if not job.seated:
            self._turns.acquire()
            self._quick.add(job)
        started, used = time.monotonic(), time.thread_time()

        resumed = started

        def give_way() -> None:
            nonlocal resumed
            now = time.monotonic()
            until = now + min(GIVE_WAY * (now - resumed), 1.0)
            while self._quick and time.monotonic() < until:
                time.sleep(0.005)
            resumed = time.monotonic()

        def progress(fraction: float) -> None:
            if not job.is_wanted():
                raise Cancelled
            job.fraction = max(job.fraction, fraction)
            if job.seated:
                give_way()
            # The clock on the wall catches a job that only waits for a slow one's result.
            elif time.thread_time() - used > SLOW_AFTER or time.monotonic() - started > 3 * SLOW_AFTER:
                if not self._seats.acquire(blocking=False):
                    raise _NoSeat
                self._leave(job)
                job.seated = True

        try:
            progress(0.0)
            job.future.set_result(job.work(progress))
        except _NoSeat:
            self._leave(job)
            self._seat_queue.submit(self._run_when_seated, job)
            return
        except Exception as error:
            job.future.set_exception(error)
        self._leave(job)

    def _leave(self, job: Job) -> None:
        """Give up the job's seat, or its turn as a quick one."""
        self._quick.discard(job)
        (self._seats if job.seated else self._turns).release()

    def _run_when_seated(self, job: Job) -> None:
        self._seats.acquire()
        job.seated = True
        self._pool.submit(self._run, job)
