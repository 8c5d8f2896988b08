"""Blocks, against limit analysis and Housner's closed forms. Nothing here is random."""
import numpy as np
from scipy.integrate import quad

from talus_tools.studies.study import Study
from talus_tools.studies.validation.trials import Band, Results, Trial, validate

GRAVITY = 9.81
VOUSSOIRS = 60
# The thickness over the radius, and the tilt in degrees at which such a semicircle falls.
ARCHES = {0.12: 2.8, 0.15: 8.3, 0.2: 15.9}


def arch_falls(trial: Trial, thickness: float, degrees: float) -> bool:
    tilt, radii = np.radians(degrees), 10 + np.array([-5, 5]) * thickness
    points = [[radius * np.cos(angle), y, radius * np.sin(angle)] for radius in radii for angle in (0, np.pi / VOUSSOIRS)
              for y in (-2.5, 2.5)]
    run = trial.run(
        "arch", "arch.yaml", 0.01, {
            "assemblies.voussoir.bodies.stone.shape.points": points,
            "copies.arch.count": VOUSSOIRS,
            "materials.stone.friction": 1,
            "copies.arch.turn.degrees": 180 / VOUSSOIRS,
            "gravity": [GRAVITY * np.sin(tilt), 0, -GRAVITY * np.cos(tilt)],
            "time.end": 5,
            "output": {
                "every": 0,
                "log_every": 50}})
    return bool(np.ptp(run.body(f"arch.{VOUSSOIRS // 2}.stone")["x"]) > 0.05)


def tilts(trial: Trial) -> Results:
    """By bisection, to 0.1 degrees."""
    found = {}
    for thickness in ARCHES:
        stands, falls = 0.0, 24.0
        while falls - stands > 0.2:
            tried = (stands + falls) / 2
            stands, falls = (stands, tried) if arch_falls(trial, thickness, tried) else (tried, falls)
        found[str(thickness)] = (stands + falls) / 2
    return found


def arch(study: Study) -> None:
    validate(
        study, "arch", tilts, {
            str(thickness): Band(f"arch of t/R = {thickness}: the tilt at which it falls", round(tilt - 0.3, 1),
                                 round(tilt + 0.3, 1), f"{tilt}°", 1) for thickness, tilt in ARCHES.items()}, random=False)


def rocked(trial: Trial) -> Results:
    """Each result is over Housner's. The block of the scene is let go at half of its tipping angle."""
    path = trial.run("rocking", "lab/rocking_block.yaml", 0.002, {}).body("block")
    tilt, time = 2 * np.arcsin(path["qy"]), path["time"]
    alpha, reach = np.arctan(0.25), np.hypot(0.25, 1)

    def height(angle: float) -> float:
        return float(np.cos(alpha - angle) - np.cos(alpha))

    fall = quad(lambda angle: (1.5 * GRAVITY / reach * (height(alpha / 2) - height(angle)))**-0.5, 0, alpha / 2)[0]
    first = int(np.argmax(tilt < 0))
    kept = (1 - 1.5 * np.sin(alpha)**2)**2
    trial.study.plot("rocking", "time", "tilt over the tipping angle", {"tilt": (time, tilt / alpha)})
    return {"time": float(np.interp(0, tilt[[first, first - 1]], time[[first, first - 1]])) / fall,
            "energy": height(-tilt.min()) / height(alpha / 2) / kept}


def rocking(study: Study) -> None:
    validate(
        study, "rocking", rocked, {
            "time": Band("rocking block: the time of its fall, over Housner's", 0.99, 1.01, "1"),
            "energy": Band("rocking block: the energy that an impact leaves, over Housner's", 0.99, 1.01, "1")}, random=False)
