"""The studies of grains that are pressed or stuck together."""
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from studies import Study, mean_between
from talus_run import Run


def packing(study: Study) -> None:
    lines = {}
    for friction in 0, 0.3:
        cell = study.run("packing", "lab/packing.yaml", {"materials.bead.friction": friction}).table("regions.csv")
        lines[f"measured, friction {friction}"] = (cell["packing"], cell["backbone"])
        study.note(f"packing: friction {friction}: at time {cell['time'][-1]:g}, fraction {cell['packing'][-1]:.4f}, "
                   f"{cell['backbone'][-1]:.3f} contacts without the {cell['rattlers'][-1]:.1%} of rattlers")
    study.plot("packing", "packing fraction", "contacts without rattlers", dict(lines))


def shear(study: Study) -> None:
    lines = {}
    for friction in 0, 0.5:
        cell = study.run("shear", "lab/shear.yaml", {"materials.bead.friction": friction}).table("regions.csv")
        ratio = -mean_between(cell, "sxz", 70, 1e9) / mean_between(cell, "szz", 70, 1e9)
        lines[f"measured, friction {friction}"] = (0.01 * (cell["time"][50:] - 20), -cell["sxz"][50:])
        study.note(f"shear: friction {friction}: stress ratio {ratio:.3f}, {np.degrees(np.arctan(ratio)):.1f} degrees; "
                   f"packing from {mean_between(cell, 'packing', 19, 20):.3f} to {mean_between(cell, 'packing', 70, 1e9):.3f}")
    study.plot("shear", "strain", "shear stress", dict(lines))


def triaxial(study: Study) -> None:
    cell = study.run("triaxial", "lab/triaxial.yaml").table("regions.csv")
    loaded = cell["time"] >= 20
    strain, fraction = 0.004 * (cell["time"][loaded] - 20), cell["packing"][loaded]
    ratio = np.convolve(cell["szz"][loaded], np.ones(10) / 10, "valid")
    study.note(f"triaxial: the stress ratio peaks at {ratio.max():.2f} and ends at {ratio[-40:].mean():.2f}; "
               f"the packing falls from {fraction[0]:.3f} to {fraction[-1]:.3f}")
    study.plot("triaxial", "axial strain", "", {"measured stress ratio": (strain[5:-4], ratio),
                                                "measured swelling × 10": (strain, 10 * (fraction[0] / fraction - 1))})


def mixer(study: Study) -> None:
    shaft = study.run("mixer", "mixer.yaml", {"materials.grain.cohesion": 200, "joints.shaft.motor.max_force": 1e5,
                                              "time.end": 1.6, "output.every": 0}).joint("shaft")
    study.note(
        f"mixer: with cohesion, a torque of {mean_between(shaft, 'tz', 1, 9):.1f} "
        f"at a speed of {mean_between(shaft, 'speed', 1, 9):.2f}"
    )
    study.plot("mixer", "time", "torque", {"torque": (shaft["time"], shaft["tz"])})


def largest_fragment(run: Run) -> float:
    """As a share of the particles. Body 0 is the slope."""
    contacts = run.contacts()
    inner, size = contacts["b"] > 0, run.summary["particles"] + 1
    graph = coo_matrix((np.ones(inner.sum()), (contacts["a"][inner], contacts["b"][inner])), (size, size))
    return float(np.bincount(connected_components(graph, directed=False)[1]).max() / (size - 1))


def snowball(study: Study) -> None:
    pulls, spreads = [500, 2000, 10000], []
    for pull in pulls:
        run = study.run("snowball", "lab/snowball.yaml", {"materials.snow.cohesion": pull})
        snow = run.particles()
        spreads.append(float(np.sqrt(sum(snow[axis].var() for axis in "xyz"))))
        study.note(
            f"snowball: cohesion {pull}: the largest fragment has {largest_fragment(run):.1%}; "
            f"radius of gyration {spreads[-1]:.2f}"
        )
    study.plot("snowball", "cohesion", "radius of gyration", {"measured": (pulls, spreads)})


def brittle(study: Study) -> None:
    base = study.run("brittle", "lab/brittle.yaml", ranks=1).body("base")
    study.note(f"brittle: it bears at most {base['fz'].max():.1f}")
    study.plot("brittle", "applied force", "force on the base", {"force": (1000 * base["time"], base["fz"])})


def stabilisation(study: Study) -> None:
    budgets, lines = [2, 5, 10, 20, 40], {}
    for kind, positions in ("scaled", 0), ("clamped", 0), ("post", 1), ("post", 5), ("post", 20):
        overlaps = []
        for velocities in budgets:
            solver = {"type": "gauss-seidel", "tolerance": 0, "max_iterations": velocities, "stabilisation": kind}
            settings = {"solver": solver | ({"position_iterations": positions} if positions else {})}
            steps = study.run("stabilisation", "papers/packing_220.yaml", settings, ranks=1).table("steps.csv")
            overlaps.append(1e3 * mean_between(steps, "max_overlap", 2.5, 5))
        lines[f"{kind} {positions or ''}"] = (budgets, np.log10(overlaps))
        study.note(f"stabilisation: {kind}, {positions} position iterations: overlaps {np.round(overlaps, 2)} mm at {budgets}")
    study.plot("stabilisation", "velocity iterations", "log10 of the overlap in mm", dict(lines))
