"""A round that has missed a contact is assembled again only in the tiles that missed one."""
import numpy as np
import pytest
from pytest import approx

from program import vectors
from scenes import DENSITY, GRAVITY, block, cuboid, grains, joint, pen, plane, pressed_bed, sphere, spheres_at, world

RADIUS, SPEED, STEP = 1e-3, 0.3, 1e-3


def blow_among_columns(lab, laws, solver):
    """A ball strikes a row of four, whose gaps lie outside the envelope. Columns and blocks stand in other tiles."""
    columns = RADIUS * np.array([(12 * x, 12 * y, 2 * z + 1) for x, y, z in np.ndindex(4, 4, 3) if y != 1])
    row = [sphere(f"ball{k}", RADIUS, RADIUS * np.array([2.04 * k + 11, 12, 1])) for k in range(5)]
    row[0]["velocity"] = (SPEED, 0, 0)
    blocks = [block(f"block{y}", (RADIUS,) * 3, RADIUS * np.array([6, y, 0.5])) for y in (0, 36)]
    return world(plane(), *row, *blocks, step=STEP, steps=3, friction=0, laws=laws, solver=solver,
                 particles=[spheres_at(lab, columns, RADIUS)], tiles={"size": 10 * RADIUS})


@pytest.mark.parametrize("laws", [{}, {"rolling_friction": 1e-4}, {"cohesion": 1e-9}], ids=["plain", "rolling", "cohesive"])
@pytest.mark.parametrize("solver, within", [({"tolerance": 1e-10}, 1e-7), ({"lean_from": 0}, 5e-3)], ids=["exact", "lean"])
def test_a_blow_runs_down_a_row_while_the_other_tiles_keep_their_loads(lab, laws, solver, within):
    run = lab.run_and_restart(blow_among_columns(lab, laws, solver), STEP)
    assert run.steps["rounds"][0] > 2 and run.summary["outrun_steps"] == 0
    speeds = np.array([run.body(f"ball{k}")["vx"] for k in range(5)])
    assert speeds.sum(axis=0) == approx(SPEED, rel=1e-6)
    assert speeds[:, -1] == approx(SPEED / 5, rel=within)
    volume = (41 * 4 / 3 * np.pi + 2) * RADIUS ** 3
    assert run.body("floor")["fz"] == approx(-DENSITY * volume * GRAVITY, rel=within)
    assert vectors(run.body("block36"), "v") == approx(0, abs=within * GRAVITY * STEP)


def test_joints_keep_their_loads_in_the_tiles_before_and_after_a_blow(lab):
    scene = blow_among_columns(lab, {}, {"tolerance": 1e-10})
    places = {f"bob{y}": RADIUS * np.array([18, y, 5]) for y in (6, 16, 30)}
    scene["bodies"] += [sphere(name, RADIUS, at) for name, at in places.items()]
    scene["joints"] = [joint(f"to-{name}", "ball", name, "world", point=at + (0, 0, 2 * RADIUS)) for name, at in places.items()]
    run = lab.run_and_restart(scene, STEP)
    assert run.steps["rounds"][0] > 2 and run.body("ball4")["vx"][-1] == approx(SPEED / 5, rel=1e-7)
    for name in places:
        assert abs(run.joint(f"to-{name}")["fz"]) == approx(DENSITY * 4 / 3 * np.pi * RADIUS ** 3 * GRAVITY, rel=1e-7)


def test_an_elastic_bed_in_small_tiles_has_the_same_bits_on_any_ranks(lab):
    laws = {"youngs_modulus": 1e8, "restitution": 0.5, "rolling_friction": 0.01}
    region = {"name": "all", "type": "region", "region": cuboid((-1, -1, 0), (1, 1, 1)), "every": 0.01}
    scene = pressed_bed(tile=0.45, laws=laws, measures=[region])
    run = lab.run_and_restart(scene, 0.3)
    assert np.sum(run.steps["rounds"] > 1) > 2 and run.summary["energy_gain_steps"] == 0


def test_tumbling_rods_keep_their_histories_whichever_tiles_share_a_rank(lab):
    rods = grains(60, {"type": "capsule", "radius": 0.05, "height": 0.1}, cuboid((-1, -1, 0), (1, 1, 0.8)), velocity=(1, 0.3, -1))
    scene = world(*pen(1), step=0.005, steps=100, laws={"compliance": 3e-7}, particles=[rods], tiles={"size": 0.7})
    assert np.sum(lab.run_and_restart(scene, 0.4).steps["rounds"] > 1) > 20
