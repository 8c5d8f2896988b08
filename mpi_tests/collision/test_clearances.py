"""Bodies that clear each other are not touched, whatever the step and wherever it ends. Those that do not, are.

A sweep over the phase of the step is one run, of bodies that start a little apart and ignore each other."""
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from meshes import CUBE, CUBE_CORNERS, obj, surface, terrain, text_stl
from program import vectors
from scenes import GRAVITY, block, named, plane, turned, world

UNIT = 0.004
PHASES = [0, 1e-7, 1e-4, 0.03, 0.25, 0.5, 0.8, 0.999]
ASKEW = Rotation.from_rotvec([0.3, -0.7, 0.5])
ALONE = {"group": "swarm", "ignore": ["swarm"]}
FIXED = {"fixed": True, "log": False}
WEDGE = obj([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1)],
            [(0, 2, 1), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)])


def mesh_of(lab, triangles):
    return {"type": "mesh", "file": str(lab.write(text_stl(UNIT * np.asarray(triangles, dtype=float)), ".stl"))}


def box_of(*size):
    return {"type": "box", "size": UNIT * np.array(size)}


def compound_of(*parts):
    return {"type": "compound", "parts": [{"shape": shape, "position": UNIT * np.array(at)} for shape, at in parts]}


@pytest.fixture
def shapes(lab):
    """Each reaches half a unit from its centre along x and z, and no farther along y."""
    ball = {"type": "sphere", "radius": UNIT / 2}
    return {"sphere": ball, "box": box_of(1, 1, 1), "hull": {"type": "hull", "points": UNIT * CUBE_CORNERS},
            "cylinder": {"type": "cylinder", "radius": UNIT / 2, "height": UNIT}, "mesh": mesh_of(lab, CUBE),
            "ellipsoid": {"type": "ellipsoid", "radii": UNIT * np.array([0.5, 0.4, 0.5])},
            "tube": {"type": "tube", "radius": UNIT / 2, "height": UNIT},
            "compound": compound_of((box_of(1, 1, 0.5), (0, 0, -0.25)), (box_of(1, 1, 0.5), (0, 0, 0.25))),
            "clump": compound_of((ball, (0, 0, 0)), ({"type": "sphere", "radius": UNIT / 4}, (0, 0, 0)))}


def swarm(shapes, start, travel, step, phases=PHASES, **keys):
    """Each shape at each phase, with a travel in units a step."""
    travel = np.array(travel, dtype=float)
    return [named(f"{kind}_{number}", shape, UNIT * (start - phase * travel), {"velocity": UNIT * travel / step, **ALONE, **keys})
            for kind, shape in shapes.items() for number, phase in enumerate(phases)]


def some(shapes, *kinds):
    return {kind: shapes[kind] for kind in kinds}


def last_velocities(run, bodies):
    rows = run.table("bodies.csv")[-len(bodies):]
    return {row["name"]: vectors(row, "v") for row in rows}


def disturbed(run, bodies, share, gained=0):
    """The bodies whose velocity is off by more than a share, and by how much."""
    last = last_velocities(run, bodies)
    errors = {body["name"]: np.linalg.norm(last[body["name"]] - gained - body["velocity"]) / np.linalg.norm(body["velocity"])
              for body in bodies}
    return {name: float(f"{error:.2g}") for name, error in errors.items() if not error <= share}


def weightless(*bodies, step, steps, **keys):
    return world(*bodies, step=step, steps=steps, gravity=(0, 0, 0), **keys)


def askew(body):
    """In a frame where nothing is exact."""
    turn = body.get("orientation", turned((1, 0, 0), 0))
    x, y, z, w = (ASKEW * Rotation.from_rotvec(np.radians(turn["degrees"]) * np.array(turn["axis"]))).as_quat()
    return {**body, "orientation": [w, x, y, z],
            **{key: ASKEW.apply(body[key]) for key in ("position", "velocity") if key in body}}


