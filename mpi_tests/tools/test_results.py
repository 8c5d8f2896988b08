"""The Python module that loads a run, the report and the pictures."""
import base64
import io
import os
import re

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import Image
from pytest import approx
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPolyDataReader

from meshes import ring, terrain, text_stl
from program import ROOT, Lab, call, read_csv
from scenes import GRAVITY, cuboid, grains, pen, plane, solid, sphere, spheres_at, world
from talus_run import Run, RunError, read_table, vectors
from talus.results.panels import panels_of
from talus.results.render.colours import COLOURINGS, COOL_TO_WARM, PALETTE, ByForce, ByRank
from talus.results.render.layout import terrain_of, walls_in_the_way
from talus.results.report import report

ODD_NAME = '=a,"b" $\\é$'


def tool(name, *words, status=0):
    environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    said = subprocess.run([sys.executable, ROOT / "tools" / name, *map(str, words)], capture_output=True, text=True,
                          env=environment)
    assert said.returncode == status and "Traceback" not in said.stderr, said.stderr
    return said.stderr


@pytest.fixture(scope="module")
def bed(tmp_path_factory):
    """Spheres and boxes, begun on one rank and resumed on three."""
    lab, room = Lab(tmp_path_factory.mktemp("bed")), cuboid((-1, -1, 0), (1, 1, 0.7))
    scene = lab.write(world(
        *pen(1), sphere(ODD_NAME, 0.2, (0, 0, 0.2), mass=3), step=0.01, steps=20, tiles={"size": 0.5},
        particles=[grains(150, 0.1, room), grains(20, {"type": "box", "size": [0.1, 0.15, 0.2]}, room, name="-dice")],
        output={"every": 0.05, "contacts": True, "tiles": True}, events=[{"name": "half", "at": 0.1}],
        measures=[{"name": "all", "type": "energy"}, {"name": "bulk", "type": "region", "region": room},
                  {"name": "up", "type": "profile", "region": room, "along": "z", "bins": 4, "every": 0.02},
                  {"name": "down", "type": "flow", "point": [0, 0, 0.4], "normal": [0, 0, -1]}]))
    return lab.run(scene, "--resume", into=lab.run(scene, change={"time.end": 0.12}), ranks=3)


@pytest.mark.parametrize("frame", [None, 0, 3])
def test_the_particles_are_those_that_talus_dumps(bed, frame):
    loaded, dumped = Run(bed.folder).particles(frame), bed.particles(*([] if frame is None else ["--frame", frame]))
    assert list(loaded["group"]) == ["grains"] * 150 + ["-dice"] * 20
    for column in set(dumped.dtype.names) - {"group"}:
        assert np.array_equal(loaded[column], dumped[column]), column


def test_the_contacts_are_those_that_talus_dumps_and_that_the_last_frame_draws(bed):
    run, dumped = Run(bed.folder), read_csv(bed.dump("--contacts"))
    contacts, frame = run.contacts(), run.frame(-1)
    assert len(dumped) > 50 and run.frame_times() == approx([0, 0.05, 0.1, 0.15, 0.2])
    assert sorted(map(sorted, frame.points["id"][frame.lines])) == sorted(map(sorted, zip(dumped["a"], dumped["b"])))
    assert np.array_equal(contacts["b"], dumped["b"]) and vectors(contacts, "f") == approx(vectors(dumped, "f"))
    assert list(np.diff(frame.polygon_offsets)) == [4] * (5 + 20 * 6)


def test_names_come_back_as_written_and_a_row_in_the_writing_is_left_out(bed, lab):
    run = Run(bed.folder)
    assert list(run.tables("bodies.csv"))[-2:] == ["south", ODD_NAME]
    assert run.body(ODD_NAME)["fz"][0] == approx(3 * GRAVITY, rel=0.05)
    assert list(read_table(lab.write(bed.text("steps.csv")[:-9], ".csv"))["step"]) == list(range(1, 20))
    for wrong in lambda: run.body("nobody"), lambda: run.frame(5), lambda: run.joint("any"), lambda: Run(lab.folder):
        with pytest.raises(RunError):
            wrong()


@pytest.mark.parametrize("version", [1, 2])
def test_runs_of_each_stored_format_load(version):
    folder = ROOT / f"mpi_tests/data/format-{version}"
    assert np.array_equal(vectors(Run(folder).particles()), vectors(read_csv((folder / "particles.csv").read_text())))


