"""Automatic steps: the physics across changes of length, the limits, the appointments, and restarts."""
import h5py
import numpy as np
import pytest
from program import Output, call, vectors
from scenes import DENSITY, GRAVITY, TIGHT, WEIGHTLESS, block, cell, cuboid, grains, joint, pen, plane, sphere, spheres_at, world

MM = 1e-3


def automatic(*bodies, end, max_step=None, **keys):
    return world(*bodies, step=0, steps=0, **keys) | {"time": {"end": end} | ({"max_step": max_step} if max_step else {})}


def uneven(period):
    """Samples at two periods that have no common measure, so that hardly two steps in a row are alike."""
    return [{"name": f"energy{k}", "type": "energy", "every": period * 2 ** (k / 2)} for k in range(2)]


def is_uneven(run):
    lengths = run.steps["step_length"]
    return np.mean(np.abs(np.diff(np.log(lengths))) > 0.1) > 0.3


def mass_of(radius):
    return DENSITY * 4 / 3 * np.pi * radius ** 3


def bouncing_height(time, drop, restitution):
    speed, landing = (2 * GRAVITY * drop) ** 0.5, (2 * drop / GRAVITY) ** 0.5
    if time < landing:
        return drop - GRAVITY * time ** 2 / 2
    while time > landing + 2 * (speed := speed * restitution) / GRAVITY:
        landing += 2 * speed / GRAVITY
    return speed * (time - landing) - GRAVITY * (time - landing) ** 2 / 2


@pytest.mark.parametrize("radius", [1, MM])
def test_a_ball_flies_and_bounces_exactly_while_the_step_changes(lab, radius):
    unit = (radius / GRAVITY) ** 0.5
    run = lab.run(automatic(plane(), sphere("ball", radius, (0, 0, 21 * radius)), end=25 * unit, laws={"restitution": 0.8},
                            measures=uneven(0.17 * unit), solver=TIGHT))
    ball = run.body("ball")
    assert is_uneven(run)
    assert ball["z"] - radius == pytest.approx([bouncing_height(t, 20 * radius, 0.8) for t in ball["time"]], abs=1e-7 * radius)
    assert run.steps["step_length"] == pytest.approx(np.diff(ball["time"], prepend=0), abs=1e-12 * unit)
    assert np.abs(run.table("energy.csv")["imbalance"]).max() < 1e-9 * mass_of(radius) * GRAVITY * radius


def test_forces_are_reported_rightly_while_the_step_changes(lab):
    """A ball on the floor under a force, one that hangs from a joint, one that sticks to a ceiling, and one on a spring."""
    weight = mass_of(MM) * GRAVITY
    scene = automatic(plane(log=True), plane("ceiling", (0, 0, -1), (0, 0, 20 * MM), log=True),
                      sphere("pressed", MM, (0, 0, MM), force=(0, 0, -weight)), sphere("hung", MM, (5 * MM, 0, 9 * MM)),
                      sphere("stuck", MM, (0, 0, 19 * MM)), sphere("sprung", MM, (0, 9 * MM, 8 * MM)),
                      joints=[joint("pin", "ball", "hung", "world", point=(5 * MM, 0, 12 * MM)),
                              joint("rail", "prismatic", "sprung", "world", axis=(0, 0, 1), spring={"stiffness": weight / MM})],
                      end=0.13, laws={"cohesion": 1.1 * weight}, measures=uneven(1.1e-3), solver=TIGHT,
                      output={"every": 0, "log_every": 3})
    run = lab.run(scene)
    assert is_uneven(run)
    for column in "fz", "fz_mean":
        assert run.body("floor")[column] == pytest.approx(-2 * weight, rel=1e-6)
        assert run.body("ceiling")[column] == pytest.approx(-weight, rel=1e-6)
    assert run.joint("pin")["fz"] == pytest.approx(weight, rel=1e-6)
    assert sorted(run.particles("--contacts")["fz"]) == pytest.approx([weight, 2 * weight], rel=1e-6)
    sprung = run.body("sprung")
    assert sprung["z"] == pytest.approx((7 + np.cos((GRAVITY / MM) ** 0.5 * sprung["time"])) * MM, abs=0.01 * MM)


