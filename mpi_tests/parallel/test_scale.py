"""Many ranks, two hosts, memory and messages."""
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from program import MPIEXEC, ROOT, TALUS, Output, call, is_sanitised, require_namespaces, require_open_mpi
from scenes import cuboid, grains, pen, pressed_bed, world


def stack(lab, side, layers, steps=3, **keys):
    """A resting cubic stack, in which each sphere touches six others."""
    centres = (np.indices((side, side, layers)).reshape(3, -1).T + 0.5 - [side / 2, side / 2, 0]) * 0.2
    file = lab.fresh(".csv")
    np.savetxt(file, np.c_[centres, np.full(len(centres), 0.1)], fmt="%.4f", delimiter=",", header="x,y,z,radius", comments="")
    return lab.write(world(*pen(0.1 * side), step=0.01, steps=steps, solver={"tolerance": 0, "max_iterations": 10},
                           particles=[{"name": "stack", "material": "rock", "file": str(file)}], **keys))


@pytest.mark.parametrize("ranks", [64, 16])
def test_many_ranks_agree_share_the_work_and_talk_only_to_neighbours(lab, ranks):
    path = stack(lab, 48, 16, tiles={"size": 0.8})
    one, many = lab.run(path), lab.run(path, "--check-invariants", ranks=ranks)
    assert many.record == one.record
    summary = many.summary
    assert max(summary["rank_contacts"]) < 1.2 * np.mean(summary["rank_contacts"])
    traffic = summary["iteration_traffic"]
    assert traffic["messages"] / ranks < 15 * summary["sweeps"]
    assert traffic["reductions"] <= many.steps["iterations"].sum() + 4 * summary["steps"]


def all_reduces_a_step(lab, path, **changes):
    """Outside the solves, and in the one for impulses. The difference between two runs leaves out their start and their end."""
    short, long = (lab.run(path, ranks=4, change={"time.end": end} | changes).summary for end in (0.04, 0.24))
    whole, solve, shift = ((long[kind]["reductions"] - short[kind]["reductions"]) / (long["steps"] - short["steps"])
                           for kind in ("traffic", "iteration_traffic", "separation_traffic"))
    return whole - solve - shift, solve


def test_a_step_takes_eight_all_reduces_and_a_solve_one_in_every_few_sweeps(lab):
    outside, solve = all_reduces_a_step(lab, stack(lab, 20, 8, tiles={"size": 0.8}), **{"solver.max_iterations": 80})
    assert outside <= 8 and solve < 0.6 * 80


def test_a_cloud_that_keeps_entering_new_tiles_takes_one_all_reduce_more(lab):
    cloud = grains(2000, 0.05, cuboid((0, 0, 0), (4, 4, 4)), velocity=(0, 0, -80))
    path = lab.write(world(step=0.01, steps=1, particles=[cloud], tiles={"size": 0.8, "rebalance_every": 0}))
    assert all_reduces_a_step(lab, path)[0] <= 9


@pytest.mark.parametrize("ranks", [64, 16])
def test_many_ranks_agree_on_a_falling_bed(lab, ranks):
    scene = pressed_bed(steps=6, tile=0.4)
    assert lab.run(scene, ranks=ranks).record == lab.run(scene).record


TRUE_MEMORY = pytest.mark.skipif(is_sanitised(), reason="AddressSanitizer's own memory would be measured")


def predicted_bytes(path):
    return 1e6 * float(re.search(r"memory: (\d+) MB", call("check", path).stdout)[1])


@TRUE_MEMORY
def test_memory_is_as_predicted_and_is_shared_out(lab):
    path = stack(lab, 100, 30)
    one, four = (lab.run(path, ranks=ranks).summary["peak_memory_bytes"] for ranks in (1, 4))
    assert predicted_bytes(path) == pytest.approx(one[0], rel=0.3)
    # A rank's own, and what a small share keeps. Huge pages move it by 25 MB from run to run.
    fixed = 140e6
    assert one[0] < fixed + 900 * 300000 and max(four) < fixed + 1200 * 300000 / 4


@TRUE_MEMORY
def test_the_peak_memory_is_not_that_of_the_launcher(lab):
    ballast = b"x" * 400_000_000
    assert 1e7 < lab.run(stack(lab, 4, 2)).summary["peak_memory_bytes"][0] < len(ballast) / 2


@TRUE_MEMORY
def test_memory_of_a_falling_cloud_is_as_predicted(lab):
    path = lab.write(world(*pen(8), step=0.01, steps=2, particles=[grains(150000, 0.1, cuboid((-8, -8, 0), (8, 8, 16)))]))
    assert predicted_bytes(path) == pytest.approx(lab.run(path).summary["peak_memory_bytes"][0], rel=0.3)


def test_two_hosts_agree_over_tcp(lab):
    require_open_mpi()
    require_namespaces("-n", "-m")
    if not shutil.which("ip"):
        pytest.skip("needs iproute2")
    path, run = lab.write(pressed_bed(steps=30, output={"every": 0.1})), Output(lab.fresh(".run"))
    environment = {key: value for key, value in os.environ.items() if not key.startswith("OMPI_MCA_")}
    script = ROOT / "mpi_tests/support/two_hosts.sh"
    said = subprocess.run(["unshare", "-n", "-m", script, MPIEXEC, TALUS, "run", path, "-o", run.folder],
                          env=environment, capture_output=True, text=True, timeout=300)
    assert said.returncode == 0, said.stderr
    assert int(said.stdout.split()[-1]) > 1e6, "little or nothing crossed the link"
    assert run.record == lab.run(path).record
