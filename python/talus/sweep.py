"""One scene at many values of its keys, each a run of its own in one folder."""
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talus.errors import Error, InputError
from talus.results.run import Run
from talus.results.tables import Table
from talus.scenes import Scene, as_yaml

Settings = Mapping[str, Any]
PLAN = "sweep.json"
# Runs of Open MPI 4 share a folder unless this names one, and of two that make or remove it at once, one fails.
SESSION_FOLDER = "OMPI_MCA_orte_top_session_dir"


def grid(values: Mapping[str, Sequence[Any]]) -> list[Settings]:
    """Every combination. The last key varies fastest."""
    return [dict(zip(values, chosen)) for chosen in itertools.product(*values.values())]


def sample(ranges: Mapping[str, tuple[float, float]], count: int, seed: int = 1) -> list[Settings]:
    """A Latin hypercube: each key's range is cut into `count` strata, and each of them is used once."""
    from scipy.stats import qmc
    points = qmc.scale(qmc.LatinHypercube(len(ranges), seed=seed).random(count), *zip(*ranges.values()))
    return [dict(zip(ranges, point)) for point in points.tolist()]


def as_column(values: list[Any]) -> NDArray[Any]:
    """A setting may be a list or a map, and some cases may lack it."""
    if len({type(value) is str for value in values}) == 1 and all(map(np.isscalar, values)):
        return np.array(values)
    return np.fromiter(values, object)


class Sweep:
    def __init__(self, scene: Scene, folder: str | Path, cases: Sequence[Settings]) -> None:
        """A folder that has the same sweep goes on with it. Cases may be added at the end."""
        self.folder, self.cases = Path(folder).resolve(), list(cases)
        plan = json.loads(as_yaml({"scene": scene if isinstance(scene, Mapping) else Path(scene).resolve(), "cases": self.cases}))
        path = self.folder / PLAN
        earlier = json.loads(path.read_bytes()) if path.exists() else plan
        if earlier["scene"] != plan["scene"] or earlier["cases"] != plan["cases"][:len(earlier["cases"])]:
            raise InputError(f"{self.folder} has a sweep of another scene, or with other cases; choose a new folder")
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps(plan | {"cwd": os.getcwd()}, indent=1), encoding="utf-8")
        draft.replace(path)

    def directory(self, number: int) -> Path:
        return self.folder / f"{number}.run"

    def unfinished(self) -> list[int]:
        return [number for number in range(len(self.cases))
                if not (self.directory(number) / "summary.json").exists()
                or Run(self.directory(number)).summary["status"] != "finished"]

    def _command(self) -> list[str]:
        return ["env", f"PYTHONPATH={Path(__file__).resolve().parents[1]}", sys.executable, "-m", "talus.sweep_case",
                str(self.folder)]

    def run(self, jobs: int = 1, ranks: int = 1) -> "Sweep":
        """Runs or resumes the unfinished cases, `jobs` at a time. One that fails does not hold up the others."""
        launcher = ["mpirun", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []

        def run_case(number: int) -> str:
            with tempfile.TemporaryDirectory() as session:
                # os.environ lacks what an MPI in this process has set, which would tie the child to it.
                done = subprocess.run([*launcher, *self._command(), str(number)], env=os.environ | {SESSION_FOLDER: session},
                                      stderr=subprocess.PIPE, text=True)
            if done.returncode == 0:
                sys.stderr.write(done.stderr)
            return f"case {number}: {done.stderr.strip() or 'it was killed'}" if done.returncode else ""

        with ThreadPoolExecutor(jobs) as pool:
            failures = [failure for failure in pool.map(run_case, self.unfinished()) if failure]
        if failures:
            raise Error("\n".join(failures))
        return self

    def submit(self, *options: str, launcher: str = "mpirun") -> str | None:
        """Submits the unfinished cases as one SLURM array, with those `options` of sbatch. Returns the job's id."""
        if not self.unfinished():
            return None
        script = (f'#!/bin/sh\nexport {SESSION_FOLDER}="$(mktemp -u)"\n'
                  f'exec {launcher} {shlex.join(self._command())} "$SLURM_ARRAY_TASK_ID"\n')
        done = subprocess.run(["sbatch", "--parsable", "--array=" + ",".join(map(str, self.unfinished())),
                               f"--output={self.folder}/%a.out", *options], input=script, capture_output=True, text=True,
                              env=os.environ)
        if done.returncode:
            raise Error(done.stderr.strip())
        return done.stdout.strip()

    def table(self, results: Callable[[Run], Mapping[str, float]]) -> Table:
        """A row for each finished case: its number, its settings, and what `results` makes of its run."""
        unfinished = set(self.unfinished())
        rows = [dict[str, Any](case=number) | dict(case) | dict(results(Run(self.directory(number))))
                for number, case in enumerate(self.cases) if number not in unfinished]
        columns = dict.fromkeys(column for row in rows for column in row)
        return {column: as_column([row.get(column, np.nan) for row in rows]) for column in columns}