def test_a_compliant_contact_keeps_its_period_and_energy(lab):
    sinkage = 0.2 * MM
    run = lab.run(automatic(plane(), sphere("ball", MM, (0, 0, MM - sinkage / 2)), end=0.06, measures=uneven(3e-4), solver=TIGHT,
                            laws={"compliance": sinkage / (mass_of(MM) * GRAVITY)}))
    ball = run.body("ball")
    assert is_uneven(run)
    assert (MM - ball["z"]) / sinkage == pytest.approx(1 - np.cos((GRAVITY / sinkage) ** 0.5 * ball["time"]) / 2, abs=0.01)


def test_a_block_slides_to_its_stop_and_a_pendulum_keeps_its_swing(lab):
    run = lab.run(automatic(plane(), block("block", (2, 2, 1), (0, 0, 0.5), velocity=(4, 0, 0)), sphere("bob", 1, (4, 9, 9)),
                            joints=[joint("pin", "revolute", "bob", "world", point=(0, 9, 9), axis=(0, 1, 0))], end=5,
                            measures=uneven(0.04)))
    assert run.body("block")["x"][-1] == pytest.approx(4 ** 2 / GRAVITY, rel=1e-3)
    bob = run.body("bob")
    assert bob["z"][bob["time"] > 3].max() == pytest.approx(9, abs=0.02)


def test_a_resting_stack_stays_still_and_its_solves_stay_warm(lab):
    stack = spheres_at(lab, np.outer(1 + 2 * np.arange(12), (0, 0, MM)), MM)
    run = lab.run(automatic(plane(), particles=[stack], end=0.1, measures=uneven(1.1e-3)))
    assert is_uneven(run)
    assert run.steps["sweeps"][-50:].mean() < run.steps["sweeps"][0] / 3
    assert np.abs(run.particles()["vz"]).max() < 1e-5 * (GRAVITY * MM) ** 0.5


def test_appointments_fall_on_their_times_and_leave_no_slivers(lab):
    pour = grains(None, MM, cuboid((-5 * MM, -5 * MM, 4 * MM), (5 * MM, 5 * MM, 14 * MM)), rate=900, start=0.01001, stop=0.04321)
    del pour["count"]
    events = [{"name": "first", "at": 0.02002}, {"name": "second", "after": "first", "at": 0.0123},
              {"name": "held", "when": {"quantity": "particles", "above": 0, "for": 0.0171}}]
    run = lab.run(automatic(plane(), particles=[pour], end=0.060003, events=events, output={"every": 0.0137},
                            measures=[{"name": "energy", "type": "energy", "every": 0.0235}]))
    steps = run.steps
    with h5py.File(run.folder / "frames.vtkhdf") as frames:
        assert frames["VTKHDF/Steps/Values"][()] == pytest.approx(0.0137 * np.arange(5), rel=1e-13)
    assert run.table("energy.csv")["time"] == pytest.approx([0.0235, 0.047], rel=1e-13)
    fired = dict(run.table("events.csv")[["name", "time"]].tolist())
    noticed = steps["time"][steps["particles"] > 0][1]
    assert fired == pytest.approx({"first": 0.02002, "second": 0.03232, "held": noticed + 0.0171}, rel=1e-13)
    assert {0.01001, 0.04321} < set(steps["time"]) and steps["time"][-1] == run.summary["time"] == 0.060003
    assert list(steps["particles"]) == list(np.floor(900 * (steps["time"].clip(0.01001, 0.04321) - 0.01001)))
    assert steps["step_length"].min() > 0.4 * steps["step_length"].max()


def test_output_at_round_times_leaves_the_bits_alone(lab):
    sand = grains(60, MM, cuboid((-4 * MM, -4 * MM, 0), (4 * MM, 4 * MM, 14 * MM)))
    scene = automatic(*pen(4 * MM), particles=[sand], end=0.05)
    changes = {}, {"output.every": 0.005, "checkpoint.every": 0.0123}
    assert len({lab.run(scene, change=change).summary["state_hash"] for change in changes}) == 1


