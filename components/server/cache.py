"""Memory for tables and results, bounded in bytes, where each value is computed once."""

import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")
_MISSING = object()


def sizes_of(value: object, found: dict[int, int]) -> dict[int, int]:
    """Adds to `found` roughly the bytes of each object that a value keeps alive, by the object's id."""
    if id(value) in found:
        return found
    found[id(value)], parts = sys.getsizeof(value, 0), []
    if (nbytes := getattr(value, "nbytes", None)) is not None:
        found[id(value)] = int(nbytes)
    elif isinstance(value, list | tuple) and value and isinstance(value[0], int | float):
        found[id(value)] = 40 * len(value)
    elif isinstance(value, list | tuple):
        parts = list(value)
    elif isinstance(value, Mapping):
        parts = list(value.values())
    elif hasattr(value, "__dict__") and not callable(value):
        parts = list(vars(value).values())
    for part in parts:
        sizes_of(part, found)
    return found


class Cache:
    """Drops what was used longest ago. An object that several values hold, such as a table, is counted once."""

    def __init__(self, budget: int) -> None:
        self._budget, self._used = budget, 0
        self._entries: OrderedDict[Hashable, tuple[Any, dict[int, int]]] = OrderedDict()
        self._holders: Counter[tuple[int, int]] = Counter()
        self._computing: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        with self._lock:
            if key not in self._entries:
                return default
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def set(self, key: Hashable, value: object) -> None:
        sizes = sizes_of(value, {})
        # Only large objects are worth tracking one by one.
        large = {identity: size for identity, size in sizes.items() if size > self._budget / 10_000}
        entry = (value, large)
        large[id(entry)] = sum(sizes.values()) - sum(large.values())
        with self._lock:
            self._drop(key)
            self._entries[key] = entry
            for held in large.items():
                self._used += 0 if held in self._holders else held[1]
                self._holders[held] += 1
            while self._used > self._budget and len(self._entries) > 1:
                self._drop(next(iter(self._entries)))

    def demote(self, key: Hashable) -> None:
        """Make this the first to be dropped."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key, last=False)

    def _drop(self, key: Hashable) -> None:
        for held in self._entries.pop(key, (None, {}))[1].items():
            self._holders[held] -= 1
            if not self._holders[held]:
                self._used -= held[1]
                del self._holders[held]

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
