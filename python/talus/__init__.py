"""Rigid bodies with exact frictional contact, from Python. See docs/python.md."""
from pathlib import Path

from talus.errors import Error, InputError, NotConverged
from talus.results.errors import RunError
from talus.results.run import Run
from talus.results.tables import Table, vectors
from talus.simulation import Simulation
from talus.sweep import Sweep, grid, sample


def open(directory: str | Path) -> Run:
    """Reads a run, also while it goes on."""
    return Run(directory)


__all__ = ["Error", "InputError", "NotConverged", "Run", "RunError", "Simulation", "Sweep", "Table", "grid", "open", "sample",
           "vectors"]
