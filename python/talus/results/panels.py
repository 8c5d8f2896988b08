"""Chooses the curves of a run's report from its logs."""
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from talus.results.run import Run
from talus.results.tables import Array, Table, rows_of, vectors

MOST_LINES = 8
OTHER_MEASURES = {"surfaces.csv": ["archard", "finnie"], "heat.csv": ["temperature"], "mixing.csv": ["index"],
                  "residences.csv": ["mean", "deviation"], "free_surfaces.csv": ["angle", "cone_angle"]}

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
    solver = run.scene["solver"]
    tolerance = solver["tolerance"]
    stops_on_load = "load_tolerance" in solver and solver["type"] == "accelerated-gs"
    residual = over_time(steps, "residual")
    # With a tolerance of 0 every step runs all its iterations, and none is meant to converge.
    missed = flagged(steps, steps["converged"] == 0, "residual", "unconverged") if tolerance > 0 else {}
    if tolerance > 0 and not stops_on_load:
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
    driven = {name: (table["time"], table["power"]) for name, table in bodies.items() if np.any(table.get("power", 0))}
    if driven:
        yield Panel("power of drives", dict(list(driven.items())[:MOST_LINES]))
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
    for file, columns in OTHER_MEASURES.items():
        for name, table in run.tables(file).items():
            yield Panel(f"{name}: {' and '.join(columns)}", over_time(table, *columns))
    if run.has("cell.csv"):
        cell = run.table("cell.csv")
        yield Panel("the cell", over_time(cell, "lx", "ly", "lz", "shear_strain"))


def panels_of(run: Run) -> list[Panel]:
    steps = run.steps()
    return [*solver_panels(run, steps), *energy_panels(run, steps), *force_panels(run), *measure_panels(run)]
