"""Prepares one sand, tests it loose and dense as a soil laboratory would, and draws the usual plots. See docs/soil.md."""
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from talus.results.run import Run
from talus.results.tables import Array, Table
from talus_tools.program import Settings
from talus_tools.studies.study import Study, run_studies

STATES = "loose", "dense"
CONFINEMENT, BOX_AREA, BOX_SPEED = 1e5, 1.44e-4, 0.05


@dataclass
class Axis:
    label: str
    column: str
    scale: float = 1
    logarithmic: bool = False


STRAIN, VOIDS = Axis("axial strain (%)", "axial_strain", 100), Axis("void ratio", "void_ratio")
MEAN, DEVIATOR = Axis("p' (kPa)", "p", 1e-3), Axis("q (kPa)", "deviator", 1e-3)


def draw(study: Study, name: str, tables: dict[str, Table], panels: list[tuple[Axis, Axis]]) -> None:
    figure = Figure(figsize=(3.6 * len(panels), 2.9), layout="constrained")
    figure.suptitle(name.replace("-", " "))
    for axes, (x, y) in zip(figure.subplots(1, len(panels)), panels):
        for state, table in tables.items():
            axes.plot(x.scale * table[x.column], y.scale * table[y.column], linewidth=1, label=state)
        axes.set(xlabel=x.label, ylabel=y.label, xscale="log" if x.logarithmic else "linear")
    figure.axes[0].legend(fontsize="small")
    figure.savefig(study.folder / f"soil-{name}.png", dpi=80)


def prepared(study: Study, state: str) -> str:
    """The sample is made once for all the studies in a folder."""
    folder = study.folder.resolve() / "prepare.run/states"
    if not (folder / "dense/checkpoint.h5").exists():
        study.run("prepare", "lab/soil/prepare.yaml")
    return str(folder / state)


def branches(study: Study, name: str) -> dict[str, Run]:
    return {state: study.run(f"{name}-{state}", f"lab/soil/{name}.yaml", {"from": prepared(study, state)}) for state in STATES}


def samples(runs: dict[str, Run]) -> dict[str, Table]:
    return {state: run.table("regions.csv") for state, run in runs.items()}


def last_fifth(values: Array) -> float:
    return float(values[-len(values) // 5:].mean())


def friction_angle(ratio: float) -> float:
    """From q / p in triaxial compression."""
    return float(np.degrees(np.arcsin(3 * ratio / (6 + ratio))))


def drained(study: Study) -> None:
    tables = samples(branches(study, "drained"))
    for state, table in tables.items():
        ratio = table["deviator"] / table["p"]
        study.note(f"drained, {state}: e from {table['void_ratio'][0]:.3f} to {last_fifth(table['void_ratio']):.3f}; "
                   f"q/p peaks at {ratio.max():.2f} and ends at {last_fifth(ratio):.2f}, "
                   f"or {friction_angle(last_fifth(ratio)):.1f} degrees; I = {last_fifth(table['inertial_number']):.1e}")
    draw(study, "drained", tables, [(STRAIN, DEVIATOR), (STRAIN, Axis("volumetric strain (%)", "volumetric_strain", 100)),
                                    (STRAIN, VOIDS)])


def with_pore_pressure(table: Table) -> Table:
    return table | {"pore": CONFINEMENT - (table["sxx"] + table["syy"]) / 2}


def undrained(study: Study) -> None:
    tables = samples(branches(study, "undrained"))
    for state, table in tables.items():
        study.note(f"undrained, {state}: p' falls to {table['p'].min() / 1e3:.1f} kPa "
                   f"and ends at {table['p'][-1] / 1e3:.1f} kPa; q peaks at {table['deviator'].max() / 1e3:.1f} kPa")
        draw(study, f"undrained-{state}", {state: with_pore_pressure(table)},
             [(STRAIN, DEVIATOR), (MEAN, DEVIATOR), (STRAIN, Axis("pore pressure (kPa)", "pore", 1e-3))])


def cyclic(study: Study) -> None:
    runs = branches(study, "cyclic")
    tables = samples(runs)
    for state, run in runs.items():
        fired = list(run.table("events.csv")["name"])
        study.note(f"cyclic, {state}: {'liquefied' if 'liquefied' in fired else 'intact'} after {fired.count('extend')} cycles, "
                   f"at p' = {tables[state]['p'][-1] / 1e3:.1f} kPa")
    draw(study, "cyclic", tables, [(STRAIN, DEVIATOR), (MEAN, DEVIATOR), (Axis("time (ms)", "time", 1e3), MEAN)])


def oedometer(study: Study) -> None:
    tables = {state: table | {"k0": (table["sxx"] + table["syy"]) / 2 / table["szz"]}
              for state, table in samples(branches(study, "oedometer")).items()}
    for state, table in tables.items():
        top = table["szz"].argmax()
        study.note(f"oedometer, {state}: e from {table['void_ratio'][0]:.3f} to {table['void_ratio'][top]:.3f} and back to "
                   f"{table['void_ratio'][-1]:.3f}; K0 is {table['k0'][top]:.2f} at the top and {table['k0'][-1]:.2f} at the end")
    load = Axis("vertical stress (kPa)", "szz", 1e-3, logarithmic=True)
    draw(study, "oedometer", tables, [(load, VOIDS), (load, Axis("K₀", "k0"))])


def sheared(run: Run) -> Table:
    """The upper half's reaction, as a mean over 20 steps."""
    lid, start = run.body("lid"), run.table("events.csv", "shear")["time"][0]
    force = np.convolve(sum(run.body(name)["fx"] for name in ("lid", "upper", "stop")), np.full(20, 0.05))[:len(lid["time"])]
    rows = lid["time"] > start
    return {"slip": BOX_SPEED * (lid["time"][rows] - start), "rise": lid["z"][rows] - lid["z"][rows][0],
            "ratio": force[rows] / (CONFINEMENT * BOX_AREA)}


def shear_box(study: Study) -> None:
    tables = {}
    for state in STATES:
        settings: Settings = {"particles.sand.from": prepared(study, state)}
        settings |= {"materials.sand.friction": 0} if state == "dense" else {}
        table = tables[state] = sheared(study.run(f"shear-box-{state}", "lab/soil/shear_box.yaml", settings))
        study.note(f"shear box, {state}: the stress ratio peaks at {table['ratio'].max():.2f} and ends at "
                   f"{last_fifth(table['ratio']):.2f}; the lid rises by {1e3 * table['rise'][-1]:.2f} mm")
    slip = Axis("displacement (mm)", "slip", 1e3)
    draw(study, "shear-box", tables, [(slip, Axis("τ / σ", "ratio")), (slip, Axis("rise of the lid (mm)", "rise", 1e3))])


def main() -> None:
    run_studies(__doc__, [drained, undrained, cyclic, oedometer, shear_box])
