"""Between sRGB and CIE L*a*b* (D65), in which distance is close to the difference that the eye sees."""

import numpy as np
from numpy.typing import NDArray

from ..column_roles import Floats

_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)  # as shares of white
_TO_LAB = np.array([[0.0, 116, 0], [500, -500, 0], [0, 200, -200]])
_BLACK = np.array([16.0, 0, 0])
_KNEE = 6 / 29


def to_lab(rgb: NDArray[np.unsignedinteger]) -> Floats:
    """From n x 3 whole numbers, whose type's largest value is white."""
    levels = np.linspace(0, 1, np.iinfo(rgb.dtype).max + 1)
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    xyz = linear[rgb] @ _TO_XYZ.T
    compressed = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)
    # Rounding hides the last digits, in which platforms differ, and makes a* and b* of grey exactly 0.
    return (compressed @ _TO_LAB.T - _BLACK).round(4) + 0.0


def from_lab(lab: Floats) -> NDArray[np.uint8]:
    """8-bit sRGB. A colour that a screen cannot show is clipped."""
    compressed = (lab + _BLACK) @ np.linalg.inv(_TO_LAB).T
    xyz = np.where(compressed > _KNEE, compressed * compressed * compressed, 3 * _KNEE**2 * (compressed - 4 / 29))
    linear = (xyz @ np.linalg.inv(_TO_XYZ).T).clip(0, 1)
    levels = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return (255 * levels).round().astype(np.uint8)
