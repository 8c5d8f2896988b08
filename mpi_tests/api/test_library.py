"""The C API, through the examples and through the program in host/, whose cases also check things themselves."""
import os
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from meshes import CUBE, text_stl
from program import MPIEXEC, ROOT, TALUS, Output, require_open_mpi, vectors
from scenes import DENSITY, GRAVITY, TIGHT, block, cuboid, grains, joint, pen, plane, pressed_bed, sphere, world

BUILD = Path(TALUS).parent
ENERGY = [{"name": "balance", "type": "energy"}]


def launch(program, *words, ranks=1, **environment):
    line = [*([MPIEXEC, "-n", str(ranks)] if ranks > 1 else []), BUILD / program, *map(str, words)]
    said = subprocess.run(line, text=True, capture_output=True, timeout=300, env={**os.environ, **environment})
    assert said.returncode == 0, said.stderr
    return said.stdout


def host(lab, case, scene, *words, into=None, **how):
    run = into or Output(lab.fresh(".run"))
    launch("mpi_tests/host", case, lab.write(scene), run.folder, *words, **how)
    return run


def figures(text):
    return {name: float(value) for name, value in map(str.split, text.splitlines())}


def workshop(steps=24):
    """A paddle on a motor stirs bouncing grains under a slab, which is so large that every rank has it."""
    paddle, slab = block("paddle", (0.8, 0.1, 0.2), (0, 0, 0.15)), block("slab", (1.9, 1.9, 0.1), (0, 0, 0.56), mass=30)
    joints = [joint("axle", "revolute", "paddle", "world", point=[0, 0, 0], axis=[0, 0, 1], motor={"speed": -1, "max_force": 20}),
              joint("rail", "prismatic", "slab", "world", axis=[0, 0, 1])]
    return world(*pen(1), paddle, slab, step=0.01, steps=steps, joints=joints, laws={"restitution": 0.5}, tiles={"size": 0.6},
                 particles=[grains(150, 0.09, cuboid((-1, -1, 0), (1, 1, 0.5)))], measures=ENERGY,
                 events=[{"name": "ease", "at": 0.06, "set": {"materials.rock.friction": 0.2}}])


def test_the_controller_finds_the_torque_that_holds_the_arm():
    said = launch("examples/controller")
    assert figures(said) == pytest.approx({"angle": np.pi / 3, "torque": 2 * GRAVITY * 0.5 * np.sin(np.pi / 3)}, rel=1e-6)
    assert launch("examples/controller", ranks=2) == said


def test_beads_in_sheared_oil_sink_at_stokes_speed_and_turn_with_it(lab):
    alone, spread = Output(lab.fresh(".run")), Output(lab.fresh(".run"))
    said = figures(launch("examples/drag", alone.folder))
    assert said == pytest.approx({"sinking": 2 * (2500 - 900) * GRAVITY * 0.002 ** 2 / (9 * 0.4), "turning": 0.25}, rel=1e-6)
    beads = alone.particles()
    assert beads["vx"] == pytest.approx(0.5 * beads["y"], rel=1e-6)
    launch("examples/drag", spread.folder, ranks=3)
    assert spread.record == alone.record and min(spread.summary["rank_bodies"]) > 0


def test_simulations_on_split_communicators_do_not_disturb_each_other(lab):
    """One rank stays out, and each of the others steps two at once. Two of the three solve through PETSc."""
    scenes = [lab.write(pressed_bed(count=150, steps=12, **keys))
              for keys in ({"seed": 2}, {"solver": {"type": "apgd"}}, {"seed": 3, "solver": {"type": "spg"}})]
    runs = [Output(lab.fresh(".run")) for _ in scenes]
    words = [word for scene, run in zip(scenes, runs) for word in (scene, run.folder)]
    launch("mpi_tests/host", "split", *words, ranks=4, HOST_SPARE="1")
    assert [run.summary["ranks"] for run in runs] == [2, 1, 3]
    for scene, run in zip(scenes, runs):
        assert run.record == lab.run(scene).record


@pytest.fixture
def german(lab):
    """The environment of a locale with a decimal comma."""
    folder = lab.fresh(".locales")
    folder.mkdir()
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("needs the package locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE"}


