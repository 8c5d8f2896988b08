"""Fits overlapping spheres to a closed mesh, and writes them as the file of a clump. See docs/plant.md."""
import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkDoubleArray, vtkObject, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance
from vtkmodules.vtkFiltersModeling import vtkSelectEnclosedPoints
from vtkmodules.vtkIOGeometry import vtkSTLReader

from talus.results.tables import Array

GRID_POINTS = 60000
# Of the points inside, so many are tried as centres.
CANDIDATES = 3000
# The grid reaches this share beyond the mesh, where spheres that have been grown may stick out.
MARGIN = 0.1


def read_closed_mesh(path: Path) -> Any:
    vtkObject.GlobalWarningDisplayOff()
    reader = vtkSTLReader()
    reader.SetFileName(str(path))
    reader.Update()
    mesh = reader.GetOutput()
    if mesh.GetNumberOfCells() == 0 or not np.isfinite(vtk_to_numpy(mesh.GetPoints().GetData())).all():
        raise ValueError(f"cannot read {path} as an STL file")
    if not vtkSelectEnclosedPoints.IsSurfaceClosed(mesh):
        raise ValueError(f"{path} is not closed, so it has no inside; mend its holes")
    return mesh


def grid_around(mesh: Any) -> Array:
    low, high = np.reshape(mesh.GetBounds(), (3, 2)).T
    size = (high - low) * (1 + 2 * MARGIN)
    if not size.all():
        raise ValueError("this mesh is flat")
    spacing = np.cbrt(size.prod() / GRID_POINTS)
    axes = [middle + spacing * np.arange(-half, half + 1) for middle, half in zip((low + high) / 2, size // (2 * spacing))]
    return np.array(np.meshgrid(*axes), float).reshape(3, -1).T.copy()


def is_inside(mesh: Any, points: Array) -> NDArray[np.bool_]:
    data, listed, test = vtkPolyData(), vtkPoints(), vtkSelectEnclosedPoints()
    listed.SetData(numpy_to_vtk(points))
    data.SetPoints(listed)
    test.SetInputData(data)
    test.SetSurfaceData(mesh)
    test.SetTolerance(1e-9)
    test.Update()
    return np.array(vtk_to_numpy(test.GetOutput().GetPointData().GetArray("SelectedPoints")), dtype=bool)


def depths_of(mesh: Any, points: Array) -> Array:
    distance, depths = vtkImplicitPolyDataDistance(), vtkDoubleArray()
    distance.SetInput(mesh)
    distance.FunctionValue(numpy_to_vtk(points), depths)
    return np.asarray(np.abs(vtk_to_numpy(depths)))


def cover(points: Array, depths: Array, count: int) -> list[int]:
    """The largest sphere inside comes first, and then each time the one that takes in most of what is left."""
    drawn = np.random.default_rng(0).choice(len(points), min(CANDIDATES, len(points)), replace=False)
    tried = np.append(depths.argmax(), drawn)
    holds = np.array([((points - points[centre])**2).sum(axis=1) <= depths[centre]**2 for centre in tried])
    chosen: list[int] = []
    best = 0
    while len(chosen) < count and holds[best].any():
        chosen.append(int(tried[best]))
        holds = holds[:, ~holds[best]]
        best = int(holds.sum(axis=1).argmax())
    return chosen


def fit(mesh: Any, count: int) -> tuple[Array, float]:
    """Rows of a centre and a radius, grown alike until they have the mesh's volume, and the share of it that they cover."""
    grid = grid_around(mesh)
    inside = is_inside(mesh, grid)
    if not inside.any():
        raise ValueError("this mesh is too thin to hold a sphere")
    depths = depths_of(mesh, grid[inside])
    chosen = cover(grid[inside], depths, count)
    centres, radii = grid[inside][chosen], depths[chosen]
    needed = np.min([np.linalg.norm(grid - centre, axis=1) / radius for centre, radius in zip(centres, radii)], axis=0)
    growth = np.quantile(needed, inside.mean())
    return np.column_stack([centres, growth * radii]), float(np.mean(needed[inside] <= growth))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, help="an STL file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the CSV file to write")
    parser.add_argument("-n", "--spheres", type=int, default=8, help="the most spheres; 8 by default")
    options = parser.parse_args()
    if options.spheres < 1:
        parser.error("--spheres must be 1 or more")
    try:
        spheres, covered = fit(read_closed_mesh(options.mesh), options.spheres)
        np.savetxt(options.output, spheres, fmt="%.6g", delimiter=",", header="x,y,z,radius", comments="")
    except (ValueError, OSError) as problem:
        print(f"clump.py: {problem}", file=sys.stderr)
        sys.exit(2)
    print(f"wrote {options.output}: {len(spheres)} spheres, which cover {covered:.0%} of the mesh")
