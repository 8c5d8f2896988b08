"""Feeds by mass, fills, and the shapes of real grains."""
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from meshes import ring, text_stl
from program import call, vectors
from scenes import DENSITY, WEIGHTLESS, cell, cuboid, least_gap, pen, plane, solid, sphere, spheres_at, turned, world


def entry(name, radius, region, **keys):
    return {"name": name, "material": "rock", "shape": {"type": "sphere", "radius": radius}, "region": region, **keys}


def mass_of(radius):
    return DENSITY * 4 / 3 * np.pi * radius**3


def test_a_mixture_keeps_its_shares_under_a_changing_rate(lab):
    region, rate = cuboid((0, 0, 0), (0.03, 0.03, 0.02)), {"table": [[0, 0.05], [0.2, 0.15]]}
    entries = [entry(name, radius, region, mass_rate=rate, share=share, velocity=(0, 0, -1))
               for name, radius, share in (("coarse", 0.002, 0.75), ("fine", {"uniform": [0.0008, 0.0012]}, 0.25))]
    grains = lab.run_and_restart(world(step=0.002, steps=100, particles=entries), 0.09).particles()
    assert grains["mass"][grains["group"] == "coarse"].sum() == pytest.approx(0.015, abs=mass_of(0.002))
    assert grains["mass"][grains["group"] == "fine"].sum() == pytest.approx(0.005, abs=mass_of(0.002))


def test_a_feed_ends_at_its_mass(lab):
    fed = entry("sand", 0.001, cuboid((0, 0, 0), (0.02, 0.02, 0.01)), mass_rate=0.02, mass=1e-3, velocity=(0, 0, -1))
    assert lab.run(world(step=0.002, steps=60,
                         particles=[fed])).particles()["mass"].sum() == pytest.approx(1e-3, abs=mass_of(0.001))


@pytest.mark.parametrize("region",
                         [{"type": "face", "size": (0.04, 0.01)}, cuboid((-0.02, -0.005, -0.003), (0.02, 0.005, 0.003))],
                         ids=["face", "box"])
def test_a_turned_inlet_makes_a_jet_of_its_own_section(lab, region):
    turn = Rotation.from_rotvec(np.radians(50) * np.array([0.6, 0.8, 0]))
    fed = entry("sand", 0.001, region | {"orientation": turned((0.6, 0.8, 0), 50)}, mass_rate=0.05, velocity=turn.apply(
        (0, 0, 1)))
    grains = lab.run_and_restart(world(step=0.002, steps=25, particles=[fed], **WEIGHTLESS), 0.02).particles()
    assert grains["mass"].sum() == pytest.approx(0.0025, rel=0.01)
    np.testing.assert_allclose(np.abs(turn.inv().apply(vectors(grains))).max(axis=0)[:2], (0.019, 0.004), rtol=0.03)
    assert least_gap(vectors(grains), grains["radius"]) > -1e-9


def test_a_feed_that_its_inlet_cannot_take_stops_the_run(lab):
    fed = entry("sand", 0.001, cuboid((0, 0, 0), (0.01, 0.01, 0.01)), mass_rate=0.02)
    assert "behind" in lab.run(world(*pen(0.01), step=0.002, steps=500, particles=[fed]), status=1).said.stderr


@pytest.mark.parametrize("radius", [0.001, {"uniform": [0.0008, 0.0012]}], ids=["equal", "mixed"])
@pytest.mark.parametrize("periodic, packing", [(False, 0.56), (True, 0.6)])
def test_a_fill_is_dense(lab, radius, periodic, packing):
    side = 0.02

    scene = world(step=0.001, steps=0, particles=[entry("sand", radius, cuboid((0, 0, 0), (side,) * 3), packing=packing)],
                  **({"domain": cell(side)} if periodic else {}))
    run = lab.run(scene)
    grains = run.particles()
    assert grains["mass"].sum() / DENSITY / side**3 == pytest.approx(packing, abs=2e-3)
    assert least_gap(vectors(grains), grains["radius"]) > -1e-9
    assert not periodic or lab.run(scene, ranks=3).record == run.record