def test_a_built_scene_is_the_scene_that_a_file_would_give_whatever_the_locale(lab, german):
    mesh, particles = lab.write(text_stl(CUBE), ".stl"), lab.write("x,y,z,radius\n-3.5,0,0.5,0.25\n", ".csv")
    shapes = {"ball": {"type": "sphere", "radius": 0.25}, "box": {"type": "box", "size": [0.5, 0.25, 0.75]},
              "drum": {"type": "cylinder", "radius": 0.25, "height": 0.5},
              "pill": {"type": "capsule", "radius": 0.25, "height": 0.5},
              "floor": {"type": "plane", "normal": [0, 0, 1]}, "rock": {"type": "mesh", "file": str(mesh)}}
    extras = {"ball": {"mass": 2.5}, "floor": {"position": [0, 0, 0]}, "rock": {"fixed": True},
              "box": {"mass": 7.5, "velocity": [0, 0.5, 0], "angular_velocity": [0.5, 0, 0], "orientation": [0, 0, 1, 0]}}
    point, axis = {"point": [1.5, 0, 0]}, {"axis": [0, 0, 1]}
    scene = {"time": {"step": 0.01, "end": 0.1}, "gravity": [0, 0.5, -9],
             "materials": {"glass": {"density": 1200, "friction": 0.25, "restitution": 0.5}},
             "bodies": [{"name": name, "material": "glass", "shape": shape, "position": [2 + 2 * i, 0, 2 + 2 * i],
                         **extras.get(name, {})} for i, (name, shape) in enumerate(shapes.items())],
             "joints": [joint("hinge", "revolute", "ball", "world", **point, **axis, motor={"speed": 0.5, "max_force": 100}),
                        joint("slider", "prismatic", "drum", "world", **axis),
                        joint("sleeve", "cylindrical", "pill", "world", **point, **axis),
                        joint("socket", "ball", "box", "world", **point), joint("weld", "fixed", "pill", "drum")],
             "particles": [grains(60, 0.1, cuboid((-0.5, 0, 0), (1, 1, 1)), "placed", material="glass", velocity=[0, 0, -2]),
                           {"name": "read", "material": "glass", "file": str(particles)}]}
    built, written = Output(lab.fresh(".run")), lab.run(scene)
    launch("mpi_tests/host", "build", built.folder, mesh, particles, ranks=2, **german)
    assert built.text("scene.yaml") == written.text("scene.yaml") and built.record == written.record


def test_the_ranks_read_each_body_and_contact_once_also_after_a_restart(lab):
    def read(kind):
        return [line for part in run.folder.glob(f"{kind}-*.txt") for line in part.read_text().splitlines()]

    scene, run = pressed_bed(count=200, steps=30, laws={"rolling_friction": 0.1}), Output(lab.fresh(".run"))
    for ranks in (3, 2):
        host(lab, "read", scene, into=run, ranks=ranks, HOST_PETSC="1")
        assert sorted(line[2:] + ",rock" for line in read("bodies") if line[0] == "1") == sorted(run.dump().splitlines()[1:])
        names = [line.split(",")[-1] for line in read("bodies") if line[0] == "0"]
        assert sorted(names) == sorted(body["name"] for body in scene["bodies"])
        contacts = [",".join(line.split(",")[:6]) for line in run.dump("--contacts").splitlines()[1:]]
        assert sorted(read("contacts")) == sorted(contacts) and len(contacts) > 100
        floor, = set(read("floor"))
        assert np.array(floor.split(",")[1:], float) == pytest.approx(vectors(run.body("floor"), "f")[-1], rel=1e-12)
        for part in run.folder.glob("*.txt"):
            part.unlink()


def test_a_force_in_proportion_to_mass_acts_as_gravity_does(lab):
    """Also in bounces, where the laws must tell this step's force from the speed of approach."""
    laws = {"restitution": 0.7, "restitution_threshold": 0.2}
    balls = "x,y,z,radius\n" + "".join(f"{x},0,{z},0.1\n" for x in range(6) for z in (0.2 + 0.01 * x, 0.7))
    scene = world(plane(), step=0.01, steps=60, laws=laws, solver=TIGHT, tiles={"size": 0.25},
                  particles=[{"name": "balls", "material": "rock", "file": str(lab.write(balls, ".csv"))}])
    fallen = lab.run(scene).particles()
    pushed = host(lab, "push", {**scene, "gravity": [0, 0, 0]}, -GRAVITY, 0, 0, ranks=3).particles()
    assert pushed["z"] == pytest.approx(fallen["z"], abs=1e-7) and pushed["vz"] == pytest.approx(fallen["vz"], abs=1e-6)


