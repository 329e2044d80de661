"""The result that every method gives: a `Run`.

A method lists its steps, each a set of weighted places with a map from the step before. `assemble` stores them within a
budget of bytes, and gives the run that the timeline, the scores and the exports all read. `prediction` labels new rows
from it, by climbing into `basins` or by their neighbours.
"""

from .history import POOLED_POINTS, History, assemble, describe_pooling, extend
from .merged_paths import with_groups
from .prediction import Membership
from .result import Run, Stop
from .state import StepState, Window, gather, gather_if_few, merge_cells
