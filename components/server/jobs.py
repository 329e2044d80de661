"""Jobs in worker processes: shared by all who want the same result, and stopped when nobody does.

Quick jobs have a worker for each core. Long ones run in background workers, which the system gives only the time that
is left over. A worker serves one tab at a time, so no tab can take more than one of each kind.
"""

import atexit
import itertools
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

import psutil
from cachetools import LRUCache
from loky import cpu_count

from meanshift_lab.components.server.worker import Cancelled, Kind, Work, Worker

LONG_AFTER = 1.0
"""Seconds of processor time after which a tab's jobs move to the background, if another job needs their worker."""
KILL_AFTER = 0.5
"""Seconds that a job has to stop by itself."""
ABANDONED_AFTER = 20.0
"""Seconds without a poll after which a job's tab counts as closed."""
CHECK_EVERY = 0.05
FEWEST_LARGE = 3
"""Tabs whose long jobs may run at once, however few the cores."""
LOOK_AHEAD = 8
"""Among this many waiting jobs, a free worker prefers one whose earlier stages it holds."""
MEMORY_SHARE = 0.75
"""Of the machine's memory, which the server may use by default."""
HEADROOM = 0.1
"""The share of the memory bound that is left for what a job allocates between two checks."""


class WorkerLost(Exception):
    """The job's process was ended from outside."""


@dataclass(eq=False)
class Job:
    work: Work
    """It is pickled, and called in a worker."""
    tab: str
    subject: Hashable = None
    """Jobs on one subject go back to the same worker, which has their earlier stages."""
    is_long: bool = False
    is_follow_up: bool = False
    """It completes a change that has already waited its turn, so it goes to the front."""
    answer: Callable[[Any], Any] = lambda question: None
    future: Future[Any] = field(default_factory=Future)
    fraction: float = 0.0
    watchers: dict[Hashable, float] = field(default_factory=dict)
    """Who waits for it, and when each last asked."""
    key: Hashable = None
    stopped_at: float | None = None
    has_overrun: bool = False
    """It began as a quick job. Such jobs have places of their own in the background, or large ones would stall them."""

    @property
    def lane(self) -> tuple[bool, bool]:
        return self.is_long, self.has_overrun


@dataclass
class _Duty:
    """What a worker is doing."""

    jobs: dict[int, Job] = field(default_factory=dict)
    tab: str | None = None
    lane: tuple[bool, bool] | None = None
    cpu_before: float = 0.0
    """The worker's processor time when it took on the tab."""


