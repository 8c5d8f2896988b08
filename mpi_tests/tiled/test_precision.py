"""Iterating in single precision, and on a stored problem's bodies, must not show in the answers."""
import numpy as np
import pytest
from pytest import approx
from scipy.linalg import block_diag
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from fclib_files import Dense, solve, write_problem
from program import read_csv, vectors
from scenes import (DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, joint, pen, plane, pressed_bed, sphere,
                    spheres_at, world)


def columns(lab, across, high, radius):
    rows = [f"{2.5 * radius * x},{2.5 * radius * y},{(2 * z + 1) * radius},{radius}"
            for x, y, z in np.ndindex(across, across, high)]
    return [{"name": "columns", "material": "rock", "file": str(lab.write("\n".join(["x,y,z,radius", *rows]), ".csv"))}]


@pytest.mark.parametrize("method, law", [("accelerated-gs", "coulomb"), ("jacobi", "coulomb"), ("apgd", "relaxed")])
@pytest.mark.parametrize("radius", [1e-9, 0.1, 1e9])
def test_a_tight_tolerance_is_met_at_any_scale(lab, method, law, radius):
    """Columns of spheres carry their weight to more digits than a float has, and in units beyond its range."""
    solver = {"type": method, "friction": law, "tolerance": 1e-11, "max_iterations": 50000}
    run = lab.run(world(plane(), step=0.03 * radius ** 0.5, steps=1, particles=columns(lab, 8, 5, radius), solver=solver))
    assert run.summary["contacts"] == 320 and run.summary["unconverged_steps"] == 0
    assert run.body("floor")["fz"][-1] == approx(-320 * DENSITY * 4 / 3 * np.pi * radius ** 3 * GRAVITY, rel=1e-9, abs=0)


def test_both_precisions_move_a_machine_in_grains_alike(lab):
    """Without friction the velocities are unique. The arm is restrained, jointed and pressed on the grains."""
    arm = block("arm", (1.5, 1.5, 0.1), (0.9, 0.9, 0.85), mass=200, free=["z", "rx", "ry"])
    scene = world(plane(), arm, sphere("weight", 0.1, (0.5, 0.9, 1.4)), step=0.01, steps=3, friction=0, tiles={"size": 0.8},
                  particles=columns(lab, 8, 4, 0.1), joints=[joint("rod", "ball", "weight", "arm", point=(0.9, 0.9, 1.2))],
                  solver={"tolerance": 1e-6, "max_iterations": 50000})
    mixed, double = lab.run_and_restart(scene, 0.02), lab.run(scene, change={"solver.double_only": True})
    assert mixed.summary["state_hash"] != double.summary["state_hash"]
    assert vectors(mixed.body("weight"), "v") == approx(vectors(double.body("weight"), "v"), abs=1e-5)
    assert vectors(mixed.joint("rod"), "f") == approx(vectors(double.joint("rod"), "f"), abs=0.02)
    assert mixed.steps["sweeps"][0] < 1.5 * double.steps["sweeps"][0]


def test_a_cell_under_stress_gives_it_back_in_single_precision(lab):
    """A cubic crystal of millimetre grains carries what is put on it. With friction, it holds the shear too."""
    crystal = spheres_at(lab, x=0.001 * (np.array(list(np.ndindex(5, 5, 5))) + 0.5), radius=0.0005)
    stress = {"x": 1e5, "y": 2e5, "z": 3e5, "shear": 2e4}
    scene = world(step=2e-5, steps=6, particles=[crystal], domain=cell(0.005, stress=stress), tiles={"size": 0.003},
                  measures=[{"name": "all", "type": "region", "every": 2e-5}], solver={"tolerance": 1e-6}, **WEIGHTLESS)
    mixed, double = lab.run_and_restart(scene, 6e-5), lab.run(scene, change={"solver.double_only": True})
    assert mixed.record == lab.run(scene, "--kernel", "plain").record != double.record
    carried = mixed.table("regions.csv")[-1]
    assert [carried["sxx"], carried["syy"], carried["szz"], abs(carried["sxz"])] == approx(list(stress.values()), rel=1e-3)
    assert mixed.steps["sweeps"][0] < 1.5 * double.steps["sweeps"][0]


@pytest.mark.parametrize("method", ["accelerated-gs", "jacobi", "apgd"])
def test_resisting_torques_brake_as_they_should_in_single_precision(lab, method):
    """Millimetre grains roll and spin on a floor. At this tolerance the stand-in does all the work."""
    radius, rolling, spinning, time = 0.001, 5e-5, 2e-5, 0.05
    rows = [f"{0.004 * x},{0.004 * y},{radius},{radius},0.1,0,0,0,100,100" for x, y in np.ndindex(15, 15)]
    path = lab.write("\n".join(["x,y,z,radius,vx,vy,vz,wx,wy,wz", *rows]), ".csv")
    scene = world(plane(), step=time / 5, steps=5, laws={"rolling_friction": rolling, "spinning_friction": spinning},
                  particles=[{"name": "beads", "material": "rock", "file": str(path)}],
                  solver={"type": method, "tolerance": 1e-4, "max_iterations": 5000})
    mixed, double = lab.run(scene), lab.run(scene, change={"solver.double_only": True})
    assert mixed.record != double.record
    assert mixed.particles()["vx"] == approx(0.1 - 5 / 7 * GRAVITY * rolling / radius * time, rel=1e-3)
    assert mixed.particles()["wz"] == approx(100 - 2.5 * GRAVITY * spinning / radius ** 2 * time, rel=1e-3)


