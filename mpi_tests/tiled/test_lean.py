"""A large scene does without double precision. Here small ones are made to, and must not show it."""
import numpy as np
import pytest
from pytest import approx

from program import vectors
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, plane, pressed_bed, spheres_at, world

LEAN = {"lean_from": 0}
IN_FULL = {"solver.lean_from": 10 ** 9}


def columns(lab, radius):
    return [spheres_at(lab, radius * np.array([(2.5 * x, 2.5 * y, 2 * z + 1) for x, y, z in np.ndindex(8, 8, 5)]), radius)]


@pytest.mark.parametrize("radius", [1e-9, 1e-3, 1e9])
def test_columns_carry_their_weight_at_any_scale(lab, radius):
    scene = world(plane(), step=0.03 * radius ** 0.5, steps=6, particles=columns(lab, radius), solver=LEAN)
    run = lab.run(scene)
    assert run.record != lab.run(scene, change=IN_FULL).record and run.summary["unconverged_steps"] == 0
    assert run.body("floor")["fz"][-1] == approx(-320 * DENSITY * 4 / 3 * np.pi * radius ** 3 * GRAVITY, rel=1e-5, abs=0)


@pytest.mark.parametrize("laws", [{}, {"youngs_modulus": 7e10, "restitution": 0.5, "rolling_friction": 1e-5}])
def test_a_gas_keeps_its_momentum_to_a_floats_digits(lab, laws):
    places = 1e-3 * (2.2 * np.array(list(np.ndindex(7, 7, 7))) + 1.1)
    speeds = np.random.default_rng(1).normal(0, 0.1, places.shape)
    scene = world(step=1e-3, steps=30, laws=laws, particles=[spheres_at(lab, places, 1e-3, speeds)], solver=LEAN,
                  domain=cell(0.0154), tiles={"size": 0.005}, **WEIGHTLESS)
    after = vectors(lab.run_and_restart(scene, 0.01).particles(), "v")
    assert np.sum(after ** 2) < 0.5 * np.sum(speeds ** 2)
    assert after.mean(axis=0) == approx(speeds.mean(axis=0), abs=1e-8)


def test_a_cell_gives_back_its_stress(lab):
    crystal = spheres_at(lab, x=0.001 * (np.array(list(np.ndindex(5, 5, 5))) + 0.5), radius=0.0005)
    stress = {"x": 1e5, "y": 2e5, "z": 3e5}
    scene = world(step=2e-5, steps=12, particles=[crystal], domain=cell(0.005, stress=stress), tiles={"size": 0.003},
                  measures=[{"name": "all", "type": "region", "every": 2e-5}], solver=LEAN, **WEIGHTLESS)
    carried = lab.run_and_restart(scene, 6e-5).table("regions.csv")[-1]
    assert [carried["sxx"], carried["syy"], carried["szz"]] == approx(list(stress.values()), rel=1e-3)


def test_every_kind_of_batch_has_the_same_bits_in_every_kernel_and_on_any_ranks(lab):
    laws = {"rolling_friction": 0.01, "youngs_modulus": 1e8, "restitution": 0.3}
    scene = pressed_bed(count=150, steps=60, tile=0.5, laws=laws, solver=LEAN)
    scene["bodies"][-1]["free"] = ["z"]
    rod = {"type": "capsule", "radius": 0.04, "height": 0.1}
    scene["particles"].insert(0, grains(20, rod, scene["particles"][0]["region"], "rods"))
    run, full = lab.run_and_restart(scene, 0.3), lab.run(scene, change=IN_FULL)
    assert run.record == lab.run(scene, "--kernel", "plain").record != full.record
    assert run.body("lid")["z"][:30] == approx(full.body("lid")["z"][:30], abs=1e-3)


