"""Solids of every shape, against answers from statics."""
import h5py
import numpy as np
import pytest

from meshes import CUBE, CUBE_CORNERS, ring, text_stl
from program import vectors
from scenes import DENSITY, GRAVITY, TIGHT, block, cuboid, grains, named, pen, plane, solid, sphere, tube, turned, world

BALL = {"type": "sphere", "radius": 0.3}
SOLIDS = {"sphere": {"radius": 0.5}, "box": {"size": [1, 0.8, 0.6]}, "cylinder": {"radius": 0.4, "height": 0.7},
          "capsule": {"radius": 0.25, "height": 0.6}, "ellipsoid": {"radii": [0.6, 0.4, 0.3]},
          "hull": {"points": [[0.6, 0, 0], [-0.5, 0.3, 0.1], [0, -0.5, 0.2], [0.1, 0.5, -0.2], [0, 0, 0.5], [-0.1, -0.1, -0.5]]},
          "compound": {"parts": [{"shape": BALL, "position": at} for at in ([0.25, 0, 0], [-0.2, 0.2, 0], [0, -0.2, 0.2])]}}


@pytest.fixture
def solids(lab):
    return {
        kind: {"type": kind, **keys}
        for kind, keys in {**SOLIDS, "mesh": {"file": str(lab.write(text_stl(CUBE * 0.7)))}}.items()}


def sloped(degrees):
    return [GRAVITY * np.sin(np.radians(degrees)), 0, -GRAVITY * np.cos(np.radians(degrees))]


GROUNDS = {
    "plane": plane(), "box": block("floor", (20, 20, 1), (0, 0, -0.5), fixed=True),
    "cylinder": solid("floor", "cylinder", (0, 0, -0.5), {"fixed": True}, radius=10, height=1), "disc": tube("floor", (0, 10), 0)}


@pytest.mark.parametrize("ground, heading", [("plane", 0), ("box", 17), ("cylinder", 45), ("disc", 70)])
def test_a_block_slides_from_the_angle_of_friction_whichever_way_it_is_turned(lab, ground, heading):
    scene = world(GROUNDS[ground], block("it", (1, 0.7, 0.2), (0, 0, 0.1), orientation=turned((0, 0, 1), heading)),
                  step=0.01, steps=50, friction=np.tan(np.radians(25)), solver=TIGHT)
    held, sliding = (lab.run(scene, change={"gravity": sloped(degrees)}).body("it") for degrees in (24.9, 26))
    assert np.abs(vectors(held, "v")).max() < 1e-8
    speed = 0.5 * GRAVITY * np.sin(np.radians(1)) / np.cos(np.radians(25))
    assert vectors(sliding, "v")[-1] == pytest.approx([speed, 0, 0], abs=1e-7)


@pytest.mark.parametrize("ground", ["plane", "box"])
def test_a_block_topples_once_its_weight_falls_outside_its_base(lab, ground):
    scene = world(GROUNDS[ground], block("it", (0.4, 0.5, 1), (0, 0, 0.5)), step=0.01, steps=250, friction=1, solver=TIGHT)
    limit = np.degrees(np.arctan(0.4))
    assert abs(lab.run(scene, change={"gravity": sloped(limit - 0.2)}).body("it")["z"][-1] - 0.5) < 1e-8
    assert lab.run(scene, change={"gravity": sloped(limit + 0.2)}).body("it")["z"][-1] == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_cylinder_stays_still_on_its_side_and_on_its_cap(lab, ground):
    lying = solid("lying", "cylinder", (2, 1, 0.3), {"orientation": turned((1, 2, 0), 90)}, radius=0.3, height=1)
    standing = solid("standing", "cylinder", (-1, 2, 0.5), radius=0.3, height=1)
    run = lab.run(world(GROUNDS[ground], lying, standing, step=0.01, steps=300, solver=TIGHT))
    for body in lying, standing:
        assert np.abs(vectors(run.body(body["name"])) - body["position"]).max() < 1e-7
        assert run.body(body["name"])["fz"][-1] == pytest.approx(DENSITY * np.pi * 0.09 * GRAVITY)


@pytest.mark.parametrize("kind, keys, share", [
    ("cylinder", {"radius": 0.5, "height": 1}, 2 / 3), ("ellipsoid", {"radii": [0.5, 0.5, 0.3]}, 5 / 7),
    ("capsule", {"radius": 0.5, "height": 2 / 3}, 1 / 1.45)])
