"""Takes a scene to the library, which alone knows its keys."""
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talus.errors import InputError
from talus.library import PARTICLE, call, library
from talus.runtime import communicator, runtime

Scene = str | Path | Mapping[str, Any]


def plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise InputError(f"a scene cannot hold a {type(value).__name__}; give numbers, text, lists, dicts or arrays")


def as_yaml(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, default=plain, indent=indent, ensure_ascii=False)


def records(kind: np.dtype[Any], count: int, columns: Mapping[str, Any]) -> NDArray[Any]:
    """An array of C structs. A column that is None stays 0, and a single row serves for all."""
    made = np.zeros(count, kind)
    for name, values in columns.items():
        try:
            made[name] = 0 if values is None else values
        except (ValueError, TypeError):
            raise InputError(f"{name} must be numbers of the shape {made[name].shape}, or one row for all") from None
    return made


def particle_records(position: Any, **columns: Any) -> NDArray[Any]:
    return records(PARTICLE, len(np.atleast_2d(position)), {"position": position, **columns})


def address(array: NDArray[Any]) -> c_void_p:
    return c_void_p(array.ctypes.data)


def split_arrays(scene: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """An entry of particles with a `position` lists them itself. Returns the scene without those lists, and them."""
    entries, given = scene.get("particles"), {}
    if not isinstance(entries, (list, tuple)):
        return dict(scene), {}
    kept = []
    for entry in entries:
        if isinstance(entry, Mapping) and "position" in entry:
            columns = {key: value for key, value in entry.items() if key in (PARTICLE.names or ())}
            given[str(entry.get("name"))] = particle_records(**columns)
            entry = {key: value for key, value in entry.items() if key not in columns} | {"given": True}
        kept.append(entry)
    return {**scene, "particles": kept}, given


@contextmanager
def scene_handle(scene: Scene, settings: Mapping[str, Any], comm: Any) -> Iterator[c_void_p]:
    handle = c_void_p()
    given: dict[str, NDArray[Any]] = {}
    if isinstance(scene, Mapping):
        keys, given = split_arrays(scene)
        call("scene_parse", runtime(), communicator(comm), as_yaml(keys, indent=1).encode(), byref(handle))
    else:
        call("scene_load", runtime(), communicator(comm), os.fsencode(scene), byref(handle))
    try:
        for name, particles in given.items():
            call("scene_give_particles", handle, name.encode(), address(particles), c_size_t(len(particles)))
        for key, value in settings.items():
            call("scene_set", handle, f"{key}={as_yaml(value)}".encode())
        yield handle
    finally:
        library().talus_scene_free(handle)
