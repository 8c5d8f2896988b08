"""Runs the scenes of docs/materials.md, draws them, and prints what that page reports."""
import numpy as np

from talus.results.run import Run
from talus.results.tables import Array
from talus_tools.program import Settings
from talus_tools.studies.study import Study, exponent, mean_between, run_studies

GRAVITY = 9.81


def loaded_rock(study: Study, scene: str, axis: str, step: float, speed: float) -> tuple[Array, Array, Run]:
    """The platen's travel and its force."""
    velocity = [-speed * (axis == other) for other in "xyz"]
    run = study.run(scene, f"lab/{scene}.yaml", {
        "time.step": step,
        "time.end": 1.4e-4 / speed,
        "bodies.platen.drive.velocity": velocity})
    base = run.body("base")
    return speed * base["time"], -base["f" + axis], run


def rock(study: Study) -> None:
    height, area, disc = 0.04, np.pi * 0.01**2, np.pi * 0.04 * 0.01
    squeezed, split = {}, {}
    for step, speed in (2e-5, 0.02), (1e-5, 0.02), (4e-5, 0.005):
        label = f"step {step:g} s, {speed:g} m/s"
        travel, force, _ = loaded_rock(study, "uniaxial", "z", step, speed)
        early = travel < travel[force.argmax()] / 2
        modulus = np.polyfit(travel[early] / height, force[early] / area, 1)[0]
        squeezed[label] = (100 * travel / height, force / area / 1e6)
        across, load, run = loaded_rock(study, "brazilian", "x", step, speed)
        split[label] = (1e3 * across, 2 * load / disc / 1e6)
        breaks = run.table("breaks.csv")
        study.note(
            f"rock, {label}: modulus {modulus / 1e9:.2f} GPa; strength {force.max() / area / 1e6:.1f} MPa at a strain of "
            f"{travel[force.argmax()] / height:.3%}, and {force[-1] / force.max():.0%} of it at the end; Brazilian strength "
            f"{2 * load.max() / disc / 1e6:.1f} MPa, and {load[-1] / load.max():.0%} at the end, with "
            f"{np.mean(abs(breaks['y']) < 0.006):.0%} of the breaks within 6 mm of the loaded diameter")
    study.plot("uniaxial", "strain in %", "stress in MPa", dict(squeezed))
    study.plot("brazilian", "travel in mm", "2F / (πDt) in MPa", dict(split))


def sliding_angle(study: Study, laws: Settings) -> float:
    """Gravity tilts by half a degree at a time, until the layer runs at ten times the speed at which it creeps."""
    # A fresh deposit slumps as fast for a moment, above all if it is tilted far at once.
    angles, lasting = np.radians(np.arange(5, 65, 0.5)), 0.06
    events: list[dict[str, object]] = [{
        "name": f"tilt-{number}",
        "at": 0.02 * number,
        "set": {
            "gravity": [GRAVITY * np.sin(angle), 0, -GRAVITY * np.cos(angle)]}} for number, angle in enumerate(angles)]
    events.append({"when": {"measure": "layer", "quantity": "vx", "above": 0.02, "for": lasting}, "stop": True})
    scene = study.folder / "tilted.yaml"
    scene.write_text(f"from: {(study.folder / 'wet-sand.run').resolve()}\ntime: {{step: auto, end: 2.4}}\noutput: {{every: 0}}\n")
    layer = study.run("tilted", str(scene.resolve()), laws | {"events": events}).table("regions.csv")
    return float(angles[int((layer["time"][-1] - lasting) / 0.02)])


