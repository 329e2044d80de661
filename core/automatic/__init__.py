"""Auto: clustering with no parameter.

For each of several K, points hop uphill on the K-nearest-neighbour graph, and neighbouring basins are joined unless a
test finds a valley in the density between them. The most typical answer across K wins.
"""

from .api import Auto, auto
