"""The mathematics of Mean-Shift Lab: arrays in, frozen dataclasses out."""
