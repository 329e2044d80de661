"""From a text file to a `Grid`. `delimited` does it, with `spacing` for aligned columns and `splitting` for cells."""

from .delimited import read_delimited
