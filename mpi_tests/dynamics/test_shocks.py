"""Blows that run through many grains of a millimetre, at long steps and on default settings."""
import numpy as np
import pytest
from pytest import approx

from scenes import DENSITY, WEIGHTLESS, cuboid, grains, pen, plane, spheres_at, world

R, STEP = 1e-3, 1e-3
MASS = DENSITY * 4 / 3 * np.pi * R ** 3
GLASSY = {"youngs_modulus": 1e9, "poisson_ratio": 0.2, "restitution": 0.5}


def energy_left_by_single_impacts(count, restitution):
    """Of a row that runs into a wall, whose balls strike each other two at a time."""
    speeds = -np.ones(count)
    for _ in range(2000):
        speeds[0] = max(speeds[0], -restitution * speeds[0])
        for i in range(count - 1):
            speeds[i:i + 2] += np.array([-1, 1]) * (1 + restitution) / 2 * max(speeds[i] - speeds[i + 1], 0)
    return np.mean(speeds ** 2)


@pytest.mark.parametrize("count, restitution", [(1, 0.2), (3, 0.9), (6, 1), (30, 0.5)])
def test_a_row_that_runs_into_a_wall_soon_has_what_single_impacts_leave(lab, count, restitution):
    row = spheres_at(lab, np.outer(1 + 2 * np.arange(count), (0, 0, R)), R, np.tile((0, 0, -0.3), (count, 1)))
    run = lab.run(world(plane(), step=STEP, steps=14, laws={"restitution": restitution}, particles=[row], **WEIGHTLESS))
    left = run.steps["kinetic_energy"][-1] / (count * MASS * 0.3 ** 2 / 2)
    assert left == approx(energy_left_by_single_impacts(count, restitution), abs=0.03)


def landing(speed, laws, step=STEP, end=0.015, **keys):
    """A loose bed, 26 diameters deep, that comes down on its floor."""
    bed = grains(1200, R, cuboid((-7 * R, -7 * R, 0), (7 * R, 7 * R, 52 * R)), velocity=(0, 0, -speed))
    return world(*pen(7 * R), step=step, steps=round(end / step), friction=0.3, laws=laws, particles=[bed], **keys)


@pytest.mark.parametrize("speed, laws", [(0.15, GLASSY), (0.5, {"restitution": 0.5}), (0.5, GLASSY)])
def test_a_bed_that_lands_loses_its_energy_as_it_does_in_steps_that_resolve_its_contacts(lab, speed, laws):
    start = 1200 * MASS * speed ** 2 / 2
    long, short = lab.run(landing(speed, laws)), lab.run(landing(speed, GLASSY, step=2.5e-5))
    assert long.steps["kinetic_energy"][-1] / start == approx(short.steps["kinetic_energy"][-1] / start, abs=0.15)
    assert long.steps["iterations"].mean() < 300


def test_a_bed_that_lands_is_the_same_on_any_ranks_and_across_a_restart(lab):
    lab.run_and_restart(landing(0.3, GLASSY, end=0.004, tiles={"size": 10 * R}), 2 * STEP)


def test_steps_that_are_short_for_the_springs_end_early_and_lose_nothing_by_it(lab):
    scene = landing(2, GLASSY, step=2e-5, end=0.001)
    early, whole = lab.run(scene), lab.run(scene, change={"solver.min_iterations": 51})
    assert early.steps["iterations"].sum() < 0.75 * whole.steps["iterations"].sum()
    assert early.steps["kinetic_energy"] == approx(whole.steps["kinetic_energy"], rel=0.03)
