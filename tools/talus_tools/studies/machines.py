"""Runs the scenes of docs/machines.md, and prints what that page reports."""
import numpy as np
import yaml

from talus_tools.program import CONFIGS
from talus.results.run import Run
from talus_tools.studies.study import Study, mean_between, run_studies


def step_seconds(run: Run) -> float:
    seconds = run.summary["seconds"]
    return float((seconds["total"] - seconds["setup"] - seconds["output"]) / run.summary["steps"])


def forklift(study: Study) -> None:
    pallet = study.run("forklift", "forklift.yaml").body("fleet.0.pallet")
    rise, way = pallet["z"][-1] - pallet["z"][0], np.hypot(pallet["x"][-1] - pallet["x"][0], pallet["y"][-1] - pallet["y"][0])
    study.note(f"forklift: the pallet is lifted by {rise:.2f} and carried {way:.2f}")
    for iterations in 5, 10, 20, 40, 80:
        run = study.run("error", "forklift.yaml", {"solver": {"tolerance": 0, "max_iterations": iterations}, "output.every": 0})
        study.note(f"forklift: {iterations} iterations leave a joint error of {run.table('joints.csv')['error'].max():.1e}")
    for side in 1, 4, 10, 20, 40:
        settings = {"copies.fleet.count": [side, side, 1], "time.end": 0.5, "output": {"every": 0, "log_every": 100},
                    "solver": {"tolerance": 0, "max_iterations": 20}}
        seconds = step_seconds(study.run("fleet", "forklift.yaml", settings, ranks=1))
        study.note(f"forklift: {side ** 2} trucks take {1e3 * seconds:.3g} ms a step, {1e6 * seconds / side ** 2:.0f} us each")


def bulldozer(study: Study) -> None:
    run = study.run("bulldozer", "bulldozer.yaml")
    blade, hull = run.body("blade"), run.body("hull")
    forces = [round(-mean_between(blade, "fx", second, second + 1)) for second in range(1, 7)]
    study.note(f"bulldozer: speed {mean_between(hull, 'vx', 2, 7):.3f}; the blade's force in each second from 1: {forces}")


def wheel(study: Study) -> None:
    for slip in 0, 0.2, 0.4, 0.6:
        run = study.run(f"wheel-{slip}", "wheel.yaml", {"joints.axle.motor.speed.table": [[0.6, 0], [0.8, 2 / (1 - slip)]]})
        soil, axle = run.particles(), run.joint("axle")
        ahead = soil["x"] > 1.4
        surface = np.percentile((soil["z"] + soil["radius"])[ahead], 90)
        sinkage = surface - (mean_between(run.body("wheel"), "z", 1.5, 3.2) - 0.16)
        study.note(f"wheel: slip {slip}: pull {-mean_between(axle, 'fx', 1.5, 3.2):.1f}, "
                   f"torque {mean_between(axle, 'ty', 1.5, 3.2):.2f}, sinkage {sinkage:.3f}")


def mixer(study: Study) -> None:
    shaft = study.run("mixer", "mixer.yaml").joint("shaft")
    late = shaft["tz"][shaft["time"] > 1]
    study.note(
        f"mixer: torque {late.mean():.1f}, with a deviation of {late.std():.1f}; speed {mean_between(shaft, 'speed', 1, 9):.2f}")


def drum(study: Study) -> None:
    run = study.run("drum", "drum.yaml")
    moments = [9.81 * np.sum(bed["mass"] * bed["x"]) for bed in (run.particles(frame) for frame in range(30, 81))]
    study.note(f"drum: torque {mean_between(run.body('drum'), 'ty', 3, 8):.2f}; weight times offset {np.mean(moments):.2f}")


def arch(study: Study) -> None:
    corners = yaml.safe_load((CONFIGS / "arch.yaml").read_text())["assemblies"][0]["bodies"][0]["shape"]["points"]
    for thickness in 1.1, 1.07, 1.06, 1.03:
        radii = [np.hypot(x, z) for x, _, z in corners]
        stretch = [(10 + np.sign(radius - 10) * thickness / 2) / radius for radius in radii]
        points = [[x * factor, y, z * factor] for (x, y, z), factor in zip(corners, stretch)]
        run = study.run(f"arch-{thickness}", "arch.yaml",
                        {"assemblies.voussoir.bodies.stone.shape.points": points, "time.end": 15}, ranks=1)
        heights = run.body("arch.13.stone")["z"]
        study.note(f"arch: at a thickness of {thickness} the keystone sinks by {heights[0] - heights[-1]:.2g}")


def main() -> None:
    run_studies(__doc__, [forklift, bulldozer, wheel, mixer, drum, arch])
