import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from meanshift_lab import core, data
from meanshift_lab.components.model import Request, ServerState, Settings
from meanshift_lab.components.server import jobs as jobs_module
from meanshift_lab.components.server.cache import Cache
from meanshift_lab.components.server.jobs import Cancelled, Jobs
from meanshift_lab.components.views import explore


@pytest.fixture
def jobs():
    running = Jobs()
    yield running
    running.close()


def until(released):
    def work(progress):
        while not released.is_set():
            np.sort(np.random.default_rng(0).random(20_000))
            progress(0.5)
        return "finished"

    return work


def test_a_newer_job_replaces_the_older_one(jobs):
    older = jobs.watch("tab", "h=1", until(threading.Event()))
    assert jobs.watch("tab", "h=2", lambda progress: 2).future.result(10) == 2
    assert isinstance(older.future.exception(10), Cancelled)


def test_a_shared_job_runs_once_and_outlives_one_of_its_watchers(jobs):
    released = threading.Event()
    job = jobs.watch("first", "same", until(released))
    assert jobs.watch("second", "same", lambda progress: "again") is job
    jobs.drop("first")
    time.sleep(0.02)
    released.set()
    assert job.future.result(10) == "finished"


def test_slow_jobs_neither_starve_a_quick_one_nor_get_lost(jobs, monkeypatch):
    monkeypatch.setattr(jobs_module, "SLOW_AFTER", 0.02)
    released = threading.Event()
    slow = [jobs.watch(tab, tab, until(released)) for tab in range(50)]
    assert jobs.watch("student", "quick", lambda progress: "quick").future.result(10) == "quick"
    released.set()
    assert [job.future.result(10) for job in slow] == ["finished"] * 50


def test_a_job_that_waits_for_anothers_result_gives_up_the_turn(jobs):
    store, has_turn, is_computing = Cache(1000), threading.Event(), threading.Event()

    def work_a_while(progress):
        began = time.thread_time()
        while time.thread_time() - began < 3 * jobs_module.BRIEF:
            progress(0)

    def first(progress):
        work_a_while(progress)
        has_turn.set()
        is_computing.wait(10)
        return store.get_or_compute("shared", lambda: "again", lambda: progress(0))

    def second(progress):
        def compute():
            is_computing.set()
            work_a_while(progress)
            return "once"

        has_turn.wait(10)
        return store.get_or_compute("shared", compute, lambda: progress(0))

    started = [jobs.watch(work, work, work) for work in (first, second)]
    assert [job.future.result(10) for job in started] == ["once", "once"]


def test_a_job_that_nobody_asks_about_stops(jobs, monkeypatch):
    monkeypatch.setattr(jobs_module, "ABANDONED_AFTER", 0.05)
    assert isinstance(jobs.watch("closed tab", "key", until(threading.Event())).future.exception(10), Cancelled)


def test_the_store_drops_what_was_used_longest_ago():
    store = Cache(2500)
    store.set("a", np.zeros(100))
    store.set("b", {"nested": (np.zeros(100),)})
    store.get("a")
    store.set("c", np.zeros(150))
    assert [store.get(key) is not None for key in "abc"] == [True, False, True]


def test_the_store_computes_once_for_many_threads_and_again_after_a_failure():
    store, calls = Cache(1000), []

    def compute():
        calls.append(1)
        time.sleep(0.02)
        if len(calls) == 1:
            raise Cancelled
        return 7

    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(store.get_or_compute, "key", compute, lambda: None) for _ in range(8)]
    assert [future.result() for future in futures if not future.exception()] == [7] * 7
    assert len(calls) == 2


def test_the_store_counts_a_shared_array_once_and_until_its_last_holder_goes():
    store, shared = Cache(1_000_000), np.zeros(100_000)
    for key in "abc":
        store.set(key, {"table": shared, "own": np.zeros(1000)})
    assert all(store.get(key) for key in "abc")
    store.set("d", np.zeros(50_000))
    assert [store.get(key) is not None for key in "abcd"] == [False, False, False, True]
    store.set("e", np.zeros(50_000))
    assert store.get("d") is not None


def test_a_request_reads_and_clusters_once_though_its_stages_overflow_the_store(monkeypatch):
    calls = []
    for module, name in ((data, "load_sample"), (core, "mean_shift")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real, **k: calls.append(real.__name__) or real(*a, **k))
    explore.render(Request(ServerState(results=Cache(1)), Settings.parse({"size": "200"})))
    assert calls == ["load_sample", "mean_shift"]
