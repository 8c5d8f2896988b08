"""Reads one frame of a VTKHDF time series."""
from dataclasses import dataclass
from typing import Any

from talus.results.errors import RunError
from talus.results.tables import Integers, Table

# The second index of the frames' offsets.
TOPOLOGIES = ("Vertices", "Lines", "Polygons")


@dataclass
class Frame:
    """All that a frame draws. The other arrays hold rows of `points`."""
    time: float
    points: Table  # position, and the point data that docs/files.md lists
    vertices: Integers
    lines: Integers  # a pair for each contact
    polygon_corners: Integers
    polygon_offsets: Integers  # into polygon_corners, with the end of the last


def read_cells(frames: Any, topology: str, number: int) -> tuple[Integers, Integers]:
    first_id, first_cell = (frames["Steps"][name][number, TOPOLOGIES.index(topology)]
                            for name in ("ConnectivityIdOffsets", "CellOffsets"))
    cells = frames[topology]
    # Each earlier frame has one more offset than cells.
    return (cells["Connectivity"][first_id:first_id + cells["NumberOfConnectivityIds"][number]],
            cells["Offsets"][first_cell + number:first_cell + number + cells["NumberOfCells"][number] + 1])


def read_frame(file: Any, number: int) -> Frame:
    frames = file["VTKHDF"]
    count = int(frames["Steps"].attrs["NSteps"].item())
    if not -count <= number < count:
        raise RunError(f"{file.filename} has no frame {number}; there are {count}, numbered from 0")
    number %= count
    first = frames["Steps/PointOffsets"][number]
    rows = slice(first, first + frames["NumberOfPoints"][number])
    points = {"position": frames["Points"][rows]} | {name: data[rows] for name, data in frames["PointData"].items()}
    points.setdefault("enclosing_radius", points["radius"])
    return Frame(float(frames["Steps/Values"][number]), points, read_cells(frames, "Vertices", number)[0],
                 read_cells(frames, "Lines", number)[0].reshape(-1, 2), *read_cells(frames, "Polygons", number))
