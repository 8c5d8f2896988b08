#!/usr/bin/env python3
"""Draws a run's report on one page: convergence, overlap, energy, forces, measurements and time by stage."""
import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from talus_run import Array, Run, RunError, Table, rows_of, vectors

MOST_LINES = 8
COLUMNS = 3
Lines = dict[str, tuple[Array, Array]]


@dataclass
class Panel:
    title: str
    lines: Lines
    x_label: str = "time"
    logarithmic: bool = False
    marks: Lines = field(default_factory=dict)


def over_time(table: Table, *columns: str) -> Lines:
    return {column.replace("_", " "): (table["time"], table[column]) for column in columns}


def flagged(steps: Table, flags: NDArray[np.bool_], column: str, label: str) -> Lines:
    return {label: (steps["time"][flags], steps[column][flags])} if flags.any() else {}


def solver_panels(run: Run, steps: Table) -> Iterator[Panel]:
    tolerance = run.scene["solver"]["tolerance"]
    residual = over_time(steps, "residual")
    # With a tolerance of 0 every step runs all its iterations, and none is meant to converge.
    missed = flagged(steps, steps["converged"] == 0, "residual", "unconverged") if tolerance > 0 else {}
    if tolerance > 0:
        residual["tolerance"] = (steps["time"], np.full(len(steps["time"]), tolerance))
    yield Panel("residual", residual, logarithmic=True, marks=missed)
    yield Panel("sweeps in a step", over_time(steps, "sweeps", "overlap_sweeps"))
    yield Panel("largest overlap", {"overlap": (steps["time"], steps["max_overlap"])},
                marks=flagged(steps, steps["outrun"] == 1, "max_overlap", "outran the search"))
    yield Panel("counts", over_time(steps, "contacts", "particles"))


def energy_panels(run: Run, steps: Table) -> Iterator[Panel]:
    yield Panel("kinetic energy", over_time(steps, "kinetic_energy"), logarithmic=True)
    for name, book in run.tables("energy.csv").items():
        yield Panel(f"{name}: energy balance", over_time(book, *(column for column in book if column not in ("time", "name"))))


def largest(title: str, tables: dict[str, Table], prefix: str) -> Iterator[Panel]:
    """The size of a vector, for the bodies or joints that bear most of it."""
    sizes = {name: np.linalg.norm(vectors(table, prefix), axis=1) for name, table in tables.items()}
    loaded = sorted((name for name in sizes if sizes[name].any()), key=lambda name: -float(sizes[name].mean()))
    if loaded:
        yield Panel(title + (f" (the largest {MOST_LINES} of {len(loaded)})" if len(loaded) > MOST_LINES else ""),
                    {name: (tables[name]["time"], sizes[name]) for name in loaded[:MOST_LINES]})


def force_panels(run: Run) -> Iterator[Panel]:
    bodies, joints = run.tables("bodies.csv"), run.tables("joints.csv")
    yield from largest("contact force on bodies", bodies, "f")
    yield from largest("contact torque on bodies", bodies, "t")
    yield from largest("force in joints", joints, "f")
    yield from largest("torque in joints", joints, "t")


