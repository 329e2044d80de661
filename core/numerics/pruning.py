"""Skipping distant pairs: queries are grouped into compact blocks, each compared only with the sources near it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..progress import Work
from ..types import Floats, Ints
from .codes import GOLDEN
from .distances import TILE, Distances, pair_work, slices

FEW_COLUMNS = 3
"""Grids pay off in up to this many columns."""
_BLOCK_ROWS = 128
_BLOCK_OVERHEAD = 80_000


@dataclass(frozen=True)
class Block:
    rows: Ints
    """Which queries."""
    centre: Floats
    radius: float
    """No query is farther from the centre."""
    candidates: Ints
    """The sources that may be in reach, in rising order."""


def plan_blocks(
    queries: Floats,
    sources: Floats,
    bound: Callable[[Floats, float], float],
    work: Work,
    n_blocks: int | None = None,
) -> list[Block]:
    """Group the queries into blocks, each with its nearest pivot.

    `bound` is given the squared distances from a block's centre to every source, and the block's radius. It answers
    how far from the centre a source can matter.
    """
    (count, n_columns), n_sources = queries.shape, len(sources)
    if n_blocks is None:
        n_blocks = min(count, max(1, count // _BLOCK_ROWS, min(16, count * n_sources // 200_000)))
    # Multiples of the golden ratio spread the pivots evenly, whatever the order of the queries.
    pivots = queries[(np.arange(1, n_blocks + 1) * GOLDEN % 1 * count).astype(np.intp)]
    origin = np.sort(pivots, axis=0)[n_blocks // 2]
    to_sources = Distances(sources, origin)
    blocks: list[Block] = []
    for rows in _deal(queries, pivots, origin, work):
        members = np.ascontiguousarray(queries[rows].T)
        centre = members.sum(axis=1) / len(rows)
        members -= centre[:, None]
        radius = float(np.sqrt(np.einsum("ij,ij->j", members, members).max()))
        squared = to_sources.to(centre[None])[0]
        candidates = np.flatnonzero(squared <= (bound(squared, radius) * (1 + 1e-6)) ** 2)
        blocks.append(Block(rows, centre, radius, candidates))
        work.spend(3 * n_sources * pair_work(n_columns) + _BLOCK_OVERHEAD)
    return blocks


def _deal(queries: Floats, pivots: Floats, origin: Floats, work: Work) -> list[Ints]:
    if len(pivots) == 1:
        return [np.arange(len(queries))]
    distances = Distances(pivots, origin)
    owner = np.empty(len(queries), dtype=np.uint16)
    for start in range(0, len(queries), 4096):
        prepared, owners = distances.prepare(queries[start : start + 4096]), owner[start : start + 4096]
        for tile in slices(len(prepared), len(pivots)):
            owners[tile] = distances.rough(prepared[tile]).argmin(axis=1)
        work.spend(len(prepared) * len(pivots) * pair_work(queries.shape[1]))
    order = np.argsort(owner, kind="stable")
    ends = np.bincount(owner).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False) if end > start]


def nearby_distances(queries: Floats, places: Floats, reach: float, work: Work) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Some queries, the places that may be within `reach` of them, and their squared distances in units of `reach`."""
    if len(queries) * len(places) <= TILE:
        yield np.arange(len(queries)), np.arange(len(places)), Distances(places, queries[0], reach).to(queries)
        return
    for block in plan_blocks(queries, places, lambda _, radius: radius + reach, work):
        distances = Distances(places[block.candidates], block.centre, reach)
        for tile in slices(len(block.rows), len(block.candidates)):
            squared = distances.to(queries[block.rows[tile]])
            work.spend(squared.size * (pair_work(places.shape[1]) + 1.5))
            yield block.rows[tile], block.candidates, squared