def test_only_relative_speeds_of_near_bodies_shorten_the_step(lab):
    """A shot passes a row of grains at a distance, or strikes it. The row flies along, and a stray grain far away."""
    def run(miss):
        row = spheres_at(lab, np.outer(2 * np.arange(4), (MM, 0, 0)), MM, np.tile((0, 3, 0), (4, 1)))
        shot = sphere("shot", MM, (-0.1, 0, miss), velocity=(5, 3, 0))
        return lab.run(automatic(shot, sphere("stray", MM, (1, 0, 0), velocity=(20, 0, 0)), particles=[row], end=0.03,
                                 laws={"restitution": 1}))
    assert set(run(0.05).steps["step_length"]) == {1e-3}
    struck = run(0)
    assert struck.steps["step_length"][np.searchsorted(struck.steps["time"], 0.098 / 5)] <= MM / 5
    assert struck.steps["step_length"][-1] == pytest.approx(1e-3, rel=0.3)
    assert struck.particles()["vx"] == pytest.approx([0, 0, 0, 5], abs=0.05)


SHAKEN = {"sine": {"amplitude": (0, 0, 0.01), "frequency": 200}}
JERKED = {"table": [[0.01, (0, 0, 0)], [0.0101, (0, 0, 3)], [0.0102, (0, 0, 0)]]}
WHEEL = {"point": (0, 0, 0), "axis": (0, 0, 1)}


@pytest.mark.parametrize("bodies, keys, longest", [
    ([plane(at=(0, 0, -MM), drive={"velocity": SHAKEN})], {}, 1 / 200 / 30),
    ([plane(at=(0, 0, -9 * MM), drive={"velocity": JERKED})], {}, 1e-4),
    ([plane(at=(0, 0, -9 * MM), drive={"velocity": (0, 0, 4)})], {}, MM / 4),
    ([block("brick", (MM, 2 * MM, 3 * MM), (1, 0, 0), angular_velocity=(1000, 0, 0))], {}, 1e-4),
    ([], {"joints": [joint("axle", "revolute", "ball", "world", motor={"speed": 1000}, **WHEEL)]}, 1e-4),
    ([], {"joints": [joint("rail", "prismatic", "ball", "world", axis=(1, 0, 0), spring={"stiffness": 4e6 * mass_of(MM)})]},
     1e-4),
    ([sphere("pulled", MM, (1, 0, 0), force=(1e3 * mass_of(MM), 0, 0))], {}, 1e-4),
    ([], {"domain": cell(9 * MM, strain_rate={"shear": 500})}, 1e-4)])
def test_what_is_done_to_the_bodies_shortens_the_step(lab, bodies, keys, longest):
    """Without it, the step is a millisecond."""
    steps = lab.run(automatic(sphere("ball", MM, (0, 0, 0)), *bodies, end=0.012, **keys)).steps
    assert longest / 5 < steps["step_length"].min() <= longest


def test_a_position_motor_does_not_run_away_with_the_step(lab):
    motor = joint("axle", "revolute", "arm", "world", motor={"position": 3}, **WHEEL)
    run = lab.run(automatic(block("arm", (40 * MM, MM, MM), (0, 0, 0)), joints=[motor], end=0.1,
                            particles=[spheres_at(lab, [(15 * MM, 3 * MM, 0)], MM)]))
    assert run.joint("axle")["position"][-1] == pytest.approx(3) and run.summary["steps"] < 400


def test_the_longest_step_is_kept_to_and_a_given_one_is_logged(lab):
    scene = automatic(sphere("ball", 1, (0, 0, 0)), end=0.1, max_step=0.002)
    assert list(lab.run(scene).steps["step_length"]) == [0.002] * 50
    assert list(lab.run(scene, change={"time.step": 0.001}).steps["step_length"]) == [0.001] * 100
    assert "steps: automatic; about 50," in call("check", lab.write(scene)).stdout
    for change, complaint in ("step=0.01", "over time.max_step"), ("step=fast", "or auto"), ("max_step=1e-20", "time.max_step"):
        assert complaint in call("check", lab.write(scene), "--set", f"time.{change}", status=2).stderr


