"""The numbers that a lesson's words can quote. Each reads what the page itself shows, and writes it the same way."""

from collections.abc import Callable

import numpy as np

from components import sharpening, sharpening_charts
from components.lab import Request
from components.panels import evidence
from components.panels.spreads import chosen_trail
from components.parsers import as_text
from components.pipeline import clustering, scores
from components.words import amount, number, score
from core.follow import follow_point

Figure = Callable[[Request], str]


def _step(request: Request) -> int:
    return clustering(request).run.answer_step if request.settings.step is None else request.settings.step


def _score(name: str) -> Figure:
    def figure(request: Request) -> str:
        scored = scores(request)
        return score(scored.values[name][np.searchsorted(scored.steps, _step(request))])

    return figure


def _in_window(request: Request) -> str:
    (pull,) = follow_point(clustering(request).run, request.settings.point or 0, steps=[_step(request)])
    return amount(pull.count)


def _error(name: str) -> Figure:
    def figure(request: Request) -> str:
        errors = getattr(sharpening.known(request), name) * sharpening_charts.ERROR_SCALE
        return sharpening_charts.SERIES[name].text(errors[request.settings.step])

    return figure


FIGURES: dict[str, Figure] = {
    "bandwidth": lambda request: as_text(request.settings.bandwidth),
    "k": lambda request: as_text(request.settings.k),
    "clusters": lambda request: amount(len(clustering(request).run.modes)),
    "steps": lambda request: amount(clustering(request).run.n_steps),
    "in_window": _in_window,
    **{name: _score(name) for name in ("silhouette", "silhouette_moved", "ari")},
    **{name: _error(name) for name in ("error", "bias")},
    "sigma": lambda request: number(chosen_trail(request).trail.sigma),
    "raw_sigma": lambda request: number(chosen_trail(request).trail.raw_sigma),
    "true_sigma": lambda request: number(chosen_trail(request).true_sigma),
    "separation": lambda request: score(evidence.chosen_gap(request)[1].index),
    "kruskal": lambda request: number(evidence.outcome_test(request).statistic),
}
