"""Draws a run's report on one page: convergence, overlap, energy, forces, measurements and time by stage."""
import argparse
import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from talus.results.errors import RunError
from talus.results.panels import Panel, panels_of
from talus.results.run import Run
from talus.results.tables import Array

COLUMNS = 3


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
