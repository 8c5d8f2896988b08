"""Bodies at rest sleep, and that changes none of the physics. The grains are of a millimetre."""
import numpy as np
import pytest
from program import read_csv, vectors
from scenes import DENSITY, GRAVITY, block, cell, cuboid, grains, pen, plane, sphere, spheres_at, world

R, STEP = 1e-3, 1e-3
WEIGHT = DENSITY * 4 / 3 * np.pi * R ** 3 * GRAVITY
SPACING = 2.3 * R
RISE = np.sqrt(4 * R ** 2 - SPACING ** 2 / 2)
AWAKE = {"solver.sleep": False}
GLASS = {"youngs_modulus": 7e10, "poisson_ratio": 0.25}


def stacked(across, layers):
    """Square layers, each in the hollows of the one below."""
    spots = []
    for layer in range(layers):
        row = (np.arange(across - layer % 2) - (across - layer % 2 - 1) / 2) * SPACING
        spots += [(x, y, R + layer * RISE) for x in row for y in row]
    return np.array(spots)


def bed(lab, *bodies, steps, across=8, layers=5, **keys):
    """Such a stack in a pen that it fills, in tiles of three grains. Returns the scene and the stack."""
    spots = stacked(across, layers)
    keys = {"tiles": {"size": 6 * R}, "particles": [spheres_at(lab, spots, R), *keys.pop("particles", [])], **keys}
    return world(*pen((across - 1) * SPACING / 2 + R), *bodies, step=STEP, steps=steps, **keys), spots


def column(lab, count, *bodies, steps, base=0, **keys):
    spots = np.array([(0, 0, base + R + 2 * R * k) for k in range(count)])
    return world(*bodies, step=STEP, steps=steps, particles=[spheres_at(lab, spots, R)], **keys)


def switched(at, before, after):
    return {"table": [[at * STEP, before], [(at + 0.01) * STEP, after]]}


def borne(run):
    """What all the walls hold up, in each step."""
    return -sum(run.body(name)["fz"] for name in ("floor", "east", "west", "north", "south"))


@pytest.mark.parametrize("laws", [{}, {"rolling_friction": 0.02 * R, "restitution": 0.5}, {"cohesion": WEIGHT},
                                  {"compliance": 1e-3 * R / WEIGHT, "damping_time": 3 * STEP}, GLASS])
def test_a_bed_at_rest_does_no_work_and_still_bears_its_weight(lab, laws):
    scene, spots = bed(lab, steps=200, laws=laws)
    run = lab.run(scene)
    last = run.steps[-20:]
    assert np.all(last["asleep"] == len(spots)) and np.all(last["iterations"] == 0)
    assert np.all(last["contacts"] == len(read_csv(run.dump("--contacts")))) and last["contacts"][-1] > len(spots)
    assert borne(run)[-20:] == pytest.approx(len(spots) * WEIGHT, rel=2e-3)


def test_a_given_tolerance_or_the_key_keeps_everything_awake(lab):
    scene = column(lab, 3, plane(), steps=60)
    changes = {}, AWAKE, {"solver.tolerance": 1e-6}, {"solver.tolerance": 1e-6, "solver.sleep": True}
    assert [lab.run(scene, change=change).steps["asleep"][-1] for change in changes] == [3, 0, 0, 3]


@pytest.mark.parametrize("laws", [{}, GLASS])
def test_a_load_on_a_sleeping_column_reaches_the_floor_in_the_same_step(lab, laws):
    top = sphere("top", R, (0, 0, 61 * R), force=switched(200, (0, 0, 0), (0, 0, -20 * WEIGHT)))
    run = lab.run(column(lab, 30, plane(), top, steps=201, laws=laws))
    assert run.steps["asleep"][-3] == 31
    assert -run.body("floor")["fz"][-2:] / WEIGHT == pytest.approx([31, 51], rel=0.02)


def test_a_slowly_growing_load_is_not_frozen_out(lab):
    """Each step adds a three-thousandth of the load on the floor."""
    top = sphere("top", R, (0, 0, 61 * R), force={"table": [[200 * STEP, (0, 0, 0)], [600 * STEP, (0, 0, -4 * WEIGHT)]]})
    run = lab.run(column(lab, 30, plane(), top, steps=700))
    expected = 31 + 4 * np.clip((np.arange(700) + 0.5 - 200) / 400, 0, 1)
    assert -run.body("floor")["fz"][150:] / WEIGHT == pytest.approx(expected[150:], rel=0.012)
    assert run.steps["asleep"][[190, -1]].tolist() == [31, 31]


