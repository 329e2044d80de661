"""The three views: Explore, Over-sharpening and Theory.

Each has `layout()` and `FEEDS`, of which one leads. Lessons and exports may read their cached results.
"""
