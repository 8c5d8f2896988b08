"""Heaps that are poured, or that a column slumps to. Lengths are in diameters."""
from functools import partial

import numpy as np

from talus.results.run import Run
from talus.results.tables import Array
from talus_tools.studies.study import Study
from talus_tools.studies.validation.flows import GRAVITY, upright
from talus_tools.studies.validation.peer import lammps_results
from talus_tools.studies.validation.trials import Band, Results, Trial, validate

# The laws of collapse.yaml, with a restitution near 0.1. LAMMPS's rolling friction counts in effective radii.
SOFT_COLLAPSE = """change_box all x final -99 99 y final -99 99 z final -1 40
variable normal string "hooke 1e5 700 damping mass_velocity"
pair_style granular
pair_coeff * * ${{normal}} tangential linear_history 3e4 0.5 0.6 rolling sds 3e4 30 0.1
timestep 3e-4
fix floor all wall/gran granular ${{normal}} tangential linear_history 3e4 0.5 1 rolling sds 3e4 30 0.4 zplane 0 NULL
fix weight all gravity 9.81 vector 0 0 -1
run {steps}
write_dump all custom collapse-lammps.dump x y mass
"""


def slopes(trial: Trial) -> Results:
    angles = {}
    for arm in 0, 0.05, 0.15:
        heap = trial.run("repose", "lab/repose.yaml", 0.03, {"materials.grain.rolling_friction": arm}).particles()
        ring = np.floor(np.hypot(heap["x"], heap["y"]))
        tops = [np.sort(heap["z"][ring == radius])[-radius:].mean() for radius in range(3, 8)]
        angles[arm] = float(np.degrees(np.arctan(-np.polyfit(range(3, 8), tops, 1)[0])))
    trial.study.plot("repose", "rolling friction / d", "degrees", {"measured": (list(angles), list(angles.values()))})
    return {f"{arm:g}": angle for arm, angle in angles.items()}


def repose(study: Study) -> None:
    validate(study, "repose", slopes,
             {arm: Band(f"repose, in degrees, at a rolling friction of {arm} d", digits=1) for arm in ("0", "0.05", "0.15")})


def time_to_slump(radius: float, aspect: float) -> float:
    return float(1 + 5 * (aspect * radius / GRAVITY)**0.5)


def column(trial: Trial, radius: float, aspect: float, released_for: float) -> Run:
    """Its frame 1 is the settled column."""
    settled = round(1 + 0.1 * aspect * radius, 1)
    return trial.run("collapse", "lab/collapse.yaml", 0.02, {
        "bodies.mould.shape.radius": radius, "particles.grains.count": round(0.53 * 6 * aspect * radius**3),
        "particles.grains.region": upright(radius, 0, 1.1 * aspect * radius + 0.5),
        "events.release.at": settled, "output.every": settled, "time.end": settled + released_for})


def share_of_experiments(run: Run, radius: float, x: Array, y: Array, mass: Array) -> float:
    """Of the run-out. The front is where the deposit is half a grain deep, since lone grains roll on."""
    aspect, rings = 2 * float(run.particles(1)["z"].mean()) / radius, np.arange(1, 10 * int(radius))
    depths = np.bincount(np.hypot(x, y).round().astype(int), mass, len(rings) + 1)[rings] / (2 * np.pi * rings * 0.55)
    beyond = int(np.argmax(depths < 0.5))
    front = np.interp(0.5, depths[[beyond, beyond - 1]], rings[[beyond, beyond - 1]])
    return float((front / radius - 1) / (1.24 * aspect if aspect < 1.7 else 1.6 * aspect**0.5))


def run_out(radius: float, aspect: float, trial: Trial) -> Results:
    run = column(trial, radius, aspect, time_to_slump(radius, aspect))
    pile = run.particles()
    return {"share": share_of_experiments(run, radius, pile["x"], pile["y"], pile["mass"])}


def collapse(study: Study) -> None:
    for radius, aspect in (6, 0.7), (12, 0.7), (24, 0.7), (10, 2.5):
        band = Band(f"collapse: run-out over the experiments', radius {radius} d, aspect {aspect}", 0.85, 1.15, "1†", 2)
        validate(study, f"collapse-{aspect}-{radius:02}", partial(run_out, radius, aspect), {"share": band}, halves=radius < 24)


def soft_run_outs(trial: Trial) -> Results:
    shares = {}
    for radius in 6, 12:
        start = column(trial, radius, 0.7, 0)
        lammps_results(trial.study, "collapse-lammps", start, "f f f",
                       SOFT_COLLAPSE.format(steps=round(time_to_slump(radius, 0.7) / 3e-4)))
        x, y, mass = np.loadtxt(trial.study.folder / "collapse-lammps.dump", skiprows=9).T
        shares[str(radius)] = share_of_experiments(start, radius, x, y, mass)
    return shares


def collapse_causes(study: Study) -> None:
    validate(study, "collapse_causes", soft_run_outs,
             {radius: Band(f"collapse: by LAMMPS, from the first sample, radius {radius} d, aspect 0.7", digits=2)
              for radius in ("6", "12")}, random=False, halves=False)
