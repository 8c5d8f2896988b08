"""Runs the scenes of docs/lab.md, draws them, and prints what that page reports."""
import numpy as np
from scipy.optimize import curve_fit
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from talus.results.run import Run
from talus.results.tables import Array, Table
from talus_tools.studies.study import Study, mean_between, run_studies

GRAVITY = 9.81


def upright(radius: float, bottom: float, top: float) -> dict[str, object]:
    return {"type": "cylinder", "radius": radius, "height": top - bottom, "position": [0, 0, (top + bottom) / 2]}


def mean_profile(table: Table, start: float) -> Table:
    late = table["time"] > start
    bins = len(set(table["position"]))
    return {column: values[late].reshape(-1, bins).mean(axis=0) for column, values in table.items() if column != "name"}


def exponent(x: list[float], y: list[float]) -> float:
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


def hopper(study: Study) -> None:
    rates = []
    for orifice, fill in (5, 1), (6, 1), (7, 1), (6, 1.6):
        run = study.run("hopper", "lab/hopper.yaml", {
            "bodies.base.shape.radius": [orifice / 2, 8], "particles.grains.count": round(3000 * fill),
            "particles.grains.region": upright(8, 0, 17 * fill), "sinks.return.reinsert": upright(8, 15 * fill, 15 * fill + 4)})
        flow, bulk = run.table("flows.csv"), mean_between(run.table("regions.csv"), "packing", 4, 99)
        rates.append(np.polyfit(flow["time"][flow["time"] > 4], flow["mass"][flow["time"] > 4], 1)[0] / bulk / GRAVITY ** 0.5)
        study.note(f"hopper: orifice {orifice}, fill {fill}: C {rates[-1] / (orifice - 1.4) ** 2.5:.3f} with k = 1.4")
    study.plot(
        "hopper", "orifice / d", "(flow / bulk density / √g)^0.4",
        {"measured": ([5, 6, 7, 6], np.array(rates)**0.4), "C = 0.58, k = 1.4": ([5, 7], 0.58**0.4 * np.array([3.6, 5.6]))})


def silo(study: Study) -> None:
    run = study.run("silo", "lab/silo.yaml")
    profile = mean_profile(run.table("profiles.csv"), 6)
    filled = profile["packing"] > 0.4
    packing = float(profile["packing"][filled][1:-1].mean())
    depth = 2 * profile["packing"].sum() / packing - profile["position"][filled]

    def janssen(below: Array, length: float) -> Array:
        return np.asarray(packing * GRAVITY * length * (1 - np.exp(-below / length)))

    length = float(curve_fit(janssen, depth, profile["szz"][filled], [8])[0][0])
    share = -mean_between(run.body("floor"), "fz", 6, 99) / GRAVITY / run.particles()["mass"].sum()
    study.note(
        f"silo: depth {depth[0] + 1:.0f}; the floor bears {share:.3f} of the weight; "
        f"lambda {length:.2f}, K {8 / (4 * 0.5 * length):.2f}"
    )
    study.plot("silo", "depth / d", "vertical stress",
               {"measured": (depth, profile["szz"][filled]), "Janssen": (depth, janssen(depth, length))})


def collapse(study: Study) -> None:
    aspects, runouts = [], []
    for nominal in 0.6, 1.2, 2.5:
        run = study.run("collapse", "lab/collapse.yaml", {"particles.grains.count": round(700 * nominal),
                                                          "particles.grains.region": upright(6, 0, 8 * nominal + 0.5)})
        pile = run.particles()
        aspects.append(2 * float(run.particles(1)["z"].mean()) / 6)
        runouts.append(float(np.percentile(np.hypot(pile["x"], pile["y"]), 98)) / 6 - 1)
    expected = [1.24 * aspect if aspect < 1.7 else 1.6 * aspect ** 0.5 for aspect in aspects]
    study.note(f"collapse: aspects {np.round(aspects, 2)}, run-outs {np.round(runouts, 2)}, expected {np.round(expected, 2)}")
    study.plot("collapse", "aspect ratio", "run-out / radius",
               {"measured": (aspects, runouts), "experiments": (aspects, expected)})


