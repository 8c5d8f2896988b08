"""A build with a cluster's own compiler flags must give the bits of any other."""
import json
import platform
import re
import shlex

import pytest

from installed import BUILD, shell
from program import ROOT

MULTIPLY_QUATERNIONS = ("mechanics/rigid_motion.c", "protocol/servos.c", "base/mat3.c")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86 processors")
@pytest.mark.parametrize("processor", ["haswell", "skylake-avx512"])
def test_a_build_for_one_processor_fuses_no_multiply_add(lab, processor):
    shell("cmake", "-S", ROOT, "-B", lab.folder, "-DBUILD_TESTING=OFF", f"-DCMAKE_C_FLAGS=-march={processor}")
    commands = json.loads((lab.folder / "compile_commands.json").read_text())
    for source in MULTIPLY_QUATERNIONS:
        words = shlex.split(next(each["command"] for each in commands if each["file"].endswith(source)))
        del words[words.index("-o"):words.index("-o") + 2]
        assembly = shell(*words, "-S", "-o", "-", cwd=lab.folder)
        assert "vmul" in assembly and "vfm" not in assembly and "vfnm" not in assembly, source


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86 instructions")
def test_only_the_kernels_fuse_multiply_adds():
    """Some other functions are built for AVX-512 too, which has those instructions."""
    objects = [path for path in (BUILD / "CMakeFiles/talus_core.dir").rglob("*.o") if path.parent.name != "kernels"]
    assert len(objects) > 100 and not re.search(r"\tvfn?m(add|sub)", shell("objdump", "-d", "--no-show-raw-insn", *objects))
