"""Impacts at long steps and on default settings: what they keep, and what they lose."""
import itertools

import numpy as np
import pytest
from pytest import approx

from program import vectors
from scenes import GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, groove, spheres_at, plane, solid, sphere, turned, world


def peaks(values):
    inner = values[1:-1]
    return inner[(inner > values[:-2]) & (inner >= values[2:])]


def flight_heights(path, radius, step):
    """Of each flight, from its energy. A logged velocity is the mean over the step before."""
    rising = (path["vz"][1:] > 0) & (path["vz"][:-1] <= 0)
    return (path["z"] - radius + (path["vz"] - GRAVITY * step / 2) ** 2 / (2 * GRAVITY))[1:][rising]


@pytest.mark.parametrize("radius, height, step", [(0.1, 1, 0.005), (0.1, 1, 0.037), (0.001, 0.05, 0.002)])
@pytest.mark.parametrize("restitution", [1, 0.8])
def test_each_bounce_has_the_height_and_the_time_of_newtons_law(lab, radius, height, step, restitution):
    fall, bounces = np.sqrt(2 * height / GRAVITY), 12 if restitution == 1 else 3
    ball = sphere("it", radius, (0, 0, radius + height), velocity=(0, 0, GRAVITY * step / 2))
    landings = fall * (1 + 2 * np.cumsum(restitution ** np.arange(1, bounces)))
    steps = int((landings[-1] + fall * restitution ** bounces) / step)
    path = lab.run(world(plane(), ball, step=step, steps=steps, laws={"restitution": restitution})).body("it")
    assert flight_heights(path, radius, step) == approx(height * restitution ** (2 * np.arange(1, bounces + 1)), rel=1e-6)
    flown = steps * step - landings[-1]
    assert path["z"][-1] - radius == approx(GRAVITY * flown * (fall * restitution ** bounces - flown / 2), rel=1e-5)


def test_a_ball_keeps_bouncing_on_a_loose_slab(lab):
    bodies = plane(), block("slab", (1, 1, 0.2), (0, 0, 0.1)), sphere("it", 0.05, (0, 0, 0.75))
    path = lab.run(world(*bodies, step=0.005, steps=2000, laws={"restitution": 1})).body("it")
    assert flight_heights(path, 0.25, 0.005)[-1] == approx(0.5, rel=0.02)


@pytest.mark.parametrize("travel", [0.1, 0.3, 0.6])
def test_a_dense_gas_of_elastic_spheres_keeps_its_energy(lab, travel):
    radius, sites = 0.00041, 0.001 * (np.array(list(itertools.product(range(6), repeat=3))) + 0.5)
    speeds = np.random.default_rng(1).normal(size=sites.shape) / np.sqrt(3)
    gas = spheres_at(lab, x=sites, radius=radius, v=speeds)
    scene = world(step=travel * radius, steps=150, friction=0, laws={"restitution": 1}, particles=[gas], domain=cell(0.006),
                  tiles={"size": 0.003}, **WEIGHTLESS)
    run = lab.run_and_restart(scene, 40 * travel * radius) if travel == 0.3 else lab.run(scene)
    assert run.steps["kinetic_energy"] == approx(run.steps["kinetic_energy"][0], rel=1e-4)
    assert run.summary["max_overlap"] < 0.01 * radius


@pytest.mark.parametrize("shape", [{"type": "capsule", "radius": 0.001, "height": 0.003},
                                   {"type": "box", "size": (0.004, 0.002, 0.003)},
                                   {"type": "ellipsoid", "radii": (0.003, 0.001, 0.002)}], ids=lambda shape: shape["type"])
def test_a_gas_of_smooth_elastic_shapes_keeps_its_energy(lab, shape):
    entries = [grains(15, shape, cuboid((0, 0, 0), (0.02, 0.02, 0.02)), f"g{k}", velocity=(2 * k - 1, 0, 0)) for k in range(2)]
    run = lab.run(world(step=1.5e-4, steps=1000, friction=0, laws={"restitution": 1}, particles=entries, domain=cell(0.02),
                        **WEIGHTLESS))
    assert run.steps["kinetic_energy"] == approx(run.steps["kinetic_energy"][0], rel=2e-3)
    assert np.abs(vectors(run.particles(), "w")).mean() > 50


@pytest.mark.parametrize("gap", [0, 0.001])
def test_a_blow_runs_down_a_row_of_balls_as_in_newtons_cradle(lab, gap):
    row = [sphere(f"b{k}", 0.1, (k * (0.2 + gap), 0, 0)) for k in range(4)]
    run = lab.run(world(sphere("it", 0.1, (-0.235, 0, 0), velocity=(1, 0, 0)), *row, step=0.01, steps=15,
                        laws={"restitution": 1}, **WEIGHTLESS))
    assert [run.body(name)["vx"][-1] for name in ("it", "b0", "b1", "b2", "b3")] == approx([0, 0, 0, 0, 1], abs=1e-4)


def test_friction_adds_no_energy_to_an_eccentric_elastic_impact(lab):
    """Newton's law alone would, for a rod that skids towards its raised end."""
    rods = [solid(f"r{k}", "capsule", (0, 3 * k, 0.05 + 0.5 * np.cos(np.radians(lean)) + 0.004),
                  {"orientation": turned((0, 1, 0), lean), "velocity": (skid, 0, -1)}, radius=0.05, height=1)
            for k, (lean, skid) in enumerate(itertools.product((20, 45, 60), (-1, -0.3, 0.3, 1)))]
    for rod in rods:
        energy = lab.run(world(plane(), rod, step=0.003, steps=4, friction=0.8, laws={"restitution": 1},
                               **WEIGHTLESS)).steps["kinetic_energy"]
        assert energy[-1] <= energy[0] * (1 + 1e-5)


