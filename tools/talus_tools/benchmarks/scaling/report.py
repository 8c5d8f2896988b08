"""Turns the summaries of a scaling study into a table and a plot."""
import csv
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from talus_tools.benchmarks.bench import STAGES
from talus.results.run import Run

PANELS = {"speed_up": "speed-up", "efficiency": "efficiency", "imbalance": "most contacts on a rank / mean",
          "ghost_share": "ghosts / owned bodies", "messages": "messages, for a rank and an iteration",
          "bytes": "bytes, for a rank and an iteration", "sweeps_per_step": "sweeps in a step"}


@dataclass
class Measurement:
    solver: str
    values: dict[str, float]


def measure(folder: Path) -> Measurement:
    """Set-up and output are left out of `seconds`, because a long run does not notice them."""
    summary = Run(folder).summary
    ranks, stages, traffic = summary["ranks"], summary["stage_seconds"], summary["iteration_traffic"]
    iterations, steps = max(summary["iterations"], 1), max(summary["steps"], 1)
    values = {"ranks": ranks, "particles": summary["particles"], "contacts": summary["contacts"],
              "seconds": sum(stages[stage] for stage in STAGES), "speed_up": 1, "efficiency": 1,
              "imbalance": max(summary["rank_contacts"]) * ranks / max(summary["contacts"], 1),
              "ghost_share": sum(summary["rank_ghosts"]) / max(sum(summary["rank_bodies"]), 1),
              "messages": traffic["messages"] / ranks / iterations, "bytes": traffic["bytes"] / ranks / iterations,
              "reductions": traffic["reductions"] / iterations, "sweeps_per_step": summary["sweeps"] / steps,
              "ns_per_update": 1e9 * stages["iterate"] * ranks / max(summary["contact_updates"], 1)}
    return Measurement(summary["solver"], values | stages)


def add_speed_up(study: list[Measurement], kind: str) -> None:
    first = study[0].values
    for values in (run.values for run in study):
        growth = values["ranks"] / first["ranks"]
        values["speed_up"] = first["seconds"] / max(values["seconds"], 1e-9) * (growth if kind == "weak" else 1)
        values["efficiency"] = values["speed_up"] / growth


def draw(studies: list[list[Measurement]], title: str, path: Path) -> None:
    figure = Figure(figsize=(15, 7.5), layout="constrained")
    figure.suptitle(title)
    stage_axes, *other_axes = figure.subplots(2, 4).flat
    ranks = [run.values["ranks"] for run in studies[0]]
    for stage in STAGES:
        stage_axes.plot(ranks, [run.values[stage] for run in studies[0]], "o-", label=stage)
    stage_axes.set(title=f"seconds in each stage, {studies[0][0].solver}", yscale="log")
    for axes, (column, label) in zip(other_axes, PANELS.items()):
        for study in studies:
            axes.plot(ranks, [run.values[column] for run in study], "o-", label=study[0].solver)
        axes.set_title(label)
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    for axes in figure.axes:
        axes.set(xscale="log", xlabel="ranks")
        axes.set_xticks(ranks, [f"{count:g}" for count in ranks])
        axes.set_xticks([], minor=True)
    stage_axes.legend()
    other_axes[0].legend()
    figure.savefig(path, dpi=100)


def write_report(studies: list[list[Measurement]], kind: str, folder: Path) -> str:
    """Returns the table, as Markdown."""
    for study in studies:
        add_speed_up(study, kind)
    runs = [run for study in studies for run in study]
    header = ["solver", *runs[0].values]
    with open(folder / "scaling.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *([run.solver, *run.values.values()] for run in runs)])
    rows = [[run.solver, *(f"{value:.0f}" if value >= 100 else f"{value:.3g}" for value in run.values.values())] for run in runs]
    table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
    (folder / "scaling.md").write_text(table)
    draw(studies, f"{kind} scaling", folder / "scaling.png")
    return table