def fly_past(lab, shapes, obstacle, clearance, travel):
    """Returns the run, the bodies that have been disturbed, and all of them."""
    bodies, ahead = [], 8 if travel < 0.1 else 1
    for kind in sorted(shapes.keys() - {"tube"}):
        abreast = sum(0.5 for each in (kind, obstacle) if each not in ("sphere", "ellipsoid", "clump"))
        start = np.array([1 + clearance, 0, abreast + ahead * travel])
        bodies += map(askew, swarm(some(shapes, kind), start, (0, 0, -travel), 1e-3, PHASES[::2]))
    wall = named("it", {**shapes[obstacle], "radius": 9.5 * UNIT} if obstacle == "tube" else shapes[obstacle],
                 (-9 * UNIT * (obstacle == "tube"), 0, 0), FIXED)
    run = lab.run(weightless(askew(wall), *bodies, step=1e-3, steps=ahead + 3))
    return run, set(disturbed(run, bodies, 1e-9 if clearance > 0 else 1e-4)), {body["name"] for body in bodies}


OBSTACLES = ["sphere", "box", "cylinder", "ellipsoid", "mesh", "compound", "tube"]


@pytest.mark.parametrize("travel, clearance", [(0.004, 2e-6), (0.04, 5e-4), (0.3, 2e-6), (2.7, 5e-4)])
@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_a_body_that_clears_another_flies_on(lab, shapes, obstacle, travel, clearance):
    assert fly_past(lab, shapes, obstacle, clearance, travel)[1] == set()


@pytest.mark.parametrize("travel", [0.02, 2.7])
@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_a_body_that_just_fails_to_clear_another_strikes_it(lab, shapes, obstacle, travel):
    run, struck, everyone = fly_past(lab, shapes, obstacle, -3e-3, travel)
    assert struck == everyone and run.summary["outrun_steps"] == 0


def bore_of(lab, kind, half, depth=4):
    """Its mouth is at z = 0."""
    if kind == "tube":
        return [named("bore", {"type": "tube", "radius": UNIT * half, "height": UNIT * depth}, (0, 0, -UNIT * depth / 2), FIXED)]
    walls = [((1, 4, depth) if x else (4, 1, depth), np.array([(half + 0.5) * x, (half + 0.5) * y, -depth / 2]))
             for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]]
    if kind == "boxes":
        return [named(f"wall{k}", box_of(*size), UNIT * at, FIXED) for k, (size, at) in enumerate(walls)]
    if kind == "compound":
        return [named("bore", compound_of(*((box_of(*size), at) for size, at in walls)), (0, 0, 0), FIXED)]
    profile = np.array([(3, 0), (half, 0), (half, -depth / 3), (half, -depth)])
    square = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
    triangles = surface(lambda k, m: (profile[m, 0] * square[k, 0], profile[m, 0] * square[k, 1], profile[m, 1]), range(5),
                        range(4))
    return [named("bore", mesh_of(lab, triangles), (0, 0, 0), FIXED)]


@pytest.mark.parametrize("travel, clearance", [(0.008, 5e-4), (0.11, 0), (1.3, 1e-6)])
@pytest.mark.parametrize("bore", ["boxes", "compound", "mesh", "tube"])
def test_a_snug_piston_enters_its_bore_and_slides_in_it(lab, shapes, bore, clearance, travel):
    kinds = ["sphere", "cylinder", "clump"] + ([] if bore == "tube" else ["box", "hull", "mesh", "compound"])
    bodies = swarm(some(shapes, *kinds), np.array([0, 0, 0.5 + travel]), (0, 0, -travel), 1e-3,
                   PHASES[::4 if bore == "tube" else 2])
    bodies, walls = list(map(askew, bodies)), map(askew, bore_of(lab, bore, 0.5 + clearance))
    run = lab.run(weightless(*walls, *bodies, step=1e-3, steps=3 if travel > 1 else 8))
    assert disturbed(run, bodies, 1e-6) == {}


def floor_of(lab, kind, rise=0):
    """Two slabs with their tops at z = 0 and z = rise, and a seam at x = 0."""
    size, places = (40, 6, 1), [(-20, 0, -0.5), (20, 0, rise - 0.5)]
    if kind == "compound":
        return [named("floor", compound_of(*((box_of(*size), at) for at in places)), (0, 0, 0), FIXED)]
    shape = {"box": box_of(*size), "hull": {"type": "hull", "points": UNIT * CUBE_CORNERS * size},
             "mesh": mesh_of(lab, CUBE * size)}[kind]
    return [named(f"slab{k}", shape, UNIT * np.array(at), FIXED) for k, at in enumerate(places)]


