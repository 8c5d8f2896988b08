"""Runs that lose their inputs, are moved, fail, or are killed as they start."""
import copy
import itertools
import shutil
import signal
import subprocess

import numpy as np
import pytest

from meshes import CUBE, CUBE_CORNERS, binary_stl, terrain
from odd_node import odd_node
from program import Output, call, launch_line, wait_for
from scenes import cuboid, grains, joint, plane, pressed_bed, solid, sphere, spheres_at, world


def quarry(lab):
    """A scene in a folder of its own, with every kind of input, and the same name for two meshes."""
    folder = lab.fresh(".inputs")
    for name in "a", "b":
        (folder / name).mkdir(parents=True)
    (folder / "a/part.stl").write_bytes(binary_stl(terrain(lambda x, y: 1e-3 * np.sin(200 * x), 4, 0.02)))
    (folder / "b/part.stl").write_bytes(binary_stl(2e-3 * CUBE))
    np.savetxt(folder / "grain.txt", 1e-3 * CUBE_CORNERS)
    (folder / "beads.csv").write_text("x,y,z,radius\n0.01,0,0.003,0.001\n0.01,0.003,0.003,0.001\n")
    first = world(sphere("ball", 1e-3, (0, 0.01, 3e-3)), step=1e-3, steps=1,
                  particles=[grains(2, 1e-3, cuboid((-0.015, -0.015, 0.002), (-0.01, -0.01, 0.005)))])
    lab.run(first, into=Output(folder / "first.run"))
    part = {"shape": {"type": "mesh", "file": "b/part.stl"}}
    ball = {"name": "ball", "material": "rock", "shape": {"type": "sphere", "radius": 1e-3}, "from": "first.run"}
    scene = world(solid("ground", "mesh", (0, 0, 0), {"drive": {"velocity": [0, 0, 0]}}, file="a/part.stl"), ball,
                  step=1e-3, steps=40, copies=[{"name": "row", "of": "die", "count": 2, "spacing": [0.004, 0, 0]}],
                  assemblies=[{"name": "die", "bodies": [solid("die", "compound", (-0.01, 0.01, 0.003), parts=[part])]}],
                  particles=[grains(5, {"type": "hull", "file": "grain.txt"}, cuboid((-3e-3, -3e-3, 2e-3), (3e-3, 3e-3, 6e-3))),
                             {"name": "beads", "material": "rock", "file": "beads.csv"},
                             {"name": "old", "material": "rock", "from": "first.run"}],
                  events=[{"at": 0.01, "set": {"gravity": [1, 0, -9]}}, {"at": 0.025, "remove": "row.1.die"},
                          {"at": 0.03, "set": {"bodies.ground.drive.velocity": [0, 0, 0.01]}}])
    return lab.write(scene).rename(folder / "scene.yaml")


@pytest.mark.parametrize("cut", [0, 0.02])
def test_a_moved_run_resumes_without_any_of_its_inputs(lab, cut):
    path = quarry(lab)
    whole, part = lab.run(path), lab.run(path, change={"time.end": cut}, ranks=2)
    alone = lab.fresh(".folder")
    alone.mkdir()
    written = shutil.copy(path, alone)
    shutil.rmtree(path.parent)
    twin, moved = Output(shutil.copytree(part.folder, lab.fresh(".run"))), Output(part.folder.rename(lab.fresh(".run")))
    lab.run(moved.folder / "scene.yaml", "--resume", into=moved, ranks=3, change={"time.end": 0.04})
    call("run", written, "-o", twin.folder, "--resume")
    assert moved.record == whole.record == twin.record


def test_a_runs_own_scene_resumes_after_its_inputs_have_changed(lab):
    path = quarry(lab)
    whole, part = lab.run(path), lab.run(path, change={"time.end": 0.02})
    (path.parent / "b/part.stl").write_bytes(binary_stl(3e-3 * CUBE))
    assert "own scene.yaml" in lab.run(path, "--resume", into=part, status=2).said.stderr
    (path.parent / "beads.csv").write_text("nonsense")
    first = Output(path.parent / "first.run")
    lab.run(first.folder / "scene.yaml", "--resume", into=first, change={"time.end": 0.002})
    assert lab.run(part.folder / "scene.yaml", "--resume", into=part, change={"time.end": 0.04}).record == whole.record


def test_inputs_may_go_while_a_job_runs_that_is_then_killed_before_any_checkpoint_is_due(lab):
    path, run = quarry(lab), Output(lab.fresh(".run"))
    change = {"events.2.at": 0.3, "time.end": 0.35}
    whole = lab.run(path, change=change)
    job = lab.start(path, run, "--set", "events.2.at=0.3", "--set", "time.end=1e6")
    try:
        wait_for((run.folder / "checkpoint.h5").exists)
        shutil.rmtree(path.parent)
        wait_for(lambda: run.rows_logged > 350 or job.poll() is not None)
        assert job.poll() is None
    finally:
        job.kill()
    job.wait()
    assert lab.run(run.folder / "scene.yaml", "--resume", into=run, change=change).record == whole.record


def test_copies_follow_the_scene_and_a_damaged_one_is_not_used(lab):
    meshes = [lab.write(binary_stl(size * CUBE), ".stl") for size in (1, 2)]
    scene = world(solid("die", "mesh", (0, 0, 0), file=str(meshes[0])), step=0.01, steps=1)
    run = lab.run(scene)
    lab.run(scene, "--force", into=run, change={"bodies.die.shape.file": str(meshes[1])})
    [kept] = run.folder.glob("input.*")
    assert kept.read_bytes() == meshes[1].read_bytes()
    own = run.folder / "scene.yaml"
    # As in a run that an earlier version stored.
    kept.unlink()
    lab.run(own, "--resume", into=run, change={"time.end": 0.02})
    meshes[1].unlink()
    lab.run(own, "--force", into=run)
    assert lab.run(own).record == run.record
    kept.write_bytes(meshes[0].read_bytes())
    assert "cannot read" in lab.run(own, "--resume", into=run, change={"time.end": 1}, status=2).said.stderr


