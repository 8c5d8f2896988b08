"""Looks at actors, under a sun."""
import itertools
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkFloatArray, vtkUnsignedCharArray, vtkVersion
from vtkmodules.vtkRenderingCore import vtkCamera, vtkLight, vtkRenderer, vtkRenderWindow

from talus.results.render.shading import Depths, Pixels, brightness
from talus.results.tables import Array

VIEW_DEGREES = 22
NEEDS_DISPLAY = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion()) < (9, 4)


def matrix_of(matrix: Any) -> Array:
    return np.array([[matrix.GetElement(row, column) for column in range(4)] for row in range(4)])


def across_of(back: Array) -> tuple[Array, Array]:
    """To the right and up, for one who looks from that direction."""
    right = np.cross((0, 0, 1) if abs(back[2]) < 0.999 else (0, 1, 0), back)
    right /= np.linalg.norm(right)
    return right, np.cross(back, right)


def camera_at(centre: Array, back: Array, distance: float) -> Any:
    camera = vtkCamera()
    camera.SetFocalPoint(*centre)
    camera.SetPosition(*(centre + distance * back))
    camera.SetViewUp(*across_of(back)[1])
    return camera


class Camera:
    """It looks from the direction `view`, and stands just far enough away to see all of a box. The share `margin` of the
    width is kept free, on the right."""

    def __init__(self, box: Array, view: Array, zoom: float, size: tuple[int, int], margin: float) -> None:
        self.size, self.renderer, self.window = size, vtkRenderer(), vtkRenderWindow()
        self.renderer.SetBackground(1, 1, 1)
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.SetSize(*size)
        self.window.AddRenderer(self.renderer)
        self.aim(box, view / np.linalg.norm(view), zoom, margin)
        self.raise_sun(box, view / np.linalg.norm(view))

    def aim(self, box: Array, back: Array, zoom: float, margin: float) -> None:
        (right, up), centre = across_of(back), box.mean(axis=0)
        corners = np.array(list(itertools.product(*box.T))) - centre
        spread = np.maximum(np.abs(corners @ up), np.abs(corners @ right) * self.size[1] / self.size[0] / (1 - margin))
        distance = np.max(corners @ back + 1.05 * spread / np.tan(np.radians(VIEW_DEGREES / 2)))
        self.eye = camera_at(centre, back, distance)
        self.eye.SetViewAngle(VIEW_DEGREES / zoom)
        self.eye.SetWindowCenter(margin, 0)
        # VTK's own range would leave out the spheres' radii, and take in bodies that have flown far away.
        self.eye.SetClippingRange(distance / 20, 4 * distance)
        # Of the picture, at the box's centre.
        self.width = float(2 * distance * np.tan(np.radians(VIEW_DEGREES / zoom / 2)) * self.size[0] / self.size[1])

    def raise_sun(self, box: Array, back: Array) -> None:
        """It stands high, and to the left of the camera, so that shadows fall where they are seen."""
        right, up = across_of(back)
        sunward, reach = 0.45 * back + 0.4 * up - 0.75 * right + (0, 0, 0.5), 0.75 * float(np.linalg.norm(box[1] - box[0]))
        self.sun = camera_at(box.mean(axis=0), sunward / np.linalg.norm(sunward), 3 * reach)
        self.sun.ParallelProjectionOn()
        self.sun.SetParallelScale(reach)
        self.sun.SetClippingRange(reach, 6 * reach)
        for direction, intensity in (sunward, 0.58), (back + 0.7 * right, 0.33):
            light = vtkLight()
            light.SetPosition(*direction)
            light.SetIntensity(intensity)
            self.renderer.AddLight(light)

    def look(self, camera: Any, actors: list[Any], width: int, height: int) -> Depths:
        self.renderer.RemoveAllViewProps()
        for actor in actors:
            self.renderer.AddActor(actor)
        self.renderer.SetActiveCamera(camera)
        # Or VTK would keep the lights as the other camera saw them.
        camera.Modified()

        self.renderer.SetViewport(0, 0, width / self.size[0], height / self.size[1])
        self.window.Render()
        depths = vtkFloatArray()
        self.window.GetZbufferData(0, 0, width - 1, height - 1, depths)
        return Depths(np.array(vtk_to_numpy(depths)).reshape(height, width),
                      matrix_of(camera.GetCompositeProjectionTransformMatrix(width / height, -1, 1)))

    def shoot(self, actors: list[Any]) -> Pixels:
        """What can be seen through casts no shadow."""
        (width, height), colours = self.size, vtkUnsignedCharArray()
        sun = self.look(self.sun, [actor for actor in actors if actor.GetProperty().GetOpacity() == 1], min(self.size),
                        min(self.size))
        eye = self.look(self.eye, actors, width, height)
        self.window.GetPixelData(0, 0, width - 1, height - 1, 0, colours, 0)
        shaded = vtk_to_numpy(colours).reshape(height, width, 3) * brightness(eye, matrix_of(self.eye.GetViewTransformMatrix()),
                                                                              sun)[:, :, None]
        return np.asarray(shaded[::-1], np.float32)
