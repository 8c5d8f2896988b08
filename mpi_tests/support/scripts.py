"""Scripts that use the Python package. Each gets a process of its own, since MPI starts only once in one."""
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from program import MPIEXEC, ROOT, TALUS, is_sanitised

PACKAGE = {"PYTHONPATH": str(ROOT / "python"), "TALUS_LIBRARY": str(Path(TALUS).with_name("libtalus.so")),
           "PYTHONDONTWRITEBYTECODE": "1"}
PRELUDE = """import json, os, signal, sys
import numpy as np, pytest, talus
from pytest import approx
"""


def require_package():
    if is_sanitised():
        pytest.skip("Python cannot load a library that has sanitizers")


def python(*words, cwd, ranks=1, environment=PACKAGE, interpreter=sys.executable):
    require_package()
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    said = subprocess.run([*launcher, interpreter, *words], cwd=cwd, env={**os.environ, **environment}, text=True,
                          capture_output=True, timeout=900)
    assert said.returncode == 0, said.stdout + said.stderr
    return said


def script(lab, text, scene=None, ranks=1):
    """It has `scene` as a dict. Returns what it left in `answer`, once that has been shown to be the same on all ranks."""
    answers = lab.fresh(".answers")
    answers.mkdir()
    path = lab.write(f"{PRELUDE}scene, answer = json.loads({json.dumps(scene, default=lambda x: x.tolist())!r}), None\n"
                     f"{textwrap.dedent(text)}\n"
                     f"open(f'{answers}/{{os.getpid()}}', 'w').write(json.dumps(answer, default=lambda x: x.tolist()))\n", ".py")
    python(path, cwd=lab.folder, ranks=ranks)
    found = [path.read_text() for path in answers.iterdir()]
    assert len(found) == ranks and len(set(found)) == 1
    return json.loads(found[0])
