"""Loads and wear on a mesh, and the measures of a process."""
import numpy as np
import pytest

from meshes import terrain, text_stl
from program import call
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cuboid, grains, plane, solid, sphere, spheres_at, world

RADIUS = 0.001
MASS = DENSITY * 4 / 3 * np.pi * RADIUS**3
WEAR = {"name": "wear", "type": "surface", "body": "plate", "archard": 1e-12, "finnie": 1e-10}


def plate(lab, **keys):
    file = lab.write(text_stl(terrain(lambda x, y: 0 * x, 10, 0.1)), ".stl")
    return solid("plate", "mesh", (0, 0, 0), keys or {"fixed": True}, file=str(file))


@pytest.mark.parametrize("step", [0.004, 0.0005])
def test_a_slider_wears_its_track_as_archard_says(lab, step):
    slider = block("slider", (0.01, 0.01, 0.002), (-0.07, 0.01, 0.001), velocity=(1, 0, 0))
    run = lab.run_and_restart(world(plate(lab), slider, step=step, steps=round(0.4 / step), measures=[WEAR | {"every": 0.1}]),
                              0.14)
    weight, distance = DENSITY * 2e-7 * GRAVITY, 1 / GRAVITY
    triangles = run.table("wear.surface.csv")
    assert run.table("surfaces.csv")["archard"][-1] == pytest.approx(1e-12 * weight * distance, rel=0.01, abs=0)
    assert not triangles["archard"][(triangles["y"] < 0) | (triangles["y"] > 0.02) | (triangles["x"] > 0.04)].any()
    assert triangles["pressure"] @ triangles["area"] == pytest.approx(weight, rel=1e-3)


@pytest.mark.parametrize("degrees, finnie", [(10, np.sin(np.radians(20)) - 3 * np.sin(np.radians(10))**2), (60, 0.25 / 3),
                                             (90, 0)])
@pytest.mark.parametrize("step, laws", [(0.002, {"restitution": 0.5}), (0.0003, {}), (2e-5, {"youngs_modulus": 1e6})])
def test_an_impact_counts_once_as_finnie_says(lab, degrees, finnie, step, laws):
    along, down = 2 * np.cos(np.radians(degrees)), 2 * np.sin(np.radians(degrees))
    ball = sphere("ball", RADIUS, (0.003, 0.007, RADIUS + 0.00313 * down), velocity=(along, 0, -down))
    scene = world(plate(lab), ball, step=step, steps=round(0.012 / step), laws=laws, measures=[WEAR | {"every": 0.006}],
                  **WEIGHTLESS)
    totals = lab.run(scene).table("surfaces.csv")[-1]
    assert totals["impact_energy"] == pytest.approx(MASS * down**2 / 2, rel=0.01)
    assert totals["finnie"] == pytest.approx(1e-10 * MASS * 4 * finnie, rel=0.01, abs=1e-24)


def test_the_triangles_of_a_shaken_plate_add_up_to_its_load(lab):
    shaken = plate(lab, drive={"velocity": [{"sine": {"amplitude": 0.1, "frequency": 10}}, 0, 0]})
    sand = grains(200, {"uniform": [0.002, 0.003]}, cuboid((-0.03, -0.03, 0), (0.03, 0.03, 0.02)))
    run = lab.run_and_restart(world(shaken, step=0.002, steps=100, particles=[sand], measures=[WEAR | {"every": 0.1}]), 0.13)
    triangles, body = run.table("wear.surface.csv"), run.body("plate")
    assert triangles["pressure"] @ triangles["area"] == pytest.approx(-body["fz"][body["time"] > 0.101].mean(), rel=1e-6)
    assert sorted(path.name for path in run.folder.glob("*.vtp")) == ["wear.surface.100.vtp", "wear.surface.50.vtp"]