@pytest.mark.parametrize("how", ["event", "drive", "particles"])
def test_what_loses_its_support_falls_at_once(lab, how):
    under = {"event": [plane("under")],
             "drive": [block("under", (4 * R, 4 * R, R), (0, 0, -R / 2), fixed=True,
                             drive={"velocity": switched(150, (0, 0, 0), (0, 0, -1))})],
             "particles": [plane(at=(0, 0, -2 * R))]}[how]
    scene = column(lab, 25, *under, steps=160, events=[] if how == "drive" else [{"at": 150 * STEP, "remove": "under"}])
    if how == "particles":
        scene["particles"].append(spheres_at(lab, np.array([[0, 0, -R]]), R, name="under"))
    run = lab.run(scene, "--check-invariants")
    assert run.steps["asleep"][148] >= 25
    assert run.particles()["vz"] == pytest.approx(np.full(25, -10 * GRAVITY * STEP), rel=1e-3)


def test_turning_gravity_wakes_a_block_and_it_slides_as_it_should(lab):
    tilted = [{"at": 100 * STEP, "set": {"gravity": (0.6 * GRAVITY, 0, -GRAVITY)}}]
    run = lab.run(world(plane(), block("b", (4 * R, 4 * R, R), (0, 0, R / 2)), step=STEP, steps=150, events=tilted))
    assert run.steps["asleep"][98] == 1
    assert run.body("b")["vx"][-1] == pytest.approx(50 * 0.1 * GRAVITY * STEP, rel=0.01)


def test_a_slow_ball_rolls_on_and_passes_its_motion_to_one_that_sleeps(lab):
    """It moves a millionth of its radius in a step."""
    speed = 1e-6 * R / STEP
    balls = sphere("a", R, (0, 0, R), velocity=(speed, 0, 0)), sphere("b", R, (2 * R + 100.5 * speed * STEP, 0, R))
    run = lab.run(world(plane(), *balls, step=STEP, steps=200, friction=0))
    assert run.steps["asleep"][90] == 1
    assert [run.body(name)["vx"][-1] for name in "ab"] == pytest.approx([speed / 2] * 2, rel=0.01)


def test_a_block_that_barely_slides_is_not_frozen(lab):
    excess = 1e-4 * GRAVITY
    scene = world(plane(), block("b", (4 * R, 4 * R, R), (0, 0, R / 2)), step=STEP, steps=400,
                  gravity=(0.5 * GRAVITY + excess, 0, -GRAVITY))
    assert lab.run(scene).body("b")["vx"][-1] == pytest.approx(400 * STEP * excess, rel=0.1)


def test_a_ball_that_is_all_but_balanced_on_another_still_topples(lab):
    scene = world(sphere("post", R, (0, 0, 0), fixed=True), sphere("b", R, (1e-8 * R, 0, 2 * R)), step=STEP / 10, steps=4000)
    heights = [lab.run(scene, change=change).body("b")["z"][-1] for change in ({}, AWAKE)]
    assert heights[0] == heights[1] < 0


def test_a_sphere_spins_on_in_its_sleep(lab):
    run = lab.run(world(plane(), sphere("b", R, (0, 0, R), angular_velocity=(0, 0, 10)), step=STEP, steps=100))
    ball = run.body("b")[-1]
    assert run.steps["asleep"][-1] == 1 and 2 * np.arctan2(ball["qz"], ball["qw"]) == pytest.approx(1)
    assert run.steps["kinetic_energy"] == pytest.approx(np.full(100, 0.2 * WEIGHT / GRAVITY * (10 * R) ** 2))


def test_a_slow_piston_moves_a_sleeping_row(lab):
    speed = 2e-5 * R / STEP
    drive = {"velocity": switched(100, (0, 0, 0), (speed, 0, 0))}
    piston = plane("piston", (1, 0, 0), (-R - 100 * speed * STEP, 0, 0), drive=drive)
    row = np.array([(2 * R * k, 0, R) for k in range(12)])
    run = lab.run(world(plane(), piston, step=STEP, steps=400, friction=0, particles=[spheres_at(lab, row, R)]))
    assert run.steps["asleep"][90] == 12
    assert run.particles()["x"] - row[:, 0] == pytest.approx(np.full(12, 200 * speed * STEP), rel=0.08)


def drop_on_bed(lab, height):
    """A ball is held over a corner of a wide bed until that sleeps. Returns the runs with sleep and without."""
    corner = 10.5 * SPACING
    ball = sphere("ball", R, (corner, corner, R + 3 * RISE + height), force=switched(80, (0, 0, WEIGHT), (0, 0, 0)))
    scene, spots = bed(lab, ball, steps=200, across=25, layers=3, tiles={"size": 12 * R}, laws={"rolling_friction": 0.1 * R})
    return lab.run(scene), lab.run(scene, change=AWAKE), len(spots)


