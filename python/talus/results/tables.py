"""Tables as a NumPy array for each column, and the CSV logs that hold them."""
import csv
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]
Table = dict[str, NDArray[Any]]

WORD_COLUMNS = ("name", "group", "material", "mode")


def rows_of(table: Table, chosen: NDArray[Any]) -> Table:
    return {column: values[chosen] for column, values in table.items()}


def vectors(table: Table, prefix: str = "") -> Array:
    """Three columns as one array: the prefix "v" gives vx, vy and vz."""
    return np.stack([table[prefix + axis] for axis in "xyz"], axis=-1)


def columns_of(prefix: str, array: Array, axes: str = "xyz") -> Table:
    return {prefix + axis: array[:, index] for index, axis in enumerate(axes)}


def read_table(path: Path) -> Table:
    """Any CSV file that Talus writes. A last row that is still being written is left out."""
    *lines, _ = path.read_text(encoding="utf-8", errors="replace").split("\n")
    header: list[str] = next(csv.reader(lines[:1]), [])
    kinds = [(column, object if column in WORD_COLUMNS else float) for column in header]
    rows = np.loadtxt(lines[1:], kinds, comments=None, delimiter=",", quotechar='"', ndmin=1) if lines[1:] else np.empty(0, kinds)
    # Talus puts an apostrophe before a name that a spreadsheet would take for a formula.
    return {column: np.array([word.removeprefix("'") for word in rows[column]], str) if column in WORD_COLUMNS else rows[column]
            for column in header}
