"""Each rule of .ci/layers, on a small tree with a planted fault."""
import subprocess

import pytest

from program import ROOT

TABLE = "## Source\n| `base` | |\n| `left`, `right` | |\n| `parallel` | |\n| `tiled` | |\n| `sim` | |\n| `api` | |\n| `cli` | |\n"


def including(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


# It stands at every limit.
SOUND = {"docs/architecture.md": TABLE, "include/talus/talus.h": including("mpi.h"), "src/base/a.h": "int PLANES;",
         "src/base/a.c": including("base/a.h"), "src/base/b.h": including("base/a.h"), "src/left/a.c": including("base/b.h"),
         "src/right/a.h": "", "src/parallel/a.h": including("mpi.h"), "src/tiled/a.h": "int a[LANES];",
         "src/api/a.c": "Simulation *sim;", "src/cli/a.c": including("talus/talus.h"), "mpi_tests/conftest.py": "",
         "python/a.py": "",
         **{f"src/sim/{number}.c": "Simulation *sim;" for number in range(12)},
         **{f"tools/{number}.py": "" for number in range(25)}}

FAULTS = {
    "later row": ({"src/base/c.c": including("left/a.h")}, "src/base/c.c:1: base may not include left/a.h"),
    "same row": ({"src/left/c.c": including("right/a.h")}, "left may not include right/a.h"),
    "early MPI": ({"src/left/c.c": "#include <mpi.h>"}, "left may not include mpi.h"),
    "private header": ({"src/cli/c.c": including("base/a.h")}, "cli may not include base/a.h"),
    "unlisted folder": ({"src/other/a.c": ""}, "src/other/: docs/architecture.md has no row"),
    "cycle": ({"src/base/a.c": including("base/b.h")}, "in a cycle: src/base/"),
    "cycle of three": ({"src/base/a.c": including("c.h"), "src/base/c.c": including("base/b.h")}, " src/base/c"),
    "full folder": ({"tools/more.c": ""}, "tools: 26 .c and .py files"),
    "lanes": ({"src/sim/c.c": "int a[LANES];"}, "src/sim/c.c:1: only tiled and stored"),
    "whole simulation": ({"src/sim/c.h": "Simulation *sim;"}, "13 files outside src/api name Simulation"),
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return subprocess.run([ROOT / ".ci/layers", folder], capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    said = check(tmp_path, SOUND)
    assert (said.returncode, said.stderr) == (0, "")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported_once(tmp_path, fault):
    files, message = FAULTS[fault]
    said = check(tmp_path, SOUND | files)
    assert said.returncode == 1 and message in said.stderr and said.stderr.count("\n") == 1
