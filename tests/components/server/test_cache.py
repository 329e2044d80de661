import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.model import Request, ServerState, Settings
from meanshift_lab.components.server import Cache, Cancelled
from meanshift_lab.components.views import explore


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
