"""Fits the friction and the rolling friction of a sand to its angle of repose and its bulk density.

Sand is poured into a box on a ledge, which gives the density. Then one side is taken away, and what stays gives the angle.
So small a heap varies by over a degree from run to run, so the fit is to a smooth surface through a grid of runs from two seeds.
Runs from other seeds check it.
"""
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import talus

Array = NDArray[np.float64]
MEASURED, ERRORS = np.array([30.0, 1440.0]), np.array([1.0, 10.0])  # degrees, and kg/m³
KEYS = "materials.sand.friction", "materials.sand.rolling_coefficient"
GRID = [0.2, 0.3, 0.45], [0.04, 0.1, 0.25]
QUARTZ, LENGTH, WIDTH, OPENS = 2650, 0.02, 0.005, 0.15


def wall(name: str, normal: list[int], x: float) -> dict[str, object]:
    return {"name": name, "shape": {"type": "plane", "normal": normal}, "position": [x, 0, 0], "material": "sand"}


SCENE = {"time": {"step": 5e-4, "end": 0.8}, "output": {"every": OPENS},
         "materials": {"sand": {"density": QUARTZ}},
         "bodies": [wall("floor", [0, 0, 1], 0), wall("back", [1, 0, 0], 0), wall("gate", [-1, 0, 0], LENGTH),
                    {"name": "lip", "shape": {"type": "box", "size": [0.001, 1, 0.003]}, "position": [LENGTH + 0.0005, 0, 0],
                     "fixed": True, "material": "sand"}],
         "domain": {"min": [-1, 0, -1], "max": [1, WIDTH, 1], "periodic": ["y"]},
         "sinks": [{"name": "edge", "region": {"type": "box", "min": [LENGTH + 0.001, -1, -1], "max": [1, 1, 1]}}],
         "particles": [{"name": "sand", "material": "sand", "count": 1500,
                        "shape": {"type": "sphere", "radius": {"uniform": [0.00045, 0.00055]}},
                        "region": {"type": "box", "min": [0, 0, 0], "max": [LENGTH, WIDTH, 0.026]}}],
         "events": [{"at": OPENS, "remove": "gate"}]}


def results(run: talus.Run) -> dict[str, float]:
    """Heights come from masses and their centres, which a few loose grains hardly move."""
    poured, left = run.particles(frame=1), run.particles()
    density = poured["mass"].sum() / (LENGTH * WIDTH * 2 * np.average(poured["z"], weights=poured["mass"]))
    masses, edges = np.histogram(left["x"], 8, (0.1 * LENGTH, 0.9 * LENGTH), weights=left["mass"])
    heights = masses / (density * WIDTH * np.diff(edges))
    return {"angle": float(np.degrees(np.arctan(-np.polyfit(edges[1:], heights, 1)[0]))), "density": float(density)}


def terms(laws: Array) -> Array:
    """Both laws count for less and less as they grow, so the surface is quadratic in their logarithms."""
    a, b = np.log(laws)
    return np.array([np.ones_like(a), a, b, a * a, a * b, b * b]).T


def main() -> None:
    cases = talus.grid({**dict(zip(KEYS, GRID)), "seed": [1, 2]})
    table = talus.Sweep(SCENE, "calibration", cases).run(jobs=2).table(results)
    laws, found = np.array([table[key] for key in KEYS]), np.array([table["angle"], table["density"]])
    print(np.vstack([laws, found]).T.round(2))
    surface = np.linalg.lstsq(terms(laws), found.T, rcond=None)[0]
    fit = least_squares(lambda tried: (terms(tried) @ surface - MEASURED) / ERRORS, np.median(laws, axis=1),
                        bounds=(laws.min(axis=1), laws.max(axis=1))).x.round(3)
    cases = talus.grid({**{key: [law] for key, law in zip(KEYS, fit)}, "seed": [3, 4, 5, 6]})
    check = talus.Sweep(SCENE, "calibration-check", cases).run(jobs=2).table(results)
    print(f"friction {fit[0]:.3f}, rolling_coefficient {fit[1]:.3f}; "
          f"runs with them give {np.mean(check['angle']):.1f} degrees and {np.mean(check['density']):.0f} kg/m³")


if __name__ == "__main__":
    main()
