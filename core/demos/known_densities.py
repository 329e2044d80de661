"""One-dimensional densities that are known exactly, against which an estimate can be judged."""

from dataclasses import dataclass

import numpy as np

from ..numerics import normal_density
from ..types import Floats


@dataclass(frozen=True)
class NormalMixture:
    label: str
    shares: tuple[float, ...]
    means: tuple[float, ...]
    sigmas: tuple[float, ...]

    def pdf(self, x: Floats) -> Floats:
        return normal_density(x[..., None] - np.array(self.means), np.square(self.sigmas)) @ np.array(self.shares)

    def sample(self, size: int, rng: np.random.RandomState) -> Floats:
        part = rng.choice(len(self.shares), size, p=self.shares)
        return rng.normal(np.take(self.means, part), np.take(self.sigmas, part))


@dataclass(frozen=True)
class Uniform:
    label: str
    low: int  # whole numbers, so that the jumps fall between the cells over which errors are summed
    high: int

    def pdf(self, x: Floats) -> Floats:
        return ((x >= self.low) & (x <= self.high)) / (self.high - self.low)

    def sample(self, size: int, rng: np.random.RandomState) -> Floats:
        return rng.uniform(self.low, self.high, size)


EXTENT = 4
"""Every true density is negligible beyond ± this."""

TRUE_DENSITIES: dict[str, NormalMixture | Uniform] = {
    "two_bumps": NormalMixture("Two bumps", (0.5, 0.5), (-1.5, 1.5), (0.7, 0.7)),
    "normal": NormalMixture("One normal", (1.0,), (0.0,), (1.0,)),
    "skewed": NormalMixture("Skewed", (0.5, 0.3, 0.2), (-1.3, -0.4, 0.8), (0.5, 0.7, 1.0)),
    "uniform": Uniform("Uniform", -2, 2),
}
