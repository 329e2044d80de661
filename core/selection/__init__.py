"""Choosing h or K, and checking the choice.

Each method here runs the engine many times: `sweep` over a range of values, `clues` with ever more neighbours, and
`stability` on random parts of the data.
"""

from .clues_ladder import Clues, clues
from .mode_tree import Level
from .parameter_sweep import MAIN_SHARE, StableRange, Sweep, Trial, sweep
from .resampling import KEPT_SHARE, SURVIVING_OVERLAP, Stability, mean_shift_stability, stability