@pytest.mark.parametrize("width, height, step", [(0.25, 1, 0.002), (0.25, 1, 0.005), (0.25, 1, 0.008), (0.004, 0.02, 0.0007)])
def test_a_block_rocks_as_housner_found(lab, width, height, step):
    slender, diagonal = np.arctan2(width, height), np.hypot(width, height) / 2
    tilts = [slender / 2]
    for _ in range(5):
        kept = (1 - 1.5 * np.sin(slender) ** 2) ** 2 * (np.cos(slender - tilts[-1]) - np.cos(slender))
        tilts.append(slender - np.arccos(np.cos(slender) + kept))
    centre = (-diagonal * np.sin(slender / 2), 0, diagonal * np.cos(slender / 2))
    it = block("it", (width, 2 * width, height), centre, orientation=turned((0, 1, 0), np.degrees(tilts[0])))
    scene = world(plane(), it, step=step, steps=round(3 * np.sqrt(height) / step), friction=0.8)
    run = lab.run_and_restart(scene, 200 * step) if step == 0.005 else lab.run(scene)
    assert peaks(2 * np.arcsin(np.abs(run.body("it")["qy"])))[:5] == approx(tilts[1:], rel=0.05)


@pytest.mark.parametrize("step", [1e-6, 2e-5, 1e-4, 1e-3])
def test_an_undamped_compliant_column_never_throws_its_lid(lab, step):
    column = spheres_at(lab, x=[(0, 0, 0.001 * k + 0.0005) for k in range(3)], radius=0.0005)
    lid = plane("lid", (0, 0, -1), (0, 0, 0.003), stress=1e5, area=1e-5)
    height = lab.run(world(plane(), lid, step=step, steps=2000, laws={"compliance": 1e-5}, particles=[column],
                           **WEIGHTLESS)).body("lid")["z"]
    assert height.max() < 0.003 + 1e-8 and 0.003 - height.mean() == approx(4e-5, rel=0.1)


def test_a_resolved_spring_returns_a_ball_after_half_its_period(lab):
    ball = sphere("it", 0.01, (0, 0, 0.0101), velocity=(0, 0, -1), mass=0.01)
    path = lab.run(world(plane(), ball, step=2e-6, steps=400, laws={"compliance": 1e-6}, **WEIGHTLESS)).body("it")
    assert path["vz"][-1] == approx(1, rel=2e-3) and 2e-6 * np.sum(path["z"] < 0.01) == approx(np.pi * 1e-4, rel=0.02)


@pytest.mark.parametrize("compliance", [1e-9, 1e-6, 1e-5])
@pytest.mark.parametrize("degrees", [0.5, 3, 30])
def test_a_box_that_tumbles_on_an_undamped_floor_gains_no_energy(lab, compliance, degrees):
    box = block("it", (0.1, 0.08, 0.06), (0, 0, 0.12), orientation=turned((1, 2, 0), degrees))
    run = lab.run(world(plane(), box, step=2e-4, steps=5000, friction=0, laws={"compliance": compliance},
                        measures=[{"name": "all", "type": "energy"}]))
    energy = run.table("energy.csv")
    assert (energy["kinetic"] + energy["potential"]).max() < 1.002 * (energy["kinetic"] + energy["potential"])[0]


@pytest.mark.parametrize("degrees, friction, rebound", [(45, 0.9, 0.8), (45, 1, 0), (45, 1.5, 0), (20, 0.3, 0.8), (20, 0.5, 0)])
def test_a_ball_rebounds_from_a_groove_unless_friction_locks_it_there(lab, degrees, friction, rebound):
    """It locks once the angle of friction reaches half of the groove's. Another ball strikes one face in that step."""
    radius, speed, step, slope = 1e-3, 0.4, 1e-3, np.tan(np.radians(degrees))
    normal, seat = np.array([1, 0, slope]) / np.hypot(1, slope), radius / np.sin(np.radians(degrees))
    balls = (sphere("wedged", radius, (0, 0, seat + 2.5 * speed * step), velocity=(0, 0, -speed), mass=1),
             sphere("free", radius, np.array([-slope, 0, 1]) + (radius + 2.5 * speed * step) * normal, velocity=-speed * normal))
    run = lab.run_and_restart(world(plane("west", normal), plane("east", (-1, 0, slope)), *balls, step=step, steps=6,
                                    friction=friction, laws={"restitution": 0.8}, **WEIGHTLESS), 2 * step)
    assert run.body("wedged")["vz"][-1] == approx(rebound * speed, abs=1e-3 * speed)
    assert vectors(run.body("free")[-1], "v") == approx(0.8 * speed * normal, abs=1e-3 * speed)
    squeeze = np.abs(run.body("east")["fx"]).sum() * step / speed
    sliding_out = (1 + rebound) / 2 * (1 + friction * slope) / (slope - friction) if rebound else None
    assert squeeze == approx(sliding_out, rel=0.01) if rebound else squeeze < 1 / slope
    assert run.summary["sweeps"] < 1000


@pytest.mark.parametrize("solver", [{}, {"lean_from": 0}], ids=["exact", "lean"])
def test_grains_that_bounce_into_a_groove_load_it_much_as_dead_ones_do(lab, solver):
    scene = groove(0.5, solver=solver)
    lively, dead = lab.run_and_restart(scene, 0.2), lab.run(scene, change={"materials.rock.restitution": 0})
    assert np.abs(lively.body("west")["fx"]).max() < 4 * np.abs(dead.body("west")["fx"]).max()
