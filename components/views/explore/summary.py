"""A run in plain words."""

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.model import POINTS, Clustering, Request, clustering, dataset, is_stray
from meanshift_lab.components.ui import MOST_CLUSTERS, stage_scene
from meanshift_lab.components.words import count, sentences
from meanshift_lab.core.selection import MAIN_SHARE
from meanshift_lab.core.types import Ints

STOPS = {
    "converged": "converged in {steps}",
    "collapsed": "collapsed in {steps}",
    "limit": "not converged at the limit of {steps}",
    "cycle": "not converged: cycling after {steps}",
    "requested": "stopped after {steps}, as asked",
}
WHY = {
    "converged": "It stopped because the points no longer move.",
    "collapsed": "It stopped because each cluster is now one point; more steps would only pull clusters together.",
    "cycle": "The points came back to places where they had been, so more steps would only repeat these.",
    "limit": "The points were still moving, so these clusters may not be final.",
}


def found(run: core.Run) -> str:
    strays = int(is_stray(run).sum())
    return count(len(run.modes) - strays, "cluster") + (f" and {count(strays, 'stray row')}" if strays else "")


def headline(result: Clustering) -> str:
    run, verdict = result.run, result.method.verdict
    outliers = int(result.outliers.sum())
    outcome = verdict(result.result) if verdict else STOPS[run.stop].format(steps=count(run.n_steps, "step"))
    return " · ".join([found(run), outcome, *([count(outliers, "outlier")] if outliers else [])])


def title(request: Request, beside: Request) -> str:
    """A run's title, with whatever else tells it from the run beside it."""
    own = clustering(request).title
    method = clustering(request).method.settings if own == clustering(beside).title else ()
    differences = request.settings.unlike(beside.settings, (*POINTS, *method))
    return f"{own} ({', '.join(differences[:2])})" if differences else own


def why_it_stopped(run: core.Run) -> str:
    return WHY.get(run.stop) or ("The points had settled." if run.converged else WHY["limit"])


def explanation(request: Request) -> str:
    result, source = clustering(request), dataset(request)
    run = result.run
    why = result.reason or why_it_stopped(run)
    if len(run.modes) == len(run.points) and not result.reason:
        why = "No two points ended together: the window is too small to reach their neighbours."
    elif run.collapse_step is not None and run.collapse_step < run.n_steps:
        why = f"The clusters had collapsed by step {run.collapse_step}. Later steps are over-merged."
    drawn = (
        f"The stage draws {len(source.shown):,} of the {len(run.points):,} points."
        if len(source.shown) < len(run.points)
        else ""
    )
    return sentences(why, _tiny(run), _touching(run), run.approximation, drawn, _unseen(request))


def _unseen(request: Request) -> str:
    view = stage_scene(request)
    far, gaps = view.count_outside(), int(np.isnan(view.start).any(axis=1).sum())
    return sentences(
        f"{count(far, 'far point is', 'far points are')} out of view: zoom out to see." if far else "",
        f"{count(gaps, 'point has', 'points have')} no value on these axes." if gaps else "",
    )


def _tiny(run: core.Run) -> str:
    tiny = int(((run.sizes < MAIN_SHARE * run.sizes.sum()) & ~is_stray(run)).sum())
    return f"{count(tiny, 'cluster has', 'clusters have')} under {MAIN_SHARE:.0%} of the rows." if tiny else ""


def _touching(run: core.Run) -> str:
    """The blurring median parts clusters that are not exactly at one place, as the paper does."""
    modes = run.modes[:MOST_CLUSTERS]
    window = run.window(run.n_steps)
    if not (window.statistic == "median" and window.blurring):
        return ""
    gaps = np.linalg.norm(modes[:, None] - modes, axis=2)
    pairs = np.argwhere(np.triu(gaps < 1e-3 * gaps.max(), 1))
    return f"Clusters {pairs[0, 0]} and {pairs[0, 1]} end a hair apart, and count as two." if len(pairs) else ""


def step_names(request: Request, steps: Ints) -> list[str]:
    run, method = clustering(request).run, clustering(request).method

    def name(step: int) -> str:
        note = method.step_note(run, step) if 0 < step <= run.n_steps else ""
        return f"Step {step} of {steps[-1]}" + (f" · {note}" if note else "")

    return [name(step) for step in steps.tolist()]
