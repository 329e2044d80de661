from functools import partial

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from meanshift_lab.core.demos.theory import (
    anti_diffusion,
    instability,
    mixture_density,
    mixture_velocity,
    supervised_density,
    supervision,
    variance_law,
)

X = np.linspace(-4, 4, 81)
STEP = 1e-3


def left_side(f, t, a):
    """∂f/∂t + a² ∂²f/∂x², by central differences."""
    in_time = (f(X, t + STEP, a) - f(X, t - STEP, a)) / (2 * STEP)
    return in_time + a**2 * (f(X + STEP, t, a) - 2 * f(X, t, a) + f(X - STEP, t, a)) / STEP**2


@pytest.mark.parametrize(("t", "a"), [(-12, 0.2), (-2, 0.2), (-1, 0.7)])
def test_the_mixture_solves_the_anti_diffusion_equation(t, a):
    assert left_side(mixture_density, t, a) == pytest.approx(0, abs=1e-6)
    slope = np.log(mixture_density(X + 1e-6, t, a) / mixture_density(X - 1e-6, t, a)) / 2e-6
    assert mixture_velocity(X, t, a) == pytest.approx(a**2 * slope, abs=1e-6)


@pytest.mark.parametrize("rate", [-0.05, 0.03])
@pytest.mark.parametrize("t", [-12, -2])
def test_the_supervised_solution_solves_its_equation(rate, t):
    f = partial(supervised_density, rate=rate, position=0.5, width=0.4)
    assert left_side(f, t, 0.2) == pytest.approx(rate * norm.pdf(X, 0.5, 0.4), abs=1e-6)
    added = quad(lambda tau: rate * norm.pdf(1.0, 0.5, np.sqrt(0.16 + 0.08 * (tau - t))), t, 0)[0]
    assert f(np.array([1.0]), t, 0.2) == pytest.approx(mixture_density(np.array([1.0]), t, 0.2) - added)


def test_mass_is_conserved_without_a_sink_and_drains_with_one():
    result = supervision(rate=-0.03)
    assert result.free_mass == pytest.approx(1, abs=1e-4)
    assert result.supervised_mass == pytest.approx(1 - 0.03 * result.times, abs=1e-4)
    assert not result.negative.any()
    assert supervision(rate=0.03).negative.any()


def test_real_particles_follow_the_closed_form_while_the_bumps_are_wide():
    result = anti_diffusion()
    assert np.trapezoid(result.density, result.x) == pytest.approx(1, abs=1e-4)
    for frame in range(4):
        particles = result.particles[frame]
        expected = norm.cdf(particles[:, None], result.end_points, result.sigma[frame]) @ result.end_masses
        assert expected == pytest.approx((np.arange(len(particles)) + 0.5) / len(particles), abs=0.01)
        theory = np.interp(particles, result.x, result.velocity[frame])
        assert np.median(np.abs(result.particle_velocities[frame] / theory - 1)) < 0.1


@pytest.mark.parametrize("a", [0.25, 0.3, 0.5, 1])
def test_measured_variance_follows_the_exact_step_and_leaves_the_law(a):
    result = variance_law(a=a)
    sigma = np.sqrt(result.measured)
    assert sigma[1:-1] == pytest.approx(sigma[:-2] ** 3 / (sigma[:-2] ** 2 + a**2), rel=0.015)
    assert result.measured == pytest.approx(result.exact, abs=0.005)
    share_of_law = np.diff(result.measured) / result.slope
    assert (share_of_law[: result.law_ends] > 0.71).all()
    assert (share_of_law[result.law_ends :] < 0.73).all()


def test_the_rippled_solution_solves_the_equation_and_keeps_its_mass():
    result = instability(frames=2001)
    f, dt, dx = result.density, result.times[1], result.x[1] - result.x[0]
    in_time = (f[2:] - f[:-2]) / (2 * dt)
    in_space = (np.roll(f, 1, axis=1) - 2 * f + np.roll(f, -1, axis=1))[1:-1] / dx**2
    assert np.abs(in_time + result.a**2 * in_space).max() < 0.005 * np.abs(in_time).max()
    assert f.sum(axis=1) * dx == pytest.approx(1)


@pytest.mark.parametrize(
    ("frequency", "amplitude", "cutoff"), [(12, 1e-4, 32), (6, 1e-8, 64), (64, 0.01, 64), (8, 1e-3, 8)]
)
def test_entropy_falls_and_the_density_stays_positive(frequency, amplitude, cutoff):
    result = instability(frequency=frequency, amplitude=amplitude, cutoff=cutoff)
    assert result.density.min() > 0
    assert (np.diff(result.entropy) < 0).all()
    assert result.entropy[-1] < result.smooth_entropy[-1]


def test_an_invisible_ripple_takes_over():
    result = instability()
    ripple = np.abs(result.density - result.smooth).max(axis=1)
    assert ripple == pytest.approx(result.amplitude)
    assert ripple[0] < 0.001 * result.smooth[0].max()
    assert ripple[-1] > 0.2 * result.smooth[-1].max()


@pytest.mark.parametrize(
    "call",
    [
        lambda: anti_diffusion(a=0),
        lambda: variance_law(a=np.nan),
        lambda: instability(frequency=40, cutoff=32),
        lambda: supervision(width=0),
    ],
)
def test_settings_out_of_range_are_refused(call):
    with pytest.raises(ValueError, match="must be from"):
        call()
