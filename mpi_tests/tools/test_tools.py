"""The scaling study under mpirun, the experiments, and the script that installs packages."""
import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
import yaml
from matplotlib.image import imread

from program import ROOT, TALUS, Output, call, read_csv, settings
from scenes import pressed_bed


def study(*words):
    return subprocess.run([sys.executable, ROOT / "tools/scaling.py", *map(str, words), "--talus", TALUS],
                          capture_output=True, text=True)


def test_a_strong_study_tabulates_and_plots_each_solver(lab):
    folder = lab.fresh(".study")
    words = ["strong", lab.write(pressed_bed(steps=10)), "-o", folder, "--ranks", 1, 3, "--solver", "jacobi", "apgd",
             "--set", "solver.friction=relaxed"]
    assert study(*words).returncode == 0
    table = read_csv((folder / "scaling.csv").read_text())
    assert list(table["solver"]) == ["jacobi", "jacobi", "apgd", "apgd"]
    assert table["efficiency"][1] == pytest.approx(table["seconds"][0] / table["seconds"][1] / 3)
    assert table["sweeps_per_step"][0] == table["sweeps_per_step"][1] > table["sweeps_per_step"][2]
    for column in "ghost_share", "messages", "bytes":
        assert table[column][0] == 0 < table[column][1]
    assert imread(folder / "scaling.png").std() > 0
    again = study(*words)
    assert again.returncode == 0 and again.stdout.strip() == (folder / "scaling.md").read_text().strip()


def test_a_weak_study_widens_the_scene(lab):
    folder = lab.fresh(".study")
    assert study("weak", lab.write(pressed_bed(steps=2)), "-o", folder, "--ranks", 1, 4).returncode == 0
    scene = yaml.safe_load(Output(folder / "scene-4").text("scene.yaml"))
    assert scene["particles"][0]["count"] == 2000 and scene["particles"][0]["region"]["max"] == [2, 2, 1.3]
    assert scene["bodies"][1]["position"] == [2, 0, 0] and scene["bodies"][-1]["mass"] == 1600


def test_a_study_leaves_other_files_alone(lab):
    said = study("strong", lab.write(pressed_bed()), "-o", lab.folder)
    assert said.returncode == 2 and "other files" in said.stderr


def test_an_experiment_draws_its_plots_and_states_its_findings(lab):
    folder = lab.fresh(".study")
    subprocess.run([sys.executable, ROOT / "tools/experiments.py", "friction-sets", "-o", folder, "--effort", "0.1",
                    "--talus", TALUS], check=True)
    assert 1500 < int((folder / "findings.txt").read_text().split()[1]) < 1900
    assert all(imread(folder / f"rough-{law}.png").std() > 0 for law in ("none", "box", "pyramid", "coulomb"))


def install_with(lab, user_id, sudo_status):
    """Stand-ins for the system's programs record their calls. Only the package `there` is installed."""
    programs = {"id": f"echo {user_id}", "dpkg-query": '[ "$4" = there ] && printf installed', "apt-get": 'echo "apt-get $*"',
                "sudo": f'[ {sudo_status} = 0 ] && echo sudo && "$@"'}
    for name, body in programs.items():
        (lab.folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (lab.folder / name).chmod(0o755)
    return lambda packages: subprocess.run(["bash", "-c", f"source {ROOT}/tools/setup.sh; install_missing {packages}"],
                                           env={"PATH": f"{lab.folder}:{os.defpath}"}, capture_output=True, text=True)


@pytest.mark.parametrize("user_id", [0, 1000])
def test_only_missing_packages_are_installed_and_sudo_is_for_ordinary_users(lab, user_id):
    install = install_with(lab, user_id, sudo_status=0)
    assert install("there").stdout == ""
    said = install("there absent").stdout
    assert said.endswith("install -y --no-install-recommends absent\n") and ("sudo" in said) == (user_id != 0)


def test_without_sudo_the_command_for_an_administrator_is_printed(lab):
    said = install_with(lab, 1000, sudo_status=1)("there absent")
    assert said.returncode == 1 and said.stdout == "" and "--no-install-recommends absent" in said.stderr


# Those that start from the prepared sample are run by the tests of the soil laboratory.
@pytest.mark.parametrize("scene", [path for path in sorted((ROOT / "configs").rglob("*.yaml"))
                                   if "prepare.run" not in path.read_text()], ids=lambda path: path.stem)
def test_each_shipped_scene_is_valid_and_free_of_the_usual_mistakes(scene):
    said = call("check", scene)
    assert "is valid" in said.stdout and "overlap" not in said.stderr


def test_the_forklift_carries_its_pallet(lab):
    pallet = lab.run(ROOT / "configs/forklift.yaml", change={"output.every": 0}).body("fleet.0.pallet")
    assert pallet["z"][-1] > 0.6 and pallet["y"][-1] > 2


def test_the_arch_stands_and_falls_on_either_side_of_its_least_thickness(lab):
    said = subprocess.check_output([sys.executable, ROOT / "tools/machines.py", "arch", "-o",
                                    lab.fresh(""), "--talus", TALUS], text=True)
    sunk = [float(line.split()[-1]) for line in said.splitlines()]
    assert max(sunk[:2]) < 1e-3 and min(sunk[2:]) > 1


def test_a_drum_takes_the_torque_of_its_bed(lab):
    change = {"particles.beads.count": 250, "particles.beads.shape.radius.uniform": [0.03, 0.04], "time.step": 0.01}
    run = lab.run(ROOT / "configs/drum.yaml", change=change)
    moments = [9.81 * np.sum(bed["mass"] * bed["x"]) for bed in (run.particles("--frame", frame) for frame in range(30, 81, 2))]
    assert run.body("drum")["ty"][300:].mean() == pytest.approx(np.mean(moments), rel=0.03)


@pytest.mark.parametrize("name", ["benchmark", "experiments", "lab", "machines", "plot", "render", "scaling", "scaling_model",
                                  "scene_reference", "vtp_series"])
def test_each_released_command_starts_from_any_folder(tmp_path, name):
    script = ROOT / f"tools/{name}.py"
    said = subprocess.check_output([sys.executable, script, "--help"], cwd=tmp_path, text=True)
    assert said.startswith(f"usage: {name}.py") and os.access(script, os.X_OK)


def test_each_scene_of_the_benchmark_is_valid(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    for make in importlib.import_module("talus_tools.benchmarks.scenes").SCENES.values():
        case = make(tmp_path)
        assert "is valid" in call("check", ROOT / "configs" / case.scene, *settings(case.settings)).stdout