def test_round_shapes_roll_down_a_box_as_their_inertia_says(lab, kind, keys, share):
    roller = solid("it", kind, (0, 0, 0.5), {"orientation": turned((1, 0, 0), 90)}, **keys)
    path = lab.run(world(GROUNDS["box"], roller, step=0.005, steps=200, solver=TIGHT, gravity=sloped(10))).body("it")
    assert path["vx"][-1] == pytest.approx(share * sloped(10)[0], rel=1e-5)


def test_a_stack_of_turned_plates_neither_creeps_nor_rocks(lab):
    plates = [
        block(f"plate{k}", (1, 1, 0.1), (0.01 * k, 0, 0.05 + 0.1 * k), orientation=turned((0, 0, 1), 13 * k)) for k in range(12)]
    run = lab.run(world(plane(), *plates, step=0.01, steps=500, solver={"tolerance": 1e-6}))
    assert np.abs(vectors(run.body("plate11")) - plates[-1]["position"]).max() < 1e-5
    keys = [tuple(row.split(",")[:3]) for row in run.dump("--contacts").splitlines()]
    later = lab.run(run.folder / "scene.yaml", "--resume", into=run, change={"time.end": 6}).dump("--contacts")
    assert len(set(keys) & {tuple(row.split(",")[:3]) for row in later.splitlines()}) > 0.9 * len(keys)


@pytest.mark.parametrize("kind", ["box", "hull", "mesh"])
def test_dropped_cubes_hardly_overlap(lab, kind):
    keys = {"box": {"size": [1, 1, 1]}, "hull": {"points": CUBE_CORNERS}, "mesh": {"file": str(lab.write(text_stl(CUBE)))}}[kind]
    cubes = grains(30, {"type": kind, **keys}, cuboid((-2, -2, 0), (2, 2, 9)))
    run = lab.run(world(*pen(2), step=0.005, steps=500, particles=[cubes]))
    assert run.summary["max_overlap"] < 1e-3 and run.summary["outrun_steps"] == 0
    assert run.particles()["mass"] == pytest.approx(DENSITY) and run.particles()["z"].max() < 5.5


@pytest.mark.parametrize("target", ["box", "mesh", "tube"])
def test_nothing_is_thrown_through_a_thin_wall(lab, solids, target):
    sheet = lab.write(text_stl([[[3, -99, -99], [3, 99, -99], [3, 0, 99]]]))
    wall = {"box": block("wall", (0.02, 99, 99), (3.01, 0, 0), fixed=True), "tube": tube("wall", 3, 99),
            "mesh": solid("wall", "mesh", (0, 0, 0), {"fixed": True}, file=str(sheet))}[target]
    thrown = [
        named(f"{kind}{speed}", shape, (0, 0, 0),
              {"velocity": (speed, 0, 0), "angular_velocity": (3, -7, 5), "group": "all", "ignore": ["all"]})
        for kind, shape in solids.items() for speed in (4, 17, 50)]
    run = lab.run(world(wall, *thrown, step=0.01, steps=90, gravity=(0, 0, 0)))
    for body in thrown:
        path = run.body(body["name"])
        assert 2.2 < (np.hypot(path["x"], path["y"]) if target == "tube" else path["x"]).max() < 2.8, body["name"]
    assert run.summary["max_overlap"] < 1e-3 and np.all(
        np.diff(run.steps["kinetic_energy"]) < 1e-6 * run.steps["kinetic_energy"][0])


@pytest.mark.parametrize("kind", ["box", "cylinder"])
def test_a_lid_with_a_thousandth_to_spare_falls_freely_into_its_hole(lab, kind):
    sides = [block(f"side{k}", (1, 3, 4) if x else (3, 1, 4), (1.0005 * x, 1.0005 * y, -2), fixed=True)
             for k, (x, y) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)])]
    lid = block("lid", (1, 1, 0.2), (0, 0, 0.6)) if kind == "box" else solid("lid", kind, (0, 0, 0.6), radius=0.5, height=0.2)
    run = lab.run(world(*(sides if kind == "box" else [tube("hole", 0.5005, 4, (0, 0, -2))]), lid, step=0.01, steps=80))
    assert vectors(run.body("lid"), "v")[-1] == pytest.approx([0, 0, -0.8 * GRAVITY], abs=1e-9)


def test_a_blade_that_turns_far_in_a_step_still_strikes_a_small_sphere(lab):
    blade = block("blade", (2, 0.02, 0.2), (0, 0, 0), drive={"angular_velocity": (0, 0, 60)})
    run = lab.run(
        world(blade, sphere("ball", 0.02, (0.8 * np.cos(0.9), 0.8 * np.sin(0.9), 0)), step=0.01, steps=2, gravity=(0, 0, 0)))
    assert np.linalg.norm(vectors(run.body("ball"), "v")[-1]) > 10 and run.summary["max_overlap"] < 1e-3


