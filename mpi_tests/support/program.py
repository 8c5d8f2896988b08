"""Runs the talus program as a user does, and reads what it leaves."""
import io
import itertools
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
TALUS = os.environ.get("TALUS", str(ROOT / "build/talus"))
MPIEXEC = os.environ.get("TALUS_MPIEXEC", "mpirun")
SUSPICIOUS = "unconverged_steps", "outrun_steps", "energy_gain_steps", "deep_overlap_steps"


def launch_line(words, ranks=1):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, TALUS, *(str(word) for word in words)]


def call(*words, ranks=1, status=0, **options):
    result = subprocess.run(launch_line(words, ranks), text=True, capture_output=True, timeout=600, **options)
    assert result.returncode == status, result.stderr
    return result


def settings(changes):
    return [word for key, value in changes.items() for word in ("--set", f"{key}={json.dumps(value)}")]


def read_csv(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True, dtype=None, encoding="utf-8", ndmin=1)


def vectors(rows, prefix=""):
    return np.stack([rows[prefix + axis] for axis in "xyz"], axis=-1).astype(float)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)


def is_sanitised():
    return b"libasan" in subprocess.run(["ldd", TALUS], capture_output=True).stdout


def require_open_mpi():
    if "HYDRA" in subprocess.check_output([MPIEXEC, "--version"], text=True):
        pytest.skip("needs Open MPI's launcher")


def require_namespaces(*kinds):
    if os.geteuid() != 0 or subprocess.run(["unshare", *kinds, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs the right to create namespaces")


class Output:
    """A run's directory."""

    def __init__(self, folder):
        self.folder = Path(folder)

    @property
    def summary(self):
        return json.loads(self.text("summary.json"))

    @property
    def status(self):
        return call("status", self.folder).stdout.strip()

    @property
    def steps(self):
        return read_csv(self.text("steps.csv"))

    @property
    def rows_logged(self):
        log = self.folder / "steps.csv"
        return log.read_bytes().count(b"\n") - 1 if log.exists() else 0

    @property
    def record(self):
        """All that must not depend on the ranks or on interruptions."""
        logs = [path.read_text() for path in sorted(self.folder.glob("*.csv"))]
        return self.summary["state_hash"], *logs, self.dump()

    def text(self, name):
        return (self.folder / name).read_text()

    def dump(self, *options):
        return call("dump", self.folder, *options).stdout

    def particles(self, *options):
        return read_csv(self.dump(*options))

    def table(self, log):
        return read_csv(self.text(log))

    def joint(self, name):
        return self.body(name, "joints.csv")

    def body(self, name, log="bodies.csv"):
        rows = read_csv(self.text(log))
        return rows[rows["name"] == name]


class Lab:
    """A scratch folder for scenes and runs."""

    def __init__(self, folder, judges_physics=False):
        self.folder = folder
        self.judges_physics = judges_physics
        self.numbers = itertools.count()

    def fresh(self, suffix):
        return self.folder / f"{next(self.numbers)}{suffix}"

    def write(self, content, suffix=".yaml"):
        path = self.fresh(suffix)
        if isinstance(content, dict):
            content = json.dumps(content, indent=1, default=np.ndarray.tolist)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, scene, *options, into=None, change=None, suspect=False, **how):
        """A run whose physics is judged must be sound by its own account, unless it is meant to be `suspect`."""
        output = into or Output(self.fresh(".run"))
        path = scene if isinstance(scene, Path) else self.write(scene)
        if "TALUS_TEST_DEVICE" in os.environ:
            options += "--device", os.environ["TALUS_TEST_DEVICE"]
        output.said = call("run", path, "-o", output.folder, *settings(change or {}), *options, **how)
        if self.judges_physics and not suspect and output.said.returncode == 0:
            assert not any(output.summary[count] for count in SUSPICIOUS), output.said.stderr
        return output

    def start(self, path, output, *options, ranks=1):
        line = launch_line(["run", path, "-o", output.folder, *options], ranks)
        # As docs/running.md asks, for an mpirun that is to pass on signals.
        environment = {**os.environ, "HWLOC_COMPONENTS": "-opencl"} if ranks > 1 else None
        return subprocess.Popen(line, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def run_and_restart(self, scene, cut, **how):
        """The whole run, once it has been shown to equal one that is cut at time `cut` and changes its ranks."""
        path = self.write(scene)
        whole, part = self.run(path, **how), self.run(path, "--check-invariants", ranks=3, change={"time.end": cut}, **how)
        self.run(part.folder / "scene.yaml", "--resume", into=part, ranks=2, change={"time.end": scene["time"]["end"]}, **how)
        assert part.record == whole.record
        return whole
