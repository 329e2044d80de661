"""Supervision during a run: sinks absorb the points that enter them, and crystallisation freezes collapsed clusters."""

from dataclasses import dataclass

import numpy as np

from ..numerics import TIE, cell_codes, centroids, nearby_distances, squared_lengths, totals
from ..progress import Work
from ..types import Bools, Floats, Ints
from .merge_modes import MET
from .rules import Rule

FREE, CRYSTAL = -2, -1
"""The status of a place, unless it is the number of the sink that holds it."""
_OWN_SHARE = 0.9
"""With less of its window's weight than this, a clump is a straggler on its way to a larger one."""


@dataclass(frozen=True)
class Sink:
    center: Floats
    radius: float


def absorb(places: Floats, status: Ints, sinks: tuple[Sink, ...]) -> Ints:
    """The status once each sink has taken the free places inside it. Where sinks overlap, the first one wins."""
    for number, sink in enumerate(sinks):
        offsets = places - sink.center
        is_inside = squared_lengths(offsets) <= (sink.radius * (1 + TIE)) ** 2
        status = np.where(is_inside & (status == FREE), number, status)
    return status


def find_crystals(places: Floats, windows: Floats, sources: Floats, masses: Floats, rule: Rule, work: Work) -> Bools:
    """Which places belong to a collapsed cluster: rows that have all met, and hold most of their own window.

    `windows` are those that `rule.pull` found around the places.
    """
    found = np.zeros(len(places), dtype=bool)
    k = rule.window.k
    if not rule.scale:
        return found
    # A place that shares a small cell with one that it has not met cannot qualify, which spares most of the search.
    codes = cell_codes(places, rule.scale / np.sqrt(places.shape[1]), origin=rule.origin)
    offsets = places - centroids(places, np.ones(len(places)), codes)[codes]
    is_loose = totals(codes, (squared_lengths(offsets) > (MET * rule.scale) ** 2).astype(float)) > 0
    suspects = np.flatnonzero(~is_loose[codes])
    one_row = masses.min(initial=1.0, where=masses > 0)
    if len(suspects):
        for rows, near, squared in nearby_distances(places[suspects], sources, rule.scale, work):
            has_met = squared <= MET**2
            is_apart = ~((squared <= 1) & ~has_met).any(axis=1)
            needed = _OWN_SHARE * windows[suspects[rows]] if k is None else k / 2 + 1
            found[suspects[rows]] = is_apart & (has_met @ masses[near] > np.maximum(needed, one_row))
    return found
