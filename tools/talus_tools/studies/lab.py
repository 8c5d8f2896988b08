"""Runs the scenes of docs/lab.md, draws them, and prints what that page reports."""
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from talus.results.run import Run
from talus_tools.studies.study import Study, mean_between, run_studies
from talus_tools.studies.validation import cells, flows, heaps, masonry


def pebble_bed(study: Study) -> None:
    run = study.run("pebble-bed", "lab/pebble_bed.yaml")
    pebbles = run.particles()
    column = np.hypot(pebbles["x"], pebbles["y"])[(pebbles["id"] < 442) & (pebbles["z"] > 0) & (pebbles["z"] < 0.7)]
    profiles = {name: flows.mean_profile(run.table("profiles.csv", name), 1.5) for name in ("low", "high")}
    study.note(
        f"pebble bed: {run.summary['reinserted']} put back; "
        f"packing {mean_between(run.table('regions.csv'), 'packing', 1.5, 99):.3f}; "
        f"90% of the graphite within {np.percentile(column, 90):.3f}; " + "; ".join(f"{name} speeds {np.round(-profile['vz'], 3)}"
                                                                                    for name, profile in profiles.items()))
    study.plot("pebble-bed", "radius", "sinking speed",
               {f"measured, {name}": (one["position"], -one["vz"])
                for name, one in profiles.items()})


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


def main() -> None:
    run_studies(__doc__, [masonry.arch, masonry.rocking, cells.packing, cells.packing_causes, cells.shear, cells.rough_shear,
                          cells.shear_causes, cells.triaxial, cells.gas, cells.modulus, flows.hopper, flows.hopper_causes,
                          flows.silo, heaps.repose, heaps.collapse, heaps.collapse_causes, flows.chute_at_long_steps,
                          flows.chute, flows.impact, flows.pebble_core, flows.pebble_causes, mixer, snowball, brittle,
                          pebble_bed, stabilisation])
