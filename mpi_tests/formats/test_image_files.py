"""A fluid's flow from the image files that VTK itself writes."""
import numpy as np
import pytest
from pytest import approx
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOLegacy import vtkStructuredPointsWriter
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

from program import vectors
from scenes import WEIGHTLESS, spheres_at, world

GRADIENT = 1e-4 * np.array([[1, 2, 3], [0, -1, 5], [2, 0, 0]])
PLACES = np.array([[0.11, 0.23, 0.37], [-0.2, 0.4, 0.5], [9, 9, 9]])


def image(of_cells=False, kind=np.float64, names=("U",)):
    made, counts = vtkImageData(), np.array([30, 20, 10])
    made.SetDimensions(*(counts + of_cells))
    made.SetOrigin(-0.5, 0, 0.1)
    made.SetSpacing(0.04, 0.05, 0.1)
    places = (np.indices(counts[::-1]).reshape(3, -1).T[:, ::-1] + 0.5 * of_cells) * (0.04, 0.05, 0.1) + (-0.5, 0, 0.1)
    for name, values in [("p", places[:, 0]), *((name, places @ GRADIENT.T) for name in names)]:
        array = numpy_to_vtk(values.astype(kind), deep=True)
        array.SetName(name)
        (made.GetCellData() if of_cells else made.GetPointData()).AddArray(array)
    return made


def saved(lab, data, *calls, legacy=False):
    path, writer = lab.fresh(".vtk" if legacy else ".vti"), vtkStructuredPointsWriter() if legacy else vtkXMLImageDataWriter()
    writer.SetInputData(data)
    writer.SetFileName(str(path))
    for call in calls:
        getattr(writer, call)()
    writer.Write()
    return path


def tracers(lab, path, **keys):
    fluid = {"density": 1000, "viscosity": 1e3, "file": str(path), "velocity": [7e-4, 0, 0], **keys}
    return world(step=1e-3, steps=2, particles=[spheres_at(lab, PLACES, 1e-4)], fluid=fluid, **WEIGHTLESS)


@pytest.mark.parametrize("calls, keys", [
    (["SetDataModeToAscii"], {}), (["SetDataModeToBinary"], {"kind": np.float32}), ([], {"of_cells": True}),
    (["SetDataModeToBinary", "SetCompressorTypeToNone", "SetByteOrderToBigEndian"], {}),
    (["EncodeAppendedDataOff", "SetHeaderTypeToUInt64"], {}), (["EncodeAppendedDataOff", "SetCompressorTypeToNone"], {}),
    (["SetFileTypeToASCII"], {"of_cells": True}), (["SetFileTypeToBinary"], {"kind": np.float32})])
def test_tracers_take_the_speed_of_the_field(lab, calls, keys):
    path = saved(lab, image(**keys), *calls, legacy=any("FileType" in call for call in calls))
    speeds = vectors(lab.run(tracers(lab, path)).particles(), "v")
    assert speeds == approx(np.vstack([PLACES[:2] @ GRADIENT.T, [7e-4, 0, 0]]), abs=2e-8)
    path.write_bytes(path.read_bytes()[:-3000])
    assert "truncated" in lab.run(tracers(lab, path), status=2).said.stderr


def test_a_run_resumes_from_its_own_copy(lab):
    path = saved(lab, image(names=("U", "other")))
    assert "use one of: U, other" in lab.run(tracers(lab, path), status=2).said.stderr
    scene = tracers(lab, path, array="U")
    whole, part = lab.run(scene), lab.run(scene, change={"time.end": 1e-3})
    path.unlink()
    assert lab.run(scene, "--resume", into=part, ranks=2).record == whole.record


@pytest.mark.parametrize("make, said", [(lambda lab: saved(lab, image(names=())), "no array of three"),
                                        (lambda lab: saved(lab, image(kind=np.int32)), "not of floats"),
                                        (lambda lab: saved(lab, image(), "SetCompressorTypeToLZ4"), "zlib"),
                                        (lambda lab: lab.write("x,y,z\n", ".vti"), "no VTK image")])
def test_what_is_no_flow_is_refused(lab, make, said):
    assert said in lab.run(tracers(lab, make(lab)), status=2).said.stderr
