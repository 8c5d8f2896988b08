"""Input beyond the limits is refused before memory is spent on it, and names stay plain text."""
import csv
import io
import json
import os
import resource
import shutil
import struct
import subprocess

import h5py
import numpy as np
import pytest
import yaml

from fclib_files import write_problem
from program import ROOT, TALUS, Output, call, is_sanitised
from scenes import block, cuboid, grains, joint, solid, sphere, world

MEMORY_CAP = 400 * 2 ** 20


def refusal(*words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    # AddressSanitizer sets terabytes aside, and cannot start under a cap.
    result = call(*words, status=2, preexec_fn=None if is_sanitised() else cap)
    assert result.stderr.count("\n") == 1 and result.stdout == ""
    return result.stderr


BOMB = "- &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(f"- &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(12))
BEYOND = {"repeat over 4000000 values": BOMB, "at most 32 levels": "[" * 10 ** 7,
          "at most 1000 keys": "".join(f"k{i}: 1\n" for i in range(10 ** 5)),
          "at most 10000 anchors": "".join(f"- &a{i} 1\n" for i in range(10 ** 5)),
          "over 10000 bytes": "x,y,z,radius\n" + "0,0,0,1\n" * 10 ** 5}


@pytest.mark.parametrize("words", BEYOND)
def test_a_scene_beyond_a_limit(lab, words):
    assert words in refusal("check", lab.write(BEYOND[words]))


def test_aliases_and_merges_within_the_limits_work(lab):
    run = lab.run(lab.write("time: {step: 1, end: 0}\nmaterials:\n  a: &a {density: 1, friction: 0.1}\n"
                            "  b: &b {friction: 0.2, <<: *a}\n  c: {<<: [*b, *a], density: 3}\n  d: *a\n"))
    materials = yaml.safe_load(run.text("scene.yaml"))["materials"].values()
    assert [(one["density"], one["friction"]) for one in materials] == [(1, 0.1), (1, 0.2), (3, 0.2), (1, 0.1)]


def test_an_anchor_may_be_merged_where_it_stands_and_be_given_again(lab):
    text = """time: {step: 1, end: 0}
materials:
  a: {<<: &base {density: &heavy 7, friction: 0.1}, friction: 0.2}
  b: *base
  &label c: &base {density: *heavy, friction: 0.3}
  d: {<<: [&first {friction: 0.4}, *base]}
  e: {<<: *first, density: &heavy 9}
  f: {density: *heavy, friction: 0}
bodies: [{name: *label, material: *label, shape: {type: sphere, radius: 1}}]
"""
    resolved = yaml.safe_load(lab.run(lab.write(text)).text("scene.yaml"))
    assert [(one["density"], one["friction"]) for one in resolved["materials"].values()] == [
        (7, 0.2), (7, 0.1), (7, 0.3), (7, 0.4), (9, 0.4), (9, 0)]
    assert [(one["name"], one["material"]) for one in resolved["bodies"]] == [("c", "c")]


