"""Sharing one job with a second core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST, _MOST = 6, 32
"""Items that are worth starting a thread for, and items whose results may wait in memory."""


def shared_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, with the help of a second thread. The order is kept, so the cores change no result.

    NumPy lets go of the interpreter only within its loops, so more threads would mostly wait for each other.
    """
    items = iter(items)
    while some := list(islice(items, _MOST)):
        if len(some) < _FEWEST or os.cpu_count() == 1 or os.environ.get("OMP_NUM_THREADS") == "1":
            yield from map(function, some)
            continue
        with ThreadPoolExecutor(1) as helper:
            # The helper starts from the end, and this thread takes each item that the helper has not begun.
            offered = [helper.submit(function, item) for item in reversed(some)]
            for item in some:
                future = offered.pop()
                yield function(item) if future.cancel() else future.result()
