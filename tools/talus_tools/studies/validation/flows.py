"""Grains under gravity. Lengths are in diameters, but for the impact's and the pebbles'."""
import numpy as np
from scipy.optimize import curve_fit

from talus.results.run import Run
from talus.results.tables import Array, Table
from talus_tools.studies.study import Study, exponent, mean_between
from talus_tools.studies.validation.peer import lammps_results
from talus_tools.studies.validation.trials import Band, Results, Trial, validate

GRAVITY = 9.81
# The floor is a cone that is all but flat. Grains overlap by about 0.1%, and are lost as they leave the box.
SOFT_HOPPER = """change_box all x final -11 11 y final -11 11 z final -3 50
variable law string "hooke/history 1e5 NULL 300 NULL 0.4 1"
pair_style gran/hooke/history 1e5 NULL 300 NULL 0.4 1
pair_coeff * *
timestep 4e-4
region plate cone z 0 0 4.5 10.5 -0.001 0 open 1 open 2
fix silo all wall/gran ${law} zcylinder 10
fix plate all wall/gran/region ${law} region plate
fix weight all gravity 9.81 vector 0 0 -1
thermo_modify lost ignore
run 3750
print "result $(mass(all))"
run 12500
print "result $(mass(all))"
"""
# With a restitution of about 0.2, and overlaps of about 0.1%.
SOFT_PEBBLES = """change_box all x final -1 1 y final -1 1 z final -0.1 3.1
variable law string "hooke/history 1e6 NULL 3000 NULL 0.35 1"
pair_style gran/${law}
pair_coeff * *
neighbor 0.01 bin
timestep 8e-5
fix core all wall/gran ${law} zcylinder 0.9
fix floor all wall/gran ${law} zplane 0 NULL
fix weight all gravity 9.81 vector 0 0 -1
region bed block INF INF INF INF 0.3 1.7
run 11000
print "result $(count(all,bed))"
"""


def upright(radius: float, bottom: float, top: float) -> dict[str, object]:
    return {"type": "cylinder", "radius": radius, "height": top - bottom, "position": [0, 0, (top + bottom) / 2]}


def mean_profile(table: Table, start: float) -> Table:
    late = table["time"] > start
    bins = len(set(table["position"]))
    return {column: values[late].reshape(-1, bins).mean(axis=0) for column, values in table.items() if column != "name"}


def drained(trial: Trial, name: str, end: float, restitution: float = 0) -> Run:
    """An orifice of 9 in a silo of 20, which is filled to 40."""
    return trial.run(name, "lab/hopper.yaml", 0.02, {
        "bodies.silo.shape.radius": 10, "bodies.base.shape.radius": [4.5, 10], "particles.grains.count": 14000,
        "particles.grains.region": upright(10, 0, 46), "measures.bulk.region": upright(10, 12, 22), "time.end": end,
        "materials.grain.restitution": restitution,
        "sinks": [{"name": "out", "region": {"type": "box", "min": [-50, -50, -50], "max": [50, 50, -2]}}]})


def beverloo(flow: float, packing: float) -> float:
    return float(flow / packing / GRAVITY**0.5 / (9 - 1.4)**2.5)


def discharge(trial: Trial, restitution: float = 0) -> Results:
    run = drained(trial, "hopper", 13, restitution)
    flow, bulk = run.table("flows.csv"), mean_between(run.table("regions.csv"), "packing", 3, 99)
    early, late = (np.polyfit(flow["time"][span], flow["mass"][span], 1)[0]
                   for span in (abs(flow["time"] - 5.5) < 2.5, flow["time"] > 8))
    return {"constant": beverloo((early + late) / 2, bulk), "change": late / early}


def hopper(study: Study) -> None:
    validate(study, "hopper", discharge, {"constant": Band("hopper: C, with k = 1.4", 0.55, 0.65, "Beverloo†"),
                                          "change": Band("hopper: the later flow over the earlier", 0.95, 1.05, "1", 2)})


def soft_discharge(trial: Trial) -> Results:
    start = drained(trial, "hopper-start", 1.4)
    early, late = lammps_results(trial.study, "hopper-lammps", start, "f f f", SOFT_HOPPER)
    soft = beverloo((early - late) / 5, float(start.table("regions.csv")["packing"][-1]))
    return {"soft": soft, "lively": discharge(Trial(trial.study, step_share=0.5), 0.5)["constant"]}


def hopper_causes(study: Study) -> None:
    validate(study, "hopper_causes", soft_discharge, {
        "soft": Band("hopper: C by LAMMPS, from the first sample"),
        "lively": Band("hopper: C with LAMMPS's restitution of 0.5, at half the step")}, random=False, halves=False)


def janssen(trial: Trial) -> Results:
    run = trial.run("silo", "lab/silo.yaml", 0.02, {})
    profile = mean_profile(run.table("profiles.csv"), 6)
    filled = profile["packing"] > 0.4
    packing = float(profile["packing"][filled][1:-1].mean())
    depth = 2 * profile["packing"].sum() / packing - profile["position"][filled]

    def stress(below: Array, length: float) -> Array:
        return np.asarray(packing * GRAVITY * length * (1 - np.exp(-below / length)))

    length = float(curve_fit(stress, depth, profile["szz"][filled], [8])[0][0])
    trial.study.plot("silo", "depth / d", "vertical stress", {
        "measured": (depth, profile["szz"][filled]),
        "Janssen": (depth, stress(depth, length))})
    return {"ratio": 8 / (4 * 0.5 * length)}