def wet_sand(study: Study) -> None:
    settled = study.run("wet-sand", "lab/wet_sand.yaml")
    layer, grains = settled.table("regions.csv"), settled.particles()
    weight = GRAVITY * grains["mass"].sum() / 0.008**2
    dry, tensions, angles, expected = sliding_angle(study, {}), [0.018, 0.036, 0.072], [], []
    for tension in tensions:
        liquid = {"surface_tension": tension, "bridge_volume": 2e-12}
        angles.append(np.degrees(sliding_angle(study, {"materials.sand.liquid": liquid, "materials.rough.liquid": liquid})))
        rumpf = layer["packing"][-1] * layer["coordination"][-1] * tension / 1e-3
        expected.append(np.degrees(dry + np.arcsin(np.sin(dry) * rumpf * np.array([1, 3]) / weight)))
    low, high = np.vstack([np.degrees([dry, dry]), *expected]).T
    study.note(
        f"wet sand: dry, it slides at {np.degrees(dry):.1f} degrees; under tensions of {tensions} at {np.round(angles, 1)}, "
        f"against {np.round(low[1:], 1)} to {np.round(high[1:], 1)}")
    study.plot(
        "wet-sand", "surface tension in N/m", "degrees", {
            "measured": ([0, *tensions], [np.degrees(dry), *angles]),
            "Rumpf's cohesion": ([0, *tensions], low),
            "three times that": ([0, *tensions], high)})


def crushing(study: Study) -> None:
    lines = {}
    for strength in 2e7, 4e7:
        sample = study.run("crushing", "lab/crushing.yaml", {"materials.sand.crushing.strength": strength}).table("regions.csv")
        loaded = sample["time"] > 0.004
        stress, voids, count = sample["szz"][loaded], sample["void_ratio"][loaded], sample["particles"][loaded]
        yielding = (count >= 1.02 * count[0]) & (count <= 1.1 * count[0])
        study.note(f"crushing: grains of {strength / 1e6:g} MPa yield at {stress[yielding].mean() / strength:.3f} of that; "
                   f"{count[0]:.0f} become {count[-1]:.0f}")
        lines[f"{strength / 1e6:g} MPa"] = (np.log10(stress), voids)
    study.plot("crushing", "log10 of the stress in Pa", "void ratio", dict(lines))


def hindered_settling(study: Study) -> None:
    radius, side, packings, speeds = 2e-5, 6e-4, [], []
    for count in 1, 320, 650, 1300, 1950, 2600:
        cell = study.run("hindered-settling", "lab/hindered_settling.yaml", {"particles.silt.count": count}).table("regions.csv")
        packings.append(count * 4 / 3 * np.pi * (radius / side)**3)
        speeds.append(-mean_between(cell, "vz", 0.1, 9))
    voids, shares = 1 - np.array(packings[1:]), np.array(speeds[1:]) / speeds[0]
    study.note(f"hindered settling: at packings {np.round(1 - voids, 2)}, {np.round(shares, 3)} of a lone grain's speed; "
               f"the power is {exponent(voids, shares):.2f}")
    study.plot("hindered-settling", "packing", "share of a lone grain's speed",
               {"measured": (1 - voids, shares), "Richardson and Zaki": (1 - voids, voids**4.65)})


def conductivity(study: Study) -> None:
    side, diameter, solid, modulus = 0.016, 0.002, 50, 2e11 / (2 * (1 - 0.3**2))
    stresses, found, bounds = [1e3, 1e4, 1e5], [], []
    for stress in stresses:
        events = [{"at": 0.08, "set": {"bodies.lid.stress": {"table": [[0.08, 1e3], [0.12, stress]]}}}]
        run = study.run("conductivity", "lab/conductivity.yaml", {"events": events})
        height, bed = float(run.body("lid")["z"][-1]), run.table("regions.csv")
        found.append(float(run.table("heat.csv")["flow"][-1]) * height / (side**2 * 100))
        links = bed["packing"][-1] * bed["coordination"][-1]
        radius = (0.75 * np.pi * diameter**2 * bed["p"][-1] / links * diameter / 4 / modulus)**(1 / 3)
        bounds.append(2 * solid * radius * links / (np.pi * diameter))
    study.note(
        f"conductivity: under {stresses} Pa, {np.round(found, 3)}, which is {np.round(np.divide(found, bounds), 2)} of the "
        f"mean field's; the power is {exponent(stresses, found):.3f}")
    study.plot("conductivity", "log10 of the stress in Pa", "W / (m K)",
               {"measured": (np.log10(stresses), found), "mean field": (np.log10(stresses), bounds)})


def main() -> None:
    run_studies(__doc__, [rock, wet_sand, crushing, hindered_settling, conductivity])
