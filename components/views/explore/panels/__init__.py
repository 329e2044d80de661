"""The panels under the stage.

Each is a module or package that is named in `settings.PANELS` and has `layout()` and `FEEDS`. A larger one keeps its
numbers in `compute`, which the lessons and exports read too.
"""
