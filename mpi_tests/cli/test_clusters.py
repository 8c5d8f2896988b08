"""Other people's launchers, drivers, MPI builds and file systems."""
import os
import shlex
import signal
import subprocess

import pytest

from odd_node import odd_node
from program import MPIEXEC, ROOT, TALUS, Lab, Output, call, require_open_mpi
from scenes import pressed_bed

BED = pressed_bed(count=300, steps=8, output={"every": 0.02})
ENDLESS = pressed_bed(count=300, steps=3000)
RANK = "${PMIX_RANK:-$PMI_RANK}"
# Open MPI as it comes, and as if it had been built without ROMIO.
LAYERS = {"chosen": {}, "ompio": {"OMPI_MCA_io": "ompio"}}
on_each_layer = pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("plain")).run(BED)


def assert_same_files(run, plain):
    assert run.record == plain.record and run.dump("--frame", 3) == plain.dump("--frame", 3)


def farm(*words):
    return subprocess.run([MPIEXEC, *map(str, words)], capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM])
def test_a_signal_outlives_a_driver_that_takes_the_handlers_as_mpi_starts(lab, number):
    run = lab.run(ENDLESS, env=odd_node(signal_in_mpi=number))
    assert run.status == "stopped" and run.summary["steps"] == 1


def test_a_signal_that_comes_during_metis_stops_the_run(lab):
    run = lab.run(ENDLESS, ranks=2, env=odd_node(signal_in_metis=True))
    assert run.status == "stopped" and run.summary["steps"] == 1 and min(run.summary["rank_bodies"]) > 100


@on_each_layer
@pytest.mark.parametrize("name", ["at-12:30.run", "nfs:x.run", "/".join(["long" * 25] * 3)], ids=["colon", "prefix", "long"])
def test_any_name_of_a_directory_will_do(lab, plain, layer, name):
    call("run", lab.write(BED), "-o", name, ranks=2, env=os.environ | layer, cwd=lab.folder)
    assert_same_files(Output(lab.folder / name), plain)


def test_an_mpi_without_romio_is_not_told_to_leave_out_its_only_layer(lab, plain):
    others = ",".join(f"romio{version}" for version in (314, 321, 341))
    settings = lab.write(f"io = ^{others}\n", ".conf")
    assert_same_files(lab.run(BED, ranks=2, env=os.environ | {"OMPI_MCA_mca_base_param_files": str(settings)}), plain)


@pytest.mark.parametrize("layer, nfs", [("chosen", False), ("chosen", True), ("ompio", False)])
def test_a_run_goes_on_without_locks(lab, plain, layer, nfs):
    how = {"ranks": 3, "env": odd_node(no_locks=True, nfs=nfs) | LAYERS[layer]}
    run = lab.run(BED, change={"time.end": 0.05}, **how)
    assert run.said.stderr.count("has no locks") == 1
    assert_same_files(lab.run(BED, "--resume", into=run, **how), plain)


@on_each_layer
@pytest.mark.parametrize("frames", [0, 0.01])
def test_a_write_that_fails_on_one_rank_is_never_passed_over(lab, layer, frames):
    scene = pressed_bed(count=2000, steps=2, output={"every": frames})
    run = lab.run(scene, change={"time.end": 0})
    before = run.dump()
    lab.run(scene, "--resume", into=run, ranks=3, status=1, env=odd_node(quota=100000) | layer)
    assert "cannot write this file" in run.said.stderr and run.dump() == before
    assert lab.run(scene, "--resume", into=run).record == lab.run(scene).record


@on_each_layer
def test_a_rank_that_cannot_write_is_found_before_the_first_step(lab, layer):
    run = lab.run(ENDLESS, ranks=2, status=1, env=odd_node(quota=1) | layer)
    assert "cannot write this file" in run.said.stderr and not (run.folder / "steps.csv").exists()


def test_a_checkpoints_name_that_is_taken_is_found_before_the_first_step(lab):
    run = Output(lab.fresh(".run"))
    (run.folder / "checkpoint.h5.part").mkdir(parents=True)
    assert lab.run(ENDLESS, into=run, ranks=2, status=1).said.stderr.count("cannot write") == 1 and run.rows_logged == 0


