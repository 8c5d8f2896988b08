"""The studies of grains that flow under gravity."""
import numpy as np
from scipy.optimize import curve_fit

from studies import Study, mean_between
from talus_run import Array, Table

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
