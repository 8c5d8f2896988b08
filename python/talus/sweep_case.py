"""Runs one case of a sweep: python -m talus.sweep_case FOLDER NUMBER"""
import json
import os
import signal
import sys
import threading
from pathlib import Path

from talus.errors import Error
from talus.simulation import Simulation
from talus.sweep import PLAN


def run_case(folder: Path, number: int) -> None:
    """The signals by which a scheduler ends a job leave a checkpoint."""
    plan = json.loads((folder / PLAN).read_bytes())
    os.chdir(plan["cwd"])
    ended = threading.Event()
    for kind in signal.SIGTERM, signal.SIGUSR1:
        signal.signal(kind, lambda *_: ended.set())
    with Simulation(plan["scene"], folder / f"{number}.run", settings=plan["cases"][number], resume=True) as simulation:
        simulation.run(until=lambda _: ended.is_set())


if __name__ == "__main__":
    try:
        run_case(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
    except Error as problem:
        sys.exit(str(problem))
