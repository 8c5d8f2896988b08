"""Turns a frame into VTK's actors. It builds VTK's data itself, because VTK 9.1 cannot read a time series."""
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkPolyDataNormals, vtkTriangleFilter, vtkTubeFilter
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLSphereMapper

from talus.results.frames import Frame
from talus.results.tables import Array, Integers

Mask = NDArray[np.bool_]
CLEAR_OPACITY = 0.1


def cells_of(offsets: Integers, corners: Integers) -> Any:
    cells = vtkCellArray()
    cells.SetData(*(numpy_to_vtkIdTypeArray(np.ascontiguousarray(ids, np.int64), deep=True) for ids in (offsets, corners)))
    return cells


def data_of(positions: Array, colours: Array, radii: Array) -> Any:
    data, points = vtkPolyData(), vtkPoints()
    points.SetData(numpy_to_vtk(positions, deep=True))
    data.SetPoints(points)
    for name, values in ("colour", np.round(255 * colours).astype(np.uint8)), ("radius", radii.astype(np.float32)):
        array = numpy_to_vtk(values, deep=True)
        array.SetName(name)
        data.GetPointData().AddArray(array)
    return data


def filtered(data: Any, stage: Any) -> Any:
    stage.SetInputData(data)
    stage.Update()
    return stage.GetOutput()


def actor_of(mapper: Any, data: Any, opacity: float) -> Any:
    mapper.SetInputData(data)
    mapper.SetScalarModeToUsePointFieldData()
    mapper.SelectColorArray("colour")
    mapper.SetColorModeToDirectScalars()
    actor = vtkActor()
    actor.SetMapper(mapper)
    actor.GetProperty().SetAmbient(0.42)
    actor.GetProperty().SetOpacity(opacity)
    return actor


def body_actors(frame: Frame, colours: Array, shown: Mask, opacity: float) -> list[Any]:
    """Of the bodies whose points are `shown`."""
    positions, radii, actors = frame.points["position"], frame.points["radius"], []
    balls = shown & (radii > 0)
    if balls.any():
        # This mapper takes its points and radii for 32-bit numbers, whatever they are.
        mapper = vtkOpenGLSphereMapper()
        mapper.SetScaleArray("radius")
        data = data_of(positions[balls].astype(np.float32), colours[balls], radii[balls])
        data.SetVerts(cells_of(np.arange(balls.sum() + 1), np.arange(balls.sum())))
        actors.append(actor_of(mapper, data, opacity))
    sizes, kept = np.diff(frame.polygon_offsets), shown[frame.polygon_corners[frame.polygon_offsets[:-1]]]
    if kept.any():
        data = data_of(positions, colours, radii)
        data.SetPolys(cells_of(np.r_[0, np.cumsum(sizes[kept])], frame.polygon_corners[np.repeat(kept, sizes)]))
        smooth = filtered(filtered(data, vtkTriangleFilter()), vtkPolyDataNormals())
        actors.append(actor_of(vtkPolyDataMapper(), smooth, opacity))
    return actors


def triangle_actors(frame: Frame, entry: int, colours: Array) -> list[Any]:
    """Of a mesh with a colour for each triangle, if it is in this frame."""
    corners = frame.polygon_corners[frame.points["entry"][frame.polygon_corners] == entry]
    if len(corners) == 0:
        return []
    data = data_of(frame.points["position"][corners], np.repeat(colours, 3, axis=0), np.zeros(len(corners)))
    data.SetPolys(cells_of(np.arange(0, len(corners) + 1, 3), np.arange(len(corners))))
    return [actor_of(vtkPolyDataMapper(), data, 1)]


def rod_actor(ends: Array, colours: Array, radii: Array) -> Any:
    data = data_of(ends.reshape(-1, 3), np.repeat(colours, 2, axis=0), np.repeat(radii, 2))
    data.GetPointData().SetActiveScalars("radius")
    data.SetLines(cells_of(np.arange(0, 2 * len(ends) + 1, 2), np.arange(2 * len(ends))))
    tubes = vtkTubeFilter()
    tubes.SetNumberOfSides(6)
    tubes.SetVaryRadiusToVaryRadiusByAbsoluteScalar()
    return actor_of(vtkPolyDataMapper(), filtered(data, tubes), 1)
