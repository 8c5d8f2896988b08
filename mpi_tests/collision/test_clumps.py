"""Clumps of millimetre beads, on default settings and at long steps. They have few beads, or too many to be met one by one."""
import numpy as np
import pytest
from pytest import approx
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from program import vectors
from scenes import WEIGHTLESS, cell, cuboid, grains, named, plane, sphere, world

BEAD, STEP = 1e-3, 1e-3


def clump_of(centres, radius=BEAD):
    return {"type": "compound", "parts": [{"shape": {"type": "sphere", "radius": radius}, "position": at} for at in centres]}


def row_of(count):
    """Along x, and just apart."""
    return np.outer(2.01 * BEAD * (np.arange(count) - (count - 1) / 2), (1, 0, 0))


@pytest.mark.parametrize("travel", [0.03, 0.4, 2.5])
@pytest.mark.parametrize("count", [2, 13, 70])
def test_a_blow_on_the_last_bead_follows_the_law_of_impact(lab, count, travel):
    beads, speed, restitution = row_of(count), travel * BEAD / STEP, 0.6
    arm = beads[-1, 0]
    ball = sphere("ball", BEAD, (arm, -(2 + 1.3 * travel) * BEAD, 0), velocity=(0, speed, 0))
    run = lab.run(world(named("row", clump_of(beads), (0, 0, 0), {}), ball, step=STEP, steps=2, friction=0,
                        laws={"restitution": restitution}, **WEIGHTLESS))
    moment = np.sum(beads[:, 0] ** 2 + 0.4 * BEAD ** 2)
    change = (1 + restitution) * speed / (1 + 1 / count + arm ** 2 / moment)
    row = run.body("row")[-1]
    assert (run.body("ball")["vy"][-1], row["vy"], row["wz"]) == approx(
        (speed - change, change / count, change * arm / moment), rel=0.01, abs=1e-3 * speed)


@pytest.mark.parametrize("turn", [0.02, 0.13, 0.22, 0.9])
@pytest.mark.parametrize("clearance", [0.004, -0.03])
def test_a_spinning_clump_strikes_only_what_lies_within_its_circle(lab, clearance, turn):
    """A bead's tangent reaches farther than that. The posts make the steps end at different phases."""
    beads = row_of(3)
    angles = 1.2 + turn * np.array([0, 0.3, 0.55, 0.8])
    centres = np.outer(np.arange(len(angles)), (0, 0, 10 * BEAD))
    rotors = [named(f"rotor{k}", clump_of(beads), at, {"angular_velocity": (0, 0, turn / STEP)}) for k, at in enumerate(centres)]
    posts = [sphere(f"post{k}", BEAD, at + (beads[-1, 0] + (2 + clearance) * BEAD) * np.array([np.cos(angle), np.sin(angle), 0]),
                    fixed=True) for k, (at, angle) in enumerate(zip(centres, angles, strict=True))]
    run = lab.run(world(*rotors, *posts, step=STEP, steps=int(1.7 / turn) + 2, **WEIGHTLESS))
    kept = np.array([run.body(rotor["name"])["wz"][-1] for rotor in rotors]) * STEP / turn
    assert np.all(np.abs(kept - 1) < 1e-9 if clearance > 0 else kept < 0.995), kept


def beads_in(frame, centres, radius):
    """Their centres, radii and owners. The clumps are symmetric, so a body's position is the middle of its beads."""
    chosen = np.isclose(frame["radius"], np.linalg.norm(centres[0]) + radius, rtol=1e-3)
    turns = Rotation.from_quat(np.column_stack([frame[key][chosen] for key in ("qx", "qy", "qz", "qw")])).as_matrix()
    points = vectors(frame)[chosen, None] + centres @ turns.transpose(0, 2, 1)
    return np.c_[points.reshape(-1, 3), np.full(points.size // 3, radius), np.repeat(np.flatnonzero(chosen), len(centres))]


def test_a_mixed_bed_in_a_periodic_cell_stays_apart_in_few_rounds(lab):
    width, lattice = 14 * BEAD, np.indices((3, 2, 2)).reshape(3, -1).T - (1, 0.5, 0.5)
    kinds = {"balls": (np.zeros((1, 3)), BEAD), "pairs": (BEAD * np.array([(-0.5, 0, 0), (0.5, 0, 0)]), 0.8 * BEAD),
             "blocks": (0.81 * BEAD * lattice, 0.4 * BEAD)}
    region = cuboid((0, 0, 0), (width, width, 16 * BEAD))
    entries = [grains(60, clump_of(*kind) if name != "balls" else BEAD, region, name) for name, kind in kinds.items()]
    run = lab.run_and_restart(world(plane(), step=STEP / 2, steps=160, particles=entries, tiles={"size": width / 3},
                                    domain=cell((width, width, 2 * width), ("x", "y"))), 40 * STEP)
    frame = run.particles()
    beads = np.vstack([beads_in(frame, *kind) for kind in kinds.values()])
    first, second = cKDTree(beads[:, :3] % width, boxsize=width).query_pairs(2 * BEAD, output_type="ndarray").T
    apart = beads[first, :3] - beads[second, :3]
    apart[:, :2] -= width * np.round(apart[:, :2] / width)
    depths = (beads[first, 3] + beads[second, 3] - np.linalg.norm(apart, axis=1))[beads[first, 4] != beads[second, 4]]
    assert len(beads) == 60 * 15 and np.sum(depths > -1e-3 * BEAD) > 200
    assert depths.max() <= run.steps["max_overlap"][-1] + 1e-5 * BEAD and run.summary["max_overlap"] < 0.015 * BEAD
    assert run.steps["rounds"].mean() < 1.5 and run.summary["outrun_steps"] == 0
