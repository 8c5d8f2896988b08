"""Periodic samples of spheres whose diameter and density are 1."""
import numpy as np

from talus_tools.program import Settings
from talus_tools.studies.study import Study, exponent, mean_between
from talus_tools.studies.validation.peer import lammps_results
from talus_tools.studies.validation.trials import Band, Results, Trial, validate

# As in packing.yaml: nearly inelastic spheres, a strain rate of at most 0.02, and a pressure of 1.
SOFT_PACKING = """pair_style granular
pair_coeff * * hertz/material 1e6 0.1 0.3 tangential mindlin NULL 1.0 0.3 damping tsuji
timestep 0.001
fix cell all press/berendsen iso 1 1 1 modulus 16
run 30000
print "result $(atoms*PI/6/vol)"
"""

ROUGH_SCALE = 1.6  # of the sample with friction, which both codes shear
# As in shear.yaml, at a rate of 0.005. The ratio is the mean between the strains 0.5 and 2.
SOFT_SHEAR = """pair_style granular
pair_coeff * * hertz/material 1e6 0.1 0.3 tangential mindlin NULL 1.0 0.5 damping tsuji
timestep 0.001
change_box all triclinic
unfix motion
fix motion all nph/sphere z 1 1 1 ptemp 1 pchain 0 drag 1 scalexz no scaleyz no
fix shear all deform 1 xz erate 0.005 remap v
compute contact all pressure NULL pair
fix mean all ave/time 100 3000 400000 c_contact[3] c_contact[5]
run 400000
print "result $(-f_mean[2]/f_mean[1])"
"""


def jammed(trial: Trial) -> Results:
    results: Results = {}
    for friction in 0, 0.3:
        cell = trial.run("packing", "lab/packing.yaml", 0.1, {"materials.bead.friction": friction}).table("regions.csv")
        results |= {f"fraction {friction}": float(cell["packing"][-1]), f"contacts {friction}": float(cell["backbone"][-1])}
    return results


def packing(study: Study) -> None:
    validate(study, "packing", jammed, {"fraction 0": Band("packing, frictionless: fraction", 0.634, 0.644, "0.639"),
                                        "contacts 0": Band("packing, frictionless: contacts", 5.9, 6.1, "6", 2),
                                        "fraction 0.3": Band("packing, μ = 0.3: fraction", 0.588, 0.598, "0.593"),
                                        "contacts 0.3": Band("packing, μ = 0.3: contacts", 4.3, 4.7, "4.5", 2)})


def otherwise_jammed(trial: Trial) -> Results:
    start = trial.run("packing-start", "lab/packing.yaml", 0.1, {"time.end": 0})
    soft, = lammps_results(trial.study, "packing-lammps", start, "p p p", SOFT_PACKING)
    lively = trial.run("packing-lively", "lab/packing.yaml", 0.1, {
        "materials.bead.friction": 0.3,
        "materials.bead.restitution": 0.9,
        "time.end": 40})
    return {"soft": soft, "lively": float(lively.table("regions.csv")["packing"][-1])}


def packing_causes(study: Study) -> None:
    validate(
        study, "packing_causes", otherwise_jammed, {
            "soft": Band("packing, μ = 0.3: by LAMMPS, from the same samples"),
            "lively": Band("packing, μ = 0.3: with a restitution of 0.9")}, halves=False)


def shear_sample(scale: float) -> Settings:
    """The scene's cell has 400 spheres, and its edges grow by `scale`."""
    edges = scale * np.array([7.2, 7.2, 10])
    return {"domain.max": list(edges), "particles.beads.region.max": list(edges + 0.5),
            "particles.beads.count": round(400 * scale**3)}


def stress_ratio(trial: Trial, friction: float, rate: float, scale: float = 1) -> float:
    """Between the strains 0.5 and 2."""
    events = [{"at": 20, "set": {"domain.strain_rate.shear": rate}}]
    settings = {"materials.bead.friction": friction, "events": events, "time.end": 20 + 2 / rate}
    cell = trial.run("shear", "lab/shear.yaml", 0.2, shear_sample(scale) | settings).table("regions.csv")
    return -mean_between(cell, "sxz", 20 + 0.5 / rate, 1e9) / mean_between(cell, "szz", 20 + 0.5 / rate, 1e9)


def sheared(trial: Trial) -> Results:
    """Without friction the ratio rises with the inertial number to the power 0.39 (Peyneau and Roux 2008)."""
    rates = np.array([0.02, 0.007, 0.002])
    ratios = [stress_ratio(trial, 0, rate) for rate in rates]
    slope, limit = np.polyfit(rates**0.39, ratios, 1)
    trial.study.plot("shear", "inertial number^0.39", "stress ratio without friction",
                     {"measured": (rates**0.39, ratios), "fit": ([0, 0.22], [limit, limit + 0.22 * slope])})
    return {"limit": float(np.degrees(np.arctan(limit)))}


