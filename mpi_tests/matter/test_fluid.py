"""Buoyancy and drag."""
import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, plane, spheres_at, world

WATER = {"density": 1000, "viscosity": 1e-3}


def lone(lab, radius, at=(0, 0, 0)):
    return [spheres_at(lab, np.array([at], dtype=float), radius)]


def terminal_speed(radius):
    def excess(speed):
        reynolds = 2e6 * radius * speed
        drag = max(24 / reynolds * (1 + 0.15 * reynolds**0.687), 0.44) * 500 * speed**2 * np.pi * radius**2
        return drag - (DENSITY - 1000) * GRAVITY * 4 / 3 * np.pi * radius**3
    return brentq(excess, 1e-9, 10)


@pytest.mark.parametrize("radius, step", [(1e-5, 0.01), (3e-4, 1e-3), (3e-4, 0.2), (0.01, 0.5)])
def test_a_grain_reaches_its_terminal_speed_at_any_step(lab, radius, step):
    run = lab.run(world(step=step, steps=300 if step < 0.01 else 10, particles=lone(lab, radius), fluid=WATER, tiles={"size": 1}))
    assert -run.particles()["vz"][0] == approx(terminal_speed(radius), rel=1e-3)


def test_fine_grains_get_long_automatic_steps(lab):
    run = lab.run(world(step=1, steps=1, particles=lone(lab, 1e-5), fluid=WATER), change={"time.step": "auto"})
    assert len(run.steps) < 600 and -run.particles()["z"][0] == approx(terminal_speed(1e-5), rel=1e-3)


def test_a_floor_bears_the_submerged_weight_of_any_shape(lab):
    run = lab.run(world(plane(), block("brick", (0.02, 0.01, 0.01), (0, 0, 0.005)), step=0.01, steps=20, fluid=WATER))
    assert -run.body("floor")["fz"][-1] == approx((DENSITY - 1000) * GRAVITY * 2e-6, rel=1e-3)


def test_drag_dissipates_the_work_of_settling(lab):
    scene = world(step=1e-3, steps=300, particles=lone(lab, 3e-4), fluid=WATER, measures=[{"name": "e", "type": "energy"}])
    energy = lab.run(scene).table("energy.csv")[-1]
    assert energy["work"] == approx(energy["potential"] * 1000 / DENSITY, rel=1e-3)
    assert energy["dissipation"] == approx(energy["work"] - energy["potential"] - energy["kinetic"]) and energy["dissipation"] > 0


def suspension(packing, radius=2e-5, count=500, **keys):
    side = (count * 4 / 3 * np.pi * radius**3 / packing)**(1 / 3)
    silt = grains(count, radius, cuboid((-radius,) * 3, (side + radius,) * 3))
    return world(step=0.003, steps=20, particles=[silt], domain=cell(side, **keys), fluid=WATER, tiles={"size": side / 2.5})


@pytest.mark.parametrize("packing", [0.05, 0.3])
def test_a_suspension_settles_as_richardson_and_zaki_found(lab, packing):
    speeds = lab.run_and_restart(suspension(packing), 0.03).particles()["vz"]
    assert -speeds.mean() / terminal_speed(2e-5) == approx((1 - packing)**4.65, rel=0.05)


def test_grains_follow_the_flow_of_a_sheared_cell(lab):
    scene = suspension(0.01, strain_rate={"shear": 10}) | WEIGHTLESS
    p = lab.run_and_restart(scene, 0.03).particles()
    assert np.polyfit(p["z"], p["vx"], 1)[0] == approx(10, rel=0.02)


def test_a_flow_that_changes_carries_a_grain(lab):
    fluid = WATER | {"velocity": [{"table": [[0, 0], [1, 2e-3]]}, 0, 0]}
    run = lab.run(world(step=0.01, steps=100, particles=lone(lab, 1e-5), fluid=fluid, **WEIGHTLESS))
    assert run.particles()["x"][0] == approx(1e-3, rel=0.02)
