"""Latitude and longitude as points whose Euclidean distances follow those on the globe, in km."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .column_patterns import Floats
from .column_roles import words_of

EARTH_RADIUS = 6371.0088
MAX_MAP_RADIUS = 1_500.0
"""Within this many km of its centre, an azimuthal equidistant map stretches no distance by 1%."""
LATITUDE = re.compile(r"\b(lat|latitud\w*|breitengrad|широта)\d*\b|緯度|纬度|위도")
LONGITUDE = re.compile(r"\b(lon|lng|long|longitud\w*|l(ä|ae)ngengrad|долгота)\d*\b|経度|经度|經度|경도")


def are_degrees(latitudes: Floats, longitudes: Floats) -> bool:
    latitudes, longitudes = latitudes[np.isfinite(latitudes)], longitudes[np.isfinite(longitudes)]
    return bool((np.abs(latitudes) <= 90).all() and ((longitudes >= -180) & (longitudes <= 360)).all())


def find_coordinates(names: Sequence[str], values: Floats) -> tuple[int, int] | None:
    """The positions of the latitude and the longitude, if there is one of each. Values alone cannot tell."""
    words = [words_of(str(name)) for name in names]
    north, east = ([at for at, text in enumerate(words) if pattern.search(text)] for pattern in (LATITUDE, LONGITUDE))
    if len(north) == len(east) == 1 and north != east and are_degrees(values[:, north[0]], values[:, east[0]]):
        return north[0], east[0]
    return None


@dataclass(frozen=True, eq=False)
class Globe:
    """Km east and north of the data's centre on a map or, for data too far apart for one, east, north and up in space.

    `latitude` is the position of that column among the two. The rows of `frame` are the three directions at the centre.
    """

    latitude: int
    frame: Floats
    is_map: bool
    lowest_longitude: float

    def forward(self, values: Floats) -> Floats:
        local = _unit_vectors(values, self.latitude) @ self.frame.T
        if not self.is_map:
            return EARTH_RADIUS * local
        angle = np.arctan2(np.hypot(local[..., :1], local[..., 1:2]), local[..., 2:])
        return EARTH_RADIUS * local[..., :2] / np.sinc(angle / np.pi)

    def backward(self, points: Floats) -> Floats:
        local = points / EARTH_RADIUS
        if self.is_map:
            angle = np.linalg.norm(local, axis=-1, keepdims=True)
            local = np.concatenate([local * np.sinc(angle / np.pi), np.cos(angle)], axis=-1)
        x, y, z = np.moveaxis(local @ self.frame, -1, 0)
        longitude = np.degrees(np.arctan2(y, x))
        longitude = np.where(longitude < self.lowest_longitude - 1e-9, longitude + 360, longitude)
        pair = [np.degrees(np.arctan2(z, np.hypot(x, y))), longitude]
        return np.stack(pair[::-1] if self.latitude else pair, axis=-1)


def globe(values: Floats, latitude: int, weights: Floats | None) -> Globe:
    vectors = _unit_vectors(values, latitude)
    x, y, z = np.average(vectors, axis=0, weights=weights)
    longitude = np.arctan2(y, x)
    up = _unit_vectors(np.degrees([np.arctan2(z, np.hypot(x, y)), longitude]), 0)
    east = np.array([-np.sin(longitude), np.cos(longitude), 0.0])
    is_map = (vectors @ up).min() >= np.cos(MAX_MAP_RADIUS / EARTH_RADIUS)
    runs_to_360 = values[:, 1 - latitude].max() > 180
    return Globe(latitude, np.array([east, np.cross(up, east), up]), bool(is_map), 0.0 if runs_to_360 else -180.0)


def _unit_vectors(degrees: Floats, latitude: int) -> Floats:
    north, east = np.radians(degrees[..., latitude]), np.radians(degrees[..., 1 - latitude])
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)
