"""Choosing how to compute a run: exactly for small data, approximately for large, or on a sample."""

from dataclasses import replace

import numpy as np

from ..checks import EXACT_ROWS
from ..numerics import FEW_COLUMNS, Sampler, pair_work
from ..progress import Progress, TooMuchWork, WorkBudget, part_of
from ..run import Run, StepState, extend, gather
from ..types import Floats
from .iterate import Task, run_to_convergence

_STEP_WORK = 4e8
_RUN_WORK = 3e9
_MOST_DIRECT_ROWS = 100_000
"""Beyond this, only the lattice can serve every row."""
_LARGEST_SAMPLE = 20_000
_FEWEST_NEIGHBOURS = 10


def run_within_budget(points: Floats, masses: Floats, task: Task, progress: Progress) -> Run:
    (n_rows, n_columns), by_neighbours = points.shape, task.window.k is not None
    budget = WorkBudget(part_of(progress, 0, 0.8))
    if few := _few_places(points, masses):
        return run_to_convergence(points, masses, task, budget, few)
    size = float(min(n_rows, _LARGEST_SAMPLE))
    if n_rows <= _MOST_DIRECT_ROWS or (n_columns <= FEW_COLUMNS and not by_neighbours):
        budget.allow(_STEP_WORK, _RUN_WORK + 1000 * n_rows * n_columns * (n_columns <= FEW_COLUMNS))
        try:
            return run_to_convergence(points, masses, task, budget)
        except TooMuchWork as refusal:
            size = min(size, _smaller(n_rows, refusal))
    if n_columns > FEW_COLUMNS:
        # In many columns, finding each row's nearest sampled row can take a look at every pair.
        size = min(size, _RUN_WORK / n_rows / pair_work(n_columns) * max(1, 12 / n_columns))
    sampler = Sampler(points, masses)
    while True:
        size = max(size, EXACT_ROWS / 2)
        budget.allow(*((_STEP_WORK / 2, _RUN_WORK / 2) if size > EXACT_ROWS / 2 else (np.inf, np.inf)))
        try:
            run, note = _on_sample(points, sampler, int(round(size, -2)), task, budget)
        except TooMuchWork as refusal:
            size = _smaller(size, refusal)
            continue
        whole = extend(run, points, masses, approximation=note, progress=part_of(progress, 0.8, 1))
        return replace(whole, windows=(task.window,))


def _smaller(n_rows: float, refusal: TooMuchWork) -> float:
    """Work grows with the square of the rows."""
    return 0.65 * n_rows / np.sqrt(refusal.excess)


def _few_places(points: Floats, masses: Floats) -> StepState | None:
    """The distinct rows, if they are few enough for an exact run. Samples of growing size say no cheaply."""
    for size in (EXACT_ROWS + 100, 20 * EXACT_ROWS):
        rows = slice(0, len(points) // size * size, max(1, len(points) // size))
        if len(points) > size and len(Sampler(points[rows], np.ones(size)).rows) > EXACT_ROWS:
            return None
    state = gather(points, masses)
    return state if len(state.places) <= EXACT_ROWS else None


def _on_sample(points: Floats, sampler: Sampler, size: int, task: Task, budget: WorkBudget) -> tuple[Run, str]:
    """A run on about `size` rows, and the sentence that says so."""
    k, rows, masses = task.window.k, sampler.rows, sampler.masses
    if len(rows) > size:
        rows, masses = sampler.draw(size)
        if k is not None:
            # The same share of the rows makes a window of the same size, unless too few are left to average.
            k = min(max(round(k * size / sampler.masses.sum()), min(k, _FEWEST_NEIGHBOURS)), size - 1)
    task = replace(task, window=replace(task.window, k=k))
    run = run_to_convergence(points[rows], masses, task, budget, _few_places(points[rows], masses))
    return run, (
        f"A sample of {len(rows):,} of the {len(points):,} rows was clustered{f' with K = {k:,}' if k else ''}, "
        "and every row follows the nearest sampled one."
    )
