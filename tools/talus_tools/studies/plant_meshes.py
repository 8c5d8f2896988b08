"""The meshes of configs/plant, in metres."""
from pathlib import Path

import numpy as np

from talus.results.tables import Array


def swept(profile: Array, width: float, strips: int) -> Array:
    """A grid of points: a curve in x and z, drawn out along y."""
    across = np.linspace(-width / 2, width / 2, strips + 1)
    return np.stack(np.broadcast_arrays(profile[:, :1], across, profile[:, 1:]), axis=-1)


def arc(radius: float | Array, angles: Array) -> Array:
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def belt() -> list[Array]:
    """Its head pulley is under the origin."""
    pulley = arc(0.15, np.linspace(np.pi / 2, -np.pi / 2, 17)) - (0, 0.15)
    return [swept(np.vstack([(-1.6, 0), pulley, (-1.6, -0.3)]), 0.4, 1)]


def plate() -> list[Array]:
    return [swept(np.linspace((0.8, 0.1), (0.8, -0.7), 33), 0.4, 12)]


def spoon() -> list[Array]:
    """It turns the falling stream back, to 25 degrees below the level."""
    return [swept(arc(0.7, np.radians(np.linspace(0, -65, 25))) + (0.1, -0.7), 0.4, 12)]


def trough() -> list[Array]:
    """It runs along y, and is open above."""
    return [swept(np.vstack([(-0.1, 0.2), arc(0.1, np.linspace(np.pi, 2 * np.pi, 25)), (0.1, 0.2)]), 1, 1)]


def screw() -> list[Array]:
    """A shaft, and a flight of five turns."""
    along = np.linspace(-0.5, 0.5, 5 * 32 + 1)
    edges = [np.insert(arc(radius, 2 * np.pi * along / 0.2), 1, along, axis=1) for radius in (0.029, 0.099)]
    return [swept(arc(0.03, np.linspace(0, 2 * np.pi, 17)), 1, 1), np.stack(edges, axis=1)]


def liner() -> list[Array]:
    """A slice of a shell of 3 m, with 24 lifters that are 80 mm high."""
    shares, radii = np.array([0, 0.25, 0.5, 0.7, 0.78, 0.92]), np.array([1.5, 1.5, 1.5, 1.5, 1.42, 1.42])
    turns = np.append((np.arange(24)[:, None] + shares).ravel(), 24) / 24
    return [swept(arc(np.append(np.tile(radii, 24), 1.5), 2 * np.pi * turns), 0.48, 1)]


def obj_of(grids: list[Array]) -> str:
    lines, first = [], 1
    for grid in grids:
        rows, columns, _ = grid.shape
        lines += ["v {:g} {:g} {:g}".format(*point) for point in grid.reshape(-1, 3).round(5) + 0]
        corners = first + np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
        lines += [f"f {corner} {corner + columns} {corner + columns + 1} {corner + 1}" for corner in corners]
        first += rows * columns
    return "\n".join(lines) + "\n"


def write_meshes(folder: Path) -> None:
    for mesh in belt, plate, spoon, trough, screw, liner:
        (folder / f"{mesh.__name__}.obj").write_text(obj_of(mesh()))
