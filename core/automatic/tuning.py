"""Every constant that Auto's answers depend on, with its reason."""

# The sample

SAMPLE_SIZE = 3000
"""The tree is grown on this many rows, which takes about a second. The neighbour search is quadratic."""
MOST_VALUES = 4_000_000
"""The rows that are searched for small clusters hold at most this many numbers, which bounds time and memory."""
LOCAL_ROWS = 400
"""Rows for a job that is done many times, such as Ward's method. More would also make trivial departures from the
reference data significant."""
MOST_AXES = 30
"""Principal axes that are kept. Further ones add noise to the distances, and time to every covariance."""
RESOLUTION = 1e-6
"""Differences below this share of the data's spread are rounding error. Noise of this size breaks ties between
distances, which the last bits of the data, and so their units, would otherwise decide."""

# Shared by several rules

FEW = 3
"""Up to this many values in a column are levels, not a scale, and up to this many remote rows are outliers, not a
cluster: the valley test needs four rows to pass in all but the smallest tables."""
MANY = 12
"""Fewer distinct rows than this may each be a cluster; this many are a sample of something smoother. It also bounds
the repeats of one measurement, since a tight group of more rows is a cluster."""
MOST = 0.75
"""The share that counts as most: clear of the half that chance gives, and still reached with a few exceptions."""
NEARLY_ALL = 0.9
"""The share that is taken as typical, so that a tail cannot set the width of a test or the weight of a row."""
JUMP = 3.0
"""The ratio between two distances that marks a change of scale. Among independent points, under half have such a
jump between successive neighbours, even in one column."""
SHARPENING_STEPS = 3
"""Steps of sharpening, and of smoothing labels. Two to four do about equally well on real tables."""

# Valleys

LADDER = (0.3, 0.45, 0.67, 1.0, 1.5)
"""The values of K that vote, as multiples of the square root of the rows. The small ones follow thin curves, and the
large ones place borders well."""
FIRST_SIZE = 16
"""The fewest points on each side of a valley test, and the number of bins between the sides' means. Smaller groups
show only the plainest gaps, and often look plain by chance."""
MIDDLE = 0.2
"""Points within this distance of half-way between two means show whether the line between those follows the ridge."""
THIN_ODDS = 10.0
"""Chance dips are up to this many times as common in a thin strip or a single column, where any gap cuts right
across."""
CLEAR_STRENGTH = 2 / 3
"""A valley with twice the evidence that it needs. Chance dips that pass the test stay below this."""

# Divisions

FREEDOM = 5.0
"""The degrees of freedom of the two Student distributions that place a border. With normal ones, a group's
outskirts become a group."""
SHRINKAGE = 0.25
"""How far the shape of each group's covariance is moved to the pooled one, and then to a sphere, so that few rows can
fit it."""
FITTING_STEPS = 10
"""Rounds of expectation-maximisation. Borders still move after four, and hardly after ten."""
MORE_CLUSTERS = 12
"""The suggested cut has at most this many clusters beyond those that valleys part. The tree offers twice as many."""

# The suggested cut

REFERENCES = 24
"""Reference samples: enough to estimate a score's standard deviation to a seventh."""
SIGNIFICANCE = 2.5
"""Standard deviations by which a score must beat chance, which does so about once in a hundred."""
PLAIN_SILHOUETTE = 0.8
"""Pieces of an evenly filled shape score up to about 0.75 once sharpened. Groups above this are plain to the eye,
even when they have too few rows for a test."""
