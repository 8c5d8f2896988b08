"""Placed particles, their sizes, and particle files."""
import zlib

import numpy as np
import pytest
import yaml
from scipy import stats

from program import call, vectors
from scenes import DENSITY, block, cuboid, grains, least_gap, plane, sphere, tube, world


def placed(lab, *entries, bodies=(), ranks=1, **keys):
    return lab.run(world(*bodies, step=1, steps=0, particles=list(entries), **keys), ranks=ranks).particles()


@pytest.mark.parametrize("region, volume, reach", [
    (cuboid((-1, -1, -1), (1, 1, 1)), 8, lambda x: np.abs(x).max(axis=1)),
    ({"type": "sphere", "radius": 1}, 4 * np.pi / 3, lambda x: np.linalg.norm(x, axis=1)),
    ({"type": "cylinder", "radius": 1, "height": 2}, 2 * np.pi, lambda x: np.maximum(np.hypot(x[:, 0], x[:, 1]), abs(x[:, 2])))])
def test_half_of_a_region_is_filled_without_overlap(lab, region, volume, reach):
    count = int(0.5 * volume / (4 / 3 * np.pi * 0.08 ** 3))
    rows = placed(lab, grains(count, 0.08, region, velocity=(1, 2, 3)), ranks=2)
    assert list(rows["id"]) == list(range(count))
    assert least_gap(vectors(rows), rows["radius"]) >= -1e-12
    assert reach(vectors(rows)).max() <= 0.92 + 1e-12
    assert np.all(vectors(rows, "v") == [1, 2, 3])


def test_placement_avoids_walls_bodies_and_other_entries_and_moves_none_of_them(lab):
    region = cuboid((-1, -1, -0.2), (1, 1, 1))
    file = lab.write("x,y,z,radius\n0.5,0.5,0.7,0.2\n", ".csv")
    obstacles = plane(), sphere("ball", 0.3, (-0.5, 0, 0.5)), block("bar", (0.2, 3, 0.2), (0, 0, 0.5)), tube("can", 0.9, 5)
    rows = placed(lab, {"name": "given", "material": "rock", "file": str(file)}, grains(500, 0.04, region, "fine"),
                  grains(100, 0.08, region, "coarse"), bodies=obstacles)
    x, radius = vectors(rows)[1:], rows["radius"][1:]
    assert list(vectors(rows)[0]) == [0.5, 0.5, 0.7]
    assert least_gap(vectors(rows), rows["radius"]) >= -1e-12
    gaps = [x[:, 2], np.linalg.norm(x - [-0.5, 0, 0.5], axis=1) - 0.3, abs(np.hypot(x[:, 0], x[:, 1]) - 0.9),
            np.linalg.norm(np.maximum(abs(x[:, ::2] - [0, 0.5]) - 0.1, 0), axis=1)]
    assert (np.array(gaps) - radius).min() >= -1e-12


def test_the_seed_and_only_the_seed_chooses_the_places(lab):
    entry = grains(300, {"uniform": [0.05, 0.1]}, cuboid((0, 0, 0), (2, 2, 1)))
    first = placed(lab, entry, seed=5)
    assert np.array_equal(first, placed(lab, entry, seed=5, ranks=3))
    assert not np.any(first["x"] == placed(lab, entry, seed=6)["x"])


@pytest.mark.parametrize("law, cumulative", [
    ({"uniform": [1, 2]}, stats.uniform(1, 1).cdf),
    ({"uniform": [1, 2], "by": "mass"}, lambda r: (1 - r ** -2) / 0.75),
    ({"normal": {"mean": 1, "sd": 0.2, "min": 0.8}}, stats.truncnorm(-1, 3, 1, 0.2).cdf),
    ({"lognormal": {"median": 1, "sigma": 0.3}}, lambda r: stats.truncnorm(-3, 3, 0, 0.3).cdf(np.log(r))),
    ({"table": [[0.5, 0], [1, 80], [2, 100]]}, lambda r: np.interp(r, [0.5, 1, 2], [0, 0.8, 1]))])