class Jobs:
    """`preload` names the module that workers import. `memory` bounds the bytes of this process and all its workers."""

    def __init__(self, preload: str, workers: int | None = None, memory: float | None = None) -> None:
        self.memory = int(memory or MEMORY_SHARE * psutil.virtual_memory().total)
        self._preload, self._n_quick = [preload], workers or cpu_count()
        self._by_key: dict[Hashable, Job] = {}
        self._by_watcher: dict[Hashable, Job] = {}
        self._waiting: list[Job] = []
        self._duties: dict[Worker, _Duty] = {}
        self._homes: LRUCache[Hashable, Worker] = LRUCache(1000)
        self._numbers = itertools.count(1)
        self._lock = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._supervise, daemon=True).start()
        atexit.register(self.close)

    @property
    def workers(self) -> dict[Worker, list[Job]]:
        """Each worker, with its running jobs."""
        with self._lock:
            return {worker: list(duty.jobs.values()) for worker, duty in self._duties.items()}

    def start_ahead(self, *, for_a_class: bool, preload: Sequence[str] = ()) -> None:
        """Start workers before they are needed: one, or for a class all the quick ones, with more to `preload`."""
        with self._lock:
            self._preload += preload if for_a_class else ()
            for _ in range(self._n_quick if for_a_class else 1):
                self._start_worker(is_background=False)

    def start_background(self) -> None:
        """Start a background worker before it is needed."""
        with self._lock:
            self._start_worker(is_background=True)

    def watch(self, watcher: Hashable, key: Hashable, make: Callable[[], Job]) -> Job:
        """Start or join the job for `key`, in place of whatever the watcher waited for before."""
        with self._lock:
            if (job := self._by_key.get(key)) is None:
                job = self._by_key[key] = replace(make(), key=key)
                self._waiting.insert(0 if job.is_follow_up else len(self._waiting), job)
                self._assign()
            if self._by_watcher.get(watcher) is not job:
                self.drop(watcher)
            self._by_watcher[watcher], job.watchers[watcher] = job, time.monotonic()
            return job

    def drop(self, watcher: Hashable, job: Job | None = None) -> None:
        """Stop waiting: for `job` alone, or for anything."""
        with self._lock:
            if (own := self._by_watcher.get(watcher)) and job in (None, own):
                del self._by_watcher[watcher], own.watchers[watcher]
                if not own.watchers:
                    del self._by_key[own.key]
                    self._stop(own)

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._lock:
            self._closed.set()
            workers = list(self._duties)
            for worker in workers:
                worker.kill()
        for worker in workers:
            worker.join()

    def _stop(self, job: Job) -> None:
        if job in self._waiting:
            self._dismiss(job, Cancelled())
        for worker, duty in self._duties.items():
            for number in [number for number, each in duty.jobs.items() if each is job and job.stopped_at is None]:
                job.stopped_at = time.monotonic()
                worker.send("stop", number)

    def _dismiss(self, job: Job, error: Exception) -> None:
        self._waiting.remove(job)
        job.future.set_exception(error)

    def _start_worker(self, *, is_background: bool) -> None:
        self._duties[Worker(self._preload, self._hear, is_background=is_background)] = _Duty()

    def _assign(self) -> None:
        """Give each waiting job in turn to its tab's worker or to an idle one."""
        full: set[tuple[bool, bool]] = set()
        tabs = {duty.tab for duty in self._duties.values() if duty.jobs}
        for job in [*sorted(self._waiting[:LOOK_AHEAD], key=self._is_home_busy), *self._waiting[LOOK_AHEAD:]]:
            if self._closed.is_set():
                self._dismiss(job, WorkerLost())
            elif job.lane not in full or job.tab in tabs:
                if worker := self._worker_for(job):
                    self._begin(job, worker)
                    tabs.add(job.tab)
                else:
                    full.add(job.lane)

    def _worker_for(self, job: Job) -> Worker | None:
        """None if the job has to wait. Another worker is then started, if its lane has room."""
        alike = {worker: duty for worker, duty in self._duties.items() if worker.is_background == job.is_long}
        if own := [worker for worker, duty in alike.items() if duty.jobs and duty.tab == job.tab]:
            return own[0]
        most = max(self._n_quick, FEWEST_LARGE) if job.is_long and not job.has_overrun else self._n_quick
        if sum(bool(duty.jobs) and duty.lane == job.lane for duty in alike.values()) >= most:
            return None
        if idle := [worker for worker, duty in alike.items() if worker.is_ready and not duty.jobs]:
            home = self._homes.get((job.is_long, job.subject))
            return home if home in idle else idle[0]
        if all(worker.is_ready for worker in alike):
            self._start_worker(is_background=job.is_long)
        return None

    def _is_home_busy(self, job: Job) -> bool:
        home = self._homes.get((job.is_long, job.subject))
        return home in self._duties and bool(self._duties[home].jobs)

    def _begin(self, job: Job, worker: Worker) -> None:
        self._waiting.remove(job)
        if job.is_long or self._homes.get((job.is_long, job.subject)) not in self._duties:
            self._homes[job.is_long, job.subject] = worker
        # The worker goes to the back, so that a new subject takes the one that has rested longest.
        duty = self._duties.pop(worker)
        duty = self._duties[worker] = duty if duty.jobs else _Duty({}, job.tab, job.lane, worker.cpu_seconds())
        duty.jobs[number := next(self._numbers)] = job
        worker.send("start", number, job.work)

    def _hear(self, worker: Worker, kind: Kind, number: int, value: Any) -> None:
        with self._lock:
            if worker not in self._duties:
                return
            jobs = self._duties[worker].jobs
            if kind == "progress":
                jobs[number].fraction = max(jobs[number].fraction, value)
                return
            if kind == "question":
                worker.send("answer", number, jobs[number].answer(value))
            elif kind == "done":
                jobs.pop(number).future.set_result(value)
            elif kind == "failed":
                self._fail(jobs.pop(number), value)
            elif kind == "ready":
                worker.is_ready = True
            else:
                self._retire(worker, WorkerLost())
            self._assign()

    def _fail(self, job: Job, error: Exception) -> None:
        """A job that was stopped and is still wanted is on its way to the background, and waits there."""
        if isinstance(error, Cancelled) and job.watchers:
            job.stopped_at = None
            self._waiting.append(job)
        else:
            job.future.set_exception(error)

    def _retire(self, worker: Worker, error: Exception) -> None:
        worker.kill()
        for job in self._duties.pop(worker).jobs.values():
            self._fail(job, error)
        if not worker.is_ready:  # or a worker that cannot start would be tried for ever
            for job in [job for job in self._waiting if job.is_long == worker.is_background]:
                self._dismiss(job, error)

    def _supervise(self) -> None:
        web = psutil.Process()
        while not self._closed.wait(CHECK_EVERY):
            busy = [worker for worker, jobs in self.workers.items() if jobs]
            if not busy and not self._by_watcher:
                continue
            used = {worker: worker.memory() for worker in self.workers}
            is_over = sum(used.values()) + web.memory_info().rss > (1 - HEADROOM) * self.memory
            with self._lock:
                if self._closed.is_set():
                    return
                for watcher, job in list(self._by_watcher.items()):
                    if time.monotonic() - job.watchers[watcher] > ABANDONED_AFTER:
                        self.drop(watcher)
                for worker in self._duties.keys() & busy:
                    self._enforce(worker, self._duties[worker])
                if is_over:
                    self._free_memory(used)
                self._assign()

    def _enforce(self, worker: Worker, duty: _Duty) -> None:
        """Move long jobs out of others' way, and end a worker whose jobs do not stop."""
        is_in_the_way = not worker.is_background and any(not job.is_long for job in self._waiting)
        if is_in_the_way and worker.cpu_seconds() - duty.cpu_before > LONG_AFTER:
            for job in duty.jobs.values():
                job.is_long = job.has_overrun = True
                self._stop(job)
        now = time.monotonic()
        if duty.jobs and all(job.stopped_at and now - job.stopped_at > KILL_AFTER for job in duty.jobs.values()):
            self._retire(worker, Cancelled())
            self._start_worker(is_background=worker.is_background)

    def _free_memory(self, used: dict[Worker, int]) -> None:
        """Idle workers go first, since they hold only what can be computed again."""
        ready = [worker for worker in self._duties if worker.is_ready and worker in used]
        if ready:
            self._retire(max(ready, key=lambda worker: (not self._duties[worker].jobs, used[worker])), MemoryError())
