"""Shadows and ambient occlusion, from depths alone. VTK's own passes do not see spheres that are drawn as points."""
import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]
SHADOW_DEPTH, OCCLUSION_DEPTH = 0.38, 0.65
# The reaches over which a hollow is looked for, as shares of the picture's height.
OCCLUSION_REACHES = 0.004, 0.012, 0.035
OCCLUSION_RAYS = 6


@dataclass
class Depths:
    """A depth buffer, from the bottom row up, and the matrix that takes a point of the world into its cube from -1 to 1."""
    buffer: Pixels
    projection: NDArray[np.float64]

    def places(self, into: NDArray[np.float64]) -> Pixels:
        """Three planes: each pixel's point, in the coordinates that the matrix `into` gives a point of the world."""
        height, width = self.buffer.shape
        across, up = ((2 * (np.arange(count) + 0.5) / count - 1).astype(np.float32) for count in (width, height))
        planes = np.array([row[0] * across + row[1] * up[:, None] + row[2] * (2 * self.buffer - 1) + row[3]
                           for row in (into @ np.linalg.inv(self.projection)).astype(np.float32)])
        return np.asarray(planes[:3] / planes[3], np.float32)


def normals_of(places: Pixels) -> Pixels:
    """Of the two neighbours along each axis the nearer is taken, since the other may lie beyond an outline."""
    tangents = []
    for axis in 2, 1:
        ahead = np.roll(places, -1, axis) - places
        behind = np.roll(ahead, 1, axis)
        tangents.append(np.where(np.abs(ahead[2]) < np.abs(behind[2]), ahead, behind))
    normals = np.cross(tangents[0], tangents[1], axis=0)
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=0), 1e-30), np.float32)


def horizon(places: Pixels, normals: Pixels, pixel: float, turn: float) -> Pixels:
    """How far each point's neighbours rise above its own plane. Those that are much nearer to the eye do not count."""
    _, height, width = places.shape
    margin = int(2 * max(OCCLUSION_REACHES) * height) + 2
    padded, total = np.pad(places, ((0, 0), (margin, margin), (margin, margin)), "edge"), np.zeros_like(places[0])
    for ring, ray in itertools.product(range(len(OCCLUSION_REACHES)), range(OCCLUSION_RAYS)):
        reach = max(OCCLUSION_REACHES[ring] * height * (0.6 + (turn + 0.618 * ray) % 1), 1)
        angle = 2 * np.pi * (ray + ring / 3 + turn) / OCCLUSION_RAYS
        row, column = margin + round(reach * np.sin(angle)), margin + round(reach * np.cos(angle))
        offset = padded[:, row:row + height, column:column + width] - places
        squared = np.einsum("ijk,ijk->jk", offset, offset) + np.float32(1e-30)
        rise = np.einsum("ijk,ijk->jk", offset, normals) / np.sqrt(squared)
        total += np.maximum(rise - 0.1, 0) / (1 + squared / (places[2] * np.float32(4 * reach * pixel))**2)
    return np.asarray(np.minimum(2.5 * total / (len(OCCLUSION_REACHES) * OCCLUSION_RAYS), 1), np.float32)


def occlusion(places: Pixels, normals: Pixels) -> Pixels:
    """Four pixels become one in the picture. Each looks along rays of its own, so that no ray leaves a ghost."""
    pixel = 2 * float(np.linalg.norm(places[:2, 1, 1] / places[2, 1, 1] - places[:2, 0, 1] / places[2, 0, 1]))
    found = np.empty_like(places[0])
    for number, (row, column) in enumerate(itertools.product((0, 1), repeat=2)):
        own = np.s_[..., row::2, column::2]
        found[own] = horizon(places[own].copy(), normals[own].copy(), pixel, number / 4)
    return np.asarray(found, np.float32)


def shadow(eye: Depths, sun: Depths, slack: Pixels) -> Pixels:
    """The share of nine of the sun's pixels in which something lies before each point, by more than `slack` of them."""
    places, size = eye.places(sun.projection), len(sun.buffer)
    columns, rows = (np.clip((places[:2] + 1) * (size / 2), 2, size - 3)).astype(int)
    pixel_depth = np.linalg.norm(sun.projection[2, :3]) / np.linalg.norm(sun.projection[0, :3]) / size
    depth = np.minimum((places[2] + 1) / 2 - slack * np.float32(pixel_depth), 1)
    hidden = sum(
        (sun.buffer[rows + up, columns + across] < depth).astype(np.float32) for up in (-2, 0, 2) for across in (-2, 0, 2))
    return np.asarray(hidden / 9 * (np.abs(places[:2]) < 1).all(axis=0), np.float32)


def brightness(eye: Depths, view: NDArray[np.float64], sun: Depths) -> Pixels:
    """A factor for each pixel. `view` takes the world into the camera's frame."""
    places = eye.places(view)
    normals = normals_of(places)
    sunward = -view[:3, :3] @ sun.projection[2, :3]
    facing = np.einsum("i,ijk->jk", (sunward / np.linalg.norm(sunward)).astype(np.float32), normals).clip(0, 1)
    dark = shadow(eye, sun, 1 + 3.5 / np.maximum(facing, 0.15)) * np.minimum(1.5 * facing, 1)
    return np.where(eye.buffer < 1, (1 - SHADOW_DEPTH * dark) * (1 - OCCLUSION_DEPTH * occlusion(places, normals)), np.float32(1))
