"""Jobs, in real worker processes."""

import threading

import psutil
import pytest
from dash.testing.wait import until

from meanshift_lab.components.server import Cancelled, Job, Jobs, WorkerLost
from meanshift_lab.components.server import jobs as jobs_module
from tests import works

PATIENCE = 60


@pytest.fixture
def start():
    started = []
    yield lambda **options: started.append(Jobs("json", **options)) or started[-1]
    for each in started:
        each.close()


@pytest.fixture
def jobs(start):
    return start(workers=1)


def submit(jobs, tab, work, key=None, **options):
    return jobs.watch((tab, work), key or (tab, work), lambda: Job(work, tab, **options))


def running(jobs, tab, work=works.until_told, **options):
    """A job that has begun, and the event that lets it end."""
    has_begun, may_end = threading.Event(), threading.Event()
    job = submit(jobs, tab, work, answer=lambda question: has_begun.set() or may_end.is_set(), **options)
    assert has_begun.wait(PATIENCE)
    return job, may_end


def process_of(jobs, job):
    return next(worker.process for worker, own in jobs.workers.items() if job in own)


@pytest.fixture(autouse=True)
def nobody_polls(monkeypatch):
    monkeypatch.setattr(jobs_module, "ABANDONED_AFTER", 600)


def test_a_newer_job_replaces_the_older_one_in_the_same_worker(jobs):
    older, _ = running(jobs, "tab")
    process = process_of(jobs, older)
    newer = jobs.watch(("tab", works.until_told), "newer", lambda: Job(works.whereabouts, "tab"))
    assert newer.future.result(PATIENCE)[0] == process.pid != psutil.Process().pid
    assert isinstance(older.future.exception(PATIENCE), Cancelled)


def test_a_shared_job_runs_once_and_outlives_one_of_its_watchers(jobs):
    job, may_end = running(jobs, "first", key="same")
    assert submit(jobs, "second", works.until_told, key="same") is job
    jobs.drop(("first", works.until_told))
    may_end.set()
    assert job.future.result(PATIENCE)


def test_a_long_job_moves_to_the_background_for_a_quick_one_and_is_not_lost(jobs):
    long, may_end = running(jobs, "analyst")
    quick_pid, quick_priority = submit(jobs, "student", works.whereabouts).future.result(PATIENCE)
    may_end.set()
    pid, priority = long.future.result(PATIENCE)
    assert quick_priority == psutil.Process().nice() != priority
    assert pid != quick_pid


def test_a_job_that_overran_does_not_wait_behind_large_ones(jobs):
    for tab in range(jobs_module.FEWEST_LARGE):
        running(jobs, tab, is_long=True)
    queued = submit(jobs, "last analyst", works.whereabouts, is_long=True)
    slow, may_end = running(jobs, "slow student")
    assert submit(jobs, "student", works.whereabouts).future.result(PATIENCE)
    may_end.set()
    assert slow.future.result(PATIENCE)[1] != psutil.Process().nice()
    assert not queued.future.done()


def test_one_tabs_long_jobs_share_a_worker_and_leave_room_for_anothers(jobs):
    own = [running(jobs, "analyst", is_long=True)[0]]
    own += [jobs.watch(n, n, lambda: Job(works.until_stopped, "analyst", is_long=True)) for n in range(2, 6)]
    assert len({process_of(jobs, job) for job in own}) == 1
    assert submit(jobs, "other", works.whereabouts, is_long=True).future.result(PATIENCE)


def test_a_job_that_does_not_listen_is_stopped_all_the_same(jobs):
    job, _ = running(jobs, "tab", works.deaf)
    process = process_of(jobs, job)
    jobs.drop(("tab", works.deaf))
    assert isinstance(job.future.exception(PATIENCE), Cancelled)
    until(lambda: not process.is_running(), PATIENCE)
    assert submit(jobs, "tab", works.whereabouts).future.result(PATIENCE)


def test_a_job_that_nobody_asks_about_stops(jobs, monkeypatch):
    job, _ = running(jobs, "closed tab")
    monkeypatch.setattr(jobs_module, "ABANDONED_AFTER", 0.05)
    assert isinstance(job.future.exception(PATIENCE), Cancelled)


def test_a_killed_worker_costs_only_its_own_job(start):
    jobs = start(workers=2)
    (lost, _), (other, may_end) = running(jobs, "first", is_long=True), running(jobs, "second", is_long=True)
    process_of(jobs, lost).kill()
    assert isinstance(lost.future.exception(PATIENCE), WorkerLost)
    may_end.set()
    assert other.future.result(PATIENCE)
    assert submit(jobs, "first", works.whereabouts, is_long=True).future.result(PATIENCE)


def test_the_job_that_passes_the_memory_bound_is_the_one_that_fails(start):
    jobs = start(memory=psutil.Process().memory_info().rss / (1 - jobs_module.HEADROOM) + 1.2e9)
    other, may_end = running(jobs, "student", is_long=True)
    assert isinstance(submit(jobs, "analyst", works.greedy).future.exception(PATIENCE), MemoryError)
    may_end.set()
    assert other.future.result(PATIENCE)


def test_a_worker_that_cannot_start_fails_its_job():
    jobs = Jobs("no_such_module")
    assert isinstance(submit(jobs, "tab", works.whereabouts).future.exception(PATIENCE), WorkerLost)
    jobs.close()


def test_closing_ends_the_workers_and_takes_no_more_jobs(jobs):
    job, _ = running(jobs, "tab", works.deaf)
    process = process_of(jobs, job)
    jobs.close()
    assert not process.is_running()
    assert isinstance(submit(jobs, "other", works.whereabouts).future.exception(PATIENCE), WorkerLost)