def repose(study: Study) -> None:
    arms, angles = [0.0, 0.05, 0.15], []
    for arm in arms:
        heap = study.run("repose", "lab/repose.yaml", {"materials.grain.rolling_friction": arm}).particles()
        ring = np.floor(np.hypot(heap["x"], heap["y"]))
        tops = [np.sort(heap["z"][ring == radius])[-radius:].mean() for radius in range(3, 8)]
        angles.append(float(np.degrees(np.arctan(-np.polyfit(range(3, 8), tops, 1)[0]))))
    study.note(f"repose: rolling frictions {arms} give {np.round(angles, 1)} degrees")
    study.plot("repose", "rolling friction / d", "degrees", {"measured": (arms, angles)})


def chute(study: Study) -> None:
    depths, speeds, lines = [], [], {}
    for count in 240, 400:
        run = study.run("chute", "lab/chute.yaml",
                        {"particles.grains.count": count, "particles.grains.region.max": [6, 6, 1 + count / 24]})
        profile = mean_profile(run.table("profiles.csv"), 45)
        depths.append(count * np.pi / 6 / 36 / 0.57)
        speeds.append(float(np.average(profile["vx"], weights=profile["particles"])))
        inside = profile["packing"] > 0.3
        lean = -(profile["sxz"] + profile["kxz"])[inside][2:].sum() / (profile["szz"] + profile["kzz"])[inside][2:].sum()
        lines[f"measured, {count} grains"] = (profile["position"][inside], profile["vx"][inside])
        study.note(f"chute: depth {depths[-1]:.1f}: mean speed {speeds[-1]:.2f}, stress ratio {lean:.3f}")
    study.note(f"chute: the speed grows as the depth to the power {exponent(depths, speeds):.2f}")
    study.plot("chute", "height / d", "speed", dict(lines))


def impact(study: Study) -> None:
    drops, depths = [], []
    for height in 0.16, 0.25, 0.45:
        run = study.run("impact", "lab/impact.yaml",
                        {"bodies.ball.position": [0, 0, height], "time.end": 0.3 + (height / 4)**0.5})
        end = float(run.body("ball")["z"][-1])
        drops.append(height - end)
        depths.append(2 * float(run.particles(1)["z"].mean()) - (end - 0.025))
    study.note(f"impact: drops {np.round(drops, 3)}, depths {np.round(depths, 4)}, power {exponent(drops, depths):.2f}")
    study.plot("impact", "total drop", "depth",
               {"measured": (drops, depths), "cube root": (drops, depths[1] * (np.array(drops) / drops[1])**(1 / 3))})


def pebble_bed(study: Study) -> None:
    run = study.run("pebble-bed", "lab/pebble_bed.yaml")
    pebbles = run.particles()
    column = np.hypot(pebbles["x"], pebbles["y"])[(pebbles["id"] < 442) & (pebbles["z"] > 0) & (pebbles["z"] < 0.7)]
    profiles = {name: mean_profile(run.table("profiles.csv", name), 1.5) for name in ("low", "high")}
    study.note(
        f"pebble bed: {run.summary['reinserted']} put back; "
        f"packing {mean_between(run.table('regions.csv'), 'packing', 1.5, 99):.3f}; "
        f"90% of the graphite within {np.percentile(column, 90):.3f}; " + "; ".join(f"{name} speeds {np.round(-profile['vz'], 3)}"
                                                                                    for name, profile in profiles.items()))
    study.plot("pebble-bed", "radius", "sinking speed",
               {f"measured, {name}": (one["position"], -one["vz"])
                for name, one in profiles.items()})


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


def main() -> None:
    run_studies(__doc__, [packing, hopper, silo, collapse, repose, shear, triaxial, chute, impact, mixer, snowball, brittle,
                          pebble_bed, stabilisation])
