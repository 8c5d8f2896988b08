"""Bad input gets one message, with its file and line, and exit status 2."""
import pytest

from program import call
from scenes import sphere, world

GOOD = """\
time: {step: 0.01, end: 0.02}
materials:
  rock: {density: 2000, friction: 0.5}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: rock}
  - {name: ball, shape: {type: sphere, radius: 1}, position: [0, 0, 9], material: rock}
particles:
  - name: sand
    material: rock
    shape: {type: sphere, radius: {uniform: [0.1, 0.2]}}
    count: 20
    region: {type: box, min: [0, 0, 0], max: [2, 2, 2]}
solver: {type: jacobi, omega: 0.3}
joints:
  - {name: pin, type: revolute, bodies: [ball, world], point: [0, 0, 9], axis: [0, 1, 0], motor: {speed: 1}}
"""

SLIPS = [("density", "densty", 3, "did you mean 'density'"), ("0.5}", "0.5, friction: 1}", 3, "repeated"),
         ("step: 0.01", "step: 0", 1, "above 0"), ("step: 0.01", "step: .nan", 1, "'.nan'"),
         ("step: 0.01", "step: fast", 1, "or auto"), ("radius: 1}", "radius: -1}", 6, "'-1'"),
         ("radius: 1}", "radius: 1 m}", 6, "'1 m'"), ("[0, 0, 9]", "[0, 9]", 6, "3 numbers"),
         ("[0, 0, 1]", "[0, 0, 0]", 5, "no direction"), ("name: ball", "name: floor", 6, "is taken"),
         ("    material: rock", "    material: rokc", 9, "did you mean 'rock'"), ("count: 20", "count: 2.5", 11, "whole number"),
         ("count: 20", "count: 2000", 11, "too small"), ("count: 20", "count: [20]", 11, "a list"),
         ("[0.1, 0.2]", "[0.2, 0.1]", 10, "least first"), ("[2, 2, 2]", "[2, 2, 0.3]", 12, "too small"),
         ("[2, 2, 2]", "[2, -2, 2]", 12, "empty"), ("    count: 20", "    file: sand.csv", 10, "no meaning"),
         ("omega: 0.3", "omega: 7", 13, "at most 2"), ("omega: 0.3", "tolerence: 0.3", 13, "did you mean 'tolerance'"),
         ("jacobi", "jacoby", 13, "did you mean 'jacobi'"), ("jacobi", "apgd, friction: none", 13, "unknown key 'omega'"),
         ("omega: 0.3", "strict: flase", 13, "true or false"), ("  rock:", "\trock:", 3, "not valid YAML"),
         ("solver:", "---\nsolver:", 14, "second YAML document"), ("solver:", "seed: &a [*a]\nsolver:", 13, "too deeply"),
         ("name: sand", "name: s\udcffand", 8, "UTF-8"),
         ("position: [0, 0, 9]", "fixed: true, velocity: [1, 0, 0]", 6, "fixed body"),
         ("uniform: [0.1, 0.2]", "table: [[0.1, 0], [0.2, 0.7]]", 10, "sieve table"),
         ("sphere, radius: 1", "hull, points: [[0, 0, 0], [1, 0, 1], [0, 1, 0], [1, 1, 1]]", 6, "is flat"),
         ("sphere, radius: 1", "hull, points: []", 6, "is flat"), ("sphere, radius: 1", "mesh, file: gone.stl", 6, "cannot read"),
         ("sphere, radius: 1", "tube, radius: 1, height: 1", 6, "give it a 'mass'"),
         ("sphere, radius: 1", "compound, parts: []", 6, "empty"),
         ("sphere, radius: {uniform: [0.1, 0.2]}", "plane, normal: [0, 0, 1]", 10, "must be a solid"),
         ("position:", "free: [x, w], position:", 6, "'w'"), ("position:", "ignore: [snad], position:", 6, "'snad'"),
         ("position:", "inertia: [[1, 2, 0], [2, 1, 0], [0, 0, 1]], position:", 6, "positive definite"),
         ("position:", "force: [0, 0, {table: [[1, 0], [0, 1]]}], position:", 6, "in order"),
         ("[ball, world]", "[bal, world]", 15, "did you mean 'ball'"), ("[ball, world]", "[sand, world]", 15, "no body"),
         ("[ball, world]", "[floor, world]", 15, "forces can move"), ("axis: [0, 1, 0]", "axis: [0, 0, 0]", 15, "no direction"),
         (", axis: [0, 1, 0]", "", 15, "'axis' is missing"), ("speed: 1", "speed: 1, force: 2", 15, "exactly one"),
         ("motor: {speed: 1}", "limits: [1, 2]", 15, "outside its limits"), ("revolute", "fixed", 15, "no meaning"),
         ("joints:", "copies: [{name: a, of: b}]\njoints:", 14, "no assembly"),
         ("0.5}", "0.5, restitution: 1.1}", 3, "add energy"), ("count: 20", "rate: 1e7", 11, "so fast"),
         ("solver:", "domain: {min: [0, 0, 0], max: [0.7, 9, 9], periodic: [x]}\nsolver:", 13, "wider than two"),
         ("solver:", "domain: {min: [0, 0, 0], max: [9, 9, 9], stress: {x: 1}}\nsolver:", 13, "not periodic"),
         ("solver:", "events: [{at: 1, remove: bal}]\nsolver:", 13, "'bal' to remove"),
         ("solver:", "events: [{at: 1}]\nsolver:", 13, "does nothing"),
         ("solver:", "events: [{after: x, stop: true}]\nsolver:", 13, "no earlier event"),
         ("solver:", "events: [{at: 1, set: {time.end: 1}}]\nsolver:", 13, "cannot set"),
         ("solver:", "events: [{at: 1, set: {materials.rock.fricton: 1}}]\nsolver:", 13, "did you mean 'friction'"),
         ("solver:", "events: [{at: 1, set: {bodies.bal.force: [0, 0, 1]}}]\nsolver:", 13, "no entry 'bal'"),
         ("solver:", "events: [{when: {measure: bed, quantity: packing, above: 1}, stop: true}]\nsolver:", 13, "no measure"),
         ("solver:", "measures: [{name: e, type: energy}]\nevents: [{when: {measure: e, quantity: wrk, above: 1}, stop: true}]\n"
          "solver:", 14, "did you mean 'work'"),
         ("solver:", "measures: [{name: bed, type: region}]\nsolver:", 13, "needs a 'region'")]


