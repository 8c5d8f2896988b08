"""What is far apart, or not there at all, costs nothing. The rods are so long that no run could ever visit
the space around them."""
import numpy as np
import pytest

from program import vectors
from scenes import DENSITY, WEIGHTLESS, cell, cuboid, grains, joint, pen, plane, sphere, spheres_at, world

RADIUS = 0.01
DIAGONAL = np.full(3, 3 ** -0.5)


def rod(first, second):
    return joint(f"{first['name']}_{second['name']}", "distance", first["name"], second["name"],
                 point=second["position"])


def dumbbell(start, length):
    ends = [sphere(name, RADIUS, start + along * DIAGONAL, log=True) for name, along in (("near", 0), ("far", length))]
    return ends, [rod(*ends)]


def last_velocities(run):
    """Of the named bodies that move, and then of the particles."""
    log = run.table("bodies.csv")
    return np.concatenate([vectors(log[log["time"] == log["time"][-1]], "v"), vectors(run.particles(), "v")])


@pytest.mark.parametrize("length, radius", [(30, RADIUS), (3000, RADIUS / 4), (3000, 4 * RADIUS)])
def test_a_grain_pushes_the_far_end_of_a_rod(lab, length, radius):
    """Without restitution all three go on together. The sizes make either body the host."""
    ends, joints = dumbbell(np.zeros(3), length)
    grain = spheres_at(lab, [(length + RADIUS + radius + 0.005) * DIAGONAL], radius, [-DIAGONAL])
    run = lab.run_and_restart(world(*ends, step=1e-3, steps=12, joints=joints, particles=[grain],
                                    tiles={"size": 0.2}, **WEIGHTLESS), 0.007)
    shared = radius ** 3 / (radius ** 3 + 2 * RADIUS ** 3)
    assert last_velocities(run) == pytest.approx(np.tile(-shared * DIAGONAL, (3, 1)), rel=1e-2)


@pytest.mark.parametrize("radius", [RADIUS / 4, 4 * RADIUS])
def test_a_grain_pushes_an_image_of_the_far_end(lab, radius):
    ends, joints = dumbbell(np.full(3, 0.1), 200.5 * 3 ** 0.5)
    grain = spheres_at(lab, [0.6 + (RADIUS + radius + 0.005) * DIAGONAL], radius, [-DIAGONAL])
    run = lab.run_and_restart(world(*ends, step=1e-3, steps=12, joints=joints, particles=[grain], domain=cell(1),
                                    tiles={"size": 0.2}, **WEIGHTLESS), 0.007)
    shared = radius ** 3 / (radius ** 3 + 2 * RADIUS ** 3)
    assert last_velocities(run) == pytest.approx(np.tile(-shared * DIAGONAL, (3, 1)), rel=1e-2)


def test_far_ends_of_two_rods_meet_through_their_images(lab):
    """They lie 200 cells apart, and neither is in the cell."""
    bodies, joints = [], []
    for side, name in ((1, "up"), (-1, "down")):
        tip = 0.5 + side * (100 - (RADIUS + 0.002) * DIAGONAL)
        ends = [sphere(f"{name}_{end}", RADIUS, at, velocity=side * DIAGONAL, log=True)
                for end, at in (("near", tip - side * 100.3), ("far", tip))]
        bodies += ends
        joints.append(rod(*ends))
    run = lab.run_and_restart(world(*bodies, step=1e-3, steps=8, joints=joints, domain=cell(1), **WEIGHTLESS), 0.004)
    assert np.abs(last_velocities(run)).max() < 1e-2


def test_a_rod_through_too_many_cells_is_refused(lab):
    ends, joints = dumbbell(np.full(3, 0.1), 3000)
    run = lab.run(world(*ends, step=1e-3, steps=1, joints=joints, domain=cell(1)), status=2)
    assert "'far' over 240 periodic cells away" in run.said.stderr


def test_every_link_of_a_long_chain_stops_its_grain(lab):
    """The links are listed out of order, and are too heavy to move."""
    places = 7.0 * np.arange(60)[:, None] * DIAGONAL
    links = [sphere(f"link{i}", RADIUS, at, mass=1e4, log=True) for i, at in enumerate(places)]
    across = np.array([1, -1, 0]) / 2 ** 0.5
    hail = spheres_at(lab, places + 2.3 * RADIUS * across, RADIUS, np.tile(-across, (60, 1)))
    scene = world(*np.random.default_rng(1).permutation(links), step=1e-3, steps=8, particles=[hail],
                  joints=[rod(*pair) for pair in zip(links, links[1:])], **WEIGHTLESS)
    run = lab.run_and_restart(scene, 0.004)
    assert np.abs(last_velocities(run)).max() < 1e-2


