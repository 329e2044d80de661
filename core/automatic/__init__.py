"""Auto: clustering with no parameter, as a cut of one tree of nested clusterings.

Points hop uphill on their nearest-neighbour graph, and neighbouring basins are joined unless a test finds a valley in
the density between them. Those clusters are the top of the tree. Below them each cluster is halved again and again,
into the two overlapping groups that fit it best. The suggested cut keeps every valley, and the divisions that raise
the Silhouette in clusters that beat structureless reference data. `tuning` holds every constant.
"""

from .api import Auto, auto
from .tree import ClusterTree
