"""The numbers that a lesson's words can quote. Each reads what the page itself shows, and writes it the same way."""

from collections.abc import Callable

import numpy as np

from meanshift_lab.components.model import SCORE_CHOICES, Request, as_text, candidates, clustering, is_stray, scores
from meanshift_lab.components.views import sharpening
from meanshift_lab.components.views.explore.panels.choose import longest_stable, swept
from meanshift_lab.components.views.explore.panels.clusters.compute import chosen_gap, outcome_test
from meanshift_lab.components.views.explore.panels.trail.compute import chosen_trail
from meanshift_lab.components.views.explore.probe import pulls_on_probe
from meanshift_lab.components.views.sharpening import plots
from meanshift_lab.components.words import amount, number, score
from meanshift_lab.core.engine import follow_point

QuotedValue = Callable[[Request], str]


def _step(request: Request) -> int:
    return clustering(request).run.answer_step if request.settings.step is None else request.settings.step


def _setting(name: str) -> QuotedValue:
    return lambda request: as_text(getattr(request.settings, name))


def _stable(end: str) -> QuotedValue:
    return lambda request: as_text(getattr(longest_stable(candidates(request, swept(request.settings))), end))


def _score(name: str) -> QuotedValue:
    def figure(request: Request) -> str:
        # A stop may quote a score that it does not chart.
        is_charted = name in scores(request).values
        scored = scores(request if is_charted else request.under(request.settings.changed(scores=SCORE_CHOICES)))
        return score(scored.values[name][np.searchsorted(scored.steps, _step(request))])

    return figure


def _in_window(request: Request) -> str:
    (pull,) = follow_point(clustering(request).run, request.settings.point or 0, steps=[_step(request)])
    return amount(pull.count)


def _error(name: str) -> QuotedValue:
    def figure(request: Request) -> str:
        errors = getattr(sharpening.known(request), name) * plots.ERROR_SCALE
        return plots.SERIES[name].text(errors[request.settings.step])

    return figure


QUOTED_VALUES: dict[str, QuotedValue] = {
    **{name: _setting(name) for name in ("bandwidth", "k", "centres", "colour_bandwidth", "spatial_bandwidth")},
    "clusters": lambda request: amount((~is_stray(clustering(request).run)).sum()),
    "steps": lambda request: amount(clustering(request).run.n_steps),
    "in_window": _in_window,
    "in_probe": lambda request: amount(pulls_on_probe(request)[_step(request)].count),
    "probe_steps": lambda request: amount(len(pulls_on_probe(request)) - 1),
    **{f"stable_{end}": _stable(end) for end in ("low", "high")},
    **{name: _score(name) for name in ("silhouette", "silhouette_moved", "ari")},
    **{name: _error(name) for name in ("error", "bias")},
    "sigma": lambda request: number(chosen_trail(request).trail.sigma),
    "raw_sigma": lambda request: number(chosen_trail(request).trail.raw_sigma),
    "true_sigma": lambda request: number(chosen_trail(request).true_sigma),
    "separation": lambda request: score(chosen_gap(request)[1].index),
    "kruskal": lambda request: number(outcome_test(request).statistic),
}
