"""Motion from data, riding drives, belts, and two dimensions."""
import numpy as np
import pytest

from program import call, vectors
from scenes import GRAVITY, WEIGHTLESS, block, cuboid, grains, least_gap, pen, plane, solid, sphere, turned, world

SIZE = 0.01, 0.01, 0.01


def quaternions(rows):
    return np.column_stack([rows["q" + part] for part in "wxyz"])


def test_a_signal_comes_from_a_file_and_outlives_it(lab):
    file = lab.write("stroke,Time,Speed (mm/s)\r\n9,0,0\r\n9,0.1,200\r\n9,0.2,0\r\n", ".csv")
    ram = block("ram", SIZE, (0, 0, 0), drive={"velocity": [{"file": str(file), "column": "speed", "scale": 1e-3}, 0, 0]})
    run = lab.run_and_restart(world(ram, step=0.01, steps=30), 0.07)
    assert run.body("ram")["x"][-1] == pytest.approx(0.02, rel=1e-9)
    file.unlink()
    assert lab.run(run.folder / "scene.yaml").record == run.record


@pytest.mark.parametrize("step", [0.01, 0.007, "auto"])
def test_a_body_passes_through_its_poses(lab, step):
    half = 0.5**0.5
    rows = [(0, 1, 0, 0, 1, 0, 0, 0), (0.1, 1, 0.02, 0, half, 0, 0, half), (0.25, 1.03, 0.02, 0.01, 0.5, 0.5, -0.5, 0.5)]
    file = lab.write("time,x,y,z,qw,qx,qy,qz\n" + "".join(",".join(map(str, row)) + "\n" for row in rows), ".csv")
    bucket = {"name": "bucket", "material": "rock", "shape": {"type": "box", "size": SIZE}, "drive": {"poses": str(file)}}
    scene = world(bucket, step=0.01, steps=28) | {"time": {"step": step, "end": 0.28}}
    path = (lab.run(scene) if step == "auto" else lab.run_and_restart(scene, 0.14)).body("bucket")
    np.testing.assert_allclose(vectors(path)[-1], rows[-1][1:4], atol=1e-12)
    np.testing.assert_allclose(quaternions(path)[-1], rows[-1][4:], atol=3e-4 if step == 0.007 else 1e-9)


def test_a_planet_rides_on_its_arm(lab):
    arm = block("arm", SIZE, (0, 0, 0), drive={"angular_velocity": (0, 0, 5)})
    planet = block("planet", SIZE, (0.1, 0, 0), drive={"on": "arm", "angular_velocity": (0, 0, -15)})
    path = lab.run_and_restart(world(arm, planet, step=0.02, steps=100), 0.7).body("planet")
    time = path["time"]
    np.testing.assert_allclose(vectors(path), 0.1 * np.column_stack([np.cos(5 * time), np.sin(5 * time), 0 * time]), atol=1e-12)
    np.testing.assert_allclose(np.abs(path["qw"]), np.abs(np.cos(5 * time)), atol=1e-9)


def test_a_belt_carries_a_load_up_its_bend(lab):
    """It is level as far as the origin, and then climbs by 10 degrees."""
    rise = np.tan(np.radians(10))
    file = lab.write(f"v -1 -1 0\nv 0 -1 0\nv 0 1 0\nv -1 1 0\nv 1 -1 {rise}\nv 1 1 {rise}\nf 1 2 3 4\nf 2 5 6 3\n", ".obj")
    belt = solid("belt", "mesh", (0, 0, 0), {"fixed": True, "surface": {"speed": 0.3, "axis": (0, 1, 0)}}, file=str(file))
    run = lab.run_and_restart(world(belt, block("load", (0.02, 0.02, 0.01), (-0.1, 0, 0.005)), step=0.005, steps=200), 0.4)
    slope = np.radians(10)
    np.testing.assert_allclose(vectors(run.body("load"), "v")[-1], 0.3 * np.array([np.cos(slope), 0, np.sin(slope)]), atol=1e-4)
    assert run.body("belt")["power"][-1] == pytest.approx(0.008 * GRAVITY * 0.3 * np.sin(slope), rel=0.01)


def test_a_disc_rolls_in_its_plane(lab):
    disc = solid("disc", "cylinder", (0, 0, 0.005), {"orientation": turned((1, 0, 0), 90)}, radius=0.005, height=0.001)
    path = lab.run(world(plane(), disc, step=0.002, steps=100, plane="xz", gravity=(2, 3, -9))).body("disc")
    assert path["vx"][-1] == pytest.approx(2 / 3 * 2 * 0.2, rel=0.01)
    assert not path["y"].any()


def test_discs_and_polygons_settle_in_one_plane(lab):
    region = cuboid((-0.015, -0.002, 0), (0.015, 0.002, 0.06))
    prism = [
        (0.0015 * np.cos(angle), side, 0.0015 * np.sin(angle)) for angle in np.arange(5) * 0.4 * np.pi for side in (-1e-3, 1e-3)]
    entries = [grains(60, {"uniform": [0.001, 0.0015]}, region, "discs"),
               grains(40, {"type": "hull", "points": prism}, region, "polygons")]
    bed = lab.run_and_restart(world(*pen(0.015), step=0.001, steps=300, plane="xz", particles=entries), 0.1).particles()
    assert not any(bed[column].any() for column in ("y", "vy", "wx", "wz"))
    discs = bed[bed["group"] == "discs"]
    assert least_gap(vectors(discs), discs["radius"]) > -2e-5
    solid_area = np.pi * (discs["radius"]**2).sum() + 40 * 2.5 * 0.0015**2 * np.sin(0.4 * np.pi)
    assert 0.7 < solid_area / (0.03 * 2 * bed["z"].mean()) < 0.86


BAD_TABLES = [("", "empty|no "), ("t,speed\n", "no rows|empty"), ("t,sped\n0,1\n", "sped"), ("t,speed\n0,fast\n", "fast"),
              ("t,speed\n0,1\n1\n", ":3"), ("t,speed\n1,1\n0,1\n", "order"), ("t,speed\n0,nan\n", "nan"),
              ("t,speed\nn/a,1\n1,2\n", "n/a")]


@pytest.mark.parametrize("text, words", BAD_TABLES)
def test_a_bad_table_gets_one_error(lab, text, words):
    ram = block("ram", SIZE, (0, 0, 0), drive={"velocity": [{"file": str(lab.write(text, ".csv")), "column": "speed"}, 0, 0]})
    said = call("check", lab.write(world(ram, step=0.01, steps=1)), status=2).stderr
    assert any(word in said for word in words.split("|")) and said.count("\n") == 1


@pytest.mark.parametrize("drive, words", [({"on": "ram"}, "ram"), ({"on": "ball"}, "ball"), ({"on": "amr"}, "amr"),
                                          ({"poses": [[0, 0, 0, 0], [1, 1, 0, 0]]}, "position"),
                                          ({"poses": [[1, 0, 0, 0], [1, 1, 0, 0]]}, "cannot jump")])
def test_a_bad_drive_gets_one_error(lab, drive, words):
    scene = world(sphere("ball", 1, (9, 0, 0)), block("ram", SIZE, (0, 0, 0), drive=drive), step=0.01, steps=1, **WEIGHTLESS)
    said = call("check", lab.write(scene), status=2).stderr
    assert words in said and said.count("\n") == 1
