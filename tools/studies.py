"""What the scripts that run the shipped scenes share."""
import argparse
import csv
import io
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from experiments_bench import CONFIGS as CONFIGS
from experiments_bench import Settings, as_options

Array = NDArray[np.float64]
Table = dict[str, Array]
WORDS = ("name", "group", "material")


def table_of(text: str, name: str | None = None) -> Table:
    rows = [row for row in csv.DictReader(io.StringIO(text)) if name is None or row["name"] == name]
    return {column: np.array([float(row[column]) for row in rows]) for column in rows[0] if column not in WORDS}


def mean_between(table: Table, column: str, start: float, end: float) -> float:
    return float(table[column][(table["time"] > start) & (table["time"] <= end)].mean())


@dataclass
class Run:
    talus: str
    folder: Path

    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    def step_seconds(self) -> float:
        seconds = self.summary()["seconds"]
        return float((seconds["total"] - seconds["setup"] - seconds["output"]) / self.summary()["steps"])

    def table(self, file: str, name: str | None = None) -> Table:
        return table_of((self.folder / file).read_text(), name)

    def body(self, name: str) -> Table:
        return self.table("bodies.csv", name)

    def joint(self, name: str) -> Table:
        return self.table("joints.csv", name)

    def particles(self, frame: int | None = None) -> Table:
        options = [] if frame is None else ["--frame", str(frame)]
        return table_of(subprocess.check_output([self.talus, "dump", self.folder, *options], text=True))


@dataclass
class Study:
    talus: str
    folder: Path
    ranks: int

    def run(self, name: str, scene: str, settings: Settings | None = None, ranks: int | None = None) -> Run:
        folder, count = self.folder / f"{name}.run", ranks or self.ranks
        launcher = ["mpirun", "-n", str(count)] if count > 1 else []
        words = ["run", str(CONFIGS / scene), "-o", str(folder), "--force", *as_options(settings or {})]
        subprocess.run([*launcher, self.talus, *words], check=True, stdout=subprocess.DEVNULL)
        return Run(self.talus, folder)

    def plot(self, name: str, x_label: str, y_label: str, lines: dict[str, tuple[Any, Any]]) -> None:
        """Lines whose label begins with "measured" are drawn as points."""
        figure = Figure(figsize=(4.2, 3), layout="constrained")
        axes = figure.subplots()
        for label, (x, y) in lines.items():
            axes.plot(x, y, ("o" if len(x) < 30 else ".") if label.startswith("measured") else "-", label=label)
        axes.set(title=name, xlabel=x_label, ylabel=y_label)
        axes.legend(fontsize="small")
        figure.savefig(self.folder / f"{name}.png", dpi=80)

    def note(self, finding: str) -> None:
        print(finding, flush=True)
        with open(self.folder / "findings.txt", "a") as file:
            print(finding, file=file)


def main(description: str | None, studies: list[Callable[[Study], None]]) -> None:
    by_name = {study.__name__.replace("_", "-"): study for study in studies}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="STUDY", help=f"any of {', '.join(by_name)}; all by default")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for the runs and findings.txt")
    parser.add_argument("--talus", default=str(CONFIGS.parent / "build/talus"))
    parser.add_argument("--ranks", type=int, default=1)
    options = parser.parse_args()
    for name in set(options.names) - set(by_name):
        parser.error(f"there is no study '{name}'; choose from {', '.join(by_name)}")
    options.output.mkdir(parents=True, exist_ok=True)
    for name in options.names or by_name:
        by_name[name](Study(options.talus, options.output, options.ranks))