def changed(lab, old, new):
    assert old in GOOD
    return lab.write(GOOD.replace(old, new, 1).encode(errors="surrogateescape"))


@pytest.mark.parametrize("old, new, line, words", SLIPS)
def test_a_slip_is_named_with_its_line(lab, old, new, line, words):
    path = changed(lab, old, new)
    said = call("check", path, status=2).stderr
    assert said.startswith(f"{path}:{line}: ") and said.count("\n") == 1 and words in said


@pytest.mark.parametrize("old, new, line", [
    ("density", "densty", 3), ("material: rock}", "material: rock, from: nowhere}", 5),
    ("particles:", "particles:\n  - {name: bed, material: rock, file: missing.csv}", 8),
    ("radius: 1}, position: [0, 0, 9]", "radius: 3}, position: [1, 1, 1]", 8),
    ("count: 20\n    region: {type: box, min: [0, 0, 0], max: [2, 2, 2]}",
     "count: 1e13\n    region: {type: sphere, radius: 1e5}", 8)])
def test_many_ranks_say_it_once_and_leave_no_directory(lab, old, new, line):
    path = changed(lab, old, new)
    run = lab.run(path, ranks=3, status=2)
    assert run.said.stderr.count(f"{path}:{line}: ") == 1
    assert not run.folder.exists()


@pytest.mark.parametrize("content", ["", "# nothing\n", "- a list\n", "words"])
def test_a_file_that_is_no_scene(lab, content):
    path = lab.write(content)
    assert call("check", path, status=2).stderr.startswith(f"{path}:")


@pytest.mark.parametrize("words, message", [
    ([], "give a command"), (["rnu"], "did you mean 'run'"), (["run"], "needs a scene"), (["run", "a", "b"], "too many"),
    (["run", "a", "--resum"], "did you mean '--resume'"), (["run", "a", "-resume"], "did you mean '--resume'"),
    (["run", "a", "-o"], "needs a value"), (["run", "a", "--resume", "--force"], "one of them"),
    (["run", "a", "--max-wall-time", "90s"], "HH:MM:SS"), (["dump", "a", "--frame", "-1"], "whole number"),
    (["run", "nowhere.yaml"], "cannot read"), (["status", "nowhere"], "no run here"), (["dump", "nowhere"], "cannot read")])
def test_bad_usage(lab, words, message):
    assert message in call(*words, status=2, cwd=lab.folder).stderr


def test_bad_usage_is_said_once_under_mpirun():
    assert call("run", ranks=3, status=2).stderr.count("needs a scene") == 1


@pytest.mark.parametrize("assignment, words", [("time.ned=1", "did you mean 'end'"), ("bodies.bal.mass=1", "no entry 'bal'"),
                                               ("time.end", "KEY=VALUE"), ("time.end=[", "not valid YAML")])
def test_a_bad_setting_is_blamed_on_the_command_line(lab, assignment, words):
    said = call("check", lab.write(GOOD), "--set", assignment, status=2).stderr
    assert said.startswith(f"--set {assignment}: ") and words in said


def test_a_run_is_replaced_only_by_force(lab):
    run = lab.run(lab.write(GOOD))
    (run.folder / "notes.txt").write_text("mine")
    before = run.record
    assert "--force" in lab.run(lab.write(GOOD), into=run, ranks=2, status=2).said.stderr
    lab.run(changed(lab, "density", "densty"), "--force", into=run, status=2)
    assert run.record == before
    assert lab.run(changed(lab, "end: 0.02", "end: 0.01"), "--force", into=run).summary["steps"] == 1
    assert run.text("notes.txt") == "mine"


def test_a_run_does_not_overwrite_its_own_inputs(lab):
    run = lab.run(lab.write(GOOD))
    for source in {"from": str(run.folder)}, {"file": str(run.folder / "bodies.csv")}:
        change = {"particles": [{"name": "bed", "material": "rock", **source}]}
        assert "its own input" in lab.run(lab.write(GOOD), "--force", into=run, change=change, status=2).said.stderr
    assert len(run.particles()) == 20


def test_a_run_does_not_overwrite_its_own_scene(lab):
    (lab.folder / "scene.yaml").write_text(GOOD)
    call("run", "scene.yaml", "-o", ".", "--force", status=2, cwd=lab.folder)
    assert (lab.folder / "scene.yaml").read_text() == GOOD


@pytest.mark.parametrize("velocity", [{"velocity": (1e200, 0, 0)}, {"angular_velocity": (1e300, 1e300, 0)},
                                      {"velocity": (1e15, 0, 0)}])
def test_a_state_that_overflows_stops_the_run_and_names_the_body(lab, velocity):
    scene = world(sphere("calm", 1, (50, 0, 0)), sphere("wild", 1, (0, 0, 0), **velocity), step=1, steps=3)
    run = lab.run(scene, ranks=2, status=1)
    assert run.said.stderr.count("body 'wild'") == 1
    assert run.status == "failed"
