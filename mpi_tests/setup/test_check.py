"""What talus check counts, and that it refuses what a run refuses."""
import os
import re

import pytest

from meshes import CUBE, text_stl
from program import call
from scenes import block, cuboid, grains, plane, solid, sphere, world

ROOM = cuboid((0, 0, 0), (1, 1, 1))
HALL = cuboid((0, 0, 0), (1000, 1000, 1000))
CELL = {"min": [0, 0, 0], "max": [1, 1, 1], "periodic": ["x"]}


def scene(*bodies, **keys):
    return world(*bodies, step=0.01, steps=100, **keys)


def table(lab, row, header="x,y,z,radius", **keys):
    return {"name": "read", "material": "rock", "file": str(lab.write(f"{header}\n{row}\n", ".csv")), **keys}


def cube(lab, edge, triangles=CUBE, **keys):
    return solid("tool", "mesh", (0.5, 0.5, 0.5), {"fixed": True}, file=str(lab.write(text_stl(triangles), ".stl")), scale=edge,
                 **keys)


def earlier_run(lab):
    return str(lab.run(world(sphere("ball", 1, (0, 0, 0)), step=1, steps=0)).folder)


REFUSED = {
    "solver": (lambda lab: scene(laws={"rolling_friction": 0.01}, particles=[grains(5, 0.1, ROOM)], solver={"friction": "none"}),
               "no rolling"),
    "missing file": (lambda lab: scene(particles=[{"name": "read", "material": "rock", "file": "none.csv"}]), "none.csv"),
    "changed file": (lambda lab: scene(particles=[table(lab, "0,0,0,1", hash="crc32:00000000")]), "has changed"),
    "bad row": (lambda lab: scene(particles=[table(lab, "0,0,0,-1")]), "radius"),
    "no earlier run": (lambda lab: scene(particles=[{"name": "old", "material": "rock", "from": "."}]), "no checkpoint"),
    "no earlier body": (lambda lab: scene({"name": "bell", "material": "rock", "shape": {"type": "sphere", "radius": 1},
                                           "from": earlier_run(lab)}), "no entry 'bell'"),
    "cell for placed": (lambda lab: scene(particles=[grains(1, 0.3, ROOM)], domain=CELL), "two of the largest"),
    "cell for read": (lambda lab: scene(particles=[table(lab, "0.5,0.5,0.5,0.3")], domain=CELL), "two of the largest"),
    "far cell": (lambda lab: scene(particles=[grains(1, 1e-9, ROOM)], domain=CELL), "a million tiles"),
    "event": (lambda lab: scene(sphere("ball", 1, (0, 0, 0)),
                                events=[{"at": 0.5, "set": {"bodies.ball.drive": {"velocity": [1, 0, 0]}}}]), "moves every axis"),
    "events at time 0": (lambda lab: scene(particles=[grains(5, 0.1, ROOM)], events=[
        {"at": 0, "set": {"materials.rock.rolling_friction": 0.01}}, {"at": 0, "set": {"solver.friction": "none"}}]),
        "no rolling"),
    "servo": (lambda lab: scene(plane("lid", stress=1), particles=[grains(5, 0.1, ROOM)]), "nothing bounds"),
    "jam": (lambda lab: scene(particles=[grains(140, 0.1, ROOM)]), "too small for 'grains'"),
    "jam of two": (lambda lab: scene(particles=[grains(80, 0.1, ROOM), grains(80, 0.1, ROOM, "more")]), "too small for"),
    "under the floor": (lambda lab: scene(plane(at=(0, 0, 2)), particles=[grains(1, 0.1, ROOM)]), "too small for"),
    "in a boulder": (lambda lab: scene(particles=[table(lab, "0.5,0.5,0.5,0.9"), grains(1, 0.1, ROOM)]), "too small for"),
    "narrow gap": (lambda lab: scene(cube(lab, 0.9, solid=True), particles=[grains(2, 0.1, ROOM)]), "too small for"),
    "too many to try": (lambda lab: scene(block("slab", (3, 3, 1.6), (0, 0, 0), fixed=True),
                                          particles=[grains(500000, 0.005, ROOM)]), "too small for"),
    "tiles": (lambda lab: scene(particles=[grains(5, 0.1, ROOM)], tiles={"size": 0.001}), "too many tiles")}


@pytest.mark.parametrize("case", REFUSED)
def test_what_a_run_refuses_at_its_start_is_refused(lab, case):
    build, words = REFUSED[case]
    path = lab.write(build(lab))
    checked = call("check", path, status=2)
    assert words in checked.stderr and checked.stderr.count("\n") == 1 and checked.stdout == ""
    assert words in lab.run(path, status=2).said.stderr


@pytest.mark.parametrize("row", ["0,0,0,0.1,1e9", "0,0,0,1e4,0"], ids=["fast", "large"])
def test_what_fails_in_the_first_search_is_refused(lab, row):
    path = lab.write(scene(particles=[table(lab, row, "x,y,z,radius,vx")], tiles={"size": 1}))
    assert "sweeps too many tiles" in call("check", path, status=2, ranks=2).stderr
    assert "sweeps too many tiles" in lab.run(path, status=1).said.stderr


def figures(lab, content, **how):
    said = call("check", lab.write(content), **how).stdout
    return {key: int(value) for key, value in re.findall(r"^([a-z ]+): (\d+)", said, re.MULTILINE)}


