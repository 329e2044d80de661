"""CLUES, whose ladder of growing K is also its sweep."""

from __future__ import annotations

import math
from itertools import groupby
from typing import TYPE_CHECKING

from meanshift_lab import core, data
from meanshift_lab.components.model.methods.record import Call, Candidate, Candidates, Method, Sweep, rerun
from meanshift_lab.components.words import count, number, score
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.progress import Progress
from meanshift_lab.core.selection import Clues, Stability, StableRange, stability
from meanshift_lab.core.types import Floats, Ints

if TYPE_CHECKING:
    from meanshift_lab.components.model.settings import Settings


def _reason(result: Clues, settings: Settings) -> str:
    index, value = ("CH", number(result.score)) if settings.index == "ch" else ("Silhouette", score(result.score))
    if settings.rung is not None:
        return f"You chose the rung at K = {result.k:,} of the CLUES ladder. Its {index} is {value}."
    if math.isnan(result.score):
        return f"CLUES found no split on its first rung, K = {result.k:,}."
    return f"CLUES tried {count(len(result.rungs), 'rung')}, and K = {result.k:,} had the best {index}, {value}."


def _call(settings: Settings) -> Call:
    return Call("clues", {"index": settings.index} | ({} if settings.rung is None else {"rung": settings.rung}))


def _rungs(over: Sweep, prepared: data.Prepared, settings: Settings, progress: Progress) -> Candidates:
    result = core.clues(prepared.points, index=settings.index, weights=prepared.weights, progress=progress)
    return rung_candidates(over, result, settings.index)


def rung_candidates(over: Sweep, result: Clues, index: str = "silhouette") -> Candidates:
    """Every rung, in the order that the `rung` setting counts."""
    rungs = tuple(
        Candidate(
            rung.k,
            rung.clusters,
            rung.clusters,
            rung.silhouette,
            rung.ch,
            converged=True,
            loads={"method": "clues", "rung": None if rung.won else str(position)},
            is_best=rung.won and not math.isnan(result.score),
            is_second_pass=rung.pass_number == 2,
        )
        for position, rung in enumerate(result.rungs)
    )
    # Within a pass clusters only ever merge, so rungs with as many clusters have the same ones.
    first_pass = (rung for rung in rungs if not rung.is_second_pass)
    stretches = [list(same) for _, same in groupby(first_pass, lambda rung: rung.clusters)]
    stable = tuple(StableRange(same[0].value, same[-1].value, same[0].clusters) for same in stretches if len(same) > 1)
    description = "Each rung starts where the one before left the points, so a plain run at its K may differ."
    return Candidates(over, rungs, stable, description, result.run.approximation, index)


def _stability(call: Call, result: Clues, prepared: data.Prepared, progress: Progress) -> Stability:
    if "rung" not in call.options:
        return rerun(call, result, prepared, progress)
    chosen = result.rungs[call.options["rung"]]

    def at_the_matching_rung(part: Floats, weights: Floats | None) -> Ints:
        """Each part has its own ladder. Take the rung whose K is nearest to the same share of the rows."""
        k = chosen.k * as_weights(weights, len(part)).sum() / result.run.sizes.sum()
        rungs = call(part, weights, rung=None, progress=lambda _: progress(0.0)).rungs
        eligible = [position for position, rung in enumerate(rungs) if rung.pass_number <= chosen.pass_number]
        match = min(reversed(eligible), key=lambda position: abs(rungs[position].k - k))
        return call(part, weights, rung=match, progress=lambda _: progress(0.0)).labels

    return stability(prepared.points, result.labels, at_the_matching_rung, weights=prepared.weights, progress=progress)


CLUES = Method(
    "CLUES",
    "Clustering by local shrinking: try ever larger K, each a rung, and keep the partition that scores best.",
    settings=("index", "rung"),
    call=_call,
    reason=_reason,
    step_note=lambda run, step: f"K = {run.window(step - 1).k:,}",
    sweep=Sweep(
        label="CLUES ladder",
        axis_title="Neighbours K of the rung",
        symbol="K",
        varies="rung",
        settings=("index",),
        run=_rungs,
        value_of=lambda result: result.k,
        is_ladder=True,
    ),
    stability=_stability,
)
