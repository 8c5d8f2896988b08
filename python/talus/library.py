"""Loads libtalus, and mirrors the structs of its headers. The library is loaded by the first call that needs it."""
import ctypes
import os
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from talus.errors import BY_STATUS, Error
from talus.results.tables import Table

RUNNING = 0
COUNTS = {"id", "a", "b", "feature"}

PARTICLE = np.dtype([("position", float, 3), ("orientation", float, 4), ("velocity", float, 3), ("angular_velocity", float, 3),
                     ("radius", float)])
LOAD = np.dtype([("id", np.int64), ("force", float, 3), ("torque", float, 3), ("drag", float), ("flow", float, 3)])


class Failure(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", c_char * 2044)]


class RuntimeDef(ctypes.Structure):
    _fields_ = [("ranks", c_void_p), ("petsc_words", c_void_p)]


class SimulationDef(ctypes.Structure):
    _fields_ = [("directory", c_char_p), ("start", c_int), ("prints_progress", c_bool), ("max_wall_seconds", c_double),
                ("wall_seconds_spent", c_double), ("stop_flag", c_void_p), ("kernel", c_char_p), ("checks_invariants", c_bool),
                ("export_steps", c_void_p), ("export_count", c_size_t), ("device", c_char_p)]


class Progress(ctypes.Structure):
    _fields_ = [("state", c_int), ("step", c_int64), ("checkpointed_step", c_int64), ("time", c_double), ("time_step", c_double),
                ("particles", c_int64), ("contacts", c_int64), ("unconverged_steps", c_int64), ("outrun_steps", c_int64),
                ("max_overlap", c_double), ("end_time", c_double), ("steps_vary", c_bool)]


class Columns(ctypes.Structure):
    _fields_ = [("rows", c_size_t), ("columns", c_size_t), ("headings", POINTER(c_char_p)), ("numbers", POINTER(c_double)),
                ("words", POINTER(POINTER(c_char_p)))]


RESULTS: dict[str, Any] = {"runtime_def": RuntimeDef, "simulation_def": SimulationDef, "simulation_progress": Progress,
                           "simulation_state_hash": c_uint64, "simulation_any": c_bool}


def location() -> Path:
    """An installed package has its library beside it, and a checkout has it in build/."""
    package = Path(__file__).resolve().parent
    own = package / "libtalus.so"
    return Path(os.environ.get("TALUS_LIBRARY", own if own.exists() else package.parents[1] / "build/libtalus.so"))


@cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(location()))
    except OSError as problem:
        raise Error(f"{problem}; build or install Talus, or give the path of libtalus.so in TALUS_LIBRARY") from None
    for name, result in RESULTS.items():
        getattr(loaded, "talus_" + name).restype = result
    return loaded


def call(name: str, *arguments: Any) -> None:
    """For the functions whose last argument is the error."""
    failure = Failure()
    if status := getattr(library(), "talus_" + name)(*arguments, ctypes.byref(failure)):
        raise BY_STATUS[status](failure.message.decode(errors="replace"))


def words_at(words: Any) -> list[str]:
    found: list[str] = []
    while (word := words[len(found)]) is not None:
        found.append(word.decode(errors="replace"))
    return found


def fetch_table(name: str, *arguments: Any) -> Table:
    """For the functions that give a TalusTable."""
    handle = POINTER(Columns)()
    call(name, *arguments, ctypes.byref(handle))
    given, table = handle.contents, {}
    shape = given.rows, given.columns
    numbers = np.ctypeslib.as_array(given.numbers, shape) if given.rows else np.empty(shape)
    for index in range(given.columns):
        heading, words = given.headings[index].decode(), given.words[index]
        column = numbers[:, index].astype(np.int64 if words or heading in COUNTS else float)
        table[heading] = np.array(words_at(words), str)[column] if words else column
    library().talus_table_free(handle)
    return table
