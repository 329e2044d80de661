"""Runs on many rows of fixed data, where a point that nears another's path follows it.

`paths` moves the points. They find finished paths by `landmarks`, and each other by `tracks`; in a very large table
most are only `following` a moved one. The steps make a `forest`, which `replay` plays for all points at once.
"""

from .paths import SMALLEST_WAVE, Following, JoinedPaths
from .replay import Replay
