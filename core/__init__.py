"""The mathematics of Mean-Shift Lab: arrays in, frozen dataclasses out."""

from .agreement import adjusted_rand
from .automatic import auto
from .bandwidth import choose_bandwidth
from .engine import mean_shift
from .gaps import separation
from .kernels import KERNELS
from .ladder import clues
from .run import Run, Window
from .scores import calinski_harabasz, entropy, silhouette, silhouette_samples
from .step_scores import score_steps
from .trail import grow_window
from .variances import cluster_variances

__all__ = [
    "KERNELS",
    "Run",
    "Window",
    "adjusted_rand",
    "auto",
    "calinski_harabasz",
    "choose_bandwidth",
    "clues",
    "cluster_variances",
    "entropy",
    "grow_window",
    "mean_shift",
    "score_steps",
    "separation",
    "silhouette",
    "silhouette_samples",
]