def test_a_scene_turns_lean_as_it_is_poured_full(lab):
    sand = grains(120, 0.1, cuboid((-1, -1, 0), (1, 1, 0.6)), rate=300)
    scene = world(plane(), step=0.01, steps=40, particles=[sand], solver={"lean_from": 60})
    run, full = lab.run_and_restart(scene, 0.1), lab.run(scene, change=IN_FULL)
    few = run.steps["particles"] < 60
    assert 0 < few.sum() < 30 and np.all(run.steps[few] == full.steps[few]) and run.record != full.record


@pytest.mark.parametrize("solver", [{"tolerance": 1e-9}, {"double_only": True}, {"contact_tolerance": 1e-9}, {"type": "apgd"}])
def test_settings_that_ask_for_more_get_it(lab, solver):
    scene = world(plane(), step=0.01, steps=2, particles=columns(lab, 0.1), solver=LEAN | solver)
    assert lab.run(scene).record == lab.run(scene, change=IN_FULL).record


@pytest.mark.parametrize("weights, is_lean", [(10, True), (1e5, False)])
def test_a_load_that_a_float_would_blur_is_borne_in_double_precision(lab, weights, is_lean):
    """The slab presses on each of nine grains with so many times its weight."""
    layer = spheres_at(lab, np.array([(x, y, 0.1) for x, y in np.ndindex(3, 3)]), 0.1)
    slab = block("slab", (2.4, 2.4, 0.2), (1, 1, 0.3), mass=9 * weights * DENSITY * 4.2e-3)
    path = lab.write(world(plane(), slab, step=0.01, steps=8, particles=[layer], solver={"sleep": False}))
    full, part = lab.run(path), lab.run(path, change={"time.end": 0.02})
    lab.run(path, "--resume", into=part, change={"solver.lean_from": 0})
    assert (part.summary["state_hash"] != full.summary["state_hash"]) == is_lean
    assert part.body("slab")["fz"][-1] == approx(slab["mass"] * GRAVITY, rel=0.02)


def test_a_heavy_load_is_borne_without_a_warm_start_to_tell_of_it(lab):
    layer = spheres_at(lab, np.array([(x, y, 0.1) for x, y in np.ndindex(3, 3)]), 0.1)
    slab = block("slab", (2.4, 2.4, 0.2), (1, 1, 0.3), mass=9e5 * DENSITY * 4.2e-3)
    scene = world(plane(), slab, step=0.01, steps=8, particles=[layer], solver=LEAN | {"warm_start": False})
    run, full = lab.run_and_restart(scene, 0.04), lab.run(scene, change=IN_FULL)
    assert run.steps["rounds"].min() >= 2 and run.body("slab")["z"] == approx(full.body("slab")["z"], abs=1e-4)


def test_a_pinch_is_not_lost_in_the_rounding_of_its_own_forces(lab):
    ram = block("ram", (0.02, 0.02, 0.01), (0, 0, 0.011), drive={"velocity": (0, 0, -0.1)})
    scene = world(plane("anvil"), ram, particles=[spheres_at(lab, np.array([(0, 0, 0.003)]), 0.003)], step=0.002, steps=3,
                  solver=LEAN)
    run = lab.run(scene)
    assert run.summary["unconverged_steps"] == 3 and "pinched" in run.said.stderr


@pytest.mark.parametrize("tilt", [-1e-60, 0, 1e-60])
def test_friction_holds_on_a_normal_whose_tilt_is_below_any_float(lab, tilt):
    """A sphere thrown along a wall comes to roll at 5/7 of its speed."""
    ball = spheres_at(lab, np.array([(0.1, 0, 0)]), 0.1, np.array([(-3, 0.3, 0.4)]))
    scene = world(plane("wall", (1, 0, tilt)), step=0.01, steps=1, particles=[ball], solver=LEAN, **WEIGHTLESS)
    assert vectors(lab.run(scene).particles(), "v")[0] == approx(np.array([0, 0.3, 0.4]) * 5 / 7, abs=1e-4)
