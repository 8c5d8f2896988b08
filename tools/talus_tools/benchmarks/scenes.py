"""The benchmark's scenes. Each takes some seconds, and begins where the shipped scene does."""
from collections.abc import Callable
from pathlib import Path

import numpy as np

from talus_tools.benchmarks.bench import Case
from talus_tools.program import Settings

FIXED_WORK = {"tolerance": 0, "max_iterations": 100}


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
        "bodies": [{"name": "floor", "material": "rock", "shape": {"type": "plane"}}], "particles": [], "time.step": 0.005,
        "time.end": 0.2, "assemblies": [assembly | ({"joints": [{"name": "pivot", "log": False} | joint]} if joint else {})],
        "copies": [{"name": "all", "of": "one", "count": [across, across, 1], "spacing": [0.3, 0.3, 0]}]} | (more or {}))


def pegs(count: int) -> Case:
    side = 0.3 * count ** 0.5
    hail = {"name": "hail", "material": "rock", "count": count, "shape": {"type": "sphere", "radius": 0.05},
            "region": {"type": "box", "min": [0, 0, 1.1], "max": [side, side, 1.4]}}
    return many_named(count, {"shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0, 1], "fixed": True},
                      more={"particles": [hail]})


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
    "blocks": lambda _: many_named(10000, {"shape": {"type": "box", "size": [0.2] * 3}, "position": [0, 0, 0.1]}),
    "pegs": lambda _: pegs(10000),
    "pendulums": lambda _: many_named(10000, {"shape": {"type": "sphere", "radius": 0.02}, "position": [0.1, 0, 1]},
                                      {"type": "ball", "bodies": ["it", "world"], "point": [0, 0, 1]}),
}