def failing_scenes():
    pour = grains(0, 1e-3, cuboid((0, 0, 0), (0.01, 0.01, 0.01))) | {"rate": 2000}
    del pour["count"]
    cell = {"min": [0, 0, 0], "max": [0.01] * 3, "periodic": ["x", "y", "z"], "strain_rate": {"x": -30}}
    pendulum = pressed_bed(count=100, steps=100, joints=[joint("pin", "ball", "lid", "world", point=(0, 0, 1.6))],
                           events=[{"at": 0.3, "set": {"gravity": [0, 0, -1e300]}}], measures=[{"name": "e", "type": "energy"}])
    return {"pour": world(plane(), step=1e-3, steps=1000, particles=[pour]), "wild": pendulum,
            "cell": world(step=1e-3, steps=1000, domain=cell, particles=[grains(3, 1e-3, cuboid((0, 0, 0), (0.01,) * 3))])}


@pytest.mark.parametrize("name", failing_scenes())
def test_a_run_that_fails_leaves_its_last_good_step(lab, name):
    scene = failing_scenes()[name]
    failed = lab.run(scene, ranks=3, status=1)
    steps = failed.summary["steps"]
    assert failed.status == "failed" and steps > 5 and f"The checkpoint is of step {steps}\n" in failed.said.stderr
    assert failed.record == lab.run(scene, change={"time.end": steps * scene["time"]["step"]}).record
    assert lab.run(scene, "--resume", into=failed, status=1).summary["steps"] == steps


def test_a_bed_that_fails_in_its_sleep_leaves_a_recent_step(lab):
    """One ball rolls on, so that not all contacts sleep."""
    spots = 2e-3 * (np.indices((8, 8, 2)).reshape(3, -1).T + 0.5)
    scene = world(plane(), sphere("ball", 1e-3, (-0.01, 0, 1e-3), velocity=(-0.1, 0, 0)), step=1e-3, steps=300,
                  particles=[spheres_at(lab, spots, 1e-3)], tiles={"size": 6e-3},
                  events=[{"at": 0.15, "set": {"bodies.ball.force": [0, 0, -1e308]}}])
    failed = lab.run(scene, ranks=3, status=1)
    assert "The checkpoint is of step 128\n" in failed.said.stderr
    shorter = lab.run(scene, change={"time.end": 0.128})
    assert shorter.steps["asleep"][-1] == len(spots) and failed.dump() == shorter.dump()


@pytest.mark.parametrize("asked, left", [([], 8), ([{"at": 0.01, "checkpoint": True}], 10)], ids=["recent", "asked_for"])
def test_a_large_bed_that_fails_leaves_a_recent_step(lab, asked, left):
    spots = 2e-3 * (np.indices((36, 36, 9)).reshape(3, -1).T + 0.5)
    scene = world(plane(), sphere("ball", 1e-3, (-0.01, 0, 1e-3)), step=1e-3, steps=30, particles=[spheres_at(lab, spots, 1e-3)],
                  solver={"sleep": False}, events=[*asked, {"at": 0.012, "set": {"bodies.ball.force": [0, 0, -1e308]}}])
    failed = lab.run(scene, ranks=3, status=1)
    assert f"The checkpoint is of step {left}\n" in failed.said.stderr
    assert failed.dump() == lab.run(scene, change={"time.end": left * 1e-3}).dump()


def test_a_run_whose_frames_outgrow_the_limit_on_files_loses_no_step(lab):
    scene = pressed_bed(count=2000, steps=30, output={"every": 0.01}, solver={"max_iterations": 5})
    path, run = lab.write(scene), Output(lab.fresh(".run"))
    line = launch_line(["run", path, "-o", run.folder], 2)
    said = subprocess.run([*line[:3], "sh", "-c", 'ulimit -f 12000; exec "$@"', "sh", *line[3:]], capture_output=True, text=True)
    assert said.returncode == 1 and said.stderr.count("ulimit -f") == 1 and run.summary["steps"] > 5
    assert lab.run(path, "--resume", into=run).summary["first_step"] > 5
    whole = lab.run(path)
    assert run.record == whole.record and run.dump("--frame", 30) == whole.dump("--frame", 30)


def test_a_kill_at_any_moment_of_a_fresh_start_leaves_a_directory_that_resumes(lab):
    old = world(solid("die", "mesh", (0, 0, 0), file=str(lab.write(binary_stl(CUBE), ".stl"))), step=0.01, steps=3,
                output={"every": 0.01})
    new = copy.deepcopy(old) | {"gravity": [0, 0, -1]}
    new["bodies"][0]["shape"]["file"] = str(lab.write(binary_stl(2 * CUBE), ".stl"))
    replaced, whole, path = lab.run(old), lab.run(new), lab.write(new)
    # A kill before the first change leaves the old run as it was.
    for moment in itertools.count(2):
        run = Output(shutil.copytree(replaced.folder, lab.fresh(".run")))
        killed = subprocess.run(launch_line(["run", path, "-o", run.folder, "--force"]), env=odd_node(kill_at=moment),
                                capture_output=True)
        if killed.returncode == 0:
            break
        assert killed.returncode == -signal.SIGKILL
        lab.run(path, "--resume", into=run)
        assert run.summary["state_hash"] == whole.summary["state_hash"] and run.text("bodies.csv") == whole.text("bodies.csv")
    assert moment > 8
