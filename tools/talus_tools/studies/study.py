"""Runs shipped scenes for a study, and keeps its findings."""
import argparse
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from talus_tools.program import Settings, default_talus, run_line
from talus.results.run import Run
from talus.results.tables import Table


def mean_between(table: Table, column: str, start: float, end: float) -> float:
    return float(table[column][(table["time"] > start) & (table["time"] <= end)].mean())


def exponent(x: ArrayLike, y: ArrayLike) -> float:
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


@dataclass
class Study:
    talus: str
    folder: Path
    ranks: int

    def run(self, name: str, scene: str, settings: Settings | None = None, ranks: int | None = None) -> Run:
        folder = self.folder / f"{name}.run"
        subprocess.run(run_line(self.talus, ranks or self.ranks, scene, folder, settings or {}), check=True,
                       stdout=subprocess.DEVNULL)
        return Run(folder)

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


def run_studies(description: str | None, studies: list[Callable[[Study], None]]) -> None:
    by_name = {study.__name__.replace("_", "-"): study for study in studies}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="STUDY", help=f"any of {', '.join(by_name)}; all by default")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for the runs and findings.txt")
    parser.add_argument("--talus", default=default_talus())
    parser.add_argument("--ranks", type=int, default=1)
    options = parser.parse_args()
    for name in set(options.names) - set(by_name):
        parser.error(f"there is no study '{name}'; choose from {', '.join(by_name)}")
    options.output.mkdir(parents=True, exist_ok=True)
    for name in options.names or by_name:
        by_name[name](Study(options.talus, options.output, options.ranks))
