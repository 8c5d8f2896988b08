"""Prescribed motion, applied loads, locked axes, moving surfaces, and bodies that ignore each other."""
import numpy as np
import pytest

from program import vectors
from scenes import GRAVITY, TIGHT, block, cuboid, grains, named, pen, plane, solid, sphere, turned, world

ORIGIN = (0, 0, 0)
SHAKE = {"sine": {"amplitude": 0.5, "frequency": 2, "phase": 0.3}}


@pytest.mark.parametrize("velocity", [[1, 0, SHAKE], {"sine": {**SHAKE["sine"], "amplitude": [0, 0, 0.5], "offset": [1, 0, 0]}}])
def test_a_shaken_floor_carries_what_lies_on_it(lab, velocity):
    ball = block("it", (1, 1, 0.2), (0, 0, 0.1), velocity=(1, 0, 0.5 * np.sin(0.3)))
    run = lab.run(world(plane(drive={"velocity": velocity}), ball, step=0.01, steps=90, friction=1, solver=TIGHT))
    time = run.steps["time"]
    height = 0.5 * (np.cos(0.3) - np.cos(4 * np.pi * time + 0.3)) / (4 * np.pi)
    assert run.body("floor")["z"] == pytest.approx(height, abs=1e-12) and run.body("it")["z"] == pytest.approx(
        height + 0.1, abs=1e-8)
    assert run.body("it")["x"] == pytest.approx(time, abs=1e-8)


def test_a_driven_body_turns_about_its_position(lab):
    arm = solid("arm", "compound", (1, 1, 0), {"drive": {"angular_velocity": {"table": [[0, [0, 0, 0]], [1, [0, 0, np.pi]]]}}},
                parts=[{"shape": {"type": "box", "size": (2, 2, 0.2)}, "position": (2, 0, -0.1)}])
    run = lab.run(world(arm, block("rider", (0.2, 0.2, 0.1), (2.5, 1, 0.05)), step=0.002, steps=500, friction=2, solver=TIGHT))
    assert vectors(run.body("arm"))[-1] == pytest.approx([1, 1, 0]) and vectors(run.body("rider"))[-1] == pytest.approx(
        [1, 2.5, 0.05], abs=0.01)


def test_forces_move_only_the_free_axes(lab):
    loads = {"force": (6, 4, 2), "torque": (1, 2, 3), "mass": 2, "inertia": (1, 2, 4)}
    bodies = [
        sphere("free", 1, ORIGIN, **{**loads, "inertia": (2, 2, 2)}),
        block("guided", (1, 1, 1), (9, 0, 0), free=["x", "rz"], orientation=turned((1, 0, 0), 90), drive={"velocity": (7, 7, 0)},
              **loads)]
    run = lab.run(world(*bodies, step=0.01, steps=100))
    free, guided = run.body("free")[-1], run.body("guided")[-1]
    assert [*vectors(free, "v"), *vectors(free, "w")] == pytest.approx([3, 2, 1 - GRAVITY, 0.5, 1, 1.5])
    assert [*vectors(guided, "v"), *vectors(guided, "w")] == pytest.approx([3, 7, 0, 0, 0, 1.5])


def test_a_guided_wedge_feels_only_its_free_direction(lab):
    ramp = plane("ramp", (-1, 0, 2))
    ball = sphere("it", 0.5, (0, 0, 1.25 ** 0.5 / 2), mass=3, free=["z"])
    wall = plane("wall", (0, 1, 0), (0, -0.499, 0))
    row = lab.run(world(ramp, wall, ball, step=0.01, steps=20, friction=0, solver=TIGHT)).body("it")[-1]
    assert vectors(row) == pytest.approx(ball["position"]) and vectors(row, "f") == pytest.approx([
        -1.5 * GRAVITY, 0, 3 * GRAVITY])