@pytest.mark.parametrize("step, travel, friction",
                         [(1e-4, 0.005, 0.3), (1e-3, 0.002, 0), (1e-3, 0.1, 0.3), (4e-3, 0.4, 0), (0.01, 1.7, 0)])
@pytest.mark.parametrize("floor", ["box", "hull", "mesh", "compound"])
def test_bodies_cross_the_seam_of_a_flush_floor_as_they_cross_a_plane(lab, shapes, floor, friction, step, travel):
    """Gravity is tilted so that it just makes up for the friction."""
    sliders = some(shapes, "box", "hull", "cylinder", "mesh", "compound")
    bodies = swarm(sliders, np.array([-0.5 - 3 * travel, 0, 0.5]), (travel, 0, 0), step)
    if friction == 0:
        bodies += swarm(some(shapes, "sphere", "clump", "ellipsoid"), np.array([-3 * travel, 0, 0.5]), (travel, 0, 0), step)
        bodies += swarm({"roller": shapes["cylinder"]}, np.array([-3 * travel, 0, 0.5]), (travel, 0, 0), step,
                        orientation=turned((1, 0, 0), 90))
    bodies += swarm({"askew": box_of(1, 1, 0.3)}, np.array([-0.7 - 3 * travel, 0, 0.15]), (travel, 0, 0), step,
                    orientation=turned((0, 0, 1), 37))
    run = lab.run(world(*floor_of(lab, floor), *bodies, step=step, steps=20 if travel == 0.1 else 8, friction=friction,
                        gravity=(friction * GRAVITY, 0, -GRAVITY), solver={"tolerance": 1e-6, "max_iterations": 100000}))
    assert disturbed(run, bodies, 1e-4) == {}


@pytest.mark.parametrize("step, travel", [(1e-3, 0.01), (2e-3, 0.3)])
@pytest.mark.parametrize("floor", ["box", "mesh"])
def test_round_bodies_roll_over_a_seam(lab, shapes, floor, step, travel):
    rollers = {**some(shapes, "sphere", "cylinder"), "capsule": {"type": "capsule", "radius": UNIT / 2, "height": UNIT}}
    bodies = swarm(rollers, np.array([-3 * travel, 0, 0.5]), (travel, 0, 0), step, orientation=turned((1, 0, 0), 90),
                   angular_velocity=(0, 2 * travel / step, 0))
    run = lab.run(world(*floor_of(lab, floor), *bodies, step=step, steps=8, solver={"tolerance": 1e-6}))
    assert disturbed(run, bodies, 1e-4) == {}


@pytest.mark.parametrize("step, travel", [(1e-4, 0.005), (1e-3, 0.06), (4e-3, 0.4)])
@pytest.mark.parametrize("floor", ["box", "mesh", "compound"])
def test_a_low_kerb_stops_a_tile(lab, floor, step, travel):
    bodies = swarm({"tile": box_of(1, 1, 0.01)}, np.array([-0.5 - 3 * travel, 0, 0.005]), (travel, 0, 0), step)
    run = lab.run(world(*floor_of(lab, floor, rise=0.006), *bodies, step=step, steps=10, friction=0))
    assert run.table("bodies.csv")["x"].max() < -0.499 * UNIT


def creased(lab, slope, cells):
    return named("floor", mesh_of(lab, terrain(lambda x, y: slope * np.maximum(x, 0), cells, half=12)), (0, 0, 0), FIXED)