def test_radii_follow_their_distribution(lab, law, cumulative):
    rows = placed(lab, grains(5000, law, cuboid((0, 0, 0), (200, 200, 200))))
    assert stats.kstest(rows["radius"], cumulative).pvalue > 0.01
    assert rows["mass"] == pytest.approx(DENSITY * 4 / 3 * np.pi * rows["radius"] ** 3)


def from_file(lab, content):
    return {"name": "bed", "material": "rock", "file": lab.write(content, ".csv").name}


@pytest.mark.parametrize("content", [
    "x,y,z,radius\n1,2,3,0.5\n-4,5,6,0.25", "\ufeffX, Y, Z, Radius\r\n1, 2, 3, .5\r\n-4, 5, 6, 2.5E-1\r\n\r\n,,,\r\n",
    "diameter;z;y;x\n1;3;2;1\n0,5;6;5;-4\n", 'My bed\n\n"x"\t"y"\t"z"\t"radius"\n1\t2\t3\t0.5\n# more\n-4\t5\t6\t0.25\n',
    '# x,y,z,radius,note\n1,2,3,0.5,"a, b"\n-4,5,6,0.25,\n'])
def test_files_are_read_as_people_save_them(lab, content):
    rows = placed(lab, from_file(lab, content), ranks=3)
    assert np.c_[vectors(rows), rows["radius"]].tolist() == [[1, 2, 3, 0.5], [-4, 5, 6, 0.25]]


def test_a_dump_is_a_particle_file_and_the_scene_records_its_hash(lab):
    cloud = grains(200, {"uniform": [0.05, 0.1]}, cuboid((0, 0, 0), (1, 1, 2)), "bed")
    text = lab.run(world(plane(), step=0.01, steps=30, particles=[cloud])).dump()
    again = lab.run(world(plane(), step=0.01, steps=0, particles=[from_file(lab, text)]), ranks=5)
    assert again.dump() == text
    assert yaml.safe_load(again.text("scene.yaml"))["particles"][0]["hash"] == f"crc32:{zlib.crc32(text.encode()):08x}"


@pytest.mark.parametrize("row, words", [("1,2,3", "3 fields"), ("1,2,3,4,5", "5 fields"), ("1,2,nan,1", "z is 'nan'"),
                                        ("1,2,3,-1", "above 0"), ("1,,3,1", "y is ''"), ("1,2,3,1mm", "'1mm'"),
                                        ("#N/A,2,3,1", "'#N/A'")])
def test_a_bad_row_is_named_by_its_line_whichever_rank_reads_it(lab, row, words):
    entry = from_file(lab, "x,y,z,radius\n" + "0,0,0,1\n" * 50 + row + "\n0,0,0,1\n")
    said = call("check", lab.write(world(step=1, steps=1, particles=[entry])), ranks=3, status=2).stderr
    assert said.count(f"{entry['file']}:52: ") == 1 and words in said


@pytest.mark.parametrize("content, words", [("", "no header"), ("1,2,3,4\n", "no header"), ("x,y,z\n1,2,3\n", "'radius'"),
                                            ("x,y,z,radius,x\n", "repeated"), ("x,y,z,radius,qw\n", "qx"),
                                            ("x,y,z,radius\n".encode("utf-16"), "UTF-8"),
                                            ("x,y,z,radius\r1,2,3,4\r", "line ends")])
def test_a_bad_header_is_refused(lab, content, words):
    entry = from_file(lab, content)
    said = call("check", lab.write(world(step=1, steps=1, particles=[entry])), status=2).stderr
    assert f"{entry['file']}:1: " in said and words in said


def test_a_column_that_is_not_used_is_pointed_out(lab):
    path = lab.write(world(step=1, steps=1, particles=[from_file(lab, "x,y,z,radius,mas\n0,0,0,1,5\n")]))
    assert "not used: mas" in call("check", path).stderr
