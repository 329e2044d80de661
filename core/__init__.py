"""The mathematics of Mean-Shift Lab: arrays in, frozen dataclasses out.

`mean_shift` runs with a kernel or K neighbours, `auto` and `clues` choose for you, the scores judge a clustering, and
`grow_window` measures a cluster's variance. It needs only NumPy. Bad input raises `ValueError` with the cause and the
cure, and a figure that is not defined is NaN.
"""

from .automatic import Auto, ClusterTree, auto
from .engine import follow_point, mean_shift
from .kde import KERNELS, Kernel, choose_bandwidth
from .rivals import Fit, k_means, normal_mixture
from .run import Membership, Run, Window, assemble
from .scores import (
    StepScores,
    adjusted_rand,
    calinski_harabasz,
    entropy,
    score_steps,
    separation,
    silhouette,
    silhouette_samples,
)
from .segmentation import segment
from .selection import Clues, Sweep, clues, sweep
from .variance import Trail, Variances, cluster_variances, grow_window

__all__ = [
    "KERNELS",
    "Auto",
    "Clues",
    "ClusterTree",
    "Fit",
    "Kernel",
    "Membership",
    "Run",
    "StepScores",
    "Sweep",
    "Trail",
    "Variances",
    "Window",
    "adjusted_rand",
    "assemble",
    "auto",
    "calinski_harabasz",
    "choose_bandwidth",
    "clues",
    "cluster_variances",
    "entropy",
    "follow_point",
    "grow_window",
    "k_means",
    "mean_shift",
    "normal_mixture",
    "score_steps",
    "segment",
    "separation",
    "silhouette",
    "silhouette_samples",
    "sweep",
]
