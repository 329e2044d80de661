"""Memory for tables and results, bounded in bytes, where each value is computed once."""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

T = TypeVar("T")
_MISSING = object()


def size_of(value: object) -> int:
    """Roughly the bytes that a value keeps alive."""
    if (nbytes := getattr(value, "nbytes", None)) is not None:
        return int(nbytes)
    if isinstance(value, Mapping):
        return size_of(list(value.values()))
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], int | float):
            return 40 * len(value)
        return sys.getsizeof(value) + sum(map(size_of, value))
    if hasattr(value, "__dict__") and not callable(value):
        return size_of(vars(value))
    return sys.getsizeof(value)


class Cache:
    """Drops what was used longest ago."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._values: LRUCache[Hashable, tuple[Any, int]] = LRUCache(budget, getsizeof=lambda entry: entry[1])
        self._computing: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        with self._lock:
            return self._values.get(key, (default,))[0]

    def set(self, key: Hashable, value: object) -> None:
        size = min(size_of(value), self._budget)
        with self._lock:
            self._values[key] = (value, size)

    def get_or_compute(self, key: Hashable, compute: Callable[[], T], waiting: Callable[[], None]) -> T:
        """The stored value, or else the computed one. `waiting` is called while another thread computes it."""
        with self._lock:
            turn = self._computing.setdefault(key, threading.Semaphore())
        while not turn.acquire(timeout=0.05):
            waiting()
        try:
            value = self.get(key, _MISSING)
            if value is _MISSING:
                value = compute()
                self.set(key, value)
            return value
        finally:
            turn.release()