def test_each_particle_is_coloured_by_the_rank_that_has_it(bed):
    run = Run(bed.folder)
    colouring, last = ByRank(run, [], None), run.frame(-1)
    ranks = colouring.ranks(last)
    counted = np.bincount(ranks[(last.points["enclosing_radius"] > 0) & (ranks >= 0)])
    assert counted.sum() == 170 and sorted(bed.summary["rank_bodies"] - counted) == [0, 0, 1]
    assert all(len(set(ranks[(last.points["id"] == die) & (last.points["entry"] >= 0)])) == 1 for die in range(156, 176))
    assert set(colouring.ranks(run.frame(2))) == {-1, 0}


def test_the_report_shows_what_the_run_logged(bed, lab):
    panels = {panel.title: panel.lines for panel in panels_of(Run(bed.folder))}
    assert np.array_equal(panels["residual"]["residual"][1], bed.steps["residual"])
    assert np.array_equal(panels["largest overlap"]["overlap"][1], bed.steps["max_overlap"])
    assert next(iter(panels["contact force on bodies"])) == "floor" and "imbalance" in panels["all: energy balance"]
    late = bed.table("profiles.csv")["packing"].reshape(10, 4)[7:]
    assert panels["up: packing, mean from time 0.16"]["packing"][1] == approx(late.mean(axis=0))
    assert {"bulk: packing", "down: mass that has crossed"} <= set(panels)
    report(Run(bed.folder)).savefig(lab.folder / "report.svg")
    assert "time by stage" in (lab.folder / "report.svg").read_text()


def test_a_report_needs_a_run_but_no_steps(lab):
    assert "there is no run" in tool("plot.py", lab.folder, status=2)
    assert len(report(Run(lab.run(world(plane(), step=0.01, steps=0)).folder)).axes) == 6


def coloured(path, like):
    """The pixels whose hue is that colour's, however they are shaded."""
    pixels = imread(path)[:, :, :3]
    return pixels @ like > 0.995 * np.linalg.norm(like) * np.linalg.norm(pixels, axis=2) + 1e-6


def test_spheres_are_drawn_in_their_places_sizes_and_colours(lab):
    """The ball on the right is twice as wide, and is the faster."""
    run = lab.run(world(sphere("left", 1, (-3, 0, 0)), sphere("right", 2, (2, 0, 0), velocity=(0, 1, 0)), step=0.01, steps=2,
                        gravity=(0, 0, 0), output={"every": 0.01}))
    for colour, shades in ("group", PALETTE[:2]), ("speed", COOL_TO_WARM([0.0, 1.0])[:, :3]):
        picture = lab.fresh(".png")
        tool("render.py", run.folder, "-o", picture, "--colour", colour, "--view", 0, -1, 0, "--size", 300, 200, "--bare")
        left, right = (np.argwhere(coloured(picture, shade)) for shade in shades)
        assert len(right) / len(left) == approx(4, rel=0.1)
        assert (right[:, 1].mean() - left[:, 1].mean()) / np.ptp(left[:, 0]) == approx(5 / 2, rel=0.05)


def test_a_film_of_force_chains_has_every_frame(bed, lab):
    tool("render.py", bed.folder, "-o", lab.folder / "film.gif", "--colour", "chains", "--size", 200, 150, "--bare")
    film, colourful = Image.open(lab.folder / "film.gif"), []
    for number in range(film.n_frames):
        film.seek(number)
        colourful.append(np.sum(np.ptp(np.asarray(film.convert("RGB")), axis=2) > 60))
    assert len(colourful) == 5 and colourful[0] == 0 and colourful[-1] > 100


