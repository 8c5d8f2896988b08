"""The deepest overlap that a step reports, against one that is found from its frame. Grains are of a millimetre."""
import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull, cKDTree
from scipy.spatial.transform import Rotation

from program import vectors
from scenes import cuboid, grains, pen, world

STEP, STEPS, HALF_WIDTH, BEAD = 1e-3, 60, 4e-3, 6e-4
SIZE = np.array([2e-3, 1.4e-3, 1e-3])
CORNERS = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * SIZE
BEADS = 4e-4 * np.array([(x, y, x * y) for x in (-1, 1) for y in (-1, 1)])


def depth_of_boxes(first, second):
    """The way out of the hull of their differences, which holds the origin only if they overlap."""
    return -ConvexHull((first[:, None] - second).reshape(-1, 3)).equations[:, 3].max()


def depth_of_clumps(first, second):
    return 2 * BEAD - np.linalg.norm(first[:, None] - second, axis=2).min()


CLUMP = {"type": "compound", "parts": [{"shape": {"type": "sphere", "radius": BEAD}, "position": at} for at in BEADS]}
KINDS = {"boxes": ({"type": "box", "size": SIZE}, CORNERS, 0, depth_of_boxes), "clumps": (CLUMP, BEADS, BEAD, depth_of_clumps)}


def deepest_in(frame, core, rounding, depth_of):
    centres = vectors(frame)
    turns = Rotation.from_quat(np.column_stack([frame[key] for key in ("qx", "qy", "qz", "qw")])).as_matrix()
    points = centres[:, None] + core @ turns.transpose(0, 2, 1)
    in_walls = max(np.abs(points[..., :2]).max() - HALF_WIDTH, -points[..., 2].min()) + rounding
    near = cKDTree(centres).query_pairs(2 * frame["radius"].max())
    return max(0, in_walls, *(depth_of(points[i], points[k]) for i, k in near))


@pytest.mark.parametrize("kind", KINDS)
def test_no_pair_of_a_tumbling_bed_is_deeper_than_its_step_says(lab, kind):
    shape, *geometry = KINDS[kind]
    bed = grains(80, shape, cuboid((-HALF_WIDTH, -HALF_WIDTH, 0), (HALF_WIDTH, HALF_WIDTH, 0.02)))
    scene = world(*pen(HALF_WIDTH), step=STEP, steps=STEPS, particles=[bed], tiles={"size": HALF_WIDTH}, output={"every": STEP})
    run = lab.run_and_restart(scene, 30 * STEP)
    steps = np.arange(20, STEPS + 1, 4)
    found = [deepest_in(run.particles("--frame", str(step)), *geometry) for step in steps]
    assert run.steps["overlap_sweeps"][steps - 1].max() > 0 and max(found) > 1e-7
    assert run.steps["max_overlap"][steps - 1] == approx(found, abs=1e-5 * SIZE[2])
