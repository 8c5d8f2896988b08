"""Kills, full disks and directories that cannot be written."""
import contextlib
import os
import random
import shlex
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest

from program import Output, launch_line, require_namespaces, wait_for
from scenes import pressed_bed


def count_frames(run):
    with h5py.File(run.folder / "frames.vtkhdf", locking=False) as file:
        return file["VTKHDF/Steps"].attrs["NSteps"]


def family(pid):
    """Children come before their parents."""
    children = [int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]
    return [*(member for child in children for member in family(child)), pid]


def kill_ranks(job):
    """Killing mpirun alone would let its ranks go on for a while."""
    for pid in family(job.pid):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    job.wait()


def checkpointed_step(run):
    try:
        with h5py.File(run.folder / "checkpoint.h5", locking=False) as file:
            return file.attrs["step"]
    except FileNotFoundError:
        return 0


def test_twenty_kills_at_random_moments_lose_nothing(lab):
    """Frames and checkpoints are so frequent that most kills strike while one is being written."""
    path = lab.write(pressed_bed(count=200, steps=10 ** 6, output={"every": 0.01}, checkpoint={"every": 0.02}))
    run, chance = Output(lab.fresh(".run")), random.Random(1)
    last_frames = {}
    for _ in range(20):
        before = checkpointed_step(run)
        job = lab.start(path, run, "--resume", ranks=chance.choice([1, 1, 2, 3]))
        try:
            wait_for(lambda: checkpointed_step(run) > before or job.poll() is not None)
            time.sleep(chance.uniform(0, 0.08))
            assert job.poll() is None
        finally:
            kill_ranks(job)
        wait_for(lambda: run.status == "failed")
        last = count_frames(run) - 1
        assert last >= checkpointed_step(run)
        last_frames[last] = run.dump("--frame", last)
    end = {"time.end": 0.01 * (max(last_frames) + 3)}
    whole = lab.run(path, change=end)
    assert lab.run(path, "--resume", into=run, change=end).record == whole.record
    assert count_frames(run) == count_frames(whole)
    for number, text in last_frames.items():
        assert text == run.dump("--frame", number) == whole.dump("--frame", number)


def on_small_disk(lab, script, size):
    """Runs shell lines with a tmpfs at $disk, and keeps a copy of the run that they leave there."""
    require_namespaces("-m")
    disk, kept = lab.fresh(".disk"), Output(lab.fresh(".run"))
    disk.mkdir()
    lines = f'disk={disk}; mount -t tmpfs -o size={size} none $disk\n{script}\ns=$?; cp -r $disk/run {kept.folder}; exit $s'
    kept.said = subprocess.run(["unshare", "-m", "sh", "-c", lines], capture_output=True, text=True, timeout=300)
    return kept


def shell_run(path, *options, ranks=3):
    return shlex.join(launch_line(["run", path, *options], ranks)) + " -o $disk/run"


@pytest.mark.parametrize("frames", [0, 0.01])
def test_a_full_disk_fails_the_run_and_keeps_the_last_checkpoint(lab, frames):
    path = lab.write(pressed_bed(steps=30, output={"every": frames}, checkpoint={"every": 0.05}))
    fill = "head -c $(($(df -k --output=avail $disk | tail -1) - 100))k /dev/zero > $disk/filler"
    run = on_small_disk(lab, f"{shell_run(path, '--set', 'time.end=0.1')} && {fill}\n{shell_run(path, '--resume')}", "4m")
    assert run.said.returncode == 1 and run.said.stderr.count("no space is left") == 1
    assert run.summary["status"] == "failed" and checkpointed_step(run) == 10
    assert lab.run(path, "--resume", into=run).record == lab.run(path).record


def test_a_limit_on_file_size_ends_the_job_at_its_start_and_keeps_the_last_checkpoint(lab):
    path = lab.write(pressed_bed(count=60000, steps=2))
    run = lab.run(path, change={"time.end": 0})
    before = run.dump()
    line = launch_line(["run", path, "-o", run.folder, "--resume"], 3)
    limited = [*line[:3], "sh", "-c", "ulimit -f 12000; exec \"$@\"", "sh", *line[3:]]
    said = subprocess.run(limited, capture_output=True, text=True, timeout=300)
    assert said.returncode == 1 and said.stderr.count("ulimit -f") == 1 and run.rows_logged == 0
    assert run.dump() == before and run.status == "failed"


def test_a_read_only_directory_is_a_clear_failure(lab):
    path = lab.write(pressed_bed(count=50, steps=4))
    script = f"{shell_run(path, '--set', 'time.end=0.02')} && mount -o remount,ro $disk\n{shell_run(path, '--resume')}"
    run = on_small_disk(lab, script, "4m")
    assert run.said.returncode == 1 and run.said.stderr.count("Read-only file system") == 1
    assert checkpointed_step(run) == 2


def test_a_directory_that_cannot_be_made_is_a_clear_failure(lab):
    path = lab.write(pressed_bed(count=50))
    assert lab.run(path, into=Output(path / "run"), ranks=2, status=1).said.stderr.count("cannot write") == 1
