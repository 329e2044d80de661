"""Runs on many rows of fixed data, where a point that nears another's path follows it.

`paths` moves the points. They find finished paths by `landmarks`, and each other by `tracks`. `replay` then plays the
steps for all points at once.
"""

from .paths import SMALLEST_WAVE, Following, JoinedPaths
from .replay import Replay