def test_a_scene_without_forces_finds_its_own_time(lab):
    """Two balls wait for a push, collide, and are found to rest."""
    events = [{"name": "push", "at": 50, "set": {"bodies.left.force": (1e3, 0, 0), "bodies.right.force": (-1e3, 0, 0)}},
              {"name": "free", "at": 54, "set": {"bodies.left.force": (0, 0, 0), "bodies.right.force": (0, 0, 0)}},
              {"name": "rest", "after": "free", "at": 0, "when": "rest", "stop": True}]
    run = lab.run(automatic(sphere("left", 1, (-9, 0, 0)), sphere("right", 1, (9, 0, 0)), end=1e4, events=events, **WEIGHTLESS))
    speed = 4e3 / mass_of(1)
    left = run.body("left")
    assert left["vx"].max() == pytest.approx(speed, rel=0.1) and left["x"][-1] == pytest.approx(-1, abs=1e-3)
    assert 52 + 8 / speed < run.summary["time"] < 200


def test_a_bed_is_found_to_rest(lab):
    sand = grains(80, MM, cuboid((-5 * MM, -5 * MM, 0), (5 * MM, 5 * MM, 14 * MM)))
    run = lab.run(automatic(*pen(5 * MM), particles=[sand], end=5, events=[{"when": "rest", "stop": True}],
                            laws={"rolling_friction": 0.1 * MM, "spinning_friction": 0.1 * MM}))
    assert 0.05 < run.summary["time"] < 5
    assert np.mean(vectors(run.particles(), "v") ** 2) ** 0.5 < 1e-3 * (GRAVITY * MM) ** 0.5


def column_under_ball(lab, count, *walls):
    """The heavy ball comes from afar at 3 m/s, and meets the column after 2.5 ms."""
    column = spheres_at(lab, np.outer(2 * np.arange(count) + 1, (0, 0, MM)), MM)
    ball = sphere("ball", 2 * MM, (0, 0, (2 * count + 9.5) * MM), velocity=(0, 0, -3), mass=4e-3)
    return automatic(ball, *walls, particles=[column], end=3.2e-3, max_step=1e-3, tiles={"size": 2.5 * MM},
                     laws={"youngs_modulus": 1e9, "restitution": 0.5}, **WEIGHTLESS)


@pytest.mark.parametrize("count, walls, may_crush", [
    (1, [plane()], True), (3, [plane()], True), (3, [], False), (6, [plane()], False),
    (2, [sphere("anvil", 2 * MM, (0, 0, -2 * MM), mass=1)], True)])
def test_a_blow_gets_the_shortest_steps_only_if_something_backs_the_grain(lab, count, walls, may_crush):
    steps = lab.run_and_restart(column_under_ball(lab, count, *walls), 2e-3, suspect=True).steps
    meeting = np.searchsorted(steps["time"], 2.5e-3)
    passed = 3 * steps["step_length"][meeting] / MM
    assert passed <= 0.125 if may_crush else 0.25 < passed <= 0.5
    assert meeting <= 16


def test_a_shot_through_a_crowd_passes_no_grain_by_more_than_a_radius(lab):
    """Most of its steps are judged by the pairs of the one before."""
    spots = 2 * MM * np.indices((10, 10, 8)).reshape(3, -1).T + (-9 * MM, -9 * MM, MM)
    shot = sphere("shot", 3 * MM, (0.3 * MM, 0.2 * MM, 25 * MM), velocity=(0, 0, -2), mass=2e-3)
    run = lab.run_and_restart(automatic(*pen(10 * MM), shot, particles=[spheres_at(lab, spots, MM)], end=8e-3,
                                        tiles={"size": 7 * MM}, laws={"restitution": 0.3}), 5e-3, suspect=True)
    z = run.body("shot")["z"]
    passes = -np.diff(z)[z[1:] < 19 * MM]
    assert len(passes) > 10 and passes.max() < MM and np.median(passes) < 0.5 * MM
    assert np.median(run.steps["contacts"]) > 1000 and run.summary["max_overlap"] < 0.03 * MM


def stirred_pour():
    pour = grains(None, {"uniform": [0.7 * MM, 1.2 * MM]}, cuboid((-7 * MM, -7 * MM, 9 * MM), (7 * MM, 7 * MM, 20 * MM)),
                  rate=2500, velocity=(0, 0, -0.8))
    del pour["count"]
    return automatic(*pen(8 * MM), block("paddle", (12 * MM, MM, 3 * MM), (0, 0, 2 * MM)), particles=[pour], end=0.06,
                     joints=[joint("axle", "revolute", "paddle", "world", motor={"speed": 30, "max_force": 1e-4}, **WHEEL)],
                     laws={"restitution": 0.4}, tiles={"size": 5 * MM}, measures=[{"name": "energy", "type": "energy"}],
                     events=[{"name": "full", "when": {"quantity": "particles", "above": 40}},
                             {"after": "full", "at": 0.0234, "set": {"gravity": (0, 2, -20), "solver.max_iterations": 4000}}])


