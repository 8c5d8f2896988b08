"""Air is blown ever faster through a bed of glass beads, until it bears their weight.

The fluid is solved in one dimension, in layers that follow the bed. The beads give each layer its voidage and its solid
velocity; the fluid gives each bead a drag. The two take turns, once a step.
"""
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

import talus

Array = NDArray[np.float64]
DIAMETER, GLASS, WIDTH, BEADS, LAYERS = 1e-3, 2500.0, 7e-3, 700, 4
AIR, VISCOSITY, GRAVITY = 1.2, 1.8e-5, 9.81
VOLUME = np.pi / 6 * DIAMETER**3

SCENE = {"time": {"step": 5e-4, "end": 1.2},
         "materials": {"glass": {"density": GLASS, "friction": 0.3}},
         "bodies": [{"name": "grid", "shape": {"type": "plane", "normal": [0, 0, 1]}, "material": "glass"}],
         "domain": {"min": [0, 0, -1], "max": [WIDTH, WIDTH, 1], "periodic": ["x", "y"]},
         "particles": [{"name": "beads", "material": "glass", "count": BEADS, "shape": {"type": "sphere", "radius": DIAMETER / 2},
                        "region": {"type": "box", "min": [0, 0, 0], "max": [WIDTH, WIDTH, 0.025]}}]}


def resistance(voidage: Array | float, slip: Array | float) -> Array:
    """Ergun's pressure gradient, over the superficial velocity `slip` of the air against the beads."""
    solid = 1 - voidage
    return np.asarray((150 * VISCOSITY * solid / DIAMETER + 1.75 * AIR * np.abs(slip)) * solid / (voidage**3 * DIAMETER))


def layers_of(z: Array) -> tuple[NDArray[np.int64], Array, float]:
    """Each bead's layer, each layer's voidage, and their thickness. An even bed is twice as high as its centre."""
    thickness = 2 * float(z.mean()) / LAYERS
    layer = np.minimum(z // thickness, LAYERS - 1).astype(np.int64)
    below = np.clip((thickness * np.arange(1, LAYERS)[:, None] - z) / DIAMETER + 0.5, 0, 1)
    beads = np.diff([0, *(below**2 * (3 - 2 * below)).sum(axis=1), len(z)])
    return layer, 1 - beads * VOLUME / (WIDTH**2 * thickness), thickness


def blow(sim: talus.Simulation, inflow: float) -> float:
    """Applies the air's drag for one step. Returns the drop of its pressure over the bed."""
    beads = sim.particles()
    layer, voidage, thickness = layers_of(beads["z"])
    solid_speed = np.bincount(layer, beads["vz"], LAYERS) / np.maximum(np.bincount(layer, minlength=LAYERS), 1)
    # Air and beads together carry the same volume through each layer.
    air_speed = (inflow - (1 - voidage) * solid_speed) / voidage
    slip = voidage * (air_speed - solid_speed)
    # The beads of a layer share its whole drop of pressure.
    drag = resistance(voidage, slip) * voidage * VOLUME / (1 - voidage)
    sim.apply(beads["id"], drag=drag[layer], flow=np.outer(air_speed[layer], [0, 0, 1]))
    return float(resistance(voidage, slip) @ slip) * thickness


def main() -> None:
    weight = BEADS * VOLUME * GLASS * GRAVITY / WIDTH**2
    with talus.Simulation(SCENE) as sim:
        sim.run(until=0.2)
        voidage = float(layers_of(sim.particles()["z"])[1].mean())
        rows = []
        while sim.running:
            inflow = sim.time - 0.2
            drop = blow(sim, inflow)
            sim.step()
            rows.append((inflow, drop / weight, -sim.bodies()["fz"][0] / WIDTH**2 / weight))
        if sim.rank > 0:
            return
    means = np.reshape(rows, (-1, 20, 3)).mean(axis=1)
    print("air (m/s), and the shares of the weight on the air and on the grid")
    print(means[::8].round(3))
    # Where the packed bed's curve meets the weight. A few loose beads stay on the grid well beyond that.
    packed = means[int(np.argmax(means[:, 2] < 0.2)):int(np.argmax(means[:, 2] < 0.05))]
    found = np.polyfit(packed[:, 2], packed[:, 0], 1)[1]
    ergun = brentq(lambda speed: resistance(voidage, speed) * speed - (1 - voidage) * GLASS * GRAVITY, 0, 10)
    print(f"at a voidage of {voidage:.3f}, the bed fluidises at {found:.3f} m/s; Ergun gives {ergun:.3f} m/s")


if __name__ == "__main__":
    main()