@pytest.mark.parametrize("count", [63, 64, 65, 128, 200])
def test_long_lists_are_written_whole_and_give_the_same_run(lab, count):
    """They are written in parts. Boxes of one size share their faces, so there are more sizes than are remembered."""
    sizes = [[0.1 + 0.01 * (i % 3), 0.1, 0.1 + 0.001 * (i // 9)] for i in range(count)]
    scene = world(*(block(f"b{i}", size, (i + 0.3, 0, 0)) for i, size in enumerate(sizes)), step=0.01, steps=4,
                  joints=[joint(f"j{i}", "ball", f"b{i}", "world", point=(i, 0, 0)) for i in range(count)])
    run = lab.run_and_restart(scene, cut=0.02)
    resolved = yaml.safe_load(run.text("scene.yaml"))
    assert [(one["name"], one["shape"]["size"]) for one in resolved["bodies"]] == [
        (f"b{i}", size) for i, size in enumerate(sizes)]
    assert [one["name"] for one in resolved["joints"]] == [f"j{i}" for i in range(count)]
    assert lab.run(run.folder / "scene.yaml").text("bodies.csv") == run.text("bodies.csv")


def test_meshes_and_particle_files_beyond_a_limit(lab):
    def mesh(path):
        return lab.write(world(solid("wall", "mesh", (0, 0, 0), {"fixed": True}, file=path.name), step=1, steps=1))
    claim, huge = lab.write(bytes(80) + struct.pack("<I", 4 * 10 ** 9) + bytes(50), ".stl"), lab.write(b"", ".stl")
    os.truncate(huge, 1_500_000_000)
    assert "should hold 4000000000 triangles" in refusal("check", mesh(claim))
    assert "at most 1 GB" in refusal("check", mesh(huge))
    for path, words in (huge, "a zero byte"), (lab.write("x,y,z,radius\n" + "0," * 10 ** 6), ":2: this line has over"):
        scene = world(step=1, steps=1, particles=[{"name": "bed", "material": "rock", "file": path.name}])
        assert words in refusal("check", lab.write(scene))


def claim_rows(file, name, rows):
    """The dataset gets that length, but only its first chunk is in the file."""
    kept = file[name][:1]
    del file[name]
    file.create_dataset(name, (rows, *kept.shape[1:]), kept.dtype, chunks=(64, *kept.shape[1:]))[:1] = kept


@pytest.mark.parametrize("name, rows, words", [("vectors/mu", 4 * 10 ** 8, "does not hold them"),
                                               ("W/x", 5 * 10 ** 9, "too large"), ("vectors/q", 2 * 10 ** 9, "it must have 3")])
def test_an_fclib_file_that_claims_billions(lab, name, rows, words):
    path = write_problem(lab.fresh(".h5"), {"W": np.eye(3)}, {"q": [-1, 0, 0], "mu": [0.5]})
    with h5py.File(path, "r+") as file:
        claim_rows(file, f"fclib_local/{name}", rows)
    assert words in refusal("solve", path)


def test_a_checkpoint_and_a_frame_that_claim_billions(lab):
    scene = lab.write(world(step=1, steps=1, output={"every": 1}, particles=[grains(5, 0.1, cuboid((0, 0, 0), (2, 2, 2)))]))
    run, rows = lab.run(scene), 5 * 10 ** 9
    with h5py.File(run.folder / "frames.vtkhdf", "r+") as file:
        file["VTKHDF/NumberOfPoints"][0] = rows
        for name in "Points", *(f"PointData/{name}" for name in file["VTKHDF/PointData"]):
            claim_rows(file, f"VTKHDF/{name}", rows)
    with h5py.File(run.folder / "checkpoint.h5", "r+") as file:
        file.attrs["body_count"] = rows
        for name in list(file["bodies"]):
            claim_rows(file, f"bodies/{name}", rows)
    assert "damaged" in refusal("dump", run.folder, "--frame", 0)
    assert "corrupted" in refusal("dump", run.folder)
    assert "corrupted" in refusal("run", scene, "-o", run.folder, "--resume")


NAMES = ['=HYPERLINK("x","y")', 'a,b "c"', "-x wall; $(touch made) `id`", "@sum", "'tis", "+1\tné"]


def as_cell(name):
    return name if name[0].isalpha() else "'" + name


def column(text, name):
    rows = list(csv.DictReader(io.StringIO(text)))
    assert all(None not in row and None not in row.values() for row in rows)
    return list(dict.fromkeys(row[name] for row in rows))


def oddly_named():
    region = cuboid((0, 0, 0), (4, 4, 4))
    return world(*(sphere(name, 1, (9 + 3 * i, 0, 0), material=name) for i, name in enumerate(NAMES)), step=0.01, steps=4,
                 materials={name: {"density": 1, "friction": 0} for name in NAMES},
                 joints=[joint(name, "ball", name, "world", point=(0, 0, 0)) for name in NAMES],
                 particles=[grains(1, 0.1, region, name + "s", material=name) for name in NAMES],
                 measures=[{"name": name, "type": "region", "region": region, "every": 0.01} for name in NAMES],
                 events=[{"name": name, "at": 0.01, "set": {f"materials.{name}.restitution": 0.1}} for name in NAMES])


def test_names_stay_plain_text_in_every_file(lab):
    run = lab.run_and_restart(oddly_named(), cut=0.02)
    cells, dump = [as_cell(name) for name in NAMES], run.dump()
    for log in "bodies.csv", "joints.csv", "regions.csv", "events.csv":
        assert column(run.text(log), "name") == cells
    assert column(dump, "material") == cells and column(dump, "group") == [cell + "s" for cell in cells]
    assert list(yaml.safe_load(run.text("scene.yaml"))["materials"]) == NAMES
    assert json.loads(run.text("summary.json"))["particles"] == len(NAMES)
    again = world(step=1, steps=0, particles=[{"name": "all", "material": "rock", "file": lab.write(dump, ".csv").name}])
    assert column(lab.run(again).dump(), "x") == column(dump, "x")


def test_names_stay_plain_text_through_the_job_scripts(lab):
    """Stand-ins for sbatch and srun run the job at once, with the words that they were given."""
    stand_ins = {"srun": 'exec "$@"', "sbatch": 'while [[ $1 == -* ]]; do echo "$1"; shift; done; exec bash "$@"'}
    for name, body in stand_ins.items():
        (lab.folder / name).write_text(f"#!/bin/bash\n{body}\n")
        (lab.folder / name).chmod(0o755)
    name = NAMES[0] + NAMES[2]
    shutil.copy(lab.write(oddly_named()), lab.folder / f"{name}.yaml")
    environment = {**os.environ, "PATH": f"{lab.folder}:{os.environ['PATH']}", "TALUS": TALUS, "SLURM_ARRAY_TASK_ID": "1"}
    key = f"bodies.{NAMES[0]}.mass"
    for job, words, folder in ("sweep", [key, "7"], f"{name}/1"), ("chain", ["--set", f"{key}=7"], name):
        line = [ROOT / "jobscripts/submit.sh", f"--job-name={name}", f"{job}.sbatch", f"{name}.yaml", name, *words]
        result = subprocess.run(line, cwd=lab.folder, env=environment, text=True, capture_output=True, timeout=600)
        assert result.returncode == 0 and result.stdout.startswith(f"--job-name={name}\n"), result.stderr
        assert yaml.safe_load(Output(lab.folder / folder).text("scene.yaml"))["bodies"][0]["mass"] == 7
    assert not (lab.folder / "made").exists()


def test_a_scene_runs_and_resumes_in_a_folder_whose_name_is_not_utf_8(lab):
    folder = lab.folder / os.fsdecode("größe".encode("latin-1"))
    folder.mkdir()
    (folder / "bed.csv").write_text("x,y,z,radius\n0,0,0,1\n")
    scene = lab.write(world(step=1, steps=1, particles=[{"name": "bed", "material": "rock", "file": "bed.csv"}]))
    scene = scene.rename(folder / "bed.yaml")
    run = lab.run(scene, errors="replace")
    assert lab.run(scene, "--resume", into=run, change={"time.end": 2}, errors="replace").summary["steps"] == 2
