"""The centres and ellipses of k-means or a normal mixture, at each step."""

import numpy as np

from meanshift_lab import core
from meanshift_lab.components.ui import MOST_CLUSTERS, Scene, marks
from meanshift_lab.core.types import Floats, Ints


def centre_paths(fit: core.Fit, view: Scene, steps: Ints) -> Floats:
    """Where the stage draws each centre at each step, as steps x centres x 2."""
    flat = view.project(fit.centres[steps, :MOST_CLUSTERS])
    if view.is_line:
        flat[..., 1] = steps[:, None]
    return flat


def centres(fit: core.Fit, view: Scene, steps: Ints, palette: list[str]) -> list[marks.Mark]:
    x, y = centre_paths(fit, view, steps).transpose(2, 0, 1)
    drawn = [marks.curve(across, up, width=1.5, grow=True, when="trails") for across, up in zip(x.T, y.T, strict=True)]
    if view.keeps_distances and not view.is_line:
        shapes = np.array([view.basis.T @ fit.mixtures[step].covariances @ view.basis for step in steps])
        for cluster, colour in enumerate(palette[: x.shape[1]]):
            ellipse = (x[:, cluster], y[:, cluster])
            drawn += [
                marks.ellipse(*ellipse, 4 * shapes[:, cluster], colour, width=0, fill=0.1),
                marks.ellipse(*ellipse, shapes[:, cluster], width=1.3, opacity=0.8),
                marks.ellipse(*ellipse, 4 * shapes[:, cluster], width=1.1, opacity=0.6, dashed=True),
            ]
    return [*drawn, marks.dots(x, y, palette[: x.shape[1]], size=6, outline=True)]