@pytest.mark.parametrize("cells, step, travel", [(2, 1e-4, 0.005), (24, 2e-4, 0.05), (2, 1e-3, 0.5)])
@pytest.mark.parametrize("slope", [-0.5, -0.1, -0.01, 0.01, 0.1])
def test_a_sliding_body_keeps_its_energy_over_a_crease(lab, shapes, cells, slope, step, travel):
    """But for the part of its velocity that is across a rising face."""
    flat = np.array([1, 1, 0.25])
    sliders = {"tile": box_of(*flat), "hull": {"type": "hull", "points": UNIT * CUBE_CORNERS * flat},
               "mesh": mesh_of(lab, CUBE * flat),
               "disc": {"type": "cylinder", "radius": UNIT / 2, "height": UNIT / 4}}
    bodies = swarm(sliders, np.array([-0.5 - 2 * travel, 0, 0.125]), (travel, 0, 0), step)
    run = lab.run(world(creased(lab, slope, cells), *bodies, step=step, steps=10 if travel < 0.01 else int(1 / travel) + 6,
                        friction=0))
    rows = run.table("bodies.csv")[-len(bodies):]
    shares = ((vectors(rows, "v") ** 2).sum(axis=1) + 2 * GRAVITY * (rows["z"] - UNIT / 8)) / (UNIT * travel / step) ** 2
    assert {name: share for name, share in zip(rows["name"], shares) if not 0.985 - 2 * max(slope, 0) ** 2 < share < 1.005} == {}


@pytest.mark.parametrize("turn", [0.03, 0.4])
@pytest.mark.parametrize("floor", ["plane", "box", "mesh"])
def test_a_spinning_cube_whose_edges_clear_the_floor_spins_on(lab, shapes, floor, turn):
    bodies = [named(f"{kind}{number}", shapes[kind], (-9 * UNIT, 0, UNIT * (0.5 ** 0.5 + 1e-5)),
                    {"orientation": turned((0, 1, 0), np.degrees(phase * turn)), "angular_velocity": (0, turn / 1e-3, 0),
                     "velocity": (0, 0.01, 0), **ALONE}) for kind in ("box", "mesh") for number, phase in enumerate(PHASES)]
    ground = [plane(log=False)] if floor == "plane" else floor_of(lab, floor)
    assert disturbed(lab.run(weightless(*ground, *bodies, step=1e-3, steps=int(1 / turn) + 2)), bodies, 1e-9) == {}


@pytest.mark.parametrize("edge, step", [("tube", 2e-3), ("sheet", 5e-4), ("sheet", 6e-3), ("plate", 2e-3)])
@pytest.mark.parametrize("grain", ["mesh", "hull", "compound"])
def test_a_grain_that_is_thrown_on_a_thin_edge_gains_no_energy(lab, grain, edge, step):
    random = np.random.default_rng(5)
    shape = {"mesh": {"type": "mesh", "file": str(lab.write(WEDGE, ".obj")), "scale": UNIT},
             "hull": {"type": "hull", "points": UNIT * random.uniform(-0.6, 0.6, (9, 3))},
             "compound": compound_of((box_of(1, 0.3, 0.3), (0, 0, 0)), (box_of(0.3, 1, 0.3), (0.35, 0.35, 0)),
                                     ({"type": "sphere", "radius": UNIT / 5}, (-0.4, 0, 0.2)))}[grain]
    wall = {"tube": named("edge", {"type": "tube", "radius": [2 * UNIT, 4 * UNIT], "height": 2 * UNIT}, (-4 * UNIT, 0, -UNIT),
                          FIXED),
            "sheet": named("edge", mesh_of(lab, terrain(lambda x, y: 0 * x, 6, 3)[..., [2, 0, 1]] - [0, 0, 3]), (0, 0, 0), FIXED),
            "plate": block("edge", UNIT * np.array([0.004, 6, 6]), (0, 0, -3 * UNIT), **FIXED)}[edge]
    bodies = []
    for number in range(8 if edge == "tube" else 30):
        x, y, z, w = Rotation.random(random_state=random).as_quat()
        way = random.uniform(-0.6, 0.6, 3) + [0, 0, 1]
        way /= np.linalg.norm(way)
        bodies.append(named(f"grain{number}", shape, UNIT * (random.uniform(2, 2.4) * way + random.uniform(-0.3, 0.3, 3)),
                            {"orientation": [w, x, y, z], "velocity": -0.5 * way, "angular_velocity": 60 * random.normal(size=3),
                             "mass": 1, "inertia": UNIT ** 2 / 8 * np.eye(3), **ALONE}))
    run = lab.run(weightless(wall, *bodies, step=step, steps=int(0.024 / step), friction=0, solver={"tolerance": 1e-5}))
    rows = run.table("bodies.csv").reshape(-1, len(bodies))
    energy = (vectors(rows, "v") ** 2).sum(axis=-1) + UNIT ** 2 / 8 * (vectors(rows, "w") ** 2).sum(axis=-1)
    assert (np.diff(energy, axis=0) / energy[0]).max() < 1e-6
    assert np.mean(energy[-1] < 0.99 * energy[0]) >= 0.5 and (energy[-1] / energy[0]).min() > 1e-4
    assert run.summary["max_overlap"] < 0.01 * UNIT and run.summary["outrun_steps"] == 0