def test_a_torque_spins_up_a_shaped_particle_and_is_booked_as_work(lab):
    size, torque, lift, time = np.array([0.2, 0.3, 0.4]), 0.5, 3, 0.2
    bricks = grains(1, {"type": "box", "size": size}, cuboid((0, 0, 0), (1, 1, 1)), orientation=[1, 0, 0, 0])
    run = host(lab, "push", world(sphere("far", 0.1, (9, 9, 9), fixed=True), step=0.01, steps=20, gravity=[0, 0, 0],
                                  particles=[bricks], measures=[{**ENERGY[0], "every": 0.01}]), lift, 0, torque)
    mass = DENSITY * size.prod()
    inertia = mass * (size[0] ** 2 + size[1] ** 2) / 12
    brick, = run.particles()
    assert [brick["vz"], brick["wz"]] == pytest.approx([lift * time, torque * time / inertia], rel=1e-9)
    gained = mass * (lift * time) ** 2 / 2 + (torque * time) ** 2 / inertia / 2
    assert run.table("energy.csv")["work"][-1] == pytest.approx(gained, rel=1e-9)


def test_feedback_gives_the_same_bits_on_any_ranks_and_after_a_restart(lab):
    whole, part = host(lab, "steer", workshop(), 99), host(lab, "steer", workshop(), 13, ranks=3)
    assert part.status == "stopped" and part.summary["steps"] == 13
    assert host(lab, "steer", workshop(), 99, into=part, ranks=2).record == whole.record
    energy = whole.table("energy.csv")
    assert np.abs(energy["imbalance"]).max() < 1e-9 * np.abs(energy["potential"]).max()


def test_a_motor_is_the_programs_for_one_step_and_then_the_scenes_again(lab):
    scene = workshop(steps=5)
    scene["bodies"][-2]["mass"] = 0.01
    scene["particles"][0]["count"] = 0
    axle = host(lab, "steer", scene, 99).joint("axle")
    asked = 1 - axle["position"][0] - 0.1 * axle["speed"][0] + 1e-4 * (axle["fz"][0] + axle["tz"][0])
    assert axle["speed"][[0, 1, 4]] == pytest.approx([-1, asked, -1], rel=1e-3)


def test_a_checkpoint_that_mpi_lost_part_of_does_not_replace_the_last(lab):
    """The losses strike the ids, the velocities and the contacts' impulses. ROMIO, which MPICH has, reports its own."""
    require_open_mpi()
    scene = pressed_bed(count=200, steps=12)
    run = host(lab, "lossy", scene, 0, 4, 13, ranks=2)
    with h5py.File(run.folder / "checkpoint.h5") as file:
        assert file.attrs["step"] == 5
    assert run.status == "failed" and not list(run.folder.glob("checkpoint.h5.*"))
    assert lab.run(scene, "--resume", into=run).record == lab.run(scene).record


def test_mistakes_are_reported_and_end_nothing(lab):
    launch("mpi_tests/host", "misuse", lab.write(workshop(steps=3)), ranks=2)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_programs_own_problem_has_coulombs_answer(ranks):
    launch("mpi_tests/host", "solve", ranks=ranks)


def symbols(path, *options):
    return [line.split() for line in subprocess.check_output(["nm", *options, path], text=True).splitlines()]


def test_the_library_exports_what_its_headers_declare_and_the_manual_names_it_all():
    headers = "".join(path.read_text() for path in (ROOT / "include/talus").glob("*.h"))
    declared = set(re.findall(r"^TALUS_API [^(]*\b(\w+)\(", headers, re.MULTILINE))
    assert {name for _, _, name in symbols(BUILD / "libtalus.so", "--dynamic", "--defined-only")} == declared
    assert declared <= set(re.findall(r"\w+", (ROOT / "docs/library.md").read_text()))


def test_the_library_neither_exits_nor_keeps_variables():
    objects = list((BUILD / "CMakeFiles/talus_core.dir").rglob("*.o"))
    table = subprocess.check_output(["objdump", "--syms", *objects], text=True)
    assert len(objects) > 100 and not re.findall(r"\*UND\*.* _?exit$", table, re.MULTILINE)
    assert not re.findall(r" O \.t?(?:bss|data)(?!\.rel\.ro|.*__odr_asan).*", table)
