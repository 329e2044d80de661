"""Mean shift as anti-diffusion, ∂f/∂t + a²∇²f = ψ (Wang, Qiu and Wu 2016): four experiments in one dimension.

One unit of time is one Gaussian blurring step of bandwidth a. Each experiment returns one row of frames for each of
its `times`, ready for a slider.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..checks import check_range
from ..numerics import normal_density
from ..types import Bools, Floats
from .sharpening import blurred_paths

END_POINTS = np.array([-2.2, 2.2])
END_MASSES = np.array([0.6, 0.4])
_X = np.linspace(-6, 6, 601)


@dataclass(frozen=True)
class AntiDiffusion:
    """The closed-form mixture that ends at t = 0 in `end_points` with `end_masses`, and the engine's particles.

    density (times x len(x)), and `sigma`, the width of every bump at each time.
    velocity (times x len(x)): the theory's a² f'/f.
    particles (times x n), `particle_heights` (the density at them) and `particle_velocities` (their next real move).
    The particles lag behind the curve in the last steps, where the bumps are no longer much wider than a.
    """

    a: float
    times: Floats
    x: Floats
    end_points: Floats
    end_masses: Floats
    sigma: Floats
    density: Floats
    velocity: Floats
    particles: Floats
    particle_heights: Floats
    particle_velocities: Floats


@dataclass(frozen=True)
class VarianceLaw:
    """A normal cluster of variance 1 under blurring, at each step in `times`.

    measured: the variance of `particles` (times x n), which the engine moves.
    law: the line of `slope` -2a², NaN once it is below 0. exact: the step σ → σ³ / (σ² + a²), repeated.
    law_ends: the first step at which the exact σ is under 2a; from there it loses under 72% of what the law says.
    """

    a: float
    slope: float
    times: Floats
    particles: Floats
    measured: Floats
    law: Floats
    exact: Floats
    law_ends: int


@dataclass(frozen=True)
class Instability:
    """The forward solution on a circle, from a smooth bump with a faint ripple, until just before it turns negative.

    density and `smooth` (times x len(x)): with the ripple and without. `entropy` and `smooth_entropy`: theirs, in nats.
    amplitude: the ripple's at each time. Frequencies above `cutoff` are left out of both solutions.
    """

    a: float
    frequency: int
    cutoff: int
    times: Floats
    x: Floats
    density: Floats
    smooth: Floats
    amplitude: Floats
    entropy: Floats
    smooth_entropy: Floats


@dataclass(frozen=True)
class Supervision:
    """Two solutions that end at t = 0 in the same points: `free`, and `supervised` by the term `psi` (at x, constant).

    free_mass, supervised_mass: their integrals at each time.
    negative: the times at which `supervised` dips below 0, where no data could have led to this end under that source.
    """

    a: float
    times: Floats
    x: Floats
    end_points: Floats
    end_masses: Floats
    psi: Floats
    free: Floats
    supervised: Floats
    free_mass: Floats
    supervised_mass: Floats
    negative: Bools


def mixture_density(x: Floats, t: float | Floats, a: float) -> Floats:
    """The solution without supervision at t < 0: normals of variance -2a²t around the end points."""
    return normal_density(x[..., None] - END_POINTS, -2 * a**2 * np.asarray(t)[..., None]) @ END_MASSES


def mixture_velocity(x: Floats, t: float | Floats, a: float) -> Floats:
    """a² f'/f for `mixture_density`: each end point μ pulls at (x - μ) / 2t, by its share of the density."""
    exponents = (x[..., None] - END_POINTS) ** 2 / (4 * a**2 * np.asarray(t)[..., None])
    shares = END_MASSES * np.exp(exponents - exponents.max(axis=-1, keepdims=True))
    return (x - shares @ END_POINTS / shares.sum(axis=-1)) / (2 * t)


def supervised_density(x: Floats, t: float | Floats, a: float, *, rate: float, position: float, width: float) -> Floats:
    """The solution at t < 0 with ψ = `rate` times a normal density at `position` of deviation `width`."""
    offsets = x - position

    def integral_over_variance(variance: float | Floats) -> Floats:
        erf = np.vectorize(math.erf)(offsets / np.sqrt(2 * variance))
        return 2 * variance * normal_density(offsets, variance) + offsets * erf

    spread_out = integral_over_variance(width**2 - 2 * a**2 * t) - integral_over_variance(width**2)
    return mixture_density(x, t, a) - rate * spread_out / (2 * a**2)