def test_flows_and_residence_times_by_entry_and_by_size(lab):
    """Grains enter in a layer at 0.1 before the gate, and keep their speed."""
    def jet(name, radius, speed, y):
        return grains(40, radius, cuboid((-0.01, y, -0.01), (0.01, y + 0.02, 0.01)), name, rate=500, velocity=(speed, 0, 0))
    gate = {"point": (0.1, 0, 0), "normal": (1, 0, 0)}
    gauges = [{"name": "slow", "type": "flow", "only": "slow"}, {"name": "coarse", "type": "flow", "min_radius": 0.0015},
              {"name": "fine", "type": "residence", "max_radius": 0.0015}, {"name": "all", "type": "residence"}]
    scene = world(step=0.001, steps=400, particles=[jet("slow", RADIUS, 0.5, 0), jet("fast", 2 * RADIUS, 1, 0.03)],
                  measures=[gauge | gate for gauge in gauges], **WEIGHTLESS)
    run = lab.run_and_restart(scene, 0.215)
    assert [run.body(name, "flows.csv")["mass"][-1] for name in ("slow", "coarse")] == pytest.approx([40 * MASS, 320 * MASS])
    fine, both = (run.body(name, "residences.csv")[-1] for name in ("fine", "all"))
    assert (fine["count"], both["count"]) == (40, 80)
    assert (fine["mean"], both["mean"]) == pytest.approx((0.2, 1 / 9), rel=0.03)
    assert both["deviation"] == pytest.approx(0.1 * 8**0.5 / 9, rel=0.1)
    assert 0.09 < both["shortest"] < 0.1 and 0.2 < both["longest"] < 0.22


@pytest.mark.parametrize("apart, index", [(0, 1), (0.02, 0)])
def test_the_mixing_index_runs_from_apart_to_random(lab, apart, index):
    entries = [grains(1000, 2e-4, cuboid((0, 0, 0), (0.04 - apart, 0.04, 0.04)), "red"),
               grains(1000, 2e-4, cuboid((apart, 0, 0), (0.04, 0.04, 0.04)), "blue")]
    gauge = {"name": "mix", "type": "mixing", "of": "red", "cells": (4, 4, 4), "region": cuboid((0, 0, 0), (0.04, 0.04, 0.04))}
    row = lab.run_and_restart(world(step=0.001, steps=20, particles=entries, measures=[gauge], **WEIGHTLESS),
                              0.005).table("mixing.csv")[-1]
    assert row["share"] == pytest.approx(0.5) and row["index"] == pytest.approx(index, abs=0.04)


def test_the_free_surface_of_a_pyramid_leaves_out_a_grain_in_flight(lab):
    """Close-packed rods of spheres make a slope of 60 degrees."""
    at = [
        (RADIUS * (2 * i + layer + 0.5), RADIUS, RADIUS * (1 + 3**0.5 * layer)) for layer in range(10) for i in range(10 - layer)]
    gauge = {"name": "top", "type": "free_surface", "cells": (10, 1, 1), "region": cuboid((0, 0, 0), (0.01, 0.002, 1)),
             "every": 0.01}
    bed = spheres_at(lab, np.array([*at, (0.003, RADIUS, 0.5)]), RADIUS)
    run = lab.run_and_restart(world(plane(), step=0.001, steps=20, friction=1, particles=[bed], measures=[gauge], plane="xz"),
                              0.013)
    row = run.table("free_surfaces.csv")[-1]
    assert np.degrees(row["angle"]) == pytest.approx(60, abs=0.5)
    assert row["peak"] == pytest.approx(RADIUS * (2 + 9 * 3**0.5), rel=0.01) and len(run.table("top.heights.csv")) == 10


def test_a_mean_is_that_of_the_samples_of_every_step(lab):
    box = cuboid((-0.01, -0.01, 0), (0.01, 0.01, 0.01))
    gauges = [{"name": "each", "type": "region", "region": box, "every": 0.001},
              {"name": "mean", "type": "region", "region": box, "every": 0.02, "mean": True}]
    sand = grains(150, RADIUS, cuboid((-0.01, -0.01, 0), (0.01, 0.01, 0.03)))
    run = lab.run_and_restart(world(plane(), step=0.001, steps=80, particles=[sand], measures=gauges), 0.047)
    each, mean = run.body("each", "regions.csv"), run.body("mean", "regions.csv")
    for column in "packing", "szz":
        np.testing.assert_allclose(mean[column], each[column].reshape(4, 20).mean(axis=1), rtol=1e-9)


@pytest.mark.parametrize("gauge, words", [(WEAR | {"body": "floor"}, "no triangles"), (WEAR | {"body": "plat"}, "plat"),
                                          (WEAR | {"name": "a/b"}, "cannot hold"),
                                          ({"name": "m", "type": "mixing", "of": "snad", "cells": (2, 2, 2)}, "snad")])
def test_a_bad_gauge_gets_one_error(lab, gauge, words):
    said = call("check", lab.write(world(plate(lab), plane(), step=0.01, steps=1, measures=[gauge])), status=2).stderr
    assert words in said and said.count("\n") == 1
