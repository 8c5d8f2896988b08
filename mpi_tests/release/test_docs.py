"""The manual against the product: its commands, scenes, links and paths."""
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.image import imread

from manual import PAGES, blocks, read_yaml
from program import MPIEXEC, ROOT, TALUS, Output, call
from scenes import sphere

DOCS = ROOT / "docs"
DUMP = ("ITEM: TIMESTEP\n50000\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS ff ff ff\n0 1\n0 1\n0 1\n"
        "ITEM: ATOMS id type x y z radius\n1 1 0.5 0.5 0.1 0.1\n2 2 0.5 0.5 0.3 0.1\n")


def follow(page, folder):
    """Does what a reader of the page does, but for installing and submitting."""
    path = [str(Path(sys.executable).parent), str(Path(MPIEXEC).parent), os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(path)}
    environment.pop("DISPLAY", None)
    said = ""
    for language, text in blocks(page):
        if language == "yaml":
            (folder / text.split()[1]).write_text(text)
        elif not text.startswith(("sudo", "jobscripts/")):
            program = {"sh": ["bash", "-e"], "python": [sys.executable]}[language]
            done = subprocess.run([*program, "-c", text], cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0 and "warning:" not in done.stderr, text + done.stderr
            said += done.stdout
    return said


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    (folder / "build").mkdir()
    (folder / "build/talus").symlink_to(TALUS)
    (folder / "tools").symlink_to(ROOT / "tools")
    return folder, follow(DOCS / "tutorial.md", folder)


def test_the_tutorial_leads_to_pictures_of_gravel_that_runs_out(tutorial):
    folder, said = tutorial
    for name in "chains.png", "heap.png", "report.png":
        pixels = imread(folder / name)[:, :, :3]
        assert (pixels.max(axis=2) - pixels.min(axis=2) > 0.2).mean() > 0.003
    gravel = Output(folder / "heap.run").particles()
    assert f"{gravel['mass'][gravel['z'] < 0.3].sum():.1f} kg have left" in said and (gravel["z"] < 0.3).sum() > 100


def test_the_examples_of_seeing_results_work_on_the_tutorials_run(tutorial):
    folder, _ = tutorial
    assert len(follow(DOCS / "results.md", folder).splitlines()) == 4 + 1 + 15
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF") and (folder / "heap.gif").read_bytes().startswith(b"GIF")


def test_the_tutorials_job_finishes(cluster):
    page = DOCS / "tutorial.md"
    (cluster.folder / "heap.yaml").write_text(blocks(page, "yaml")[0][1])
    cluster.call("bash", "-c", blocks(page, "sh")[-1][1])
    cluster.drain()
    assert Output(cluster.folder / "cluster.run").status == "finished"


def test_the_readmes_commands_run_a_shortened_scene(lab):
    (lab.folder / "build").mkdir()
    (lab.folder / "build/talus").symlink_to(TALUS)
    (lab.folder / "configs").mkdir()
    scene = (ROOT / "configs/settling_bed.yaml").read_text()
    (lab.folder / "configs/settling_bed.yaml").write_text(scene.replace("end: 0.4", "end: 0.002"))
    (lab.folder / "page.md").write_text(f"```sh\n{blocks(ROOT / 'README.md', 'sh')[1][1]}```\n")
    follow(lab.folder / "page.md", lab.folder)
    assert len((lab.folder / "bed.csv").read_text().splitlines()) == 1 + 20000


def test_the_tutorial_asks_for_packages_that_the_tests_install():
    asked = set(re.findall(r"[\w-]+", blocks(DOCS / "tutorial.md", "sh")[0][1].split("recommends")[1]))
    assert asked <= set(re.findall(r"[\w-]+", "".join(path.read_text() for path in (ROOT / "tools").glob("*.sh"))))


@pytest.mark.parametrize("text", [pytest.param(text, id=page.stem) for page in PAGES for _, text in blocks(page, "yaml")])
def test_each_scene_or_part_of_one_is_valid(lab, text):
    """A part is set in a scene that has what the parts refer to."""
    (lab.folder / "bed.dump").write_text(DUMP)
    part = read_yaml(text)
    scene = {"time": {"step": 0.001, "end": 1},
             "materials": {name: {"density": 2500, "friction": 0.5} for name in ("glass", "steel")}}
    if "joints" in part:
        scene["bodies"] = [sphere(name, 0.5, (0, 0, 0.5), material="glass") for name in ("wheel", "frame")]
    if "stress" in text:
        scene["domain"] = {"min": [0, 0, 0], "max": [4, 4, 4], "periodic": ["x", "y"]}
    assert "is valid" in call("check", lab.write(scene | part)).stdout


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
    for path in re.findall(r"(?<![\w/.])(?:src|tools|configs|jobscripts|mpi_tests|docs|\.ci)/[\w/.-]*[\w/]", text):
        assert list(ROOT.glob(path.rstrip("/") + "*")), path


@pytest.mark.parametrize("term", ["adhesion", "time-step", "convergence", "checkpoint", "periodic-boundary",
                                  "coefficient-of-restitution"])
def test_a_search_for_a_term_of_the_field_finds_a_heading(term):
    assert any(term in anchor for page in PAGES for anchor in anchors(page))


def test_each_citation_is_in_the_references():
    works = (DOCS / "references.md").read_text().splitlines()
    citations = re.findall(r"\[([^]]*)\]\(references.md\)", "".join(page.read_text() for page in PAGES))
    assert len(citations) > 15
    for citation in (part for text in citations for part in re.split(r"(?<=\d)(?:,| and) (?=\D)", text)):
        assert any(all(word in work for word in re.findall(r"[A-Z]\w+|\d{4}", citation)) for work in works), citation


def test_the_options_in_the_manuals_commands_exist():
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    for command in "run", "check", "solve", "dump":
        used = {option for line in re.findall(rf"talus {command} ([^`|\n]*)", text) for option in re.findall(r"--[a-z-]+", line)}
        assert used and used - {"--help"} <= set(re.findall(r"--[a-z-]+", call(command, "--help").stdout))


def test_the_names_in_the_guide_for_contributors_are_in_the_source():
    source = "".join(path.read_text() for path in [*ROOT.glob("src/**/*.[ch]"), *ROOT.glob("mpi_tests/*/*.py")])
    names = re.findall(r"`([A-Za-z]+_\w+|[A-Z]\w+)`", (DOCS / "contributing.md").read_text())
    assert len(names) > 15 and [name for name in names if name not in source] == []
    assert blocks(DOCS / "contributing.md", "c")[0][1].split('"')[1] in source
