"""Choosing how to compute a run, before the work, from the rule and an estimate of what a step would cost."""

from dataclasses import replace

import numpy as np

from ..checks import EXACT_ROWS
from ..numerics import FEW_COLUMNS, adjusted_rand_of_codes, pair_work, pool_rows
from ..progress import MOST_WORK, Progress, Work, part_of
from ..run import POOLED_POINTS, Run, StepState, Window, describe_pooling, extend, gather, gather_if_few
from ..types import Floats, Ints
from .iterate import Task, run_to_convergence
from .joining import SMALLEST_WAVE, Following, JoinedPaths, Replay
from .knn_step import work_a_query
from .rules import EARLY_STEPS, FastKernelRule, KernelRule, NeighbourRule, Rule
from .stepper import Stepper

_PASSES = 10
"""Since points merge as they go, a run costs about this many first steps."""
_FEWEST_NEIGHBOURS = 10
IN_STEP = "For speed, points that nearly coincide move as one, and kernel sums may be read off a fine grid."
JOINED = "For speed, a point that comes close to an earlier point's path follows it, except near a cluster's border."


def run_as_size_allows(points: Floats, masses: Floats, task: Task, progress: Progress) -> Run:
    work, window = Work(part_of(progress, 0, 0.8)), task.window
    if few := gather_if_few(points, masses, len(points) if task.steps == 0 else EXACT_ROWS):
        return run_to_convergence(points, masses, task, _exactly(few, task, work), work)
    is_short = task.steps is not None and task.steps <= EARLY_STEPS
    passes = task.steps if is_short and task.steps is not None else _PASSES
    can_join = not window.blurring and not task.sinks
    must_step = is_short or not can_join
    if window.k is not None:
        work_a_step = len(points) * work_a_query(masses, points.shape[1], window.k, window.statistic)
        if passes * work_a_step <= MOST_WORK * (1 if must_step else 0.25):
            return run_to_convergence(points, masses, task, _exactly(gather(points, masses), task, work), work)
    elif must_step or points.shape[1] <= FEW_COLUMNS:
        rule = FastKernelRule(window, points, masses, work, can_join=not must_step)
        stepper = _stepper(StepState(points, masses, np.arange(len(points))), rule, task, work)
        if rule.lattice or (must_step and passes * rule.work_a_step() <= MOST_WORK):
            return run_to_convergence(points, masses, task, stepper, work, IN_STEP)
    # At worst, the first wave meets every row at every step. Neighbours cost more, since they have to be sorted.
    work_a_pair = pair_work(points.shape[1]) + (0 if window.k is None else 20)
    if can_join and SMALLEST_WAVE * _PASSES * len(points) * work_a_pair <= MOST_WORK:
        return _on_joined_paths(points, masses, task, work)
    return _on_pooled_rows(points, masses, task, part_of(progress, work.fraction * 0.8, 1))


def path_ends(points: Floats, sources: StepState, window: Window, progress: Progress) -> tuple[Floats, Ints]:
    """Where many new points end when they climb the density of fixed sources, and the end of each."""
    start, work = gather(points, np.ones(len(points))), Work(progress)
    paths = JoinedPaths(start, sources, KernelRule(window, sources.places, sources.masses, False, work), work)
    last, end_of = np.unique(paths.forest.last_steps()[paths.first], return_inverse=True)
    return paths.forest.targets[last], end_of[start.parent]


def _rule(start: StepState, task: Task, work: Work, exact: bool) -> Rule:
    if task.window.k is not None:
        return NeighbourRule(task.window, start.places, work)
    # The rule only takes the data's middle from these, and `gather` has put them in order.
    some = slice(None, None, 1 + len(start.places) // (2 * EXACT_ROWS))
    return KernelRule(task.window, start.places[some], start.masses[some], exact, work)


def _exactly(start: StepState, task: Task, work: Work) -> Stepper:
    return _stepper(start, _rule(start, task, work, exact=True), task, work)


def _stepper(start: StepState, rule: Rule, task: Task, work: Work) -> Stepper:
    return Stepper(start, rule, work, task.sinks, task.crystallise and task.window.blurring)


def _on_joined_paths(points: Floats, masses: Floats, task: Task, work: Work) -> Run:
    start = gather(points, masses)
    rule = _rule(start, task, work, exact=False)
    paths = JoinedPaths(start, start, rule, work)
    note = JOINED if paths.following is None else _describe(paths.following, len(points))
    return run_to_convergence(points, masses, task, Replay(start, paths.first, paths.forest, rule, work), work, note)


def _describe(following: Following, n_rows: int) -> str:
    return (
        f"About {following.n_moved:,} of the {n_rows:,} rows were moved, chiefly at the clusters' borders, and the "
        f"others follow the nearest of them. {following.n_tried:,} random rows that were also moved in full agree "
        f"at an adjusted Rand index of {following.agreement:z.2f}."
    )


def _on_pooled_rows(points: Floats, masses: Floats, task: Task, progress: Progress) -> Run:
    """Where every row has to move at every step, no rows can be checked alone. So a coarser run is the check."""

    def on_pool(size: int, watch: Progress) -> Run:
        pool, window = pool_rows(points, masses, size, part_of(watch, 0, 0.5)), task.window
        if window.k is not None:
            # A window has to hold several pooled points, or nothing would move.
            window = replace(window, k=max(window.k, round(_FEWEST_NEIGHBOURS * masses.sum() / size)))
        coarse, work = replace(task, window=window), Work(part_of(watch, 0.5, 1))
        stepper = _exactly(gather(pool.points, pool.masses), coarse, work)
        return extend(run_to_convergence(pool.points, pool.masses, coarse, stepper, work), points, masses, pool.cell_of)

    run, check = (
        on_pool(POOLED_POINTS, part_of(progress, 0, 0.7)),
        on_pool(POOLED_POINTS // 2, part_of(progress, 0.7, 1)),
    )
    note = describe_pooling(len(points), adjusted_rand_of_codes(run.labels, check.labels, masses))
    if (k := run.window(0).k) != task.window.k:
        note += f" K was raised to {k:,}, so that a window holds several of them."
    return replace(run, approximation=f"{note} {run.approximation or ''}".strip())
