"""Columns of text cells, as Arrow arrays."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = pa.StringArray
Bools = NDArray[np.bool_]
MAX_PARALLEL_ITEMS = 200
"""More items than this are each so small that threads only wait for one another."""
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work that is spent inside Arrow or NumPy, which let other threads run."""
    items = list(items)
    if len(items) > MAX_PARALLEL_ITEMS:
        return list(map(work, items))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(work, items))


def is_filled(cells: Cells) -> Bools:
    return np.asarray(pc.not_equal(cells, ""))


def contains(cells: Cells, text: str) -> bool:
    return bool(pc.match_substring(cells, text).true_count)


@cache
def _lookup(marks: frozenset[str]) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(pa.array(marks, pa.string()))


def without(cells: Cells, marks: frozenset[str]) -> Cells:
    """The cells, with nulls for the marks."""
    is_mark = pc.is_in(cells, options=_lookup(marks))
    return pc.if_else(is_mark, None, cells) if is_mark.true_count else cells
