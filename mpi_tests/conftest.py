import os

import pytest

pytest.register_assert_rewrite("program", "installed")
from slurm import cluster  # noqa: E402, F401

# In these files a run fails its test by an unconverged or outrun step, a gain of energy or a deep overlap.
PHYSICS = {"auto_step", "cells", "cement", "clinging", "clumps", "crushing", "fluid", "heat", "feeds", "gauges", "motions",
           "clearances", "contact_laws", "drives", "elastic", "impacts", "joints", "laws", "loads",
           "meshes", "monitor", "physics", "properties", "protocols", "shapes", "shocks", "sleep", "stress_paths"}

# The readers of files get all their cases in any build, since each case is another way through the code.
READERS = {"bad_input", "fclib", "image_files", "mesh_files", "particle_files"}


def pytest_collection_modifyitems(config, items):
    """With TALUS_ONE_CASE set, each test runs with the last of its sets of parameters alone."""
    if not os.environ.get("TALUS_ONE_CASE"):
        return
    last = {item.function: item for item in items}
    kept = [item for item in items if last[item.function] is item or item.module.__name__.removeprefix("test_") in READERS]
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = kept


@pytest.fixture
def lab(tmp_path, request):
    from program import Lab
    return Lab(tmp_path, judges_physics=request.module.__name__.removeprefix("test_") in PHYSICS)


def pytest_sessionfinish(session, exitstatus):
    """CTest shows a file as skipped, instead of passed, if all of its tests were."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "passed" not in outcomes:
        session.exitstatus = 77