def test_a_compliant_ball_that_sinks_into_a_drum_takes_one_round(lab):
    """It sinks by a tenth of its radius."""
    drum = named("drum", {"type": "tube", "radius": 10 * UNIT, "height": UNIT}, (0, 0, 0),
                 {**FIXED, "orientation": turned((1, 0, 0), 90)})
    ball = named("ball", {"type": "sphere", "radius": UNIT}, (0, 0, -9 * UNIT), {"mass": 1e-3})
    run = lab.run(world(drum, ball, step=5e-3, steps=30,
                        laws={"compliance": 0.1 * UNIT / (1e-3 * GRAVITY), "damping_time": 0.01}))
    assert run.body("ball")["z"][-1] == pytest.approx(-9.1 * UNIT, rel=1e-4) and run.steps["rounds"].max() == 1


def test_a_seam_is_the_same_on_any_ranks_and_after_a_restart(lab, shapes):
    sliders = [named(kind, shapes[kind], UNIT * np.array([-0.7, 1.2 * k - 2.4, 0.5]), {"velocity": (0.3, 0, 0)})
               for k, kind in enumerate(["box", "cylinder", "mesh", "sphere", "clump"])]
    run = lab.run_and_restart(world(*floor_of(lab, "box"), *sliders, step=1e-3, steps=20, friction=0, tiles={"size": 2 * UNIT}),
                              2e-3)
    assert disturbed(run, sliders, 1e-3) == {}


@pytest.mark.parametrize("travel", [0.01, 0.1])
@pytest.mark.parametrize("floor", ["box", "mesh"])
def test_a_compliant_block_crosses_a_seam_though_it_has_sunk(lab, shapes, floor, travel):
    sinkage, step = 0.003, 1e-3
    bodies = swarm(some(shapes, "box", "cylinder", "mesh"), np.array([-0.5 - 5 * travel, 0, 0.5 - sinkage]), (travel, 0, 0), step,
                   PHASES[::3], mass=1e-4)
    laws = {"compliance": sinkage * UNIT / (1e-4 * GRAVITY), "damping_time": 0.01}
    last = last_velocities(lab.run(world(*floor_of(lab, floor), *bodies, step=step, steps=20, friction=0, laws=laws)), bodies)
    assert [velocity[0] for velocity in last.values()] == pytest.approx([UNIT * travel / step] * len(bodies), rel=0.01)


def depth_in(shape, local):
    """Of points in a box, a cylinder or a capsule."""
    if shape["type"] == "capsule":
        return shape["radius"] - np.linalg.norm(local - np.clip(local, *np.outer((-1, 1), (0, 0, shape["height"] / 2))), axis=1)
    beyond = (np.abs(local) - shape["size"] / 2 if shape["type"] == "box" else
              np.c_[np.hypot(local[:, 0], local[:, 1]) - shape["radius"], np.abs(local[:, 2]) - shape["height"] / 2])
    return -np.linalg.norm(np.maximum(beyond, 0), axis=1) - np.minimum(beyond.max(axis=1), 0)


@pytest.mark.parametrize("travel, laws", [(0.2, {}), (1, {"restitution": 0.8}), (1, {})])
@pytest.mark.parametrize("rod", [box_of(0.6, 0.8, 3), *({"type": kind, "radius": 0.4 * UNIT, "height": 2.4 * UNIT}
                                                        for kind in ("cylinder", "capsule"))], ids=lambda rod: rod["type"])
