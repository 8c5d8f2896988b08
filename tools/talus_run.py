"""Loads a run's directory into NumPy arrays, also while the run goes on. See docs/results.md."""
from talus.results.errors import RunError
from talus.results.frames import Frame, read_frame
from talus.results.run import Entries, Run
from talus.results.tables import Array, Integers, Table, columns_of, read_table, rows_of, vectors

__all__ = ["Array", "Entries", "Frame", "Integers", "Run", "RunError", "Table", "columns_of", "read_frame", "read_table",
           "rows_of", "vectors"]
