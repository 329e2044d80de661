"""The methods that mean shift is usually compared with: k-means and a normal mixture.

Both are told the number of clusters, and both are EM (`core.variance.em`): the centres move and the rows stay. `api`
runs them, `steps` has what differs between the two, and a `Fit` holds every step.
"""

from .api import k_means, normal_mixture
from .result import Fit
