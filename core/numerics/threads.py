"""Sharing one job with a second core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST, _MOST = 4, 64


def shared_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, with half of the items done by a second thread. The order is kept, so the cores change no result.

    NumPy lets go of the interpreter only within its loops, so more threads would mostly wait for each other.
    """
    items = iter(items)
    while some := list(islice(items, _MOST)):
        if len(some) < _FEWEST or os.cpu_count() == 1:
            yield from map(function, some)
            continue
        with ThreadPoolExecutor(1) as helper:
            later = helper.submit(list, map(function, some[len(some) // 2 :]))
            yield from map(function, some[: len(some) // 2])
            yield from later.result()
