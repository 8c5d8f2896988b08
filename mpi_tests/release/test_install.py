"""From the source archive, through a git URL, to an installation that outlives its source and is moved."""
import os
import re
import shutil
import sys
import tarfile

import pytest

from installed import BUILD, check_contents, check_main_job, check_pkg_config, check_python, require_programs, shell
from program import ROOT, call


def publish_archive(lab):
    """As a repository, so that what is tested is the tree as it is now, committed or not."""
    shell("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", lab.folder, cwd=lab.folder)
    archive, = lab.folder.glob("talus-*.tar.gz")
    with tarfile.open(archive) as file:
        tops = {name.split("/")[1] for name in file.getnames() if "/" in name}
    assert {"src", "LICENSE", ".gitignore"} <= tops and not any(top == ".git" or top.startswith("build") for top in tops)
    shell("tar", "-xf", archive, cwd=lab.folder)
    origin = lab.folder / archive.name.removesuffix(".tar.gz")
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Publish"]):
        shell(*git, *words)
    return origin


def test_a_build_of_a_git_url_installs_and_runs_anywhere(lab):
    require_programs("git", "c++")
    origin, clone, prefix = publish_archive(lab), lab.folder / "clone", lab.folder / "moved"
    shell("git", "clone", origin.as_uri(), clone)
    # Without optimisation it builds several times faster, and must still give the same bits.
    shell("cmake", "-S", clone, "-B", clone / "build", "-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF")
    shell("cmake", "--build", clone / "build", "--parallel", len(os.sched_getaffinity(0)))
    shell("cmake", "--install", clone / "build", "--prefix", lab.folder / "installed")
    (lab.folder / "installed").rename(prefix)
    for folder in (origin, clone):
        shutil.rmtree(folder)
    check_contents(prefix)
    check_main_job(lab, prefix)
    check_pkg_config(lab, prefix)


@pytest.mark.parametrize("from_git", [False, True], ids=["checkout", "git"])
def test_pip_installs_the_package_with_its_library(lab, from_git):
    """The environment borrows the system's NumPy and setuptools, so that the test needs no index."""
    require_programs("git")
    origin, home = publish_archive(lab), lab.folder / "environment"
    shell(sys.executable, "-m", "venv", "--system-site-packages", home)
    shell(home / "bin/pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir",
          f"git+{origin.as_uri()}" if from_git else origin, env={**os.environ, "CMAKE_ARGS": "-DCMAKE_BUILD_TYPE=None"})
    shutil.rmtree(origin)
    check_python(lab, home / "bin/python", {"PYTHONPATH": ""})


def test_the_manual_page_has_every_command_and_option_of_the_help():
    page = (ROOT / "docs/talus.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  talus ([a-z]+)", call("--help").stdout, re.MULTILINE)
    assert len(commands) >= 6
    for command in commands:
        assert f".SS talus {command}\n" in page
        assert set(re.findall(r"^  (-[-\w]+)", call(command, "--help").stdout, re.MULTILINE)) <= set(re.findall(r"-[-\w]+", page))