def test_two_rings_hang_in_each_other(lab):
    shape = {"type": "mesh", "file": str(lab.write(text_stl(ring(1, 0.2))))}
    upper = named("upper", shape, (0, 0, 0), {"fixed": True, "orientation": turned((1, 0, 0), 90)})
    lower = named("lower", shape, (0.1, 0, -1.2), {"orientation": turned((0, 1, 0), 90), "mass": 10})
    run = lab.run(world(upper, lower, step=0.01, steps=250))
    path = run.body("lower")
    assert -1.63 < path["z"].min() < -1.57 and run.summary["max_overlap"] < 3e-3
    assert path["fz"][-100:].mean() == pytest.approx(10 * GRAVITY, rel=0.02)


def rotation_of(row):
    w, x, y, z = (row[key] for key in ("qw", "qx", "qy", "qz"))
    return np.eye(3) + 2 * (w * (skew := np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])) + skew @ skew)


def test_a_lopsided_body_tumbles_with_its_energy_and_its_momentum(lab):
    inertia = np.array([[3, 0.5, -0.2], [0.5, 2, 0.4], [-0.2, 0.4, 4]])
    keys = {"angular_velocity": (3, -1, 2), "inertia": inertia, "mass": 5}
    run = lab.run(
        world(solid("it", "hull", (1, 2, 3), keys, points=CUBE_CORNERS + [4, 0, 0]), step=0.001, steps=3000, gravity=(0, 0, 0)))
    path = run.body("it")
    momenta = np.array([rotation_of(row) @ inertia @ rotation_of(row).T @ vectors(row, "w") for row in path[::100]])
    assert run.steps["kinetic_energy"] == pytest.approx(np.array([3, -1, 2]) @ inertia @ [3, -1, 2] / 2, rel=1e-10)
    assert np.abs(momenta - inertia @ [3, -1, 2]).max() < 0.05 and np.ptp(path["wx"]) > 0.2
    assert vectors(path)[-1] == pytest.approx([5, 2, 3])


def mixture(solids, **keys):
    region = {"type": "cylinder", "radius": 3, "height": 9, "position": (0, 0, 4.6)}
    entries = [
        grains(14, shape, region, kind, **({} if kind == "sphere" else {"scale": {"uniform": [0.7, 1.1]}}))
        for kind, shape in solids.items()]
    return world(plane(), tube("silo", 3, 20, (0, 0, 10)), step=0.01, steps=100, particles=entries, tiles={"size": 2}, **keys)


def test_a_mixture_is_the_same_on_any_ranks_and_after_a_restart(lab, solids):
    scene = lab.write(mixture(solids, output={"every": 0.5}))
    whole = lab.run(scene)
    cut = lab.run(scene, "--check-invariants", ranks=3, change={"time.end": 0.83})
    assert lab.run(cut.folder / "scene.yaml", "--resume", "--kernel", "plain", into=cut, ranks=2,
                   change={"time.end": 1}).record == whole.record
    assert cut.dump("--frame", 2) == whole.dump() and whole.summary["max_overlap"] < 0.005
    start = whole.particles("--frame", 0)
    assert np.abs([rotation_of(row) for row in start if row["group"] != "sphere"]).mean() == pytest.approx(0.5, abs=0.02)


def on_ellipsoid(count, radii):
    points = np.random.default_rng(1).normal(size=(count, 3))
    return (radii * points / np.linalg.norm(points, axis=1, keepdims=True)).tolist()


FINE = {"fine hull": {"type": "hull", "points": on_ellipsoid(1500, [0.6, 0.45, 0.35])},
        "fine clump": {"type": "compound", "parts": [{"shape": {"type": "sphere", "radius": 0.2}, "position": at}
                                                     for at in on_ellipsoid(50, [0.4, 0.25, 0.15])]}}


@pytest.mark.parametrize("kind", ["hull", "box", "compound", "ellipsoid", "cylinder", "capsule", *FINE])
def test_a_bed_is_the_same_whichever_ranks_remember_its_pairs(lab, solids, kind):
    """A rank that is given a pair, or that restarts, does not have the closest features that a lone rank has kept."""
    stones = grains(150, (solids | FINE)[kind], cuboid((-0.5, -0.5, 0), (0.5, 0.5, 1.4)), scale={"uniform": [0.13, 0.19]})
    run = lab.run_and_restart(world(*pen(0.5), step=0.005, steps=160, particles=[stones], tiles={"size": 0.4}), 0.55)
    assert run.summary["contacts"] > 400 and run.summary["max_overlap"] < 0.001


