"""A cluster's variance from the displacement trail (Taillon 2013).

A flat window grows from a start and converges again at each radius. Its centre rests while it fills one cluster, and
there its spread, corrected for the tails that it cuts off, is the cluster's.
"""

from .per_cluster import OTHER_POINTS, ClusterVariance, Variances, cluster_variances, ellipse_outline
from .pooled_centres import Spread
from .trail import Trail, grow_window
