"""Scores of a clustering.

Silhouette, Calinski-Harabasz and the separation index judge labels on the data, the Rand indices compare two
labellings, and entropy measures how spread out points are. `score_steps` gives them along a run's timeline. Weights are
frequencies, and a score that is not defined is NaN.
"""

from .by_step import StepScores, score_steps
from .kde_entropy import entropy
from .rand_indices import Agreement, adjusted_rand, agreement
from .separation_index import Gap, gap_between, separation
from .shapes import FEWEST_ROWS, Shapes, cluster_shapes
from .silhouette_exact import silhouette, silhouette_samples, silhouettes
from .silhouette_sampled import SilhouetteEstimate, estimate_silhouette
from .variance_ratio import calinski_harabasz
