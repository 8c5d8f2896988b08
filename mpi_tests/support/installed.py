"""What any installation must be able to do, far from the checkout."""
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from program import MPIEXEC, ROOT, TALUS
from scripts import python

BUILD = Path(TALUS).parent


def shell(*words, **options):
    said = subprocess.run([str(word) for word in words], text=True, capture_output=True, timeout=800, **options)
    assert said.returncode == 0, said.stdout + said.stderr
    return said.stdout


def require_programs(*names):
    if not all(map(shutil.which, names)) or "TALUS_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip(f"needs {', '.join(names)}, and a build without sanitizers")


def check_contents(prefix):
    for pattern in ("bin/talus", "lib*/**/libtalus.so", "include/talus/talus.h", "share/man/man1/talus.1",
                    "share/doc/talus/LICENSE", "share/talus/scene.schema.json"):
        assert list(prefix.glob(pattern)), pattern
    for folder, pattern in (("configs", "**/*.*"), ("jobscripts", "*"), ("tools", "**/*.py")):
        for path in (ROOT / folder).glob(pattern):
            if not any(part.endswith(".run") for part in path.parts):
                assert (prefix / "share/talus" / path.relative_to(ROOT)).read_bytes() == path.read_bytes()
    assert os.access(prefix / "share/talus/jobscripts/submit.sh", os.X_OK)
    shell(sys.executable, prefix / "share/talus/tools/benchmark.py", "--help", cwd=prefix)
    shell(sys.executable, "-c", "from talus_run import Run", cwd=prefix / "share/talus/tools")
    library, = (line.split()[2] for line in shell("ldd", prefix / "bin/talus").splitlines() if "libtalus" in line)
    assert prefix in Path(library).resolve().parents


def check_main_job(lab, prefix):
    """The start of the pressure test, on two ranks, gives the bits that the checkout's program does."""
    scene = prefix / "share/talus/configs/pressure.yaml"
    shell(MPIEXEC, "-n", 2, prefix / "bin/talus", "run", scene, "--set", "time.end=0.1", cwd=lab.folder)
    summary = json.loads((lab.folder / "pressure.run/summary.json").read_text())
    expected = lab.run(ROOT / "configs/pressure.yaml", change={"time.end": 0.1}).summary
    assert summary["status"] == "finished" and summary["particles"] == 4000 and summary["state_hash"] == expected["state_hash"]
    check_python(lab, sys.executable, {"PYTHONPATH": str(prefix / "lib/python3/dist-packages")})


def check_python(lab, interpreter, environment):
    """The installed package finds its own library, and gives the program's bits on two ranks."""
    scene = shutil.copy(ROOT / "configs/pressure.yaml", lab.folder / "own.yaml")
    script = lab.write(f"""import talus
with talus.Simulation({str(scene)!r}, settings={{"time.end": 0.05}}) as sim:
    sim.run()
    found = sim.state_hash, talus.library.location().resolve()
    if sim.rank == 0:
        print(*found)""", ".py")
    state, library = python(script, cwd=lab.folder, ranks=2, environment=environment, interpreter=interpreter).stdout.split()
    assert state == lab.run(scene, change={"time.end": 0.05}).summary["state_hash"] and lab.folder in Path(library).parents


def check_find_package(lab, prefix):
    project = shutil.copytree(prefix / "share/doc/talus/docs/examples", lab.fresh(".examples"))
    shell("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell("cmake", "--build", project / "build", "--target", "controller")
    assert "torque 8.4957" in shell(project / "build/controller")


def check_pkg_config(lab, prefix):
    """From C++, which must be able to include the headers."""
    folder = next(prefix.glob("lib*/**/talus.pc")).parent
    flags = shell("pkg-config", "--cflags", "--libs", "talus", env={**os.environ, "PKG_CONFIG_PATH": str(folder)})
    source = lab.write("""#include <talus/talus.h>
        int main() {
            TalusRuntimeDef def = talus_runtime_def();
            TalusRuntime *runtime = nullptr;
            int ranks = 0;
            if (talus_start(&def, &runtime, nullptr) == TALUS_OK)
                MPI_Comm_size(MPI_COMM_WORLD, &ranks);
            printf("talus %s\\n%d\\n", talus_version(), ranks);
            talus_finish(runtime);
        }""", ".cpp")
    shell("c++", "-std=c++11", "-Wall", "-Wpedantic", "-Werror", source, "-o", source.with_suffix(""),
          *shlex.split(flags), f"-Wl,-rpath,{folder.parent}")
    assert shell(source.with_suffix("")) == shell(TALUS, "--version") + "1\n"