@pytest.mark.parametrize("cut", [0.03, 0.03141])
def test_the_steps_are_the_same_on_any_ranks_and_when_the_end_is_raised(lab, cut):
    assert len(set(lab.run_and_restart(stirred_pour(), cut).steps["step_length"])) > 3


def dropped_ball(end, **keys):
    """Its steps are a millisecond long, and five of them make a round time."""
    return automatic(plane(), sphere("ball", MM, (0, 0, 1.5 * MM), velocity=(0.01, 0, 0)), end=end, **keys)


def idle_ball(end):
    """Nothing gives it a time, until gravity is turned on by a condition that the first step meets."""
    fall = {"when": {"log": "steps", "quantity": "rounds", "above": 0}, "set": {"gravity": (0, 0, -GRAVITY)}}
    return automatic(plane(), sphere("ball", MM, (0, 0, 1.5 * MM)), end=end, events=[fall], **WEIGHTLESS)


def run_through(lab, scene, *ends):
    """The ends are those of a run's jobs, in turn."""
    path = lab.write(scene)
    run = lab.run(path, change={"time.end": ends[0]})
    for end in ends[1:]:
        lab.run(path, "--resume", into=run, change={"time.end": end})
    return run


@pytest.mark.parametrize("scene, earlier_ends", [
    (dropped_ball(13.2e-3), [12e-3]),
    (dropped_ball(15.3e-3), [15e-3]),
    (dropped_ball(3.2e-3), [1e-3, 2e-3, 2.5e-3]),
    (dropped_ball(13.2e-3, output={"every": 4e-3}), [12e-3, 13e-3]),
    (dropped_ball(12.3e-3, events=[{"at": 5e-3, "set": {"time.step": 1e-3}}]), [12e-3]),
    (idle_ball(0.02), [0])])
def test_a_run_that_is_extended_by_however_little_equals_one_that_had_that_end(lab, scene, earlier_ends):
    assert run_through(lab, scene, *earlier_ends, scene["time"]["end"]).record == lab.run(scene).record


def test_a_run_whose_first_step_came_from_its_end_is_not_redone_when_extended(lab):
    first, extended = run_through(lab, idle_ball(0.04), 0.02).steps, run_through(lab, idle_ball(0.04), 0.02, 0.04).steps
    assert extended["step_length"][0] == first["step_length"][0] < lab.run(idle_ball(0.04)).steps["step_length"][0]
    assert extended["time"][-1] == pytest.approx(0.04)


def test_no_state_is_kept_before_an_end_that_is_a_frames_time(lab):
    kept = [(lab.run(dropped_ball(end, output={"every": 4e-3})).folder / "before_end.h5").exists() for end in (12e-3, 13e-3)]
    assert kept == [False, True]


def test_an_end_that_is_lowered_during_the_last_steps_is_met_as_from_the_start(lab):
    """The first job fails among those steps, since it cannot write its export."""
    path, run = lab.write(dropped_ball(14.6e-3)), Output(lab.fresh(".run"))
    (run.folder / "problem-13.h5").mkdir(parents=True)
    lab.run(path, "--export-problem", 13, into=run, status=1)
    assert 10e-3 < run.summary["time"] < 13e-3
    lab.run(path, "--resume", into=run, change={"time.end": 13.3e-3})
    assert run.record == lab.run(path, change={"time.end": 13.3e-3}).record


def test_a_straining_cell_is_the_same_on_any_ranks(lab):
    sand = grains(100, {"uniform": [0.9 * MM, 1.1 * MM]}, cuboid((0, 0, 0), (11 * MM,) * 3))
    lab.run_and_restart(automatic(particles=[sand], end=2e-3, tiles={"size": 5 * MM}, **WEIGHTLESS,
                                  domain=cell(11 * MM, stress={"z": 1e3}, strain_rate={"shear": 50})), 1e-3)
