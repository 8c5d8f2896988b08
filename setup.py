"""Builds libtalus into the package, with CMake and against this machine's MPI, PETSc, METIS and HDF5."""
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildLibrary(build_ext):  # type: ignore[misc]
    def get_ext_filename(self, name: str) -> str:
        return os.path.join(*name.split(".")) + ".so"

    def build_extension(self, extension: Extension) -> None:
        with tempfile.TemporaryDirectory() as build:
            subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DBUILD_TESTING=OFF",
                            *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
            subprocess.run(["cmake", "--build", build, "--target", "talus_library", "--parallel",
                            os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))], check=True)
            target = Path(self.get_ext_fullpath(extension.name))
            target.parent.mkdir(parents=True, exist_ok=True)
            self.copy_file(os.path.join(build, "libtalus.so"), str(target))


# A checkout's build/ is CMake's.
with tempfile.TemporaryDirectory() as scratch:
    setup(version=re.findall(r'TALUS_VERSION "(.*)"', (ROOT / "include/talus/version.h").read_text())[0],
          ext_modules=[Extension("talus.libtalus", [])], cmdclass={"build_ext": BuildLibrary},
          options={"build": {"build_base": scratch}})