def shear(study: Study) -> None:
    validate(study, "shear", sheared, {"limit": Band("shear, frictionless: the angle in the slow limit", 5, 6.6, "5.8°†", 1)})


def rough_shear(study: Study) -> None:
    validate(study, "shear_rough", lambda trial: {"ratio": stress_ratio(trial, 0.5, 0.005, ROUGH_SCALE)},
             {"ratio": Band("shear, μ = 0.5, 1,640 spheres: stress ratio", 0.36, 0.38, "†")})


def shear_causes(study: Study) -> None:
    def softly_sheared(trial: Trial) -> Results:
        start = trial.run("shear-start", "lab/shear.yaml", 0.2, shear_sample(ROUGH_SCALE) | {"time.end": 0, "events": []})
        return {"soft": lammps_results(study, "shear-lammps", start, "p p p", SOFT_SHEAR)[0]}

    validate(study, "shear_rough_causes", softly_sheared, {"soft": Band("shear, μ = 0.5: by LAMMPS, from the same samples")},
             halves=False)


def shortened(trial: Trial) -> Results:
    cell = trial.run("triaxial", "lab/triaxial.yaml", 0.1, {}).table("regions.csv")
    loaded = cell["time"] >= 20
    strain, fraction = 0.004 * (cell["time"][loaded] - 20), cell["packing"][loaded]
    ratio = np.convolve(cell["szz"][loaded], np.ones(10) / 10, "valid")
    trial.study.plot("triaxial", "axial strain", "", {"measured stress ratio": (strain[5:-4], ratio),
                                                      "measured swelling × 10": (strain, 10 * (fraction[0] / fraction - 1))})
    return {"peak": float(ratio.max()), "end": float(ratio[-40:].mean()), "loosening": float(fraction[0] - fraction[-1])}


def triaxial(study: Study) -> None:
    validate(study, "triaxial", shortened, {"peak": Band("triaxial, dense: the peak of the stress ratio", digits=2),
                                            "end": Band("triaxial, dense: the ratio at a strain of 0.3", digits=2),
                                            "loosening": Band("triaxial, dense: the fall of the packing fraction")})


def compressibility(trial: Trial) -> Results:
    cell = trial.run("gas", "lab/gas.yaml", 0.005, {}).table("regions.csv")
    kinetic = (cell["kxx"] + cell["kyy"] + cell["kzz"]) / 3
    return {
        "factor": float((cell["pressure"] / kinetic)[1:].mean()),
        "warmth": float(cell["temperature"][-1] / cell["temperature"][0])}


def gas(study: Study) -> None:
    validate(
        study, "gas", compressibility, {
            "factor": Band("hard-sphere gas at 0.3: P / nkT", 3.89, 4.05, "Carnahan and Starling, 3.97", 2),
            "warmth": Band("hard-sphere gas: the last temperature over the first", 0.99, 1.01, "1")})


def bulk_moduli(trial: Trial) -> Results:
    """Each pressure is raised by a quarter."""
    pressures, table = [1.0, 4, 16], [[0.0, 1.0]]
    for number, pressure in enumerate(pressures):
        table += [[time + 40 + 20 * number, share * pressure] for time, share in ((5, 1), (10, 1), (15, 1.25), (20, 1.25))]
    run = trial.run("modulus", "lab/modulus.yaml", 0.05, {"domain.stress": dict.fromkeys("xyz", {"table": table})})
    cell, moduli, bounds = run.table("regions.csv"), [], []
    for number in range(len(pressures)):
        before, after = ({key: mean_between(cell, key, end - 2, end) for key in ("p", "packing", "coordination")}
                         for end in (50 + 20 * number, 60 + 20 * number))
        moduli.append((after["p"] - before["p"]) / np.log(after["packing"] / before["packing"]))
        links = after["packing"] * (before["coordination"] + after["coordination"]) / 2
        bounds.append((links * 1e5 / (1 - 0.3**2) / (3 * np.pi))**(2 / 3) * ((before["p"] + after["p"]) / 2)**(1 / 3) / 2)
    trial.study.plot("modulus", "cube root of the pressure", "bulk modulus", {
        "measured": (np.cbrt(pressures), moduli),
        "mean field": (np.cbrt(pressures), bounds)})
    return {"power": exponent(pressures, moduli), "share": float(np.mean(np.divide(moduli, bounds)))}


def modulus(study: Study) -> None:
    validate(study, "modulus", bulk_moduli, {"power": Band("bulk modulus: its power in the pressure", 0.31, 0.39, "1/3", 2),
                                             "share": Band("bulk modulus: over the mean field's", 0.85, 1, "just under 1", 2)})
