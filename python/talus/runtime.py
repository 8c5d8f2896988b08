"""The one runtime of the process. It starts MPI unless mpi4py has, and lasts until Python ends."""
import atexit
from ctypes import byref, c_void_p
from functools import cache
from typing import Any

from talus.library import call, library


@cache
def runtime() -> c_void_p:
    handle = c_void_p()
    call("start", byref(library().talus_runtime_def()), byref(handle))
    atexit.register(library().talus_finish, handle)
    return handle


def communicator(comm: Any) -> c_void_p:
    """The handle of one of mpi4py's, or of the world for None."""
    if comm is None:
        return c_void_p(library().talus_runtime_def().ranks)
    from mpi4py import MPI
    return c_void_p(MPI._handleof(comm))