def test_vtk_reads_a_vtp_series_as_the_frames_are(bed, lab):
    tool("vtp_series.py", bed.folder, "-o", lab.folder / "series", "--every", 2)
    listed = list(ElementTree.parse(lab.folder / "series/frames.pvd").iter("DataSet"))
    assert [float(entry.get("timestep")) for entry in listed] == approx([0, 0.1, 0.2])
    for number, entry in zip((0, 2, 4), listed):
        reader, frame = vtkXMLPolyDataReader(), Run(bed.folder).frame(number)
        reader.SetFileName(str(lab.folder / "series" / entry.get("file")))
        reader.Update()
        data = reader.GetOutput()
        assert data.GetFieldData().GetArray("TimeValue").GetValue(0) == frame.time
        for name, values in frame.points.items():
            array = data.GetPoints().GetData() if name == "position" else data.GetPointData().GetArray(name)
            assert np.array_equal(vtk_to_numpy(array), values), name
        assert (data.GetNumberOfVerts(), data.GetNumberOfLines(), data.GetNumberOfPolys()) == (171, len(frame.lines), 125)
        assert np.array_equal(vtk_to_numpy(data.GetLines().GetConnectivityArray()), frame.lines.ravel())
        assert np.array_equal(vtk_to_numpy(data.GetPolys().GetOffsetsArray()), frame.polygon_offsets)


def test_vtk_finds_the_time_of_a_field(lab):
    field = {"name": "all", "type": "field", "region": cuboid((-1, -1, -1), (1, 1, 1)), "cells": [2, 1, 1], "every": 0.75}
    run, reader = lab.run(world(sphere("ball", 0.1, (0, 0, 0)), step=0.25, steps=3, measures=[field])), vtkXMLImageDataReader()
    reader.SetFileName(str(run.folder / "all.field.3.vti"))
    reader.Update()
    assert reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS()) == (0.75,)
    assert reader.GetOutput().GetCellData().GetArray("packing").GetNumberOfTuples() == 2


def test_what_a_run_lacks_for_a_picture_is_named():
    run = Run(ROOT / "mpi_tests/data/format-2")
    for key, wanted in {"tiles": lambda: ByRank(run, [], None), "contacts": lambda: ByForce(run, [], None),
                        "every": lambda: run.frame(0)}.items():
        with pytest.raises(RunError, match=f"output.{key}"):
            wanted()


def test_wear_is_drawn_where_it_is(lab):
    mesh = lab.write(text_stl(terrain(lambda x, y: 0 * x, 4)), ".stl")
    slider = solid("slider", "box", (-1.5, 1.5, 0.05), {"velocity": (4, 0, 0)}, size=(0.1, 0.1, 0.1))
    run = lab.run(
        world(solid("plate", "mesh", (0, 0, 0), {"fixed": True}, file=str(mesh)), slider, step=0.01, steps=100,
              output={"every": 0.5}, measures=[{
                  "name": "wear",
                  "type": "surface",
                  "body": "plate",
                  "archard": 1,
                  "every": 0.5}]))
    assert Run(run.folder).surface("wear", 0.5)["archard"].sum() == approx(run.table("surfaces.csv")["archard"][0])
    tool("render.py", run.folder, "-o", lab.folder / "wear.png", "--colour", "wear", "--view", 0, 0, 1, "--zoom", 0.1, "--bare")
    pixels = imread(lab.folder / "wear.png")
    red, plate = pixels[:, :, 0] > 2 * pixels[:, :, 1], pixels[:, :, 0] - pixels[:, :, 2] > 0.08
    assert 0.02 < red.sum() / plate.sum() < 0.2 and np.nonzero(red)[0].mean() < np.nonzero(plate)[0].mean()


def test_fragments_and_temperatures_have_their_colours(lab):
    rods = [spheres_at(lab, np.array([(0, y, 0), (2, y, 0)]), 1, name=name) | {"temperature": heat}
            for name, y, heat in (("cold", 0, 300), ("hot", 3, 400))]
    laws = {"cement": {"tensile_strength": 1e6, "shear_strength": 1e6}, "heat_capacity": 800}
    run = Run(lab.run(world(step=0.01, steps=1, laws=laws, particles=rods, output={"every": 0.01})).folder)
    frame = run.frame(-1)
    assert list(run.particles()) == list(run.particles(-1)) == list(read_csv(call("dump", run.folder).stdout).dtype.names)
    for word in "fragment", "temperature":
        colours = COLOURINGS[word](run, [frame], None).paint(frame)[frame.points["entry"] >= 0]
        assert (colours[0] == colours[1]).all() and (colours[2] == colours[3]).all() and (colours[0] != colours[2]).any()


