"""Runs scenes, solves their exported problems, and draws the histories."""
import csv
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from matplotlib.figure import Figure

CONFIGS = Path(__file__).resolve().parent.parent / "configs"
Columns = dict[str, list[float]]
Settings = dict[str, Any]


def read_columns(path: Path, name: str | None = None) -> Columns:
    with open(path) as file:
        rows = [row for row in csv.DictReader(file) if row.pop("name", None) == name]
    return {column: [float(row[column]) for row in rows] for column in rows[0]}


def first_reaching(history: Columns, column: str, level: float, cost: str) -> float:
    """The cost at which a column first falls to a level; infinite if it never does."""
    return next((spent for spent, value in zip(history[cost], history[column]) if value <= level), float("inf"))


def as_options(settings: Settings) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={json.dumps(value)}")]


@dataclass
class Bench:
    talus: str
    folder: Path
    effort: float  # scales every count of iterations
    findings: list[str] = field(default_factory=list)

    def call(self, *words: object) -> None:
        """Status 3 only says that a solve used all its iterations, as most here are meant to."""
        done = subprocess.run([self.talus, *map(str, words)], capture_output=True, text=True)
        if done.returncode not in (0, 3):
            raise RuntimeError(done.stderr.strip())

    def note(self, finding: str) -> None:
        print(finding, flush=True)
        self.findings.append(finding)

    def run(self, name: str, scene: str, settings: Settings, *options: object) -> Path:
        folder = self.folder / f"{name}.run"
        self.call("run", CONFIGS / scene, "-o", folder, "--force", *as_options({"output.every": 0} | settings), *options)
        return folder

    def problem(self, name: str, settled: Path, slab_mass: float | None = None) -> Path:
        """Exports the step that follows a run's last. Its own solve is of no interest, and is cut short."""
        scene = yaml.safe_load((settled / "scene.yaml").read_text())
        source = {"from": str(settled.resolve())}
        for index, body in enumerate(scene["bodies"]):
            if not body["fixed"]:
                scene["bodies"][index] = {key: body[key] for key in ("name", "shape", "material")} | source
                scene["bodies"][index]["mass"] = slab_mass or body["mass"]
        particles = [{key: entry[key] for key in ("name", "material")} | source for entry in scene["particles"]]
        settings = {"bodies": scene["bodies"], "particles": particles, "time.end": scene["time"]["step"],
                    "solver": {"max_iterations": 100}}
        return self.run(name, str(settled.resolve() / "scene.yaml"), settings, "--export-problem", 1) / "problem-1.h5"

    def iterations(self, count: int) -> int:
        return max(round(self.effort * count), 2)

    def reference(self, problem: Path, law: str) -> Path:
        path = problem.with_name(f"tight-{law}.h5")
        self.call("solve", problem, "--friction", law, "--tolerance", 1e-8, "--max-iterations", self.iterations(20000),
                  "-o", path)
        return path

    def history(self, problem: Path, solver: str, law: str, iterations: int, reference: Path | None = None,
                **settings: object) -> Columns:
        path = problem.with_name("-".join([solver, law, *(f"{key}={value}" for key, value in settings.items())]) + ".csv")
        self.call("solve", problem, "--solver", solver, "--friction", law, "--tolerance", 1e-6, "--max-iterations",
                  self.iterations(iterations), "--history", path, *as_options(settings),
                  *(["--reference", reference] if reference else []))
        return read_columns(path)

    def draw(self, name: str, histories: dict[str, Columns]) -> None:
        measures = [column for column in ("residual", "velocity_error") if all(column in one for one in histories.values())]
        figure = Figure(figsize=(12, 4.5 * len(measures)), layout="constrained")
        figure.suptitle(name)
        for row, measure in zip(figure.subplots(len(measures), 2, squeeze=False), measures):
            for axes, cost in zip(row, ("sweeps", "seconds")):
                for label, history in histories.items():
                    axes.loglog(history[cost], history[measure], label=label, linewidth=1)
                axes.set(xlabel=cost, ylabel=measure.replace("_", " "))
        figure.axes[0].legend()
        figure.savefig(self.folder / f"{name}.png", dpi=100)

    def draw_lines(self, name: str, labels: tuple[str, str], lines: dict[str, tuple[list[float], list[float]]],
                   scale: str = "linear") -> None:
        figure = Figure(figsize=(7, 4.5), layout="constrained")
        axes = figure.subplots()
        for label, (x, y) in lines.items():
            axes.plot(x, y, label=label)
        axes.set(title=name, xlabel=labels[0], ylabel=labels[1], xscale=scale, yscale=scale)
        axes.legend()
        figure.savefig(self.folder / f"{name}.png", dpi=100)
