"""Numerical building blocks that know nothing of mean shift.

Distances as blocked matrix products, neighbour search, pooling, sums by integer label, weighted moments and quantiles,
seeded sampling, the truncated normal distribution and principal axes. Each has its one home here. The functions expect
input that `core.checks` has already checked.
"""

from .codes import cell_codes, cell_keys, centroids, common_cells, compact, find_rows, members, totals
from .distances import (
    TIE,
    TILE,
    Distances,
    Tile,
    anchor,
    float_slack,
    near_one,
    pair_work,
    slices,
    squared_distance_blocks,
    squared_distances,
    squared_lengths,
)
from .kd_tree import Leaves, Tiles
from .moments import (
    Scatter,
    cluster_moments,
    column_moments,
    count_observations,
    lower_quantiles,
    mean_and_scatter,
    quantiles,
)
from .neighbour_search import nearest, nearest_others
from .normal import (
    Z,
    chi_quantile,
    information,
    mass_inside,
    normal_density,
    untruncate,
    variance_kept,
)
from .pair_counts import adjusted_rand_of_codes, count_pairs
from .pca import principal_axes
from .pooling import Pool, nearest_of, pool_rows
from .pruning import FEW_COLUMNS, Block, nearby_distances, plan_blocks
from .rounding import recording_step
from .row_index import RowIndex
from .sampling import (
    Sample,
    Sampler,
    draw_copies,
    sample_each,
    sample_rows,
    seeded,
    stratified_sample,
    systematic_sample,
)
from .summaries import box_of, standard_scores