@pytest.mark.parametrize("height", [0.1 * R, 30 * R])
def test_a_ball_lands_on_a_sleeping_bed_as_on_one_that_is_awake(lab, height):
    asleep, awake, count = drop_on_bed(lab, height)
    blow = 60 + np.argmax(borne(awake)[60:])
    assert blow > 81 and asleep.steps["asleep"][blow - 2] >= count
    assert borne(asleep)[60:] == pytest.approx(borne(awake)[60:], rel=0.01)
    assert borne(asleep)[-1] == pytest.approx((count + 1) * WEIGHT, abs=0.5 * WEIGHT)
    assert vectors(asleep.particles()) == pytest.approx(vectors(awake.particles()), abs=0.02 * R)
    assert vectors(asleep.body("ball")[-1]) == pytest.approx(vectors(awake.body("ball")[-1]), abs=0.02 * R)
    if height < R:
        assert asleep.steps["asleep"][60:].min() > count / 2


def test_a_small_load_spreads_through_a_deep_bed_and_wakes_it_at_once(lab):
    top = sphere("top", R, (0, 0, R + 13 * RISE), force=switched(300, (0, 0, 0), (0, 0, -25 * WEIGHT)))
    scene, spots = bed(lab, top, steps=310, across=10, layers=13, friction=0.8, tiles={"size": 20 * R})
    run = lab.run(scene)
    assert run.steps["asleep"][[298, 300]].tolist() == [len(spots) + 1, 0]
    assert borne(run)[300:].mean() - borne(run)[298] == pytest.approx(25 * WEIGHT, rel=0.2)


def test_measures_and_frames_see_the_sleeping_contacts_and_change_nothing(lab):
    scene, spots = bed(lab, steps=120, laws={"bond_strength": WEIGHT})
    whole = cuboid((-10 * R, -10 * R, 0), (10 * R, 10 * R, 10 * R))
    watched = {**scene, "measures": [{"name": "all", "type": "region", "region": whole}, {"name": "e", "type": "energy"}],
               "output": {"every": 40 * STEP, "contacts": True}}
    plain, run, awake = lab.run(scene), lab.run(watched), lab.run(watched, change=AWAKE)
    assert run.steps["asleep"][-15] == len(spots)
    assert (run.dump(), run.text("steps.csv"), run.text("bodies.csv")) == \
        (plain.dump(), plain.text("steps.csv"), plain.text("bodies.csv"))
    last, expected = run.table("regions.csv")[-1], awake.table("regions.csv")[-1]
    for quantity in "szz", "sxx", "coordination", "bonds":
        assert last[quantity] == pytest.approx(expected[quantity], rel=0.05) and last[quantity] > 0
    assert abs(run.table("energy.csv")["imbalance"][-1]) < 1e-9 * WEIGHT * R


@pytest.mark.parametrize("laws, cut", [({"rolling_friction": 0.1 * R, "spinning_friction": 0.1 * R, "restitution": 0.3}, 170),
                                       ({"youngs_modulus": 1e6, "friction": 0.8}, 140)])
@pytest.mark.parametrize("periodic", [False, True])
def test_sleep_is_the_same_on_any_ranks_and_across_a_restart(lab, laws, cut, periodic):
    """A lid that every rank has sleeps on the bed, and grains rain beside it."""
    lid = block("lid", (14 * R, 6 * R, R), (0, -5 * R, 2.5 * R + 2 * RISE))
    rain = grains(0, R, cuboid((6 * R, 6 * R, 7 * R), (11 * R, 11 * R, 11 * R)), name="rain", rate=40, start=0.1, stop=0.2)
    del rain["count"]
    scene, spots = bed(lab, lid, steps=260, across=12, layers=3, laws=laws, particles=[rain])
    if periodic:
        scene["bodies"] = [body for body in scene["bodies"] if body["name"] not in ("east", "west")]
        scene["particles"][0] = spheres_at(lab, np.r_[spots, [(6 * SPACING, y * SPACING, R + RISE) for y in range(-5, 6)]], R)
        scene["domain"] = {**cell(1, ["x"]), "min": (-5.9 * SPACING, -1, -1), "max": (6.1 * SPACING, 1, 1)}
    asleep = lab.run_and_restart(scene, cut * STEP).steps["asleep"]
    assert asleep[:cut].max() > len(spots) / 2 and asleep[cut - 10:cut + 30].max() > 0 and asleep[cut:].min() < len(spots)
