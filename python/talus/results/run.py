"""Loads a run's directory into NumPy arrays, also while the run goes on. See docs/results.md."""
import glob
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_int64
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree


import numpy as np
import yaml

from talus.errors import InputError
from talus.library import fetch_table
from talus.results.errors import RunError
from talus.results.frames import Frame, read_frame
from talus.results.picture import Picture, picture_of
from talus.results.tables import Array, Table, columns_of, read_table, rows_of

NEWEST_FORMAT, NEWEST_CHECKPOINT = 2, 3
ADDED_COLUMNS = "fragment", "temperature", "age"


@dataclass
class Entries:
    """The scene's `bodies`, of which there are `named`, and then its `particles`."""
    names: list[str]
    materials: list[str]
    named: int


def entries_of(file: Any) -> Entries:
    lines = file["entries"][()].tobytes().rstrip(b"\0").decode(errors="replace").split("\n")[:-1]
    return Entries(lines[::2], lines[1::2], int(file.attrs["named_entries"].item()))


class Run:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not self.has("summary.json") and not self.has("checkpoint.h5"):
            raise RunError(f"there is no run in {folder}; give a directory with a summary.json")

    def has(self, file: str) -> bool:
        return (self.folder / file).exists()

    def path(self, file: str) -> Path:
        if not self.has(file):
            raise RunError(f"{self.folder} has no {file}" + ("; a run writes it if output.every is above 0"
                                                             if file == "frames.vtkhdf" else ""))
        return self.folder / file

    @contextmanager
    def store(self, name: str) -> Iterator[Any]:
        import h5py  # Only here, so that the logs can be read on a cluster that lacks it.
        with h5py.File(self.path(name), "r", locking=False) as file:
            if file.attrs["format_version"].item() > (NEWEST_CHECKPOINT if name == "checkpoint.h5" else NEWEST_FORMAT):
                raise RunError(f"{file.filename} is of a newer format; use the tools of the Talus that wrote it")
            yield file

    @cached_property
    def summary(self) -> Any:
        return json.loads(self.path("summary.json").read_bytes())

    @cached_property
    def scene(self) -> Any:
        """As resolved, with every default."""
        return yaml.safe_load(self.path("scene.yaml").read_bytes())

    @cached_property
    def entries(self) -> Entries:
        with self.store("frames.vtkhdf" if self.has("frames.vtkhdf") else "checkpoint.h5") as file:
            return entries_of(file)

    def table(self, file: str, name: str | None = None) -> Table:
        """A log, or only its rows for one body, joint or measure."""
        table = read_table(self.path(file))
        if name is not None and name not in table["name"]:
            raise RunError(f"{self.folder / file} has no rows for '{name}'")
        return table if name is None else rows_of(table, table["name"] == name)

    def tables(self, file: str) -> dict[str, Table]:
        """A log by name. It is empty if the run has no such log."""
        if not self.has(file):
            return {}
        table = self.table(file)
        order = np.argsort(table["name"], kind="stable")
        names, starts = np.unique(table["name"][order], return_index=True)
        groups = sorted(zip(names, np.split(order, starts[1:])), key=lambda group: int(group[1][0]))
        return {str(name): rows_of(table, rows) for name, rows in groups}

    def steps(self) -> Table:
        return self.table("steps.csv")

    def body(self, name: str) -> Table:
        return self.table("bodies.csv", name)

    def joint(self, name: str) -> Table:
        return self.table("joints.csv", name)

    def surface(self, name: str, time: float | None = None) -> Table:
        """A row for each triangle of a `surface` measure: of its latest sample, or of the one nearest to `time`."""
        times, latest = self.table("surfaces.csv", name)["time"], self.table(f"{name}.surface.csv")
        if time is None:
            return latest
        files = sorted(self.folder.glob(f"{glob.escape(name)}.surface.*.vtp"), key=lambda path: int(path.name.split(".")[-2]))
        if len(files) < len(times):
            raise RunError(f"{self.folder} lacks some of the files {name}.surface.*.vtp")
        arrays = ElementTree.parse(files[np.abs(times - time).argmin()]).iterfind(".//CellData/DataArray")
        return latest | {array.attrib["Name"]: np.array((array.text or "").split(), dtype=float) for array in arrays}

    def frame_times(self) -> Array:
        with self.store("frames.vtkhdf") as file:
            steps = file["VTKHDF/Steps"]
            return np.asarray(steps["Values"][:steps.attrs["NSteps"].item()])

    def frame(self, number: int, file: str = "frames.vtkhdf") -> Frame:
        with self.store(file) as store:
            return read_frame(store, number)

    def particles(self, frame: int | None = None) -> Table:
        """The columns of `talus dump`, from a frame or from the checkpoint."""
        if frame is None:
            with self.store("checkpoint.h5") as file:
                bodies = {name: data[()] for name, data in file["bodies"].items() if data.attrs.get("used", 1)}
        else:
            points = self.frame(frame).points
            bodies = points | {"radius": points["enclosing_radius"]}
        bodies = rows_of(bodies, (bodies["entry"] >= self.entries.named) & (bodies["radius"] > 0))
        return {
            "id": bodies["id"],
            **columns_of("", bodies["position"]), "radius": bodies["radius"],
            "mass": bodies["mass"],
            **columns_of("v", bodies["velocity"]),
            **columns_of("w", bodies["angular_velocity"]),
            **columns_of("q", bodies["orientation"], "wxyz"), "group": np.array(self.entries.names)[bodies["entry"]],
            "material": np.array(self.entries.materials)[bodies["entry"]],
            **{name: bodies[name] for name in ADDED_COLUMNS if name in bodies}}

    def survey(self, kind: str, frame: int | None) -> Table:
        count = len(self.frame_times()) if frame is not None and frame < 0 else 0
        if frame is not None and frame < -count:
            raise RunError(f"{self.folder} has no frame {frame}; there are {count}, numbered from 0")
        try:
            return fetch_table("run_table", os.fsencode(self.folder), kind.encode(),
                               c_int64(-1 if frame is None else frame + count))
        except InputError as problem:
            raise RunError(str(problem)) from None

    def contacts(self, frame: int | None = None) -> Table:
        """The columns of `talus dump --contacts`. A frame has them if the run had output.contacts."""
        return self.survey("contacts", frame)

    def stresses(self, frame: int | None = None) -> Table:
        """The columns of `talus dump --stress`."""
        return self.survey("stress", frame)

    def bonds(self, frame: int | None = None) -> Table:
        return self.survey("bonds", frame)

    def plot(self) -> Any:
        """The figure of plot.py."""
        from talus.results.report import report
        return report(self)

    def picture(self, **options: Any) -> Picture:
        """With the options of render.py, such as frame=3 or colour="speed"."""
        return picture_of(self.folder, options)
