"""Grains that break."""
import numpy as np
import pytest
from pytest import approx

from program import vectors
from scenes import DENSITY, GRAVITY, WEIGHTLESS, cell, cuboid, grains, least_gap, plane, spheres_at, world

R = 1e-3


def crushing(strength, modulus=3, least=0.7 * R):
    return {"crushing": {"strength": strength, "at_radius": R, "weibull_modulus": modulus, "min_radius": least}}


def spread(lab, radius, count=40, height=0, v=None):
    x = np.array([(8 * radius * i, 8 * radius * k, radius + height) for i in range(count) for k in range(count)])
    return spheres_at(lab, x, radius, None if v is None else np.tile(v, (len(x), 1)))


@pytest.mark.parametrize("radius, share", [(R, 1), (R, 0.6), (1.3 * R, 0.8)])
def test_grains_survive_their_load_by_weibulls_law(lab, radius, share):
    """Each lies on a floor, under its own weight."""
    stress = DENSITY * 4 / 3 * np.pi * radius**3 * GRAVITY / (2 * radius)**2
    run = lab.run(world(plane(), step=1e-3, steps=1, laws=crushing(stress / share), particles=[spread(lab, radius)]))
    assert np.sum(run.particles()["radius"] == radius) / 1600 == approx(np.exp(-(radius / R)**3 * share**3), abs=0.03)


@pytest.mark.parametrize("laws", [{}, {"youngs_modulus": 1e10}, {"compliance": 1e-6}], ids=["rigid", "hertz", "linear"])
def test_halves_have_the_grains_mass_and_momentum_and_part_without_speed(lab, laws):
    pair = spheres_at(lab, np.array([(-1.01 * R, 0, 0), (1.01 * R, 0, 0)]), R, np.array([(0.1, 0.02, 0), (-0.1, 0.02, 0)]))
    run = lab.run(world(step=1e-3, steps=60, laws=laws | crushing(1e-3), particles=[pair], **WEIGHTLESS), suspect=True)
    p, mass = run.particles(), 2 * DENSITY * 4 / 3 * np.pi * R**3
    assert p["mass"] == approx(DENSITY * 4 / 3 * np.pi * p["radius"]**3) and p["mass"].sum() == approx(mass, rel=1e-12)
    assert p["mass"] @ vectors(p, "v") / mass == approx([0, 0.02, 0], abs=1e-9)
    assert run.table("breaks.csv")[["a", "b", "mode"]].tolist() == [(0, 2, "crushing"), (1, 3, "crushing")]
    assert least_gap(vectors(p), p["radius"]) > -0.01 * R and run.steps["kinetic_energy"][-1] <= mass * (0.1**2 + 0.02**2) / 2


@pytest.mark.parametrize("step", [2e-7, 1e-4])
def test_an_elastic_grain_breaks_at_the_same_speed_at_any_step(lab, step):
    modulus, speed, mass = 1e10, 1, DENSITY * 4 / 3 * np.pi * R**3
    stiffness = 4 / 3 * modulus / (2 * (1 - 0.25**2)) * R**0.5
    peak = stiffness * (1.25 * mass * speed**2 / stiffness)**0.6 / (2 * R)**2
    counts = []
    for share in 0.9, 1.1:
        laws = {"youngs_modulus": modulus, "restitution": 1} | crushing(share * peak, 1000)
        grain = spread(lab, R, 1, 1.4 * step * speed, (0, 0, -speed))
        counts.append(
            lab.run(world(plane(), step=step, steps=150, laws=laws, particles=[grain], **WEIGHTLESS)).summary["particles"])
    assert counts == [2, 1]


@pytest.mark.parametrize("shape", [{"type": "box", "size": [1.4 * R] * 3}, {"uniform": [0.9 * R, 1.1 * R]}])
def test_a_squeezed_sample_crushes_alike_on_any_ranks(lab, shape):
    sand = grains(150, shape, cuboid((0, 0, 0), (12 * R,) * 3))
    scene = world(step=2e-5, steps=150, laws=crushing(3e5), particles=[sand], tiles={"size": 5 * R}, **WEIGHTLESS,
                  domain=cell(12 * R, stress=dict.fromkeys("xyz", 1e5)), measures=[{"name": "e", "type": "energy"}])
    run = lab.run_and_restart(scene, 2e-3, suspect=True)
    p, start, energy = run.particles(), lab.run(scene, change={"time.end": 0}).particles(), run.table("energy.csv")[-1]
    assert len(p) == 150 + len(run.table("breaks.csv")) > 160 and p["radius"].min() >= 0.7 * R
    assert p["mass"].sum() == approx(start["mass"].sum(), rel=1e-12) and abs(energy["imbalance"]) < 1e-6 * energy["work"]


def test_a_concave_grain_is_refused(lab):
    lump = {"type": "compound", "parts": [{"shape": {"type": "sphere", "radius": R}, "position": (x, 0, 0)} for x in (0, R)]}
    scene = world(step=1e-3, steps=1, laws=crushing(1e6), particles=[grains(1, lump, cuboid((0, 0, 0), (1, 1, 1)))])
    assert "only convex particles" in lab.run(scene, status=2).said.stderr
