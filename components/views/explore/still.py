"""The clustered rows where they start, as a flat picture on which new rows have a place too."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from meanshift_lab.components.model import Request, clustering, row_weights
from meanshift_lab.components.ui import MOST_CLUSTERS, Scene, charts, scene, stage_scene
from meanshift_lab.core.numerics import seeded, stratified_sample
from meanshift_lab.core.types import Floats, Ints

LEAST_OF_A_CLUSTER = 20


@dataclass(frozen=True)
class Still:
    view: Scene
    points: Floats
    labels: Ints
    """Of the rows that are drawn."""

    @property
    def places(self) -> Floats:
        return self.place(self.points, self.labels)

    def place(self, points: Floats, labels: Ints) -> Floats:
        """With one column, each cluster has a strip of its own."""
        flat = self.view.project(points)
        if self.view.is_line:
            flat[:, 1] = np.minimum(labels, MOST_CLUSTERS) + seeded().uniform(-0.3, 0.3, len(flat))
        return flat

    @property
    def layout(self) -> dict[str, Any]:
        return self.view.layout() | ({"yaxis": charts.axis("Cluster", dtick=1)} if self.view.is_line else {})


def still_of(request: Request, most: int) -> Still:
    """On the stage's axes, unless one of those is a column that a point's position does not tell."""
    run, view = clustering(request).run, stage_scene(request)
    if np.isnan(view.project(run.points[:1])).any():
        view = scene(request)
    codes = np.minimum(run.labels, MOST_CLUSTERS)
    rows = stratified_sample(codes, np.sign(row_weights(request)), most, LEAST_OF_A_CLUSTER).rows
    return Still(view, run.points[rows], run.labels[rows])
