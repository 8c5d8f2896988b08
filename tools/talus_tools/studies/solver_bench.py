"""Runs scenes, solves their exported problems, and draws the histories."""
import copy
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from talus_tools.program import CONFIGS, Settings, as_options
from talus.results.run import Run
from talus.results.tables import Table, read_table

# Only some methods have the faster sweeps, which would blur what is compared here.
SAME_FOOTING: dict[str, object] = {"double_only": True}


def first_reaching(history: Table, column: str, level: float, cost: str) -> float:
    """The cost at which a column first falls to a level; infinite if it never does."""
    return next((float(spent) for spent, value in zip(history[cost], history[column]) if value <= level), float("inf"))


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

    def run(self, name: str, scene: str, settings: Settings, *options: object) -> Run:
        folder = self.folder / f"{name}.run"
        self.call("run", CONFIGS / scene, "-o", folder, "--force", *as_options({"output.every": 0} | settings), *options)
        return Run(folder)

    def problem(self, name: str, settled: Run, slab_mass: float | None = None) -> Path:
        """Exports the step that follows a run's last. Its own solve is of no interest, and is cut short."""
        scene = copy.deepcopy(settled.scene)
        source = {"from": str(settled.folder.resolve())}
        for index, body in enumerate(scene["bodies"]):
            if not body["fixed"]:
                scene["bodies"][index] = {key: body[key] for key in ("name", "shape", "material")} | source
                scene["bodies"][index]["mass"] = slab_mass or body["mass"]
        particles = [{key: entry[key] for key in ("name", "material")} | source for entry in scene["particles"]]
        settings = {"bodies": scene["bodies"], "particles": particles, "time.end": scene["time"]["step"],
                    "solver": {"max_iterations": 100}}
        return self.run(name, str(settled.path("scene.yaml").resolve()), settings, "--export-problem", 1).path("problem-1.h5")

    def iterations(self, count: int) -> int:
        return max(round(self.effort * count), 2)

    def reference(self, problem: Path, law: str) -> Path:
        path = problem.with_name(f"tight-{law}.h5")
        self.call("solve", problem, "--friction", law, "--tolerance", 1e-8, "--max-iterations", self.iterations(20000),
                  "-o", path)
        return path

    def history(self, problem: Path, solver: str, law: str, iterations: int, reference: Path | None = None,
                **settings: object) -> Table:
        path = problem.with_name("-".join([solver, law, *(f"{key}={value}" for key, value in settings.items())]) + ".csv")
        self.call("solve", problem, "--solver", solver, "--friction", law, "--tolerance", 1e-6, "--max-iterations",
                  self.iterations(iterations), "--history", path, *as_options(SAME_FOOTING | settings),
                  *(["--reference", reference] if reference else []))
        return read_table(path)

    def draw(self, name: str, histories: dict[str, Table]) -> None:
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

    def draw_lines(self, name: str, labels: tuple[str, str], lines: dict[str, tuple[Any, Any]],
                   scale: str = "linear") -> None:
        figure = Figure(figsize=(7, 4.5), layout="constrained")
        axes = figure.subplots()
        for label, (x, y) in lines.items():
            axes.plot(x, y, label=label)
        axes.set(title=name, xlabel=labels[0], ylabel=labels[1], xscale=scale, yscale=scale)
        axes.legend()
        figure.savefig(self.folder / f"{name}.png", dpi=100)
