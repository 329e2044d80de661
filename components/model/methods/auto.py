"""Auto, whose answer is a cut of its tree. The user can move the cut, split one cluster or join two."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.model.methods.record import Call, Method, rerun
from meanshift_lab.core.progress import Progress
from meanshift_lab.core.selection import Stability

if TYPE_CHECKING:
    from meanshift_lab.components.model.settings import Settings

STEERING = ("clusters", "splits", "joins")
VERDICTS = {"separated": "separate", "overlapping": "overlapping", "single": "no division"}
NEXT = {
    "separated": "Try “More” to look inside them.",
    "overlapping": "Stability shows which groups hold.",
    "single": "Try other columns or logarithms, or “More” to divide it anyway.",
}
NEXT_DIP = "Try “More”: the next split follows a faint dip, which may be chance."


def _cut_options(settings: Settings) -> dict[str, Any]:
    options = {"n_clusters": settings.clusters, "splits": settings.splits, "joins": settings.joins}
    return {name: value for name, value in options.items() if value}


def _cut(best: core.Auto, settings: Settings) -> core.Auto:
    if (settings.clusters or 0) > best.tree.most_clusters:
        raise ValueError(f"Auto divides these rows into at most {best.tree.most_clusters} clusters. Ask for fewer.")
    return best.cut(**_cut_options(settings))


def _reason(best: core.Auto, settings: Settings) -> str:
    tree = best.tree
    if _cut_options(settings) or tree.most_clusters == len(best.modes):
        return best.reason
    is_next_a_dip = tree.strengths[tree.order == tree.suggested - 1].item() == 0.5
    return f"{best.reason} {NEXT_DIP if is_next_a_dip else NEXT[best.verdict]}"


def _colours(best: core.Auto) -> list[int]:
    """The larger half of a split keeps its parent's colour, so that no other cluster's changes."""
    tree = best.tree
    colours = np.zeros(len(tree.sizes), dtype=np.intp)
    for node in np.flatnonzero(tree.order >= 0):
        colours[tree.children[node]] = colours[node], tree.order[node] + 1
    # Auto's own cut takes the colours in order of size, as every other method's does.
    is_whole = (tree.order < 0) | (tree.order >= tree.suggested - 1)
    nodes = np.flatnonzero(is_whole[: 2 * tree.suggested - 1])
    renamed = np.arange(tree.most_clusters)
    renamed[colours[nodes[np.argsort(-tree.sizes[nodes], kind="stable")]]] = np.arange(tree.suggested)
    return renamed[colours[best.nodes]].tolist()


def _stability(call: Call, best: core.Auto, prepared: data.Prepared, progress: Progress) -> Stability:
    """Each part of the data has its own tree, so a steered cut is repeated by its number of clusters."""
    return rerun(Call("auto", {"n_clusters": len(best.modes)}) if call.options else call, best, prepared, progress)


def _step_note(run: core.Run, step: int) -> str:
    has_merged = run.frame(step - 1).places.shape != run.frame(step).places.shape
    return "joining" if has_merged and run.window(step - 1).statistic == "join" else ""


AUTO = Method(
    "Auto",
    "Splits at dips in the density first, then where groups overlap.",
    settings=STEERING,
    call=lambda settings: Call("auto", _cut_options(settings)),
    steering=STEERING,
    steer=_cut,
    verdict=lambda best: VERDICTS[best.verdict],
    reason=_reason,
    outliers=lambda best: best.outliers,
    colours=_colours,
    step_note=_step_note,
    stability=_stability,
)
