"""Sweeps, and the examples of the manual's page on Python."""
import os
import re
import socket
import sys

import pytest
from pytest import approx

from manual import blocks
from program import ROOT
from scenes import GRAVITY, block, plane, world
from scripts import PACKAGE, python, script

SLIDE = world(plane(), block("box", (0.2, 0.2, 0.1), (0, 0, 0.05), velocity=(1, 0, 0)), step=1e-3, steps=600)
SWEEP = """
    def stop(run):
        return {"distance": run.body("box")["x"][-1]}
    cases = talus.grid({"materials.rock.friction": [0.2, 0.4], "bodies.box.velocity": [(1, 0, 0)]})
"""


def test_a_sweep_goes_on_where_it_was_and_gives_one_table(lab):
    table = script(lab, SWEEP + """
    with talus.Simulation(scene, "sweep/1.run", settings=cases[1]) as cut:
        cut.step(100)
    sweep = talus.Sweep(scene, "sweep", cases)
    assert sweep.unfinished() == [0, 1] and sweep.run(jobs=2).unfinished() == []
    assert talus.open("sweep/1.run").summary["first_step"] == 100
    with pytest.raises(talus.InputError, match="other cases"):
        talus.Sweep(scene, "sweep", cases[::-1])
    more = talus.sample({"materials.rock.friction": (0.3, 0.6)}, 3)
    sweep = talus.Sweep(scene, "sweep", [*cases, {"materials.rock.fricton": 1}, *more])
    with pytest.raises(talus.Error, match="case 2: .*did you mean 'friction'"):
        sweep.run(ranks=2)
    answer = sweep.table(stop)""", SLIDE)
    assert table["case"] == [0, 1, 3, 4, 5]
    assert sorted(int(10 * friction) for friction in table["materials.rock.friction"][2:]) == [3, 4, 5]
    assert table["distance"] == approx([1 / (2 * friction * GRAVITY) for friction in table["materials.rock.friction"]], rel=0.02)


def without_shared_session_folder(lab):
    """Cases that start together fail now and then if they share Open MPI's folder. Here they always would."""
    (lab.folder / f"ompi.{socket.gethostname().split('.')[0]}.{os.getuid()}").touch()
    return {"OMPI_MCA_orte_tmpdir_base": str(lab.folder)}


@pytest.mark.parametrize("ranks", [1, 2])
def test_cases_that_run_at_once_share_no_session_folder(lab, ranks):
    assert script(lab, SWEEP + f"""
    os.environ.update({without_shared_session_folder(lab)})
    answer = talus.Sweep(scene, "sweep", cases).run(jobs=2, ranks={ranks}).unfinished()""", SLIDE) == []


def test_a_sweep_runs_as_a_slurm_array(lab, cluster):
    script(lab, SWEEP + "    talus.Sweep(scene, 'sweep', cases)", SLIDE)
    submit = ("import json, os, talus; os.chdir({!r}); plan = json.load(open('sweep/sweep.json'));"
              "print(talus.Sweep(plan['scene'], 'sweep', plan['cases']).submit('--ntasks=1', '--partition=chosen'))")
    environment = PACKAGE | without_shared_session_folder(lab)
    job = cluster.call("env", *(f"{key}={value}" for key, value in environment.items()), sys.executable, "-c",
                       submit.format(str(lab.folder)))
    cluster.drain()
    said = [log.read_text() for log in lab.folder.glob("sweep/*.out")]
    assert [state for *_, state in cluster.jobs_since(int(job))] == ["COMPLETED"] * 2, said
    distances = script(lab, SWEEP + "    answer = talus.Sweep(scene, 'sweep', cases).table(stop)['distance']", SLIDE)
    assert distances == approx([1 / (0.4 * GRAVITY), 1 / (0.8 * GRAVITY)], rel=0.02)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_of_a_page_run_one_after_another(lab, page):
    examples = [text for _, text in blocks(ROOT / page, "python")]
    assert examples and python(lab.write("\n".join(examples), ".py"), cwd=lab.folder).stdout


def test_a_bed_fluidises_at_the_velocity_that_ergun_gives(lab):
    said = python(ROOT / "docs/examples/fluidised_bed.py", cwd=lab.folder).stdout
    found, ergun = map(float, re.search(r"fluidises at ([\d.]+) m/s; Ergun gives ([\d.]+) m/s", said).groups())
    assert 0.3 < ergun < 0.7 and found == approx(ergun, rel=0.03)


def test_the_calibration_finds_laws_that_give_the_measured_heap(lab):
    said = python(ROOT / "docs/examples/calibration.py", cwd=lab.folder).stdout
    angle, density = map(float, re.search(r"runs with them give ([\d.]+) degrees and ([\d.]+) kg", said).groups())
    assert angle == approx(30, abs=3) and density == approx(1440, rel=0.02)
