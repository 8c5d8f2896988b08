"""Runs and times the benchmark's cases."""
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from talus_tools.program import Settings, run_line

# Of a step, as summary.json times them.
STAGES = ["search", "narrow", "assemble", "iterate", "separate", "move", "migrate"]


@dataclass
class Case:
    """A shipped scene, with changes."""
    scene: str
    settings: Settings

    def changed(self, settings: Settings) -> "Case":
        return Case(self.scene, self.settings | settings)


@dataclass
class Timed:
    summary: Any

    def seconds(self, *stages: str) -> float:
        return float(sum(self.summary["stage_seconds"][stage] for stage in stages))

    @property
    def stepping(self) -> float:
        return float(self.summary["seconds"]["total"]) - self.seconds("setup", "output")


@dataclass
class Bench:
    talus: str
    ranks: int
    folder: Path
    device: str = "cpu"

    def run(self, case: Case, name: str = "timed.run") -> Timed:
        line = run_line(self.talus, self.ranks, case.scene, self.folder / name, {"output.every": 0} | case.settings)
        # An older build may know no devices.
        line += [] if self.device == "cpu" else ["--device", self.device]
        subprocess.run(line, check=True, capture_output=True, text=True)
        return Timed(json.loads((self.folder / name / "summary.json").read_text()))

    def fastest(self, cases: list[Case], repeats: int) -> list[Timed]:
        return fastest_in_turns([(self, case) for case in cases], repeats)


def fastest_in_turns(jobs: list[tuple[Bench, Case]], repeats: int) -> list[Timed]:
    """Taking turns keeps a slow spell of the machine from falling on one job alone, and such spells only add time."""
    turns = [[bench.run(case) for bench, case in jobs] for _ in range(repeats)]
    return [min((turn[i] for turn in turns), key=lambda timed: timed.stepping) for i in range(len(jobs))]


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    """Prints Markdown, each row as soon as it is measured."""
    for lines in ([header, ["---"] * len(header)], rows):
        for line in lines:
            print("| " + " | ".join(line) + " |", flush=True)
    print()
