"""Draws one frame of a run as a PNG, without a display. It needs VTK 9.4 or later."""
import argparse
from pathlib import Path
from typing import Any

import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

PALETTE = np.array([(78, 121, 167), (242, 142, 43), (89, 161, 79), (225, 87, 89), (176, 122, 161), (237, 201, 72),
                    (118, 183, 178)])


def read_frame(path: Path, frame: int) -> Any:
    reader = vtk.vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    reader.SetStep(range(reader.GetNumberOfSteps())[frame])
    reader.Update()
    return reader.GetOutput()


def paint(data: Any, colour: str, clear: list[int]) -> None:
    entries = vtk_to_numpy(data.GetPointData().GetArray("entry"))
    shades = PALETTE[entries % len(PALETTE)]
    if colour == "speed":
        speed = np.linalg.norm(vtk_to_numpy(data.GetPointData().GetArray("velocity")), axis=1)
        share = np.clip(speed / max(float(np.percentile(speed, 98)), 1e-300), 0, 1)[:, None]
        shades = PALETTE[0] + share * (PALETTE[5] - PALETTE[0])
    see_through = np.isin(entries, clear)[:, None]
    colours = numpy_to_vtk(
        np.where(see_through, (150, 150, 150, 50), np.c_[shades, np.full(len(shades), 255)]).astype(np.uint8), deep=True)
    colours.SetName("colour")
    data.GetPointData().AddArray(colours)


def actor_of(mapper: Any) -> Any:
    mapper.SetScalarModeToUsePointFieldData()
    mapper.SelectColorArray("colour")
    mapper.SetColorModeToDirectScalars()
    actor = vtk.vtkActor()
    actor.SetMapper(mapper)
    actor.GetProperty().SetAmbient(0.25)
    return actor


def part_of(data: Any, array: str, low: float, high: float) -> Any:
    part = vtk.vtkThreshold(lower_threshold=low, upper_threshold=high, selected_component=3)
    part.SetInputData(data)
    part.SetInputArrayToProcess(0, 0, 0, vtk.vtkDataObject.FIELD_ASSOCIATION_POINTS, array)
    part.Update()
    return part.GetOutput()


def polygons_of(data: Any, opaque: bool) -> Any:
    """An actor with any colour that is not opaque is all drawn as if it were glass."""
    polygons = vtk.vtkPolyData()
    polygons.ShallowCopy(data)
    polygons.SetVerts(vtk.vtkCellArray())
    mapper = vtk.vtkDataSetMapper()
    mapper.SetInputData(part_of(polygons, "colour", *((255, 255) if opaque else (0, 254))))
    return actor_of(mapper)


def balls_of(data: Any) -> Any:
    source = vtk.vtkSphereSource(radius=1, theta_resolution=14, phi_resolution=10)
    mapper = vtk.vtkGlyph3DMapper()
    mapper.SetInputData(part_of(data, "radius", 1e-300, 1e300))
    mapper.SetSourceConnection(source.GetOutputPort())
    mapper.SetScaleArray("radius")
    mapper.SetScaleModeToScaleByMagnitude()
    return actor_of(mapper)


def save(renderer: Any, options: argparse.Namespace) -> None:
    camera = renderer.GetActiveCamera()
    camera.SetPosition(*options.view)
    camera.SetFocalPoint(0, 0, 0)
    camera.SetViewUp(0, 0, 1)
    renderer.ResetCamera()
    camera.Zoom(options.zoom)
    renderer.SetBackground(1, 1, 1)
    window = vtk.vtkRenderWindow(off_screen_rendering=True, size=options.size)
    window.AddRenderer(renderer)
    window.Render()
    image = vtk.vtkWindowToImageFilter(input=window)
    writer = vtk.vtkPNGWriter(file_name=str(options.output), compression_level=9)
    writer.SetInputConnection(image.GetOutputPort())
    writer.Write()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's directory")
    parser.add_argument("-o", "--output", type=Path, default=Path("frame.png"))
    parser.add_argument("--frame", type=int, default=-1, help="from 0; a negative one counts from the end")
    parser.add_argument("--colour", choices=("entry", "speed"), default="entry")
    parser.add_argument("--clear", type=int, nargs="*", default=[], metavar="ID", help="bodies to see through")
    parser.add_argument("--view", type=float, nargs=3, default=(0.6, -1, 0.5), metavar=("X", "Y", "Z"),
                        help="the way to the camera")
    parser.add_argument("--zoom", type=float, default=1.5)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 400), metavar=("WIDTH", "HEIGHT"))
    options = parser.parse_args()
    if not (options.run / "frames.vtkhdf").exists():
        parser.error(f"{options.run} has no frames; a run writes them if output.every is above 0")
    renderer = vtk.vtkRenderer()
    for name, frame in ("frames.vtkhdf", options.frame), ("scenery.vtkhdf", 0):
        if (options.run / name).exists():
            data = read_frame(options.run / name, frame)
            paint(data, options.colour, options.clear)
            for actor in polygons_of(data, True), polygons_of(data, False), balls_of(data):
                renderer.AddActor(actor)
    save(renderer, options)


if __name__ == "__main__":
    main()
