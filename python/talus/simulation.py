"""A scene in motion. Under mpirun, every rank makes the same calls and gets the same answers."""
import atexit
import math
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from ctypes import byref, c_bool, c_double, c_int, c_int64, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from talus.errors import InputError
from talus.library import LOAD, PARTICLE, RUNNING, Progress, call, fetch_table, library
from talus.results.tables import Integers, Table
from talus.scenes import Scene, address, as_yaml, particle_records, records, scene_handle

Condition = Callable[["Simulation"], bool]
PATIENCE = 5  # seconds


def as_ids(ids: ArrayLike) -> Integers:
    given = np.ravel(ids)
    if given.size and given.dtype.kind not in "iu":
        raise InputError(f"ids must be integers, not {given.dtype}; take them from particles()['id']")
    return np.ascontiguousarray(given, np.int64)


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Ctrl-C only sets the event, so that all ranks can stop after the same step."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return
    earlier = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, earlier)


@contextmanager
def shown_if_waiting(error: BaseException, rank: int) -> Iterator[None]:
    """Python shows an exception only after a `with` has closed, which waits for ever if the other ranks had none."""
    def show() -> None:
        print(f"talus: rank {rank} is waiting for the others to close, after this:\n{''.join(traceback.format_exception(error))}",
              file=sys.stderr, flush=True)
    timer = threading.Timer(PATIENCE, show)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Simulation:
    def __init__(self, scene: Scene, directory: str | Path | None = None, *, settings: Mapping[str, Any] | None = None,
                 resume: bool = False, force: bool = False, device: str = "cpu", comm: Any = None) -> None:
        """The arguments are those of `talus run`; `settings` stands for --set. `comm` is one of mpi4py's."""
        if resume and force:
            raise InputError("resume keeps a run, and force replaces it; give one of them")
        options = library().talus_simulation_def()
        options.directory = None if directory is None else os.fsencode(directory)
        options.start = 1 if resume else 2 if force else 0
        options.device = device.encode()
        self._handle = c_void_p()
        with scene_handle(scene, settings or {}, comm) as handle:
            call("simulation_create", handle, byref(options), byref(self._handle))
        atexit.register(self.close)
        ranks = c_int()
        self.rank: int = library().talus_simulation_rank(self._handle, byref(ranks))
        self.ranks = ranks.value

    def close(self) -> None:
        """Writes the last checkpoint and the summary."""
        handle, self._handle = self._handle, c_void_p()
        if handle:
            atexit.unregister(self.close)
            call("simulation_close", handle)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        with shown_if_waiting(error, self.rank) if error and self.ranks > 1 else nullcontext():
            self.close()

    @property
    def _open(self) -> c_void_p:
        if not self._handle:
            raise InputError("the simulation is closed; read its directory with talus.open")
        return self._handle

    @property
    def _progress(self) -> Progress:
        progress: Progress = library().talus_simulation_progress(self._open)
        return progress

    @property
    def time(self) -> float:
        return float(self._progress.time)

    @property
    def time_step(self) -> float:
        """The length of the next step."""
        return float(self._progress.time_step)

    @property
    def steps(self) -> int:
        return int(self._progress.step)

    @property
    def running(self) -> bool:
        """False once the scene's end or a stop has come."""
        return bool(self._progress.state == RUNNING)

    @property
    def state_hash(self) -> str:
        """That of summary.json."""
        return f"{library().talus_simulation_state_hash(self._open):016x}"

    def _any(self, condition: bool) -> bool:
        return condition if self.ranks == 1 else bool(library().talus_simulation_any(self._open, c_bool(condition)))

    def _step_while(self, goes_on: Callable[[], bool]) -> None:
        with deferred_interrupts() as interrupted:
            while goes_on():
                call("simulation_step", self._open)
                if self._any(interrupted.is_set()):
                    raise KeyboardInterrupt

    def step(self, count: int = 1) -> None:
        last = self.steps + count
        self._step_while(lambda: self.steps < last)

    def _has_reached(self, time: float) -> bool:
        """Given steps end at the one that is nearest to `time`."""
        now = self._progress
        return bool(now.time * (1 + 1e-12) >= time if now.steps_vary else now.time + now.time_step / 2 >= time)

    def run(self, until: float | Condition | None = None, progress: bool = False) -> None:
        """To a time, or until a function of the simulation is true, but never beyond the scene's end."""
        time = math.inf if until is None or callable(until) else float(until)
        if math.isnan(time):
            raise InputError("until is not a number; give a time")
        with self._progress_bar(min(time, self._progress.end_time), progress) as show:
            def goes_on() -> bool:
                show()
                return self.running and not self._has_reached(time) and not (callable(until) and self._any(bool(until(self))))
            library().talus_simulation_pause_at(self._open, c_double(time))
            try:
                self._step_while(goes_on)
            finally:
                library().talus_simulation_pause_at(self._open, c_double(math.inf))

    @contextmanager
    def _progress_bar(self, end: float, shown: bool) -> Iterator[Callable[[], object]]:
        if not shown or self.rank > 0:
            yield lambda: None
            return
        from tqdm.auto import tqdm
        with tqdm(total=end, initial=self.time, bar_format="{l_bar}{bar}| time {n:.4g} [{elapsed}<{remaining}]") as bar:
            yield lambda: bar.update(min(self.time, end) - bar.n)

    def _table(self, kind: str) -> Table:
        return fetch_table("simulation_table", self._open, kind.encode())

    def particles(self) -> Table:
        """The columns of `talus dump`, in order of id."""
        return self._table("particles")

    def contacts(self) -> Table:
        """The columns of `talus dump --contacts`."""
        return self._table("contacts")

    def stresses(self) -> Table:
        """The columns of `talus dump --stress`."""
        return self._table("stress")

    def bonds(self) -> Table:
        """The ids `a` and `b` of each that holds."""
        return self._table("bonds")

    def bodies(self) -> Table:
        """The columns of bodies.csv, for all named bodies. The number of a row is its body's id."""
        return self._table("bodies")

    def joints(self) -> Table:
        """The columns of joints.csv."""
        return self._table("joints")

    def cell(self) -> dict[str, float]:
        """The columns of cell.csv."""
        return {column: float(values[0]) for column, values in self._table("cell").items()}

    def last_step(self) -> dict[str, float]:
        """The columns of steps.csv."""
        return {column: float(values[0]) for column, values in self._table("steps").items()}

    def measure(self, name: str) -> Table:
        """Its latest sample, with the columns of its log."""
        return fetch_table("simulation_measure", self._open, name.encode())

    def set(self, key: str, value: Any) -> None:
        """Any key that an event can set."""
        call("simulation_set", self._open, key.encode(), as_yaml(value).encode())

    def add_particles(self, entry: str, position: ArrayLike, radius: ArrayLike, velocity: ArrayLike | None = None,
                      angular_velocity: ArrayLike | None = None, orientation: ArrayLike | None = None) -> Integers:
        """They have the shape and the material of that entry of the scene's particles. Returns their ids."""
        new = particle_records(position, radius=radius, velocity=velocity, angular_velocity=angular_velocity,
                               orientation=orientation)
        first = c_int64()
        call("simulation_add_particles", self._open, entry.encode(), address(new), c_size_t(len(new)), byref(first))
        return np.arange(first.value, first.value + len(new))

    def remove_particles(self, ids: ArrayLike) -> None:
        chosen = as_ids(ids)
        call("simulation_remove_particles", self._open, address(chosen), c_size_t(len(chosen)))

    def set_particles(self, ids: ArrayLike, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
                      velocity: ArrayLike | None = None, angular_velocity: ArrayLike | None = None) -> None:
        """What is left out stays. A particle that is moved or turned forgets its contacts, and loses its bonds."""
        chosen = as_ids(ids)
        # In the order of TalusPart's bits.
        columns = {"position": position, "orientation": orientation, "velocity": velocity, "angular_velocity": angular_velocity}
        parts = sum(1 << bit for bit, values in enumerate(columns.values()) if values is not None)
        states = records(PARTICLE, len(chosen), columns)
        call("simulation_set_particles", self._open, address(chosen), address(states), c_size_t(len(chosen)), c_uint(parts))

    def apply(self, ids: ArrayLike, force: ArrayLike | None = None, torque: ArrayLike | None = None,
              drag: ArrayLike | None = None, flow: ArrayLike | None = None) -> None:
        """For the next step. A drag adds the force `drag` * (`flow` - velocity), implicitly, so it may be stiff."""
        chosen = as_ids(ids)
        loads = records(LOAD, len(chosen), {"id": chosen, "force": force, "torque": torque, "drag": drag, "flow": flow})
        call("simulation_apply_loads", self._open, address(loads), c_size_t(len(loads)))

    def checkpoint(self) -> None:
        """Renews that of the run's directory."""
        call("simulation_checkpoint", self._open)

    def save(self, directory: str | Path) -> None:
        """Keeps the state in a directory of its own, which a scene's `from` can branch from."""
        call("simulation_save", self._open, os.fsencode(directory))