def test_a_rod_with_both_ends_in_a_sheared_gas(lab):
    ends, joints = dumbbell(np.full(3, 0.05), 30)
    gas = grains(250, RADIUS, cuboid((0, 0, 0), (0.15, 0.15, 0.15)))
    run = lab.run_and_restart(world(*ends, step=1e-3, steps=30, joints=joints, particles=[gas], tiles={"size": 0.05},
                                    domain=cell(0.15, strain_rate={"shear": 0.02}), **WEIGHTLESS), 0.015)
    assert run.steps["contacts"].max() > 0


def test_every_one_of_many_pegs_stops_its_grain(lab):
    places = 5 * RADIUS * np.array(list(np.ndindex(20, 20, 1)))
    pegs = [sphere(f"peg{i}", RADIUS, at, fixed=True, log=False) for i, at in enumerate(places)]
    hail = spheres_at(lab, places + (0, 0, 2.3 * RADIUS), RADIUS, np.tile((0, 0, -1), (400, 1)))
    run = lab.run_and_restart(world(*pegs, step=1e-3, steps=8, particles=[hail], tiles={"size": 0.2}, **WEIGHTLESS), 0.004)
    assert run.particles()["z"] == pytest.approx(2 * RADIUS)


def test_work_that_cannot_be_shared_is_not_tried_again_and_again(lab):
    """All grains lie in one tile, so one of two ranks stays idle."""
    sand = grains(30, RADIUS, cuboid((0.1, 0.1, 0), (0.2, 0.2, 0.1)))
    scene = world(plane(), step=1e-3, steps=64, particles=[sand], tiles={"size": 1, "rebalance_every": 1})
    assert 0 < lab.run(scene, ranks=2).summary["rebalances"] <= 7


SPARE_LAWS = {"friction": 1, "rolling_friction": 0.01, "restitution": 0.5, "cohesion": 1, "cohesion_range": 0.1,
              "compliance": 1e-6}


def smooth_pour(**keys):
    sand = grains(60, 0.1, cuboid((-0.5, -0.5, 0), (0.5, 0.5, 1)))
    return world(*pen(0.5), step=0.01, steps=30, friction=0, particles=[sand], **keys)


def test_laws_that_no_contact_can_have_change_nothing(lab):
    """Neither a spare material, nor its pairs, nor what the fixed walls would do to each other."""
    plain, spare = smooth_pour(), smooth_pour(pairs=[{"between": ["rock", "spare"], **SPARE_LAWS},
                                                     {"between": ["wall", "wall"], **SPARE_LAWS}])
    spare["materials"] |= {"spare": {"density": 1, **SPARE_LAWS}, "wall": plain["materials"]["rock"]}
    for wall in spare["bodies"]:
        wall["material"] = "wall"
    expected, found = lab.run(plain), lab.run(spare)
    assert found.summary["state_hash"] == expected.summary["state_hash"]
    assert found.text("steps.csv") == expected.text("steps.csv")


def test_a_spare_material_rules_out_no_solver(lab):
    scene = smooth_pour(solver={"type": "apgd"})
    scene["materials"]["spare"] = {"density": 1, **SPARE_LAWS}
    assert lab.run(scene, suspect=True).status == "finished"


def test_a_pair_of_two_lone_materials_counts_once_an_event_sets_it(lab):
    """A sliding ball ends up rolling at 5/7 of its speed."""
    scene = world(plane(material="slate"), sphere("ball", 0.1, (0, 0, 0.1), velocity=(1, 0, 0), log=True),
                  step=0.01, steps=30, events=[{"name": "roughen", "at": 0.1, "set": {"materials.slate.friction": 0.5}}])
    scene["materials"]["slate"] = {"density": DENSITY, "friction": 0}
    assert last_velocities(lab.run_and_restart(scene, 0.15))[-1, 0] == pytest.approx(5 / 7, rel=1e-3)


def test_pours_that_share_a_region_across_a_periodic_face_never_overlap(lab):
    region = cuboid((-2 * RADIUS, 0, 0), (18 * RADIUS, 16 * RADIUS, 8 * RADIUS))
    pours = [{"name": f"pour{k}", "material": "rock", "shape": {"type": "sphere", "radius": RADIUS}, "rate": 4000,
              "region": region} for k in range(4)]
    domain = {"min": (0, 0, -1), "max": (16 * RADIUS, 16 * RADIUS, 1), "periodic": ["x", "y"]}
    run = lab.run_and_restart(world(step=1e-3, steps=4, particles=pours, domain=domain, **WEIGHTLESS), 0.002)
    centres = vectors(run.particles())
    apart = centres[:, None] - centres
    apart[..., :2] -= 16 * RADIUS * np.round(apart[..., :2] / (16 * RADIUS))
    assert len(centres) == 64 and not run.steps["max_overlap"].any()
    assert np.linalg.norm(apart, axis=2)[np.triu_indices(64, 1)].min() >= 2 * RADIUS
