"""The default rule for stopping, which is relative to the load, and the scaling of all impulses. Grains are of a millimetre."""
import numpy as np
import pytest
import yaml
from pytest import approx
from program import vectors
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, pen, plane, sphere, spheres_at, world

R, STEP = 1e-3, 1e-3
MASS = DENSITY * 4 / 3 * np.pi * R ** 3
AWAKE = {"sleep": False}


def column(lab, count, top, steps, **keys):
    spots = np.outer(1 + 2 * np.arange(count), (0, 0, R))
    return world(plane(), sphere("top", R, (0, 0, (2 * count + 1) * R), **top), step=STEP, steps=steps,
                 particles=[spheres_at(lab, spots, R)], **keys)


@pytest.mark.parametrize("count", [10, 40, 150])
def test_a_new_load_reaches_the_floor_in_its_own_step(lab, count):
    load = count * MASS * GRAVITY
    force = {"table": [[40 * STEP, (0, 0, 0)], [40.01 * STEP, (0, 0, -load)]]}
    on_floor = -lab.run(column(lab, count, {"force": force}, 41, solver=AWAKE)).body("floor")["fz"]
    assert on_floor[-1] - on_floor[-2] == approx(load, rel=0.05)


@pytest.mark.parametrize("ratio", [1e3, 1e5])
def test_a_heavy_body_is_borne_from_a_cold_start(lab, ratio):
    run = lab.run(column(lab, 30, {"mass": ratio * MASS}, 5))
    borne = -run.body("floor")["fz"] / ((ratio + 30) * MASS * GRAVITY)
    assert [borne[0], borne.mean(), borne[-1]] == approx([1, 1, 1], rel=0.03)


def test_a_blow_in_one_place_loosens_nothing_elsewhere(lab):
    scene = column(lab, 40, {}, 1)
    scene["bodies"] += [block("anvil", (9 * R,) * 3, (1, 0, 5 * R), fixed=True),
                        sphere("shot", R, (1, 0, 11 * R), velocity=(0, 0, -1))]
    assert -lab.run(scene).body("floor")["fz"][0] == approx(41 * MASS * GRAVITY, rel=0.03)


def pressed_sample(**solver):
    sand = grains(300, {"uniform": [0.9 * R, 1.1 * R]}, cuboid((-R,) * 3, (15.5 * R,) * 3))
    return world(step=2e-5, steps=200, particles=[sand], solver=solver, tiles={"size": 6 * R},
                 measures=[{"name": "all", "type": "region", "every": 2e-4}],
                 domain=cell(14.5 * R, stress=dict.fromkeys("xyz", 1e5)), **WEIGHTLESS)


def test_a_jammed_sample_bears_its_stress_in_few_sweeps_on_any_ranks(lab):
    """One sample of the stress scatters by 6%, as the grains still rearrange."""
    run = lab.run_and_restart(pressed_sample(), 3.6e-3)
    late = run.table("regions.csv")[-10:]
    assert [late[column].mean() for column in ("sxx", "syy", "szz")] == approx([1e5] * 3, rel=0.05)
    assert run.steps["sweeps"].mean() < 150


def test_a_given_tolerance_is_on_the_residual_and_a_resumed_run_keeps_its_rule(lab):
    scene = column(lab, 40, {}, 1)
    loose, default = (lab.run(scene, change=change) for change in ({"solver.tolerance": 0.1}, {}))
    assert 0.02 < loose.steps["residual"][0] <= 0.1 and -loose.body("floor")["fz"][0] < 37 * MASS * GRAVITY
    assert loose.steps["iterations"][0] < default.steps["iterations"][0]
    lab.run(scene, "--resume", into=loose, change={"time.end": 2 * STEP})
    assert not yaml.safe_load(loose.text("scene.yaml"))["solver"].get("load_tolerance")


def test_small_clusters_end_their_solves_early_and_move_alike(lab):
    """Stacks of three, a little out of line, land far from each other."""
    feet = 8 * R * np.indices((12, 12, 1)).reshape(3, -1).T
    spots = (feet[:, None] + np.outer((1.1, 3.15, 5.2), (0, 0, R))).reshape(-1, 3)
    spots[:, :2] += np.random.default_rng(0).uniform(-0.3 * R, 0.3 * R, (len(spots), 2))
    scene = world(plane(), step=STEP, steps=10, particles=[spheres_at(lab, spots, R)])
    early, whole = lab.run_and_restart(scene, 7 * STEP), lab.run(scene, change={"solver.min_iterations": 51})
    assert early.steps["iterations"].sum() < 0.9 * whole.steps["iterations"].sum()
    assert vectors(early.particles()) == approx(vectors(whole.particles()), abs=1e-3 * R)


@pytest.mark.parametrize("friction, solver", [(1, {}), (1.3, {"lean_from": 0}), (2, {})])
def test_very_rough_grains_land_in_few_sweeps(lab, friction, solver):
    cloud = cuboid((-12 * R, -12 * R, 0), (12 * R, 12 * R, 12 * R))
    entries = [grains(150, 0.6 * R, cloud, "fine", velocity=(0.2, 0, 0)), grains(150, R, cloud, "coarse", velocity=(0, 0.1, 0))]
    run = lab.run(world(*pen(12 * R), step=2 * STEP, steps=40, friction=friction, particles=entries, solver=solver), suspect=True)
    assert np.median(run.steps["sweeps"]) < 150 and run.summary["unconverged_steps"] <= 2
    assert run.summary["max_overlap"] < 0.01 * R
