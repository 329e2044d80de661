"""The mathematics of Mean-Shift Lab: arrays in, frozen dataclasses out.

`mean_shift` runs with a kernel or K neighbours, `auto` and `clues` choose for you, the scores judge a clustering, and
`grow_window` measures a cluster's variance. It needs only NumPy. Bad input raises `ValueError` with the cause and the
cure, and a figure that is not defined is NaN.
"""

from .automatic import auto
from .engine import mean_shift
from .kde import KERNELS, choose_bandwidth
from .run import Run, Window
from .scores import adjusted_rand, calinski_harabasz, entropy, score_steps, separation, silhouette, silhouette_samples
from .selection import clues
from .variance import cluster_variances, grow_window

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