def anti_diffusion(*, a: float = 0.2) -> AntiDiffusion:
    """Start from bumps of deviation about 1, and go on to the last step before they become points."""
    check_range("The bandwidth a", a, 0.2, 0.5)
    times = np.arange(-round(1 / (2 * a**2)), 0.0)
    sigma = np.sqrt(-2 * a**2 * times)
    cumulative = np.cumsum(mixture_density(_X, times[0], a))
    start = np.interp(_even_shares(300), cumulative / cumulative[-1], _X + (_X[1] - _X[0]) / 2)
    paths = blurred_paths(start, a, len(times))
    return AntiDiffusion(
        a=a,
        times=times,
        x=_X,
        end_points=END_POINTS,
        end_masses=END_MASSES,
        sigma=sigma,
        density=mixture_density(_X, times[:, None], a),
        velocity=mixture_velocity(_X, times[:, None], a),
        particles=paths[:-1],
        particle_heights=mixture_density(paths[:-1], times[:, None], a),
        particle_velocities=np.diff(paths, axis=0),
    )


def variance_law(*, a: float = 0.25) -> VarianceLaw:
    """Blur evenly spaced quantiles of a normal, which have no sampling noise, until the cluster has collapsed."""
    check_range("The bandwidth a", a, 0.25, 1)
    exact = [1.0]
    while exact[-1] > 1e-4:
        exact.append(exact[-1] ** 3 / (exact[-1] + a**2) ** 2)
    times = np.arange(float(len(exact)))
    # With fewer, the outermost particles are out of one another's reach and never join the collapse.
    quantiles = np.array([NormalDist().inv_cdf(share) for share in _even_shares(10_000)])
    particles = blurred_paths(quantiles / quantiles.std(), a, len(times) - 1)
    law = 1 - 2 * a**2 * times
    return VarianceLaw(
        a=a,
        slope=-2 * a**2,
        times=times,
        particles=particles,
        measured=particles.var(axis=1),
        law=np.where(law >= 0, law, np.nan),
        exact=np.array(exact),
        law_ends=int(np.argmax(np.array(exact) < 4 * a**2)),
    )


def instability(*, frequency: int = 12, amplitude: float = 1e-4, cutoff: int = 32, frames: int = 41) -> Instability:
    """Solve forward as a Fourier series, in which the term of frequency s grows as exp(a²s²t)."""
    check_range("The cut-off", cutoff, 8, 64)
    check_range("The ripple's frequency", frequency, 6, cutoff)
    check_range("The ripple's amplitude", amplitude, 1e-8, 0.01)
    if frequency != int(frequency):
        raise ValueError(f"The ripple must fit the circle: give a whole frequency, not {frequency}.")
    a, variance = 0.05, 1.5**2
    x = np.linspace(-np.pi, np.pi, 512, endpoint=False)
    s = np.arange(1, cutoff + 1)
    waves = np.cos(np.outer(s, x))

    def solve(times: Floats) -> tuple[Floats, Floats, Floats]:
        # The coefficients are exact. Those of a transform would carry rounding errors, which grow fastest of all.
        smooth = (0.5 + np.exp(s**2 * (a**2 * times[:, None] - variance / 2)) @ waves) / np.pi
        grown = amplitude * np.exp(a**2 * frequency**2 * times)
        return smooth + grown[:, None] * waves[int(frequency) - 1], smooth, grown

    # By the time the ripple's amplitude is the mean density, the solution has turned negative somewhere.
    trial = np.linspace(0, math.log(1 / (2 * np.pi * amplitude)) / (a * frequency) ** 2, 400)
    times = np.linspace(0, trial[np.argmax(solve(trial)[0].min(axis=1) <= 0) - 1], frames)
    density, smooth, grown = solve(times)
    entropy, smooth_entropy = (-2 * np.pi * (f * np.log(f)).mean(axis=1) for f in (density, smooth))
    return Instability(a, frequency, cutoff, times, x, density, smooth, grown, entropy, smooth_entropy)


def supervision(*, rate: float = -0.03, position: float = 0.0, width: float = 0.4, frames: int = 45) -> Supervision:
    """A negative `rate` is a sink, taking that much mass a step from around `position`; a positive one a source."""
    check_range("The rate", rate, -0.1, 0.1)
    check_range("The position", position, -3, 3)
    check_range("The width", width, 0.1, 1)
    a = 0.2
    times = np.linspace(-12, -1, frames)
    free = mixture_density(_X, times[:, None], a)
    supervised = supervised_density(_X, times[:, None], a, rate=rate, position=position, width=width)
    return Supervision(
        a=a,
        times=times,
        x=_X,
        end_points=END_POINTS,
        end_masses=END_MASSES,
        psi=rate * normal_density(_X - position, width**2),
        free=free,
        supervised=supervised,
        free_mass=np.asarray(np.trapezoid(free, _X)),
        supervised_mass=np.asarray(np.trapezoid(supervised, _X)),
        negative=supervised.min(axis=1) < -1e-6,
    )


def _even_shares(n: int) -> Floats:
    return (np.arange(n) + 0.5) / n
