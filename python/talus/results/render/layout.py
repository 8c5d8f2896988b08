"""Chooses what the camera frames, and which walls it sees through."""
from typing import Any

import numpy as np

from talus.results.errors import RunError
from talus.results.frames import Frame
from talus.results.run import Run
from talus.results.tables import Array, rows_of

# Of the particles, on each side. A few that fly off should not shrink the rest.
STRAY_PERCENT = 0.2


def shapes_of(run: Run, kind: str) -> dict[int, Any]:
    return {entry: body for entry, body in enumerate(run.scene["bodies"]) if body["shape"]["type"] == kind}


def box_of(low: Array, high: Array, stray: float = 0) -> Array:
    return np.array([np.percentile(low, stray, axis=0), np.percentile(high, 100 - stray, axis=0)])


def framed_box(run: Run, frames: list[Frame]) -> Array:
    """The lowest and the highest corner around all that moves or, if nothing does, around all."""
    boxes, planes = [], list(shapes_of(run, "plane"))
    for frame in frames:
        points = frame.points
        entry, radii = points["entry"], points["radius"][:, None]
        moves = (points["mass"] > 0) | points["velocity"].any(axis=1) | points["angular_velocity"].any(axis=1)
        machines = (entry >= 0) & (entry < run.entries.named) & moves & ~np.isin(entry, planes)
        for chosen, stray in (entry >= run.entries.named, STRAY_PERCENT), (machines, 0):
            if chosen.any():
                boxes.append(box_of((points["position"] - radii)[chosen], (points["position"] + radii)[chosen], stray))
    corners = np.concatenate(boxes or [frame.points["position"] for frame in frames])
    if len(corners) == 0:
        raise RunError(f"there is no body to draw in these frames of {run.folder}")
    return box_of(corners, corners)


def is_floor(plane: Any) -> bool:
    w, x, y, z = plane["orientation"]
    normal = np.array(plane["shape"]["normal"])
    return bool(normal @ (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)) > 0.5 * np.linalg.norm(normal))


def containers(run: Run, frame: Frame, centres: Array) -> set[int]:
    """The named bodies whose bounds hold most of these centres."""
    named = rows_of(frame.points, (frame.points["entry"] >= 0) & (frame.points["entry"] < run.entries.named))
    entries, starts = np.unique(named["entry"], return_index=True)
    if len(entries) == 0 or len(centres) == 0:
        return set()
    lows = np.minimum.reduceat(named["position"] - named["radius"][:, None], starts)
    highs = np.maximum.reduceat(named["position"] + named["radius"][:, None], starts)
    quartiles = np.percentile(centres, (25, 75), axis=0)
    return {int(entry) for entry in entries[np.all((lows < quartiles[0]) & (quartiles[1] < highs), axis=1)]}


def walls_in_the_way(run: Run, frame: Frame, scenery: list[Frame]) -> set[int]:
    centres = frame.points["position"][frame.points["entry"] >= run.entries.named]
    walls = {entry for entry, plane in shapes_of(run, "plane").items() if not is_floor(plane)}
    tubes = {entry for entry, tube in shapes_of(run, "tube").items() if tube["shape"]["height"] > 0}
    return walls.union(tubes, *(containers(run, part, centres) for part in (frame, *scenery)))


def entries_called(run: Run, words: list[str]) -> set[int]:
    """Each word is the name of a body or of an entry of particles, or else its number."""
    names = run.entries.names
    for word in words:
        if word not in names and not (word.isdecimal() and int(word) < len(names)):
            raise RunError(f"{run.folder} has no body or particles called '{word}'; it has {', '.join(names[:20])}")
    return {names.index(word) if word in names else int(word) for word in words}
