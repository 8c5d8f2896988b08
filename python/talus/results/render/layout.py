"""Chooses what the camera frames, and which walls it sees through."""
import itertools
from dataclasses import replace

from typing import Any

import numpy as np

from talus.results.errors import RunError
from talus.results.frames import Frame
from talus.results.render.camera import across_of
from talus.results.run import Run
from talus.results.tables import Array, rows_of

# Of the particles, on each side. A few that fly off should not shrink the rest.
STRAY_PERCENT = 0.2
FLOOR_GROWTH = 10
SAMPLED_CENTRES = 60

# A screw hides less of its load than this, and a drum more.
HIDDEN_SHARE = 0.6
LEAST_TERRAIN_TRIANGLES = 50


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


def floors_of(run: Run) -> list[int]:
    return [entry for entry, plane in shapes_of(run, "plane").items() if is_floor(plane) and plane.get("fixed")]


def with_wide_floors(frame: Frame, floors: list[int]) -> Frame:
    """A frame's planes end where the bodies do, which would cut off their shadows."""
    positions = frame.points["position"].copy()
    for corners in (np.flatnonzero(frame.points["entry"] == floor) for floor in floors):
        if len(corners):
            positions[corners] += FLOOR_GROWTH * (positions[corners] - positions[corners].mean(axis=0))
    return replace(frame, points=frame.points | {"position": positions})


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


def triangles_of(frame: Frame, entry: int) -> Array:
    """Each polygon as a fan."""
    offsets, corners = frame.polygon_offsets, frame.polygon_corners
    first = np.repeat(offsets[:-1], np.diff(offsets))
    tips = np.flatnonzero((np.arange(len(corners)) - first >= 2) & (frame.points["entry"][corners] == entry))
    return np.asarray(frame.points["position"][corners[np.column_stack([first[tips], tips - 1, tips])]])


def hides_most(triangles: Array, centres: Array, view: Array) -> bool:
    """Whether they lie between the camera and most of a sample of those centres."""
    axes = np.array([*across_of(view / np.linalg.norm(view)), view])
    corners, hidden = triangles @ axes.T, []
    low, high = corners.min(axis=1), corners.max(axis=1)
    for centre in centres[::max(len(centres) // SAMPLED_CENTRES, 1)] @ axes.T:
        near = corners[(low[:, :2] <= centre[:2]).all(axis=1) & (centre <= high).all(axis=1)] - centre
        after, before = np.roll(near, 1, axis=1), np.roll(near, 2, axis=1)
        weights = after[:, :, 0] * before[:, :, 1] - after[:, :, 1] * before[:, :, 0]
        weights *= np.sign(weights.sum(axis=1, keepdims=True))
        hidden.append(np.any((weights >= 0).all(axis=1) & ((weights * near[:, :, 2]).sum(axis=1) > 0)))
    return bool(np.mean(hidden) > HIDDEN_SHARE)


def terrain_of(run: Run, frames: list[Frame]) -> set[int]:
    """The fixed meshes that are ground: all of their faces look up, or all down, and they are wider than high."""
    terrain = set()
    for frame, (entry, body) in itertools.product(frames, shapes_of(run, "mesh").items()):
        triangles = triangles_of(frame, entry) if body.get("fixed") else np.empty((0, 3, 3))
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        if len(normals) >= LEAST_TERRAIN_TRIANGLES and abs(np.sign(normals[:, 2]).mean()) > 0.99:
            size = np.ptp(triangles, axis=(0, 1))
            terrain |= {entry} if 0 < size[2] < size[:2].min() else set()
    return terrain


def walls_in_the_way(run: Run, frame: Frame, scenery: list[Frame], view: Array) -> set[int]:
    centres = frame.points["position"][frame.points["entry"] >= run.entries.named]
    walls = {entry for entry, plane in shapes_of(run, "plane").items() if not is_floor(plane)}
    tubes = {entry for entry, tube in shapes_of(run, "tube").items() if tube["shape"]["height"] > 0}
    return walls | tubes | {entry for part in (frame, *scenery) for entry in containers(run, part, centres)
                            if hides_most(triangles_of(part, entry), centres, view)}


def entries_called(run: Run, words: list[str]) -> set[int]:
    """Each word is the name of a body or of an entry of particles, or else its number."""
    names = run.entries.names
    for word in words:
        if word not in names and not (word.isdecimal() and int(word) < len(names)):
            raise RunError(f"{run.folder} has no body or particles called '{word}'; it has {', '.join(names[:20])}")
    return {names.index(word) if word in names else int(word) for word in words}