def test_a_fitted_clump_has_the_volume_and_the_hole_of_a_ring(lab):
    triangles, clump = ring(0.01, 0.003, 32, 12).round(9), lab.folder / "ring.csv"
    tool("clump.py", lab.write(text_stl(triangles), ".stl"), "--spheres", 16, "-o", clump)
    spheres = read_csv(clump.read_text())
    assert len(spheres) == 16 and (np.hypot(spheres["x"], spheres["y"]) - spheres["radius"]).min() > 0.006
    grain = grains(1, {"type": "clump", "file": str(clump)}, cuboid((0, 0, 0), (1, 1, 1)))
    mass = lab.run(world(step=0.01, steps=0, particles=[grain])).particles()["mass"]
    assert mass / 2000 == approx(abs(np.linalg.det(triangles).sum()) / 6, rel=0.02)
    assert "not closed" in tool("clump.py", lab.write(text_stl(triangles[2:]), ".stl"), "-o", clump, status=2)
    assert "cannot read" in tool("clump.py", lab.write("no mesh", ".stl"), "-o", clump, status=2)


def test_the_meshes_of_the_plant_are_those_that_its_tool_writes(lab):
    tool("plant.py", "meshes", "-o", lab.folder)
    assert {path.name: path.read_text() for path in lab.folder.glob("*.obj")} == {
        path.name: path.read_text() for path in (ROOT / "configs/plant").glob("*.obj")}


def test_a_ball_casts_its_shadow_away_from_the_sun(lab):
    """Seen from above, the sun is up and to the left, at 48 degrees above the floor."""
    floor = solid("floor", "box", (0, 0, -0.5), {"fixed": True}, size=(40, 40, 1))
    run = lab.run(world(floor, sphere("ball", 1, (0, 0, 1)), step=0.01, steps=1, output={"every": 0.01}))
    tool("render.py", run.folder, "-o", lab.folder / "ball.png", "--view", 0, 0, 1, "--zoom", 0.3, "--size", 300, 300, "--bare")
    pixels = imread(lab.folder / "ball.png")[:, :, :3]
    ball = np.argwhere(np.ptp(pixels, axis=2) > 0.1)
    shadow = np.argwhere((np.ptp(pixels, axis=2) < 0.03) & (pixels[:, :, 0] < 0.85 * pixels[5, 5, 0])) - ball.mean(axis=0)
    assert len(shadow) > len(ball) / 3 and shadow.mean(axis=0) / (np.ptp(ball[:, 0]) / 2) == approx([0.7, 1.3], abs=0.3)


def test_only_what_hides_the_grains_is_seen_through(lab):
    screw = Run(lab.run(ROOT / "configs/plant/screw_conveyor.yaml", change={"time.end": 0.6}).folder)
    assert walls_in_the_way(screw, screw.frame(-1), [], np.array([1, 0, 0.2])) == {screw.entries.names.index("trough")}
    hill = solid("hill", "mesh", (0, 0, 0), {"fixed": True},
                 file=str(lab.write(text_stl(terrain(lambda x, y: x * x / 2, 8)), ".stl")))
    slide = Run(lab.run(world(hill, step=0.01, steps=1, output={"every": 0.01},
                              particles=[grains(30, 0.05, cuboid((-0.5, -0.5, 0.2), (0.5, 0.5, 0.6)))])).folder)
    assert walls_in_the_way(slide, slide.frame(-1), [], np.array([0, -1, 1])) == set() and terrain_of(slide,
                                                                                                      [slide.frame(-1)]) == {0}


def test_the_page_of_a_run_needs_no_other_file(bed, lab):
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    call("report", bed.folder, "-o", lab.folder / "page.html", env=environment)
    page = (lab.folder / "page.html").read_text()
    images = [imread(io.BytesIO(base64.b64decode(data))) for data in re.findall(r'src="data:image/png;base64,([^"]*)"', page)]
    assert len(images) == page.count("src=") == 2 and all(image.std() > 0.05 for image in images) and "href" not in page
    assert bed.summary["state_hash"] in page and "iterate" in page
    hasty = lab.run(bed.folder / "scene.yaml", change={"solver.max_iterations": 1, "output.every": 0})
    call("report", hasty.folder, env=environment)
    assert f"missed the tolerance: {hasty.summary['unconverged_steps']}." in hasty.text("report.html")
    assert "no run" in call("report", lab.folder / "nowhere", status=2, env=environment).stderr