def test_a_directory_that_the_ranks_do_not_share_is_found_before_the_first_step(lab):
    nodes = [lab.fresh(".node"), lab.fresh(".node")]
    for node in nodes:
        node.mkdir()
    task = [TALUS, "run", lab.write(ENDLESS), "-o", "local.run"]
    said = farm("-n", 1, "--wdir", nodes[0], *task, ":", "-n", 1, "--wdir", nodes[1], *task)
    assert said.returncode == 1 and said.stderr.count("rank 1 does not see") == 1


def test_output_beyond_a_limit_on_file_size_is_reported(lab, plain):
    line = f"ulimit -f 100; exec {shlex.join([TALUS, 'dump', str(plain.folder)])} > {lab.fresh('.csv')}"
    said = farm("-n", 1, "sh", "-c", line)
    assert said.returncode == 1 and "cannot write all" in said.stderr


@pytest.mark.parametrize("shell, start", [("sh", ""), ("sh", "exec"), ("bash", "")])
def test_each_task_of_a_farm_does_its_own_work(plain, shell, start):
    if start:
        require_open_mpi()
    said = farm("-n", 3, shell, "-c", f"{start} {TALUS} dump {plain.folder} --frame {RANK}")
    assert sum(map(len, (plain.dump("--frame", frame) for frame in range(3)))) == len(said.stdout)


def test_a_launcher_with_two_command_lines_runs_both(plain):
    require_open_mpi()
    assert farm("-n", 1, TALUS, "status", plain.folder, ":", "-n", 1, TALUS, "status", "nowhere").returncode == 2


def test_a_launcher_with_one_command_line_prints_once(plain):
    assert call("status", plain.folder, ranks=3).stdout == "finished\n"


@pytest.mark.parametrize("words", [f"check {RANK}.yaml", f"run 0.yaml -o {RANK}.run", f"solve {RANK}.h5"])
def test_tasks_that_would_be_ranks_of_one_job_are_refused(lab, words):
    lab.write(BED), lab.write(BED)
    said = farm("-n", 2, "--wdir", lab.folder, "sh", "-c", f"{TALUS} {words}")
    assert said.returncode == 2 and said.stderr.count("differs between ranks") == 1


@pytest.mark.parametrize("time, seconds", [("30", 1800), ("59:30", 3570), ("2:03:04", 7384), ("100:00:00", 360000),
                                           ("1-12", 129600), ("1-12:05", 129900), ("1-12:05:50", 129950)])
def test_a_wall_time_means_what_it_does_to_slurm(lab, time, seconds):
    for spent, status in (seconds - 25, "finished"), (seconds, "stopped"):
        run = lab.run(pressed_bed(count=20, steps=3), "--max-wall-time", time, env=odd_node(seconds_spent=spent))
        assert run.summary["status"] == status


def test_a_wall_time_may_be_unlimited(lab):
    assert lab.run(BED, "--max-wall-time", "UNLIMITED", env=odd_node(seconds_spent=10 ** 8)).summary["status"] == "finished"


@pytest.mark.parametrize("time", ["0", "0:00", "1:", ":1", "1:2:3:4", "1-", "1-2-3", "1:2-3", "1.5", "+1", "1h"])
def test_a_wall_time_that_slurm_would_not_take_is_refused(time):
    assert "D-HH:MM" in call("run", "a.yaml", "--max-wall-time", time, status=2).stderr


def test_a_chain_does_not_wait_again_for_what_its_first_job_waited_for(lab):
    for name, line in {"srun": "", "talus": "echo stopped", "sbatch": r'printf "%s\n" "$@"'}.items():
        lab.write(f"#!/bin/sh\n{line}\n").rename(lab.folder / name).chmod(0o755)
    lasting = ["--ntasks=4", "-t", "30", "--deadline=now+9days", "--wait-all-nodes=1", "--bb=x"]
    once = ["--dependency=afterok:1", "--dep", "singleton", "-d", "afterany:2", "-dafter:3", "--begin=16:00", "--begin", "noon",
            "-b", "now+60", "--hold", "-W", "--chdir=below"]
    environment = os.environ | {"PATH": f"{lab.folder}:{os.environ['PATH']}", "TALUS": "talus",
                                "TALUS_JOBSCRIPTS": str(ROOT / "jobscripts"),
                                "TALUS_SBATCH_OPTIONS": "\n".join([*once[:5], *lasting, *once[5:]])}
    job = ROOT / "jobscripts/chain.sbatch"
    said = subprocess.check_output(["bash", job, "a.yaml", "a.run"], env=environment, text=True, cwd=lab.folder)
    assert said.splitlines() == [*lasting, str(job), "a.yaml", "a.run"]
