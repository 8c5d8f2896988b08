"""The benchmark's scenes. Each takes some seconds, and begins where the shipped scene does."""
from collections.abc import Callable
from pathlib import Path

import numpy as np

from talus_tools.benchmarks.bench import Case
from talus_tools.program import Settings
from talus_tools.studies import plant_meshes

FIXED_WORK = {"tolerance": 0, "max_iterations": 100}
FLOOR = {"name": "floor", "material": "rock", "shape": {"type": "plane", "normal": [0, 0, 1]}}


def stack(folder: Path, across: int, layers: int) -> Case:
    """Spheres in upright columns that nearly touch, a little out of line, so that they buckle."""
    radius, spacing = 0.1, 0.202
    half = across * spacing / 2
    x, y, z = np.indices((across, across, layers)).reshape(3, -1) + 0.5
    shake = np.random.default_rng(0).uniform(-0.009 * radius, 0.009 * radius, (2, len(z)))
    path = folder / f"stack-{across}-{layers}.csv"
    rows = np.column_stack([spacing * x - half + shake[0], spacing * y - half + shake[1], 2 * radius * z,
                            np.full_like(z, radius)])
    np.savetxt(path, rows, fmt="%.9f", delimiter=",", header="x,y,z,radius", comments="")
    walls = {"east": [half, 0, 0], "west": [-half, 0, 0], "north": [0, half, 0], "south": [0, -half, 0]}
    return Case("wide_bed.yaml", {f"bodies.{name}.position": place for name, place in walls.items()}
                | {"particles": [{"name": "bed", "material": "rock", "file": str(path)}]})


def mixed_sizes(folder: Path) -> Case:
    """Radii over a factor of ten."""
    sieve = {"table": [[0.05, 0], [0.1, 0.25], [0.2, 0.6], [0.5, 1]], "by": "mass"}
    return Case("wide_bed.yaml", {"particles.bed.shape.radius": sieve, "particles.bed.count": 20000, "time.step": 0.005,
                                  "particles.bed.region": {"type": "box", "min": [-4, -4, 0], "max": [4, 4, 2.5]},
                                  "time.end": 0.6})


def many_named(count: int, body: Settings, joint: Settings | None = None, more: Settings | None = None) -> Case:
    """Copies of one named body, on a square grid."""
    across = round(count ** 0.5)
    assembly = {"name": "one", "bodies": [{"name": "it", "material": "rock", "log": False} | body]}
    return Case("wide_bed.yaml", {
        "bodies": [FLOOR], "particles": [], "time.step": 0.005, "time.end": 0.2,
        "assemblies": [assembly | ({"joints": [{"name": "pivot", "log": False} | joint]} if joint else {})],
        "copies": [{"name": "all", "of": "one", "count": [across, across, 1], "spacing": [0.3, 0.3, 0]}]} | (more or {}))