def test_a_rod_that_a_ball_sets_turning_does_not_turn_into_it(lab, shapes, rod, travel, laws):
    random, step, bodies = np.random.default_rng(2), 1e-3, []
    for k in range(24):
        centre, way = np.array([0, 12 * k, 0]), np.array([1, 0, random.uniform(-1.5, 1.5)])
        way /= np.linalg.norm(way)
        start = centre + (-0.92, random.uniform(-0.2, 0.2), random.uniform(-1.2, 1.2)) - random.uniform(0, 1) * travel * way
        bodies += [named(f"ball{k}", shapes["sphere"], UNIT * start, {"velocity": UNIT * travel * way / step}),
                   named(f"rod{k}", rod, UNIT * centre, {})]
    run = lab.run_and_restart(weightless(*bodies, step=step, steps=4, friction=0.1, laws=laws), step)
    balls, rods = run.table("bodies.csv").reshape(-1, 2).T
    turns = Rotation.from_quat(np.c_[vectors(rods, "q"), rods["qw"]])
    assert (depth_in(rod, turns.inv().apply(vectors(balls) - vectors(rods))) + UNIT / 2).max() < 0.005 * UNIT
    assert np.median(np.abs(rods["wy"][-24:])) * step > 0.03 * travel
    for ball, struck in zip(balls[-24:], rods[-24:], strict=True):
        assert np.linalg.norm(vectors(ball, "v")) < UNIT * travel / step and struck["vx"] > 0


@pytest.mark.parametrize("turn", [0.2, -0.2])
@pytest.mark.parametrize("kind, radius, start", [("cylinder", 1.5, -2.5), ("capsule", 1.5, -2.5), ("tube", 1.5, -2.5),
                                                 ("tube", 3, 0.5)], ids=["cylinder", "capsule", "outside", "inside"])
def test_a_smooth_roller_s_spin_does_not_change_a_ball_s_bounce(lab, shapes, kind, radius, start, turn):
    step, aside, restitution = 1e-3, 1.25, 0.8
    roller = named("roller", {"type": kind, "radius": radius * UNIT, "height": 4 * UNIT}, (0, 0, 0),
                   {"drive": {"angular_velocity": (0, 0, turn / step)}, "log": False})
    balls = swarm(some(shapes, "sphere"), np.array([start, aside, 0]), (0.4, 0, 0), step)
    run = lab.run(weightless(roller, *balls, step=step, steps=8, friction=0, laws={"restitution": restitution}))
    sine = aside / (radius + 0.5 * np.sign(-start))
    speed = 0.4 * UNIT / step * np.sqrt(sine ** 2 + restitution ** 2 * (1 - sine ** 2))
    assert np.linalg.norm([*last_velocities(run, balls).values()], axis=1) == pytest.approx(speed, rel=0.015)
    assert run.summary["max_overlap"] < 1e-3 * UNIT


@pytest.mark.parametrize("kind", ["capsule", "cylinder"])
def test_nor_does_it_change_the_bounce_of_a_rod_that_lands_askew(lab, kind):
    rod = {"type": kind, "radius": UNIT / 4, "height": UNIT}
    rods = [named(f"rod{k}", rod, UNIT * np.array([-2.3 - 0.03 * k, 0.3, 0]),
                  {"velocity": (0.25 * UNIT / 1e-3, 0, 0), "orientation": turned((1, 0.1 * (k % 3), 0), 8 * k), **ALONE})
            for k in range(1, 9)]
    ends = []
    for spin in 0, 150:
        roller = named("roller", {"type": "cylinder", "radius": 2 * UNIT, "height": 9 * UNIT}, (0, 0, 0),
                       {"drive": {"angular_velocity": (0, 0, spin)}, "log": False})
        run = lab.run(weightless(roller, *rods, step=1e-3, steps=6, friction=0, laws={"restitution": 0.7}))
        ends.append(np.array([*last_velocities(run, rods).values()]))
    assert ends[1] == pytest.approx(ends[0], abs=1e-3) and (ends[0][:, 0] < 0).all()
