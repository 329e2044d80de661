"""Mean shift by scikit-learn's rule, for `estimators.MeanShift`.

A few seeds, or all the rows, climb the fixed data, and of the places where they stop, those near a denser one are
dropped. No path is kept.
"""

from .climbing import find_centres, is_orphan
from .starting import default_bandwidth, quantile_bandwidth, seeds_of