@pytest.mark.parametrize("kind", ["cylinder", "capsule"])
def test_pellets_that_lie_a_little_askew_come_to_rest_without_rocking(lab, kind):
    """Held in one point, each would strike with its other end in every step, which takes a further round."""
    random = np.random.default_rng(3)
    pellets = [solid(f"pellet{k}", kind, 1e-3 * np.array([2.3 * (k % 4 - 1.5) + x, 2 * y, 1.3 + 2.5 * (k // 4)]),
                     {"orientation": turned((1, 0.4 * skew, 0), 90)}, radius=1e-3, height=4e-3)
               for k, (x, y, skew) in enumerate(random.uniform(-0.1, 0.1, (24, 3)))]
    run = lab.run_and_restart(world(*pen(4.8e-3), *pellets, step=1e-3, steps=400), 0.15)
    assert run.steps["rounds"].mean() < 1.16 and run.summary["max_overlap"] < 3e-6
    assert run.steps["kinetic_energy"][-1] < 1e-14


def test_frames_show_each_shape(lab, solids):
    for kind, volume in ("box", 0.48), ("mesh", 0.343), ("cylinder", 3 * 0.16 * 0.7):
        entry = grains(3, solids[kind], cuboid((0, 0, 0), (9, 9, 9)), scale=2)
        run = lab.run(world(step=1, steps=0, particles=[entry], output={"every": 1}), ranks=2)
        with h5py.File(run.folder / "frames.vtkhdf") as file:
            points, ids, ends = (file["VTKHDF"][name][:] for name in ("Points", "Polygons/Connectivity", "Polygons/Offsets"))
            assert not file["VTKHDF/PointData/radius"][:].any()
        faces = [points[ids[first:end]] for first, end in zip(ends, ends[1:])]
        assert sum(np.linalg.det(face[[0, k - 1, k]]) for face in faces
                   for k in range(2, len(face))) / 6 == pytest.approx(24 * volume)


def test_shaped_particles_come_back_from_a_dump_and_from_a_run(lab, solids):
    entry = grains(20, solids["hull"], cuboid((0, 0, 0), (6, 6, 6)), scale={"uniform": [0.5, 1]})
    first = lab.run(world(plane(), step=0.01, steps=50, particles=[entry]))
    for source in {"file": str(lab.write(first.dump(), ".csv"))}, {"from": str(first.folder)}:
        again = {"name": "grains", "material": "rock", "shape": solids["hull"], **source}
        assert lab.run(world(plane(), step=0.01, steps=0, particles=[again])).dump() == first.dump()
    del again["shape"]
    assert "repeat its 'shape'" in lab.run(world(step=1, steps=0, particles=[again]), status=2).said.stderr


def test_a_hoop_rolls_on_and_a_cylinder_rocks_on_in_a_drum(lab):
    lying = {"orientation": turned((1, 0, 0), 90)}
    hoop = solid("hoop", "tube", (0, 9, 0.2), {"mass": 1, "velocity": (1, 0, 0), "angular_velocity": (0, 5, 0), **lying},
                 radius=0.2, height=0.3)
    roller = solid("roller", "cylinder", (0.8 * np.sin(0.25), 0, 2 - 0.8 * np.cos(0.25)), lying, radius=0.2, height=0.3)
    run = lab.run(world(plane(), {**tube("drum", 1, 4, (0, 0, 2)), **lying}, hoop, roller, step=0.005, steps=900, solver=TIGHT))
    assert run.body("hoop")["vx"][-1] == pytest.approx(1, rel=1e-3)
    assert run.body("roller")["x"][-450:].max() == pytest.approx(roller["position"][0], rel=0.02)


def test_clumps_of_spheres_meet_as_any_other_compounds_do(lab):
    """A box that is hidden in a sphere changes no surface, but makes the pair take the general way."""
    def dropped_on(*hidden):
        spheres = [{"shape": {"type": "sphere", "radius": 0.01}, "position": (0.008 * x, 0.008 * y, 0)}
                   for x, y in ((1, 0), (-1, 1), (-1, -1))]
        base = solid("base", "compound", (0, 0, 0), {"fixed": True}, parts=spheres + list(hidden))
        top = solid("top", "compound", (0.002, 0.001, 0.03), {"orientation": turned((1, 2, 3), 40)}, parts=spheres)
        return lab.run(world(base, top, step=1e-3, steps=90)).body("top")

    clump, general = dropped_on(), dropped_on({"shape": {"type": "box", "size": [1e-3] * 3}, "position": (0.008, 0, 0)})
    assert clump["fz"].max() > 0 and vectors(clump) == pytest.approx(vectors(general), abs=1e-6)
