"""A project's own labels, which stand while the settings are the project's, whatever the method would give today."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from meanshift_lab import core, data
from meanshift_lab.components.model.methods.record import Call, Method
from meanshift_lab.components.model.points import dataset, opened
from meanshift_lab.components.model.request import Request
from meanshift_lab.components.model.settings import AXES, RUN, UPLOAD, Settings
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.numerics import centroids, compact, nearest, totals
from meanshift_lab.core.run import StepState
from meanshift_lab.core.types import Ints

KEPT = (*(name for name in RUN if name not in ("sample", "size", "seed", "afresh")), *AXES, "colour", "confidence")
"""The settings that a project holds."""
SAVED = Method(
    "Saved labels",
    "These are the project's saved labels. This release would cluster its rows differently, so there are no paths.",
    settings=(),
    call=lambda settings: Call("", {}),
    verdict=lambda run: "as saved",
)
"""Stands in for the method of a project that the method no longer reproduces."""


def project_of(request: Request) -> data.Project | None:
    source = opened(request) if request.settings.sample == UPLOAD else None
    return source if isinstance(source, data.Project) else None


def project_query(settings: Mapping[str, str]) -> dict[str, str]:
    """A project's settings as those of a link to its table."""
    return {name: text for name, text in settings.items() if name in ("v", *KEPT)} | {"sample": UPLOAD}


def saved_labels(request: Request) -> Ints | None:
    """A row that the project has no label for takes that of the nearest row that it has one for."""
    project = project_of(request)
    if project is None or Settings.parse(project_query(project.settings)).only(RUN) != request.settings.only(RUN):
        return None
    source = dataset(request)
    points, labels = source.prepared.points, project.labels_of(source.table, source.prepared)
    is_known = labels >= 0
    if not is_known.any():
        raise ValueError("The project's labels are not of its table's rows. Open the table itself.")
    if not is_known.all():
        labels[~is_known] = labels[is_known][nearest(points[~is_known], points[is_known])]
    return compact(labels)


def run_of_labels(prepared: data.Prepared, labels: Ints) -> core.Run:
    """One step, which carries each row to its cluster's mean. The clusters keep their numbers."""
    points, masses = prepared.points, as_weights(prepared.weights, len(labels))
    means, sizes = centroids(points, masses, labels), totals(labels, masses)
    states = [
        StepState(points, masses, np.arange(len(points))),
        StepState(means, sizes, labels, core.Window(k=1, statistic="join")),
    ]
    return replace(core.assemble(points, prepared.weights, states), labels=labels, modes=means, sizes=sizes)
