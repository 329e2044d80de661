"""Work in threads: shared by all who want the same result, stopped when nobody does, and fair to quick jobs."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from meanshift_lab.core.progress import Progress

THREADS = 40
SLOW_SEATS = 3
CROWD = 12
BRIEF = 0.008
"""Seconds of work that a job may do without waiting its turn."""
SLOW_AFTER = 0.4
"""Seconds of work after which a job gives way to quicker ones."""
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


class _Pace:
    """One running job's share of the processor.

    A brief job just runs. Quick ones take turns, because at once they would only fight over the interpreter. Only a
    few slow ones run at once, and they pause while a quick one runs.
    """

    def __init__(self, turn: threading.Lock, seats: threading.Semaphore, *, is_seated: bool) -> None:
        self._turn, self._seats, self._is_seated, self._has_turn = turn, seats, is_seated, False
        self._began = self._worked = time.thread_time()
        self._resumed = time.monotonic()

    def keep(self) -> None:
        worked, now = time.thread_time(), time.monotonic()
        if self._is_seated:
            until = now + min(GIVE_WAY * (now - self._resumed), 1.0)
            while self._turn.locked() and time.monotonic() < until:
                time.sleep(0.005)
        elif worked - self._began > SLOW_AFTER:
            self.leave()
            self._is_seated = self._seats.acquire(blocking=False)
            if not self._is_seated:
                raise _NoSeat
        elif now - self._resumed > 0.04 and worked - self._worked < 0.002:
            self.leave()  # it waits for another job's result, and that job may need the turn
        elif worked - self._began > BRIEF and not self._has_turn:
            self._has_turn = self._turn.acquire()
        self._worked, self._resumed = worked, time.monotonic()

    def leave(self) -> None:
        if self._has_turn:
            self._turn.release()
        if self._is_seated:
            self._seats.release()
        self._has_turn = self._is_seated = False


class Jobs:
    """Slow jobs without a seat queue apart and hold no thread, so a quick job always finds one."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()
        self._turn = threading.Lock()
        self._seats = threading.Semaphore(SLOW_SEATS)
        self._pool = ThreadPoolExecutor(THREADS, "job")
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

    def _run(self, job: Job, is_seated: bool = False) -> None:
        pace = _Pace(self._turn, self._seats, is_seated=is_seated)

        def progress(fraction: float) -> None:
            if not job.is_wanted():
                raise Cancelled
            job.fraction = max(job.fraction, fraction)
            pace.keep()

        try:
            progress(0.0)
            job.future.set_result(job.work(progress))
        except _NoSeat:
            self._seat_queue.submit(self._run_when_seated, job)
        except Exception as error:
            job.future.set_exception(error)
        finally:
            pace.leave()

    def _run_when_seated(self, job: Job) -> None:
        self._seats.acquire()
        self._pool.submit(self._run, job, is_seated=True)