@pytest.mark.parametrize("double_only", [False, True])
def test_resisting_torques_have_the_same_bits_in_every_kernel(lab, double_only):
    """Spheres of mixed sizes, rods, and a lid that cannot turn, so that there are batches of every kind."""
    scene = pressed_bed(count=150, steps=35, tile=0.5, laws={"rolling_friction": 0.01, "spinning_friction": 0.005},
                        solver={"double_only": double_only})
    scene["bodies"][-1]["free"] = ["z"]
    rods = {"type": "capsule", "radius": 0.04, "height": 0.1}
    scene["particles"].insert(0, grains(20, rods, scene["particles"][0]["region"], "rods"))
    run = lab.run_and_restart(scene, 0.3)
    assert run.summary["contacts"] > 200 and run.record == lab.run(scene, "--kernel", "plain").record


def test_contacts_that_stay_open_are_counted_only_when_updated(lab):
    run = lab.run(pressed_bed(steps=10, tile=3, solver={"tolerance": 0, "max_iterations": 100}))
    steps = run.steps
    assert 0.2 < run.summary["contact_updates"] / np.sum(steps["sweeps"] * steps["contacts"]) < 0.9


def test_every_pair_in_the_envelope_has_a_contact_with_the_sieve_or_without(lab):
    """At rest, that is 2% of the smaller radius. The search adds a few millionths of a tile, for its rounding."""
    sand = grains(9000, {"uniform": [0.02, 0.06]}, cuboid((0.01, 0.01, 0), (1.9, 1.9, 1.9)))
    scene = world(*pen(2), step=0.01, steps=1, particles=[sand], solver={"tolerance": 0, "max_iterations": 1})
    one, many = (lab.run(scene, "--check-invariants", change={"tiles.size": size, "gravity": [0, 0, 0]}) for size in (2, 0.7))
    assert one.summary["rank_tiles"][0] <= 2
    start = lab.run(scene, change={"time.end": 0}).particles()
    x, radius = vectors(start), start["radius"]
    a, b = KDTree(x).query_pairs(0.13, output_type="ndarray").T
    beyond = np.r_[np.linalg.norm(x[a] - x[b], axis=1) - radius[a] - radius[b] - 0.02 * np.minimum(radius[a], radius[b]),
                   np.c_[x[:, 2], 2 - x[:, :2]].ravel() - 1.02 * np.repeat(radius, 3)]
    for run in (one, many):
        assert 500 < np.sum(beyond < 0) <= run.summary["contacts"] <= np.sum(beyond < 2e-5)


def test_a_tile_of_any_size_loses_no_pair(lab):
    heights = 1e-3 * np.arange(1, 10, 2)
    column = spheres_at(lab, 1 + np.outer(1.5 * heights, [0, 0, 1]), 1e-3)
    scene = world(plane(at=(1, 1, 1)), step=1e-3, steps=100, particles=[column], tiles={"size": 1e50})
    assert lab.run(scene).particles()["z"] - 1 == approx(heights, abs=5e-6)


def rigid_problem(lab, round_bodies, bodies=200, contacts=240, hub_weight=40):
    """Random contacts with random tangents, some of them left-handed. Body 0 has enough of them to be split."""
    random = np.random.default_rng(3)
    masses, jacobian = random.uniform(1, 5, bodies), np.zeros((6 * bodies, 3 * contacts))
    masses[0] *= hub_weight
    turns = Rotation.random(bodies, random_state=1).as_matrix()
    inertias = [0.4 * np.eye(3) if round_bodies else turn @ np.diag(random.uniform(0.2, 0.5, 3)) @ turn.T for turn in turns]
    mass = block_diag(*(mass * block_diag(np.eye(3), inertia) for mass, inertia in zip(masses, inertias)))
    for i, frame in enumerate(Rotation.random(contacts, random_state=2).as_matrix()):
        frame[2] *= random.choice([-1, 1])
        pair = [0, 1 + i] if i < 40 else random.choice(bodies, 1 + (i % 5 > 0), replace=False)
        for sign, body in zip((1, -1), pair):
            arm = -sign * frame[0] + (0 if round_bodies else random.uniform(-0.3, 0.3, 3))
            jacobian[6 * body:6 * body + 6, 3 * i:3 * i + 3] = sign * np.vstack([frame.T, np.cross(arm, frame).T])
    given = {"f": random.normal(size=6 * bodies), "w": np.kron(random.uniform(0, 0.3, contacts), [1, 0, 0]),
             "mu": random.uniform(0.1, 0.4, contacts)}
    return write_problem(lab.fresh(".h5"), {"M": mass, "H": jacobian}, given), Dense.of_bodies(mass, jacobian, *given.values())


@pytest.mark.parametrize("round_bodies", [True, False])
def test_a_stored_problem_of_rigid_bodies_is_solved_by_them(lab, round_bodies):
    path, problem = rigid_problem(lab, round_bodies)
    history = lab.fresh(".csv")
    words = "--friction", "relaxed", "--tolerance", 1e-9
    found, spread = solve(lab, path, *words, "--history", history), solve(lab, path, *words, ranks=3)
    by_rows = solve(lab, path, *words, "--set", "double_only=true")
    assert problem.residual(found["r"], "relaxed") < 1.1e-9
    assert np.array_equal(found["r"], spread["r"]) and not np.array_equal(found["r"], by_rows["r"])
    assert found["u"] == approx(by_rows["u"], abs=1e-6)
    # With wrong levers or tangents the true residual would stall at first, and the rows of N would do the work.
    rows = read_csv(history.read_text())
    assert list(rows["iteration"]) == list(range(1, found["iterations"] + 1))
    assert rows["residual"][35] < 1e-3


def test_momentum_does_not_blow_up_round_a_light_hub(lab):
    path, problem = rigid_problem(lab, False, hub_weight=1)
    assert problem.residual(solve(lab, path, "--friction", "relaxed", "--set", "double_only=true")["r"], "relaxed") < 1.1e-6
