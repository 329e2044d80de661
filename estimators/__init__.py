"""The library's methods as scikit-learn estimators.

`MeanShift` and the three functions stand in for those of `sklearn.cluster`. `Auto` and `Clues` need no bandwidth. They
check their input and name their results as scikit-learn does, and leave the work to `core`.
"""

try:
    from sklearn.utils.validation import validate_data as _validate_data  # noqa: F401
except ImportError as error:
    raise ImportError(
        "meanshift_lab.estimators needs scikit-learn 1.6 or later. Install it with: pip install -U scikit-learn"
    ) from error

from meanshift_lab.estimators.drop_in import MeanShift
from meanshift_lab.estimators.functions import estimate_bandwidth, get_bin_seeds, mean_shift
from meanshift_lab.estimators.supervised import Auto, Clues

__all__ = ["Auto", "Clues", "MeanShift", "estimate_bandwidth", "get_bin_seeds", "mean_shift"]
