"""Writes a run's frames as a series of .vtp files with a .pvd, for a VTK or ParaView too old for frames.vtkhdf."""
import argparse
import base64
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
from numpy.typing import NDArray

from talus.results.errors import RunError
from talus.results.frames import Frame
from talus.results.run import Run


def vtk_file(kind: str) -> Element:
    return Element("VTKFile", type=kind, version="1.0", byte_order="LittleEndian", header_type="UInt64")


def add_array(parent: Element, name: str, values: NDArray[Any]) -> None:
    data = values.astype(values.dtype.newbyteorder("<")).tobytes()
    array = SubElement(parent, "DataArray", type=values.dtype.name.capitalize(), Name=name, format="binary",
                       NumberOfComponents=str(values.shape[1] if values.ndim > 1 else 1), NumberOfTuples=str(len(values)))
    array.text = base64.b64encode(len(data).to_bytes(8, "little") + data).decode()


def poly_data(frame: Frame) -> Element:
    root = vtk_file("PolyData")
    data = SubElement(root, "PolyData")
    add_array(SubElement(data, "FieldData"), "TimeValue", np.array([frame.time]))
    piece = SubElement(data, "Piece", NumberOfPoints=str(len(frame.points["position"])))
    point_data = SubElement(piece, "PointData")
    for name, values in frame.points.items():
        add_array(SubElement(piece, "Points") if name == "position" else point_data, name, values)
    cells = {"Verts": (frame.vertices, 1 + np.arange(len(frame.vertices))),
             "Lines": (frame.lines.ravel(), 2 + 2 * np.arange(len(frame.lines))),
             "Polys": (frame.polygon_corners, frame.polygon_offsets[1:])}
    for kind, (corners, ends) in cells.items():
        piece.set(f"NumberOf{kind}", str(len(ends)))
        group = SubElement(piece, kind)
        add_array(group, "connectivity", corners)
        add_array(group, "offsets", ends)
    return root


def write_series(run: Run, folder: Path, every: int) -> None:
    times = run.frame_times()
    folder.mkdir(parents=True, exist_ok=True)
    root = vtk_file("Collection")
    collection = SubElement(root, "Collection")
    for number in range(0, len(times), every):
        name = f"frames.{number}.vtp"
        ElementTree(poly_data(run.frame(number))).write(folder / name)
        SubElement(collection, "DataSet", timestep=repr(float(times[number])), file=name)
    ElementTree(root).write(folder / "frames.pvd")
    if run.has("scenery.vtkhdf"):
        ElementTree(poly_data(run.frame(0, "scenery.vtkhdf"))).write(folder / "scenery.vtp")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's directory")
    parser.add_argument("-o", "--output", type=Path, default=Path("vtp"), help="a directory; by default vtp")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="writes every Nth frame")
    options = parser.parse_args()
    if options.every < 1:
        parser.error("--every must be 1 or more")
    try:
        write_series(Run(options.run), options.output, options.every)
    except (RunError, OSError) as problem:
        parser.exit(2, f"vtp_series.py: {problem}\n")
    print(f"wrote {options.output / 'frames.pvd'}")
