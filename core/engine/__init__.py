"""Mean shift itself.

`api` checks the options and `strategy` chooses how to compute. A step follows one of the `rules`: a kernel mean
(`kernel_direct`, `kernel_fft`) or the centre of K neighbours (`knn_step`). A `Stepper` moves all points in step. On
many rows of fixed data, `joining` lets points follow each other's paths instead. `iterate` takes steps from either
until the points stop, and `merge_modes` turns the paths' ends into clusters.
"""

from .api import mean_shift
from .explain_step import Pull, follow_point, follow_start, shifted
from .iterate import shrink
