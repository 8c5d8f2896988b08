"""Runs that start from another's whole state, and the events that lead a test from stage to stage."""
import numpy as np
import pytest
from pytest import approx

from program import Output, call, vectors
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, joint, plane, sphere, world

SAND = {"uniform": [0.0004, 0.0006]}
STEP = 2e-5


def sheared(steps, laws=None, **keys):
    return world(step=STEP, steps=steps, laws=laws, particles=[grains(200, SAND, cuboid((0, 0, 0), (0.0066,) * 3))],
                 domain=cell(0.0066, stress={"z": 1e4}, strain_rate={"shear": 50}), **WEIGHTLESS, **keys)


def branch(run, end, **keys):
    return {"from": str(run.folder), "time": {"end": end}, "output": {"every": 0}, **keys}


def motion(run):
    particles = run.particles()
    return np.hstack([vectors(particles), vectors(particles, "v"), vectors(particles, "w")])


@pytest.mark.parametrize("laws", [None, {"youngs_modulus": 1e8, "rolling_coefficient": 0.1}], ids=["rigid", "elastic"])
def test_a_branch_goes_on_as_the_run_would_have(lab, laws):
    events = [{"at": 100 * STEP, "set": {"materials.rock.friction": 0.2}}, {"at": 200 * STEP, "checkpoint": "ready"}]
    whole = lab.run(sheared(220, laws, events=events), ranks=2)
    rest = lab.run_and_restart(branch(Output(whole.folder / "states/ready"), 20 * STEP), 10 * STEP)
    assert motion(rest) == approx(motion(whole), rel=1e-9, abs=1e-12)
    assert rest.table("cell.csv")["shear_strain"][-1] == approx(50 * 20 * STEP)


def test_a_kept_state_is_that_of_a_run_which_ends_there(lab):
    long = lab.run(sheared(30, events=[{"at": 20 * STEP, "checkpoint": "early"}]), ranks=3)
    assert Output(long.folder / "states/early").dump() == lab.run(sheared(20)).dump()


@pytest.mark.parametrize("step", [1e-3, 4e-3, "auto"])
def test_the_loads_carry_over_to_another_step_and_past_new_bodies(lab, step):
    tower = [sphere(f"ball{k}", 0.1, (0, 0, 0.1 + 0.2 * k), mass=1) for k in range(12)]
    settled = lab.run(world(plane(log=True), *tower, step=1e-3, steps=30, solver={"tolerance": 1e-9}))
    scene = branch(settled, 8e-3, bodies=[sphere("far", 0.1, (5, 0, 9))], solver={"max_iterations": 2})
    scene["time"]["step"] = step
    assert lab.run(scene, suspect=True).body("floor")["fz"][-1] == approx(-12 * GRAVITY, rel=0.01)


def test_a_branch_keeps_joints_removals_and_what_a_pour_has_left(lab):
    feed = grains(30, 0.01, cuboid((2, 0, 0), (3, 1, 1)), rate=100)

    def scene(steps):
        return world(block("arm", (0.5, 0.05, 0.05), (0.25, 0, 0)), plane(at=(0, 0, -0.2)), step=1e-3, steps=steps,
                     joints=[joint("pin", "revolute", "world", "arm", point=(0, 0, 0), axis=(0, 1, 0))], particles=[feed],
                     events=[{"at": 0.01, "remove": ["floor"]}])
    whole, rest = lab.run(scene(400)), lab.run_and_restart(branch(lab.run(scene(100)), 0.3), 0.1)
    assert rest.body("arm")["z"][-1] == approx(whole.body("arm")["z"][-1], abs=1e-6)
    assert sorted(rest.particles()["id"]) == sorted(whole.particles()["id"]) and len(rest.particles()["id"]) == 30


def test_a_cement_sets_when_it_is_new_to_the_sample_and_not_again(lab):
    measures = [{"name": "all", "type": "region", "every": STEP}]
    plain = lab.run(sheared(100, measures=measures))
    cemented = lab.run(branch(plain, 300 * STEP, materials={"rock": {"bond_strength": 0.01}}), suspect=True)
    bonds = cemented.table("regions.csv")["bonds"]
    assert bonds[0] > 100 and bonds[-1] < bonds[0] / 2
    assert lab.run(branch(cemented, STEP), suspect=True).table("regions.csv")["bonds"][0] <= bonds[-1]