def silo(study: Study) -> None:
    validate(study, "silo", janssen, {"ratio": Band("silo: K", 0.4, 0.8, "Janssen†", 2)})


def steady_chute(trial: Trial) -> Results:
    """The deeper flow takes about 50 units of time to forget its start."""
    speeds = []
    lines: dict[str, tuple[Array, Array]] = {}
    for depth in 20, 40:
        end = 60 + 3.5 * depth
        run = trial.run("chute", "lab/chute.yaml", 0.01, {
            "particles.grains.count": round(depth * 36 * 0.57 / (np.pi / 6)), "particles.grains.velocity": [0.6 * depth, 0, 0],
            "particles.grains.region": {"type": "box", "min": [-0.5, -0.5, 1], "max": [6.5, 6.5, 1.25 * depth]}, "time.end": end,
            "measures.up.region.max": [6, 6, 48], "measures.up.bins": 24})
        profile = mean_profile(run.table("profiles.csv"), 0.55 * end)
        speeds.append(float(np.average(profile["vx"], weights=profile["particles"])))
        inside = profile["packing"] > 0.3
        lean = -(profile["sxz"] + profile["kxz"])[inside][1:].sum() / (profile["szz"] + profile["kzz"])[inside][1:].sum()
        heights, bagnold = profile["position"][inside], 1 - np.maximum(1 - profile["position"][inside] / (depth + 1), 0)**1.5
        lines |= {
            f"measured, {depth} d": (heights, profile["vx"][inside]),
            f"Bagnold, {depth} d": (heights, speeds[-1] / 0.6 * bagnold)}
    trial.study.plot("chute", "height / d", "speed", dict(lines))
    return {"power": exponent([20, 40], speeds), "speed": speeds[-1], "lean": float(lean)}


def chute(study: Study) -> None:
    validate(
        study, "chute", steady_chute, {
            "power": Band("chute, 20 and 40 d deep: the power of the speed", 1.35, 1.65, "1.5", 2),
            "speed": Band("chute, 40 d deep: the mean speed", digits=1),
            "lean": Band("chute: σxz / σzz", 0.44, 0.45, "tan 24°")})


def chute_at_long_steps(study: Study) -> None:
    validate(study, "chute_long", lambda trial: steady_chute(Trial(trial.study, step_share=2)), {
        "power": Band("chute: the power at twice the step, which is the automatic one", digits=2),
        "speed": Band("chute: the mean speed at that step", digits=1)}, random=False, halves=False)


def crater(trial: Trial) -> Results:
    drops, depths = [], []
    for height in 0.16, 0.25, 0.45:
        run = trial.run("impact", "lab/impact.yaml", 0.002, {
            "bodies.ball.position": [0, 0, height],
            "time.end": 0.3 + (height / 4)**0.5})
        end = float(run.body("ball")["z"][-1])
        drops.append(height - end)
        depths.append(2 * float(run.particles(1)["z"].mean()) - (end - 0.025))
    trial.study.plot("impact", "total drop", "depth",
                     {"measured": (drops, depths), "cube root": (drops, depths[1] * (np.array(drops) / drops[1])**(1 / 3))})
    return {"power": exponent(drops, depths)}


def impact(study: Study) -> None:
    validate(study, "impact", crater, {"power": Band("impact: the power of the depth in the drop", 0.28, 0.38, "1/3", 2)})


def dropped_pebbles(trial: Trial, name: str, end: float) -> Run:
    """27,000 of them, in a core of 1.8 m. Their packing is taken over its whole width."""
    shape = {"type": "sphere", "radius": 0.03}
    return trial.run(name, "lab/pebble_bed.yaml", 0.004, {
        "bodies.core.shape.radius": 0.9, "bodies.funnel.shape": {"type": "tube", "radius": [0, 0.9], "height": 0},
        "bodies.funnel.position": [0, 0, 0], "sinks": [], "time.end": end,
        "particles": [{"name": "fuel", "material": "graphite", "shape": shape, "count": 27000, "region": upright(0.9, 0, 3)}],
        "measures": [{"name": "bed", "type": "region", "region": upright(0.9, 0.3, 1.7)}]})


def filled_core(trial: Trial) -> Results:
    return {"packing": float(dropped_pebbles(trial, "pebble-core", 0.8).table("regions.csv")["packing"][-1])}


def pebble_core(study: Study) -> None:
    validate(study, "pebble-core", filled_core, {"packing": Band("27,000 pebbles: packing", 0.6, 0.62, "0.61†")})


def softly_filled_core(trial: Trial) -> Results:
    count, = lammps_results(trial.study, "pebble-lammps", dropped_pebbles(trial, "pebble-start", 0), "f f f", SOFT_PEBBLES)
    return {"packing": count * 4 / 3 * 0.03**3 / (0.9**2 * 1.4)}


def pebble_causes(study: Study) -> None:
    validate(study, "pebble-core_causes", softly_filled_core,
             {"packing": Band("27,000 pebbles: by LAMMPS, from the first sample")}, random=False, halves=False)