@pytest.mark.parametrize("keys, poured", [({}, 50), ({"start": 0.2, "stop": 0.6}, 20), ({"count": 7}, 7), ({"start": 2}, 0)])
def test_a_pour_counts_as_what_the_run_ends_with(lab, keys, poured):
    feed = {"name": "feed", "material": "rock", "shape": {"type": "sphere", "radius": 0.05}, "region": ROOM, "rate": 50, **keys}
    content = scene(particles=[grains(3, 0.05, ROOM), feed])
    assert figures(lab, content)["particles"] == lab.run(content).summary["particles"] == 3 + poured


def test_poured_particles_take_the_memory_and_the_ranks_of_placed_ones(lab):
    placed, poured = (figures(lab, world(step=1, steps=1000, particles=[grains(10 ** 6, 0.1, HALL, **keys)]))
                      for keys in ({}, {"rate": 2000}))
    assert placed["memory"] > 800
    assert [poured[key] for key in ("memory", "useful ranks")] == [placed[key] for key in ("memory", "useful ranks")]


@pytest.mark.parametrize("source", ["file", "from"])
def test_shapes_that_are_read_take_the_memory_of_placed_ones(lab, source):
    bricks = {"type": "box", "size": (0.1, 0.1, 0.1)}
    placed = world(step=1, steps=0, gravity=(0, 0, 0), particles=[grains(5000, bricks, cuboid((0, 0, 0), (9, 9, 9)))])
    run = lab.run(placed)
    path = run.folder if source == "from" else lab.write(run.dump(), ".csv")
    read = placed | {"particles": [{"name": "read", "material": "rock", "shape": bricks, source: str(path)}]}
    assert figures(lab, read)["memory"] >= figures(lab, placed)["memory"] > figures(lab, scene())["memory"] + 20


def test_a_login_node_checks_a_run_for_a_device_that_it_lacks(lab, tmp_path):
    bare = {"env": job(MEM_PER_NODE=1024)["env"] | {"OCL_ICD_VENDORS": str(tmp_path)}}
    path = lab.write(world(step=1, steps=1000, particles=[grains(10 ** 6, 0.1, HALL)]))
    assert "device" not in call("check", path, **bare).stdout.replace(str(path), "")
    assert "where SLURM grants" in call("check", path, "--device", "gpu", status=2, **bare).stderr
    assert "did you mean 'gpu'" in call("check", path, "--device", "gup", status=2).stderr
    serial = lab.write(scene(solver={"type": "gauss-seidel"}))
    assert "cannot run on a device" in call("check", serial, "--device", "gpu", status=2).stderr


def test_each_mesh_s_extent_is_printed(lab):
    path = lab.write(text_stl(CUBE * [10, 20, 30]), ".stl")
    parts = [{"shape": {"type": "mesh", "file": str(path), "scale": 0.001}, "position": (0, 0, 1)}]
    content = scene(cube(lab, 2, CUBE[1:]), solid("arm", "compound", (5, 0, 0), parts=parts),
                    particles=[grains(1, {"type": "hull", "file": str(path), "scale": 0.01}, ROOM)])
    said = call("check", lab.write(content)).stdout
    assert "of 'tool', extent 2 x 2 x 2 about (0.5, 0.5, 0.5), 11 triangles, open\n" in said
    assert f"mesh: {path.name} of 'arm', extent 0.01 x 0.02 x 0.03 about (5, 0, 1), 12 triangles, closed\n" in said
    assert f"hull: {path.name} of 'grains', extent 0.1 x 0.2 x 0.3" in said


def job(**variables):
    outside = {key: value for key, value in os.environ.items() if not key.startswith("SLURM_")}
    return {"env": outside | {f"SLURM_{key}": str(value) for key, value in variables.items()}}


@pytest.mark.parametrize("variables", [
    {"MEM_PER_NODE": 1024}, {"MEM_PER_CPU": 1024}, {"MEM_PER_CPU": 256, "CPUS_ON_NODE": 4},
    {"MEM_PER_CPU": 512, "CPUS_PER_TASK": 2}, {"MEM_PER_GPU": 512, "GPUS_ON_NODE": 2}], ids=" ".join)
def test_slurm_s_grant_bounds_the_memory(lab, variables):
    large, small = (lab.write(scene(particles=[grains(count, 0.1, HALL)])) for count in (3 * 10 ** 6, 10 ** 6))
    for said in call("check", large, status=2, **job(**variables)), lab.run(large, status=2, **job(**variables)).said:
        assert "where SLURM grants 1.07 GB" in said.stderr
    assert call("check", small, **job(**variables)).stderr == ""


def test_a_pour_is_refused_for_its_memory_only_if_nothing_can_leave(lab):
    feed = grains(10 ** 7, 0.1, HALL, rate=10)
    endless = world(step=1, steps=10 ** 6, gravity=(0, 0, 0), particles=[feed])
    assert "with those poured" in lab.run(endless, status=2, **job(MEM_PER_CPU=1024)).said.stderr
    drained = endless | {"sinks": [{"name": "drain", "region": ROOM}]}
    assert "if all poured particles stay" in call("check", lab.write(drained), **job(MEM_PER_CPU=1024)).stderr


def test_a_login_node_checks_a_scene_that_it_could_not_run(lab):
    said = call("check", lab.write(scene(particles=[grains(10 ** 10, 0.1, HALL)])), **job())
    assert "particles: 10000000000\nplacement: not tried" in said.stdout and "a run here would be refused" in said.stderr
