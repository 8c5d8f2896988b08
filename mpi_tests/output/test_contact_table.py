"""The contacts in full, and each particle's stress."""
import numpy as np
import pytest
from pytest import approx

from program import call, read_csv, vectors
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, plane, sphere, spheres_at, world

SAND = {"uniform": [0.0004, 0.0006]}
STEP = 2e-5


def contacts(run, *options):
    return np.atleast_1d(read_csv(run.dump("--contacts", *options)))


def sheared(steps, shape=SAND, count=200, **keys):
    return world(step=STEP, steps=steps, particles=[grains(count, shape, cuboid((0, 0, 0), (0.0066,) * 3))], **WEIGHTLESS,
                 domain=cell(0.0066, stress=dict.fromkeys("xyz", 1e5), strain_rate={"shear": 20}),
                 measures=[{"name": "all", "type": "region", "every": STEP}], **keys)


@pytest.mark.parametrize("keys", [{}, {"laws": {"youngs_modulus": 1e9}},
                                  {"shape": {"type": "box", "size": (0.0009, 0.0007, 0.0006)}, "count": 150}],
                         ids=["rigid", "elastic", "boxes"])
def test_contacts_and_particles_add_up_to_the_regions_stress(lab, keys):
    run = lab.run(sheared(300, **keys), ranks=2)
    table, region, edges = contacts(run), run.table("regions.csv")[-1], run.table("cell.csv")[-1]
    volume = edges["lx"] * edges["ly"] * edges["lz"]
    stress = vectors(table, "f").T @ vectors(table, "l") / volume
    assert [*np.diag(stress), (stress[0, 2] + stress[2, 0]) / 2] == approx([region[key] for key in ("sxx", "syy", "szz", "sxz")],
                                                                           abs=1e3)
    assert np.linalg.norm(vectors(table, "l"), axis=1).max() < 0.0014 < np.abs(table["ax"] - table["bx"]).max()
    assert table["sliding"].mean() == approx(region["sliding"], abs=0.05)
    own = read_csv(run.dump("--stress"))
    assert own["sxz"] @ run.particles()["mass"] / DENSITY / volume == approx(region["sxz"], abs=1e3)
    assert own["coordination"].mean() == approx(region["coordination"], rel=0.01)


@pytest.mark.parametrize("slope, slides", [(0.3, 0), (0.7, 1)])
def test_a_block_touches_at_its_corners_and_slides_beyond_its_friction(lab, slope, slides):
    run = lab.run(world(plane(), block("box", (0.4, 0.2, 0.05), (0, 0, 0.025)), step=1e-3, steps=50,
                        gravity=(slope * GRAVITY, 0, -GRAVITY)))
    table = contacts(run)
    corners = vectors(table) - (run.body("box")["x"][-1], 0, 0)
    assert np.abs(corners) == approx(np.tile((0.2, 0.1, 0), (4, 1)), abs=1e-4)
    assert table["nz"] == approx(1) and table["gap"] == approx(0, abs=1e-4) and table["sliding"].min() == slides


def test_a_ball_that_is_held_on_a_slope_has_the_torque_of_its_weight(lab):
    table = contacts(lab.run(world(plane(), sphere("ball", 0.1, (0, 0, 0.1), mass=2), step=1e-3, steps=20,
                                   gravity=(1, 0, -GRAVITY), laws={"rolling_coefficient": 0.3})))
    assert vectors(table, "t")[0] == approx((0, -0.2, 0), abs=1e-3) and table["sliding"] == 0


def test_a_bond_that_pulls_is_marked_and_does_not_slide(lab):
    hanging = spheres_at(lab, x=[(0, 0, -0.1)], radius=0.1)
    table = contacts(lab.run(world(plane(normal=(0, 0, -1)), step=1e-3, steps=20, laws={"bond_strength": 500},
                                   particles=[hanging])))
    assert table["bonded"] == 1 and table["sliding"] == 0 and table["fz"] * table["nz"] < 0


def test_a_tool_is_met_at_its_image(lab):
    beads = spheres_at(lab, x=[(0.5, 0.5, 0.3)], radius=0.1)
    tool = block("tool", (0.4, 0.4, 0.2), (3.5, 0.5, 0.1), drive={"velocity": (0, 0, 0)})
    table = contacts(lab.run(world(tool, step=1e-3, steps=5, particles=[beads], domain=cell(1, ["x", "y"]))))
    assert vectors(table)[0] == approx((0.5, 0.5, 0.2), abs=1e-4) and vectors(table, "l")[0] == approx((0, 0, 0.2), abs=1e-4)


def test_a_frame_has_the_contacts_of_a_run_that_ends_there(lab):
    run = lab.run_and_restart(sheared(60, output={"every": 20 * STEP, "contacts": True}), 30 * STEP)
    for option in "--contacts", "--stress":
        assert run.dump(option, "--frame", 2) == lab.run(sheared(40)).dump(option)
    lab.run(sheared(60, output={"every": 20 * STEP}), "--force", into=run)
    assert "run with output.contacts" in call("dump", run.folder, "--contacts", "--frame", 2, status=2).stderr
