"""Mean shift itself.

`api` checks the options and `strategy` chooses how exactly to compute. `iterate` runs a `Stepper` until the points
stop, under one of the `rules`: a kernel mean (`kernel_direct`, `kernel_fft`) or the centre of K neighbours
(`knn_step`). `merge_modes` then turns the paths' ends into clusters.
"""

from .api import mean_shift
from .explain_step import Pull, follow_point
from .iterate import shrink
