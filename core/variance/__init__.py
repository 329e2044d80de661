"""A cluster's variance from the displacement trail (Taillon 2013).

A flat window grows from a start and converges again at each radius. It weighs each point by its share of the cluster,
so its spread, corrected for the tails that it cuts off, levels off at the cluster's even beside a neighbour.
"""

from .diagnostics import Caution, Reason
from .growing_window import Windows
from .mixture import Mixture, em, expect, maximise
from .per_cluster import ClusterVariance, Variances, cluster_trails, cluster_variances, ellipse_outline, with_grouped
from .pooled_centres import Spread, spread_of
from .trail import Trail, grow_window