def test_a_new_density_changes_the_masses(lab):
    first = lab.run(sheared(2))
    second = lab.run(branch(first, 0, materials={"rock": {"density": 3 * DENSITY}}))
    assert second.particles()["mass"] == approx(3 * first.particles()["mass"])


@pytest.mark.parametrize("keys, words", [({"domain": {"periodic": ["x", "z"]}}, "cannot change domain.periodic"),
                                         ({"tiles": {"size": 0.002}}, "cannot change tiles.size"),
                                         ({"from": "nowhere"}, "holds no checkpoint"),
                                         ({"materials": {"rock": {"fricton": 1}}}, "did you mean 'friction'"),
                                         ({"from_hash": "state:0"}, "has changed")])
def test_a_branch_that_does_not_fit_its_state_is_refused(lab, keys, words):
    assert words in call("check", lab.write({**branch(lab.run(sheared(2)), 1), **keys}), status=2).stderr


def test_particles_that_leave_their_cell_behind_bring_a_warning(lab):
    taken = [{"name": "grains", "material": "rock", "from": str(lab.run(sheared(20)).folder)}]
    scene = world(step=STEP, steps=1, particles=taken, domain=cell(0.0066, tilt=0))
    assert "give 'from' at the top" in call("check", lab.write(scene)).stderr


def test_a_branch_does_not_overwrite_its_own_start(lab):
    first = lab.run(sheared(2))
    assert "its own input" in lab.run(branch(first, STEP), "--force", into=first, status=2).said.stderr


@pytest.mark.parametrize("settings", [{"domain.strain_rate.shear": -50}, {"time.step": STEP / 2}], ids=["rate", "step"])
def test_a_resumed_run_takes_new_events_that_lie_ahead(lab, settings):
    old = [{"name": "first", "at": 5 * STEP, "set": {"domain.stress.z": 2e4}}]
    scene = sheared(40, events=[*old, {"after": "first", "at": 25 * STEP, "set": settings}])
    whole, part = lab.run(scene), lab.run(sheared(20, events=old))
    late = lab.run(sheared(40, events=[*old, {"at": 10 * STEP, "stop": True}]), "--resume", into=part, status=2)
    assert "make it later" in late.said.stderr
    lab.run(scene, "--resume", into=part, ranks=2)
    assert part.summary["steps"] == whole.summary["steps"] == (50 if "time.step" in settings else 40)
    assert part.table("cell.csv")["shear_strain"] == approx(whole.table("cell.csv")["shear_strain"], abs=1e-3)
    # Steps that vary start with half a kick, which given ones do not.
    assert "time.step" in settings or part.record == whole.record


def test_events_that_repeat_turn_a_cell_back_and_forth(lab):
    def turn(side, sign):
        return {"when": {"log": "cell", "quantity": "shear_strain", side: 0.02 * sign}, "repeat": True,
                "set": {"domain.strain_rate.shear": -50 * sign}}
    strain = lab.run_and_restart(sheared(200, events=[turn("above", 1), turn("below", -1)]), 90 * STEP) \
        .table("cell.csv")["shear_strain"]
    assert (strain.min(), strain.max()) == approx((-0.02, 0.02), abs=0.0011)
    assert np.count_nonzero(np.diff(np.sign(np.diff(strain)))) == 5


def test_an_event_without_a_condition_repeats_at_its_interval(lab):
    events = [{"name": "tick", "at": 0.03, "repeat": True}, {"name": "tock", "after": "tick", "at": 0.01, "repeat": True}]
    run = lab.run_and_restart(world(sphere("ball", 1, (0, 0, 0)), step=0.01, steps=11, events=events), 0.05)
    assert run.body("tick", "events.csv")["time"] == approx([0.03, 0.06, 0.09])
    assert run.body("tock", "events.csv")["time"] == approx([0.04, 0.07, 0.1])


@pytest.mark.parametrize("settings", [{}, {"particles.grains.velocity": (1, 0, 0)}, {"time.max_step": 1}])
def test_an_event_that_would_do_nothing_is_refused(lab, settings):
    said = call("check", lab.write(sheared(2, events=[{"at": STEP, "set": settings}])), status=2).stderr
    assert "nothing" in said or "is empty" in said