def test_a_fill_takes_the_inside_of_a_closed_mesh(lab):
    triangles = ring(0.02, 0.008, 32, 16)
    tyre = solid("tyre", "mesh", (0, 0, 0), {"fixed": True}, file=str(lab.write(text_stl(triangles), ".stl")), solid=False)
    fill = entry("sand", 0.001, cuboid((-0.03, -0.03, -0.01), (0.03, 0.03, 0.01)), packing=0.5)
    scene = world(tyre, step=0.001, steps=0, particles=[fill])
    run = lab.run(scene)
    grains = run.particles()
    assert grains["mass"].sum() / DENSITY == pytest.approx(0.5 * abs(np.linalg.det(triangles).sum()) / 6, rel=0.01)
    assert np.hypot(np.hypot(grains["x"], grains["y"]) - 0.02, grains["z"]).max() < 0.0071
    assert least_gap(vectors(grains), grains["radius"]) > -1e-9
    assert lab.run(scene, ranks=2).record == run.record


def test_a_clump_counts_its_overlaps_once(lab):
    file = lab.write("x,y,z,radius\n0,0,0,1\n1,0,0,1\n", ".csv")
    fill = entry("pairs", 1, cuboid((0, 0, 0), (0.02, 0.02, 0.02)),
                 mass=1e-3) | {"shape": {"type": "clump", "file": str(file), "scale": 1e-3}}
    grains = lab.run_and_restart(world(plane(), step=0.001, steps=60, particles=[fill]), 0.04).particles()
    each = mass_of(0.001) * (2 - 5 / 16)
    np.testing.assert_allclose(grains["mass"], each, rtol=2e-3)
    assert len(grains) == round(1e-3 / each)


def test_a_library_shares_an_entry_among_its_shapes(lab):
    shapes = [{"type": "sphere", "radius": 0.001, "share": 3}, {"type": "box", "size": (0.002, 0.002, 0.001)}]
    fill = {"name": "gravel", "material": "rock", "shapes": shapes, "mass": 2e-3,
            "region": cuboid((0, 0, 0.001), (0.03, 0.03, 0.011))}
    gate = {"name": "gate", "type": "flow", "point": (0, 0, 0), "normal": (0, 0, -1), "only": "gravel"}
    run = lab.run_and_restart(world(step=0.002, steps=40, particles=[fill], measures=[gate]), 0.03)
    grains = run.particles()
    assert grains["mass"][np.isclose(grains["radius"], 0.001)].sum() == pytest.approx(1.5e-3, rel=0.01)
    assert run.table("flows.csv")["mass"][-1] == pytest.approx(2e-3, rel=0.01)


def test_a_rough_floor_holds_what_would_roll_off_a_smooth_one(lab):
    at = [(0.001 + 0.002 * i, 0.001 + 0.002 * j, 0) for i in range(4) for j in range(4)]
    scene = world(sphere("ball", 0.001, (0.004, 0.004, 0.0016)), step=0.001, steps=200, gravity=(2, 0, -9.6),
                  tiles={"size": 0.003}, particles=[spheres_at(lab, np.array(at), 0.001) | {"fixed": True}])
    run = lab.run_and_restart(scene, 0.012)
    np.testing.assert_array_equal(vectors(run.particles()), at)
    np.testing.assert_allclose(vectors(run.body("ball"))[-1], (0.004, 0.004, 0.001 * 2**0.5), atol=1e-6)


BAD_ENTRIES = [({"mass_rate": 1, "rate": 5}, "rate"), ({"packing": 0.9}, "packing"), ({"mass": 1e3}, "too small"),
               ({"packing": 0.3, "count": 3}, "count"), ({"mass_rate": -1}, "mass_rate|0 or"),
               ({"mass_rate": 1, "fixed": True}, "fixed"), ({"count": 3, "region": {"type": "face", "radius": 1}}, "face"),
               ({"count": 3, "shapes": []}, "shape"), ({"count": 3, "shape": {"type": "clump", "file": "gone.csv"}}, "gone.csv")]


@pytest.mark.parametrize("keys, words", BAD_ENTRIES)
def test_a_bad_entry_gets_one_error(lab, keys, words):
    scene = world(step=0.001, steps=1, particles=[entry("sand", 0.001, cuboid((0, 0, 0), (0.02, 0.02, 0.02))) | keys])
    said = call("check", lab.write(scene), status=2).stderr
    assert any(word in said for word in words.split("|")) and said.count("\n") == 1
