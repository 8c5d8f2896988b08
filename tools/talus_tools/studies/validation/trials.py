"""Repeats a measurement over seeds, steps and tolerances, and sets its results against their bands."""
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from talus.results.run import Run
from talus_tools.program import Settings
from talus_tools.studies.study import Study

SEEDS = 1, 2, 3
DEFAULT_TOLERANCE = 0.005
Results = dict[str, float]


@dataclass
class Trial:
    study: Study
    seed: int = SEEDS[0]
    step_share: float = 1
    tolerance_share: float = 1

    def run(self, name: str, scene: str, step: float, settings: Settings) -> Run:
        solver = {"load_tolerance": DEFAULT_TOLERANCE * self.tolerance_share}
        return self.study.run(name, scene, {"seed": self.seed, "time.step": step * self.step_share, "solver": solver} | settings)


@dataclass
class Band:
    """Without bounds, a result is only reported."""
    label: str
    low: float | None = None
    high: float | None = None
    source: str = ""
    digits: int = 3


@dataclass
class Finding:
    band: Band
    by_seed: list[float]
    halved: list[float]  # the step, and then the tolerance; both with the first seed

    @property
    def mean(self) -> float:
        return float(np.mean(self.by_seed))

    @property
    def error(self) -> float:
        return float(np.std(self.by_seed, ddof=1) / len(self.by_seed)**0.5) if len(self.by_seed) > 1 else 0

    def row(self) -> str:
        band = self.band

        def shown(value: float) -> str:
            return f"{value:.{band.digits}f}"

        bounds = verdict = ""
        if band.low is not None and band.high is not None:
            bounds = f"{band.low:g} to {band.high:g}"
            verdict = "met" if band.low <= self.mean <= band.high else "**low**" if self.mean < band.low else "**high**"
        result = shown(self.mean) + (f" ± {shown(self.error)}" if len(self.by_seed) > 1 else "")
        cells = band.label, result, ", ".join(map(shown, self.halved)), ": ".join(filter(None, [band.source, bounds])), verdict
        return "| " + " | ".join(cells) + " |"


def validate(study: Study, name: str, measure: Callable[[Trial], Results], bands: dict[str, Band], *, random: bool = True,
             halves: bool = True) -> None:
    by_seed = [measure(Trial(study, seed)) for seed in (SEEDS if random else SEEDS[:1])]
    halved = [measure(Trial(study, step_share=0.5)), measure(Trial(study, tolerance_share=0.5))] if halves else []
    findings = [Finding(band, [results[key] for results in by_seed], [results[key] for results in halved])
                for key, band in bands.items()]
    (study.folder / f"{name}.findings.json").write_text(json.dumps([asdict(finding) for finding in findings]))
    for finding in findings:
        study.note(finding.row())
    write_table(study.folder)


def write_table(folder: Path) -> None:
    """Of all studies that have been run into this folder."""
    stored = [entry for path in sorted(folder.glob("*.findings.json")) for entry in json.loads(path.read_text())]
    rows = [Finding(Band(**entry["band"]), entry["by_seed"], entry["halved"]).row() for entry in stored]
    (folder / "table.md").write_text("\n".join(["| study | result | half the step, half the tolerance | band | verdict |",
                                                "| --- | --- | --- | --- | --- |", *rows, ""]))
