"""Mean-Shift Lab: a dashboard and a library for mean shift.

`core` is the mathematics, `data` reads and writes tables, `components` is the page, and `app` serves it. Programs start
with `from meanshift_lab import core, data`.
"""
