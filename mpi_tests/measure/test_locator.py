"""Small measures look only at what is near them. Together they must still see each particle and contact once."""
import numpy as np
from pytest import approx

from program import vectors
from scenes import WEIGHTLESS, cuboid, plane, spheres_at, world

RADIUS, ACROSS = 1e-3, 24
WIDTH = 2.1 * RADIUS * ACROSS


def last_rows(run, log, names):
    table = run.table(log)
    return [table[table["name"] == name][-1] for name in names]


def test_regions_that_divide_a_bed_add_up_to_the_whole(lab):
    places = RADIUS * (np.array(list(np.ndindex(ACROSS, ACROSS, 3))) * (2.1, 2.1, 2) + 1)
    parts = {f"part{x}{y}": cuboid((x * WIDTH / 4, y * WIDTH / 4, 0), ((x + 1) * WIDTH / 4, (y + 1) * WIDTH / 4, WIDTH))
             for x, y in np.ndindex(4, 4)}
    turned = cuboid((0.01, 0.02, 0), (0.04, 0.03, WIDTH)) | {"orientation": (np.cos(0.3), 0, 0, np.sin(0.3))}
    regions = parts | {"all": cuboid((0, 0, 0), (WIDTH, WIDTH, WIDTH)), "turned": turned}
    scene = world(plane(), step=1e-3, steps=4, particles=[spheres_at(lab, places, RADIUS)], tiles={"size": 0.008},
                  measures=[{"name": name, "type": "region", "region": box, "every": 1e-3} for name, box in regions.items()])
    *each, whole, askew = last_rows(lab.run_and_restart(scene, 2e-3), "regions.csv", regions)
    assert [part["particles"] for part in each] == [len(places) / 16] * 16
    assert [part["szz"] for part in each] == approx([whole["szz"]] * 16, rel=1e-3) and whole["szz"] > 0
    x, y = (places[:, :2] - (0.025, 0.025)).T
    along, across = x * np.cos(0.6) + y * np.sin(0.6), y * np.cos(0.6) - x * np.sin(0.6)
    assert askew["particles"] == np.sum((abs(along) < 0.015) & (abs(across) < 0.005))


def test_gates_count_what_passes_them_between_two_steps(lab):
    """The grains travel several times as far in a step as their sheet is thick."""
    places = 2.1 * RADIUS * np.array(list(np.ndindex(ACROSS, ACROSS, 1)), float)
    middle = np.array([0.02, 0.03, 0.015])
    gates = {"plane": {"normal": (0, 0, 1)}, "tilted": {"normal": (0.1, 0, 1)}, "beside": {"normal": (1, 0, 0)},
             "disc": {"normal": (0, 0, -1), "radius": 0.01}}
    flows = [{"name": name, "type": "flow", "point": middle, "every": 1e-2} | gate for name, gate in gates.items()]
    scene = world(step=1e-2, steps=3, particles=[spheres_at(lab, places, RADIUS, np.tile((0, 0, 1.0), (len(places), 1)))],
                  measures=flows, tiles={"size": 0.008}, **WEIGHTLESS)
    run = lab.run_and_restart(scene, 1e-2)
    assert vectors(run.particles())[:, 2] == approx(0.03)
    on_disc = np.sum(np.linalg.norm((places - middle)[:, :2], axis=1) < 0.01)
    assert [row["count"] for row in last_rows(run, "flows.csv", gates)] == [len(places), len(places), 0, -on_disc]