def profile_panels(name: str, table: Table) -> Iterator[Panel]:
    """The mean over the last quarter of the samples. Bins go by their order, as a cell's may move."""
    times = np.unique(table["time"])
    bins = int(np.sum(table["time"] == times[0]))
    whole = len(table["time"]) // bins
    late = rows_of(table, np.arange(3 * whole // 4 * bins, whole * bins))
    mean = {column: values.reshape(-1, bins).mean(axis=0) for column, values in late.items() if column != "name"}
    for title, columns in ("packing", ["packing"]), ("velocity", ["vx", "vy", "vz"]), ("stress", ["sxx", "syy", "szz", "sxz"]):
        yield Panel(f"{name}: {title}, mean from time {late['time'][0]:g}",
                    {column: (mean["position"], mean[column]) for column in columns}, "position")


def measure_panels(run: Run) -> Iterator[Panel]:
    for name, region in run.tables("regions.csv").items():
        yield Panel(f"{name}: packing", over_time(region, "packing"))
        yield Panel(f"{name}: contacts of a grain", over_time(region, "coordination", "backbone"))
        yield Panel(f"{name}: stress", over_time(region, "sxx", "syy", "szz", "sxz"))
    for name, profile in run.tables("profiles.csv").items():
        yield from profile_panels(name, profile)
    for name, flow in run.tables("flows.csv").items():
        yield Panel(f"{name}: mass that has crossed", over_time(flow, "mass"))
    if run.has("cell.csv"):
        cell = run.table("cell.csv")
        yield Panel("the cell", over_time(cell, "lx", "ly", "lz", "shear_strain"))


def panels_of(run: Run) -> list[Panel]:
    steps = run.steps()
    return [*solver_panels(run, steps), *energy_panels(run, steps), *force_panels(run), *measure_panels(run)]


def plain(text: str) -> str:
    """Matplotlib takes dollars for mathematics, and leaves out a label that begins with an underscore."""
    return " " + text.replace("$", r"\$")


def make_logarithmic(axes: Axes, values: Array) -> None:
    """A few values at the level of rounding would squeeze all the others together."""
    if len(values) > 0:
        axes.set_yscale("log", nonpositive="mask")
        axes.set_ylim(max(values.min() / 2, np.percentile(values, 5) / 100), 2 * values.max())


def draw_panel(axes: Axes, panel: Panel, event_times: Array) -> None:
    handles = [axes.plot(x, y, "o-" if len(x) < 30 else "-", linewidth=1, markersize=3)[0] for x, y in panel.lines.values()]
    handles += [axes.plot(x, y, "rx", markersize=4)[0] for x, y in panel.marks.values()]
    axes.set(title=plain(panel.title), xlabel=panel.x_label)
    if panel.logarithmic:
        make_logarithmic(axes, np.concatenate([y[y > 0] for _, y in panel.lines.values()]))
    if panel.x_label == "time":
        for time in event_times:
            axes.axvline(time, color="grey", linestyle=":", linewidth=1)
    if len(handles) > 1 or next(iter(panel.lines)) not in panel.title:
        axes.legend(handles, [plain(label) for label in (*panel.lines, *panel.marks)], fontsize="small", loc="best")


def draw_stages(axes: Axes, run: Run) -> None:
    seconds = run.summary["stage_seconds"]
    axes.bar_label(axes.barh(list(seconds), list(seconds.values())), fmt="%.3g", padding=2)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set(title=f"time by stage, from step {run.summary['first_step']}", xlabel="seconds")


def headline(run: Run) -> str:
    summary = run.summary
    return (f"{run.folder.resolve().name}: {summary['status']} at time {summary['time']:g}; {summary['particles']:,} particles; "
            f"{summary['solver']} on {summary['ranks']} rank{'s' * (summary['ranks'] > 1)}; "
            f"{summary['unconverged_steps']:,} of {summary['steps']:,} steps unconverged")


def report(run: Run) -> Figure:
    panels = panels_of(run)
    event_times = run.table("events.csv")["time"] if run.has("events.csv") else np.empty(0)
    rows = math.ceil((len(panels) + 1) / COLUMNS)
    figure = Figure(figsize=(4.8 * COLUMNS, 2.9 * rows + 0.4), layout="constrained")
    figure.suptitle(plain(headline(run)), fontsize="x-large")
    for number, panel in enumerate(panels, 1):
        draw_panel(figure.add_subplot(rows, COLUMNS, number), panel, event_times)
    draw_stages(figure.add_subplot(rows, COLUMNS, len(panels) + 1), run)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's directory")
    parser.add_argument("-o", "--output", type=Path, default=Path("report.png"), help=".png, .pdf or .svg; by default report.png")
    options = parser.parse_args()
    if options.output.suffix.lower() not in (".png", ".pdf", ".svg"):
        parser.error(f"{options.output} must end in .png, .pdf or .svg")
    try:
        report(Run(options.run)).savefig(options.output, dpi=90)
    except (RunError, OSError, ValueError) as problem:
        parser.exit(2, f"plot.py: {problem}\n")
    print(f"wrote {options.output}")


if __name__ == "__main__":
    main()