def test_a_conveyor_carries_a_block_and_stays_put(lab):
    belt = block("belt", (20, 2, 1), (0, 0, -0.5), fixed=True, surface={"velocity": (2, 0, 5)})
    run = lab.run(world(belt, block("it", (1, 1, 0.2), (0, 0, 0.1)), step=0.01, steps=80, solver=TIGHT))
    assert run.body("it")["vx"] == pytest.approx(np.minimum(0.5 * GRAVITY * run.steps["time"], 2), abs=1e-7)
    assert np.abs(run.body("it")["vz"]).max() < 1e-7 and not run.body("belt")["x"].any()


def test_a_surface_that_turns_spins_a_ball_up_by_its_spinning_friction(lab):
    radius, mass, rate, resistance, step = 1e-3, 1e-5, 50, 1e-4, 1e-3
    ball = sphere("it", radius, (0, 0, radius), mass=mass)
    scene = world(plane(surface={"angular_velocity": (0, 0, rate)}), ball, step=step, steps=30,
                  laws={"spinning_friction": resistance}, measures=[{"name": "all", "type": "energy", "every": step}])
    run, torque, inertia = lab.run_and_restart(scene, 10 * step), resistance * mass * GRAVITY, 0.4 * mass * radius ** 2
    assert run.body("it")["wz"] == pytest.approx(np.minimum(torque / inertia * run.steps["time"], rate), rel=1e-4)
    assert run.body("floor")["power"][5] == pytest.approx(torque * rate, rel=1e-4)
    assert run.table("energy.csv")["work"][-1] == pytest.approx(inertia * rate ** 2, rel=1e-4)


def test_bodies_pass_through_what_they_ignore(lab):
    sieve = block("sieve", (9, 9, 0.1), (0, 0, 1), fixed=True, ignore=["fines", "named"])
    entries = [
        grains(5, 0.1, cuboid((-2, y, 2), (2, y + 1, 2.3)), name, **keys)
        for y, name, keys in [(-3, "dust", {"group": "fines"}), (-1, "named", {}), (1, "gravel",
                                                                                    {}), (3, "shy", {"ignore": ["sieve"]})]]
    rows = lab.run(world(plane(), sieve, step=0.01, steps=100, particles=entries)).particles()
    assert rows["z"] == pytest.approx(np.where(rows["group"] == "gravel", 1.15, 0.1), abs=1e-3)


def test_a_piston_presses_a_stirred_bed_the_same_on_any_ranks_and_after_a_restart(lab):
    piston = plane("piston", (0, 0, -1), (0, 0, 1), free=["z"], mass=500, force=(0, 0, -1000))
    paddle = named("paddle", {"type": "capsule", "radius": 0.05, "height": 1}, (0, 0, 0.15),
                   {"orientation": turned((0, 1, 0), 90), "drive": {"angular_velocity": (0, 0, SHAKE)}})
    bed = grains(300, {"uniform": [0.08, 0.11]}, cuboid((-0.8, -0.8, 0), (0.8, 0.8, 1)))
    scene = lab.write(world(*pen(0.8), piston, paddle, step=0.01, steps=100, particles=[bed], tiles={"size": 0.6}))
    whole, cut = lab.run(scene), lab.run(scene, ranks=3, change={"time.end": 0.37})
    assert lab.run(scene, "--resume", into=cut, ranks=2).record == whole.record
    assert whole.body("piston")["fz"][-50:].mean() == pytest.approx(500 * GRAVITY + 1000, rel=0.02)


def test_a_block_stays_where_it_is_on_a_turntable(lab):
    rider = block("it", (0.05, 0.05, 0.02), (0.3, 0, 0.01), velocity=(0, 0.9, 0), angular_velocity=(0, 0, 3))
    path = lab.run(world(plane(drive={"angular_velocity": (0, 0, 3)}), rider, step=0.005, steps=2000, solver=TIGHT)).body("it")
    assert np.hypot(path["x"], path["y"]) == pytest.approx(0.3, abs=1e-3)
