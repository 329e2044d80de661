"""Segmenting 480 x 320 photographs, against OpenCV and scikit-image."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageOps
from skimage import data as photographs
from skimage.segmentation import quickshift
from sklearn.datasets import load_sample_image

from benchmarks.common import header, row, seconds
from meanshift_lab import core
from meanshift_lab.data.pictures import to_lab

SIZE = (480, 320)
SPATIAL, RANGE = 16, 20
"""OpenCV's radii: in pixels, and in 8-bit RGB."""
BANDWIDTHS = (12, 8)
"""The default, and about OpenCV's radius along the greys."""


def pictures() -> Iterator[tuple[str, np.ndarray]]:
    """The constants of core/segmentation were chosen on scikit-image's astronaut and coffee, so those are left out."""
    named = {name: getattr(photographs, name)() for name in ("chelsea", "rocket", "immunohistochemistry")}
    named["motorcycle"] = photographs.stereo_motorcycle()[0]
    named |= {name: load_sample_image(f"{name}.jpg") for name in ("china", "flower")}
    for name, rgb in named.items():
        yield name, np.asarray(ImageOps.fit(Image.fromarray(rgb), SIZE))


def segment(rgb: np.ndarray, bandwidth: float, spatial: float | None = None) -> core.Run:
    """From 8-bit RGB, as the peers start."""
    return core.segment(to_lab(rgb.reshape(-1, 3)).reshape(rgb.shape), bandwidth=bandwidth, spatial_bandwidth=spatial)


def main() -> None:
    ours = [f"{kind}, h = {h}" for kind in ("colour", "position") for h in BANDWIDTHS]
    header("photograph", "OpenCV, s", *ours[:2], "quickshift, s", *ours[2:], "ARI of pooling")
    for name, rgb in pictures():
        cells: list[object] = []
        peers = {None: partial(cv2.pyrMeanShiftFiltering, rgb, SPATIAL, RANGE), SPATIAL: partial(quickshift, rgb)}
        for spatial, peer in peers.items():
            cells.append(theirs := seconds(peer, 2))
            times = [seconds(partial(segment, rgb, bandwidth, spatial), 2) for bandwidth in BANDWIDTHS]
            cells += [f"{time:.2f} s, {theirs / time:.1f}×" for time in times]
        pooled = segment(rgb, BANDWIDTHS[0])
        whole = core.mean_shift(pooled.points, bandwidth=BANDWIDTHS[0], kernel="epanechnikov")
        row(name, *cells, f"{core.adjusted_rand(whole.labels, pooled.labels):.3f}")