def pegs(count: int) -> Case:
    side = 0.3 * count ** 0.5
    hail = {"name": "hail", "material": "rock", "count": count, "shape": {"type": "sphere", "radius": 0.05},
            "region": {"type": "box", "min": [0, 0, 1.1], "max": [side, side, 1.4]}}
    return many_named(count, {"shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0, 1], "fixed": True},
                      more={"particles": [hail]})


def boulders(count: int) -> Case:
    """They are free, and too wide for the tiles of the sand among them."""
    side = 0.3 * count ** 0.5
    sand = {"name": "sand", "material": "rock", "count": count, "shape": {"type": "sphere", "radius": 0.01},
            "region": {"type": "box", "min": [0, 0, 0], "max": [side, side, 0.1]}}
    return many_named(count, {"shape": {"type": "sphere", "radius": 0.14}, "position": [0, 0, 0.14]},
                      more={"particles": [sand], "tiles.size": 0.12, "time.end": 0.1})


def pen_of(shape: Settings | None) -> Case:
    """2,000 grains of about one volume, which fall into a deep bed. They are stones unless the shape is given."""
    walls = {"east": [1.1, 0, 0], "west": [-1.1, 0, 0], "north": [0, 1.1, 0], "south": [0, -1.1, 0]}
    region = {"type": "box", "min": [-1.1, -1.1, 0], "max": [1.1, 1.1, 2.7]}
    grains = {"particles.stones.count": 2000, "particles.stones.region": region} if not shape else {
        "particles": [{"name": "grains", "material": "stone", "count": 2000, "region": region} | shape]}
    return Case("rock_bed.yaml", {f"bodies.{name}.position": place for name, place in walls.items()} | grains | {"time.end": 1})


SPHERES = {"shape": {"type": "sphere", "radius": {"uniform": [0.068, 0.092]}}}
SIZES = {"uniform": [0.85, 1.15]}
CLUMPS: Settings = {"scale": SIZES, "shape": {"type": "compound", "parts": [
    {"shape": {"type": "sphere", "radius": 0.056}, "position": [0.028 * x, 0.028 * y, 0.028 * x * y]}
    for x in (-1, 1) for y in (-1, 1)]}}


def spiral(count: int, radii: list[float]) -> list[list[float]]:
    """Points that are spread evenly over an ellipsoid."""
    height, turn = (2 * np.arange(count) + 1) / count - 1, np.pi * (3 - 5**0.5) * np.arange(count)
    ring = np.sqrt(1 - height**2)
    points: list[list[float]] = (np.c_[ring * np.cos(turn), ring * np.sin(turn), height] * radii).round(6).tolist()
    return points


PEBBLE = [0.105, 0.08, 0.065]
OTHER_SHAPES: dict[str, Settings] = {
    "hulls of 300 vertices": {"type": "hull", "points": spiral(300, PEBBLE)},
    "clumps of 40": {"type": "compound", "parts": [{"shape": {"type": "sphere", "radius": 0.035}, "position": at}
                                                   for at in spiral(40, [radius - 0.03 for radius in PEBBLE])]},
    "ellipsoids": {"type": "ellipsoid", "radii": PEBBLE},
    "capsules": {"type": "capsule", "radius": 0.06, "height": 0.11},
    "cylinders": {"type": "cylinder", "radius": 0.068, "height": 0.15}}


def meshed_drum(folder: Path, drum: Case) -> Case:
    """Its tube becomes 1,200 triangles, each as long as the drum."""
    rim = plant_meshes.arc(0.5, np.linspace(0, 2 * np.pi, 601))
    (folder / "drum.obj").write_text(plant_meshes.obj_of([plant_meshes.swept(rim, 0.3, 1)]))
    return drum.changed({"bodies.drum.shape": {"type": "mesh", "file": str(folder / "drum.obj")},
                         "bodies.drum.orientation": [1, 0, 0, 0]})


def drum_of(shape: Settings) -> Case:
    """500 grains in place of its beads. The shape is of the size that `pen_of` takes."""
    region = {"type": "box", "min": [-0.35, -0.12, -0.35], "max": [0.35, 0.12, 0.35]}
    grains = {"name": "grains", "material": "glass", "count": 500, "region": region, "scale": {"uniform": [0.25, 0.3]}}
    return Case("drum.yaml", {"particles": [grains | {"shape": shape}], "time.end": 1.2})


def fountains(count: int) -> Case:
    """Pours side by side, each above a sink of its own."""
    def box(number: int, low: float, high: float) -> Settings:
        return {"type": "box", "min": [number, 0, low], "max": [number + 0.9, 0.9, high]}

    return Case("wide_bed.yaml", {
        "bodies": [], "time.end": 1, "sinks": [{"name": f"sink{k}", "region": box(k, -3, -2)} for k in range(count)],
        "particles": [{"name": f"pour{k}", "material": "rock", "shape": {"type": "sphere", "radius": 0.02}, "rate": 1000,
                       "region": box(k, 0, 0.3)} for k in range(count)]})


def gauges(count: int) -> Case:
    """Beds side by side, each with a region and a gate of its own, which are read in every step."""
    boxes = [{"type": "box", "min": [k, 0, 0], "max": [k + 0.9, 0.9, 0.6]} for k in range(count)]
    regions = [{"name": f"region{k}", "type": "region", "region": box, "every": 0.01} for k, box in enumerate(boxes)]
    gates = [{"name": f"gate{k}", "type": "flow", "point": [k + 0.45, 0.45, 0.3], "normal": [0, 0, -1], "radius": 0.4}
             for k in range(count)]
    return Case("wide_bed.yaml", {
        "bodies": [FLOOR], "time.end": 0.2, "measures": regions + gates,
        "particles": [{"name": f"bed{k}", "material": "rock", "shape": {"type": "sphere", "radius": 0.04}, "count": 500,
                       "region": box} for k, box in enumerate(boxes)]})


def blocks(count: int) -> Case:
    return many_named(count, {"shape": {"type": "box", "size": [0.2] * 3}, "position": [0, 0, 0.1]})


def pendulums(count: int) -> Case:
    return many_named(count, {"shape": {"type": "sphere", "radius": 0.02}, "position": [0.1, 0, 1]},
                      {"type": "ball", "bodies": ["it", "world"], "point": [0, 0, 1]})


SCENES: dict[str, Callable[[Path], Case]] = {
    "stack": lambda folder: stack(folder, 30, 30).changed({"time.end": 0.2, "solver": FIXED_WORK}),
    "collapse": lambda folder: stack(folder, 30, 30).changed({"time.end": 1, "solver": {"tolerance": 0.1}}),
    "hopper": lambda _: Case("lab/hopper.yaml", {"time.end": 4}),
    "drum": lambda _: Case("drum.yaml", {"time.end": 1.2}),
    "mixed-sizes": mixed_sizes,
    "hulls": lambda _: Case("rock_bed.yaml", {"particles.stones.count": 2000, "time.end": 0.8,
                                              "particles.stones.region.max": [2, 2, 0.8]}),
    "wheel": lambda _: Case("wheel.yaml", {"time.end": 1.2}),
    "forklifts": lambda _: Case("forklift.yaml", {"copies.fleet.count": [4, 4, 1], "time.end": 2}),
    "clumps": lambda _: pen_of(CLUMPS),
    "blocks": lambda _: blocks(10000),
    "pegs": lambda _: pegs(10000),
    "pendulums": lambda _: pendulums(10000),
    "fountains": lambda _: fountains(20),
    "gauges": lambda _: gauges(40),
}
