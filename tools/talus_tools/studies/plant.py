"""Runs the scenes of docs/plant.md, and prints what that page reports. The study `meshes` writes their meshes."""
import numpy as np

from talus.results.run import Run
from talus_tools.studies.plant_meshes import write_meshes
from talus_tools.studies.study import Study, mean_between, run_studies

GRAVITY = 9.81


def meshes(study: Study) -> None:
    write_meshes(study.folder)


def flow_after(run: Run, name: str, start: float) -> float:
    flow = run.table("flows.csv", name)
    return float(np.polyfit(flow["time"][flow["time"] > start], flow["mass"][flow["time"] > start], 1)[0])


def transfer_chute(study: Study) -> None:
    run = study.run("transfer-chute", "plant/transfer_chute.yaml")
    speed, feed, reach = 3, 50, 0.8
    plate, ore = run.surface("plate"), run.particles()
    leaving = ore["z"][(ore["x"] > -0.3) & (ore["x"] < 0) & (ore["z"] > 0)].mean()
    # A grain strikes when its centre is still its own radius from the plate.
    drop = GRAVITY / 2 * ((reach - ore["radius"].mean()) / speed)**2
    study.note(
        f"transfer chute: it passes {3.6 * flow_after(run, 'outlet', 1.8):.1f} t/h of {3.6 * feed:g}; the impacts centre "
        f"{-np.average(plate['z'], weights=plate['impact_energy']):.3f} m below the belt, against {drop - leaving:.3f}; the "
        f"plate bears {mean_between(run.body('plate'), 'fx_mean', 1.8, 9):.0f} N, against {feed * speed}; "
        f"{run.summary['seconds']['total']:.0f} s")


def screw_conveyor(study: Study) -> None:
    run = study.run("screw-conveyor", "plant/screw_conveyor.yaml")
    pitch, turns, section = 0.2, 1, np.pi * (0.1**2 - 0.03**2)
    pellets = run.particles()
    held = pellets["mass"][(pellets["y"] > -0.2) & (pellets["y"] < 0.4)].sum() / 0.6
    passed = flow_after(run, "outlet", 5)
    study.note(f"screw conveyor: at a loading of {held / (750 * section):.0%} it passes {3.6 * passed:.2f} t/h, against "
               f"{3.6 * held * pitch * turns:.2f}; pellets stay {run.table('residences.csv')['mean'][-1]:.2f} s; it takes "
               f"{mean_between(run.body('screw'), 'power', 5, 9):.1f} W; {run.summary['seconds']['total']:.0f} s")


def ball_mill(study: Study) -> None:
    run = study.run("ball-mill", "plant/ball_mill.yaml")
    diameter, filling, speed, tonnes = 3, 0.35, 0.75, run.particles()["mass"].sum() / 1000
    bond = 4.879 * diameter**0.3 * (3.2 - 3 * filling) * speed * (1 - 0.1 / 2**(9 - 10 * speed))
    study.note(f"ball mill: {tonnes:.2f} t of balls draw {mean_between(run.body('liner'), 'power', 3.5, 99) / 1000 / tonnes:.2f} "
               f"kW/t, against Bond's {bond:.2f}; {run.summary['seconds']['total']:.0f} s")


def main() -> None:
    run_studies(__doc__, [meshes, transfer_chute, screw_conveyor, ball_mill])
