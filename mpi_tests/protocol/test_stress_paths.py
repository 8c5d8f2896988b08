"""What a cell or its walls hold, and the quantities that a soil laboratory reads from them."""
import numpy as np
import pytest
from pytest import approx

from scenes import DENSITY, GRAVITY, WEIGHTLESS, cell, cuboid, grains, named, plane, sphere, spheres_at, tube, world

SAND = {"uniform": [0.0004, 0.0006]}
EDGE, PRESSURE, STEP = 0.0075, 1e5, 1e-5
ELASTIC = {"youngs_modulus": 1e9, "poisson_ratio": 0.25}
MEASURED = [{"name": "all", "type": "region"}]
SQUEEZE = {"z": -10}


def faces():
    return [plane(f"{side}_{axis}", normal=sign * np.eye(3)[k], at=(sign < 0) * EDGE * np.eye(3)[k], follow_domain=True)
            for k, axis in enumerate("xyz") for side, sign in (("low", 1), ("high", -1))]


def sample(settings, walls=(), region=None, count=280):
    """Consolidated for 300 steps, and then loaded by `settings` for as many."""
    domain = cell(EDGE, periodic=[] if walls else list("xyz"), stress=dict.fromkeys("xyz", PRESSURE))
    return world(*walls, step=STEP, steps=600, laws=ELASTIC, domain=domain, measures=MEASURED, **WEIGHTLESS,
                 particles=[grains(count, SAND, region or cuboid((0, 0, 0), (EDGE,) * 3))],
                 events=[{"at": 300 * STEP, "set": {f"domain.{key}": value for key, value in settings.items()}}])


def late(table, column):
    return table[column][table["time"] > 400 * STEP]


@pytest.mark.parametrize("walls", [(), faces()], ids=["periodic", "walls"])
def test_an_undrained_sample_keeps_its_volume(lab, walls):
    run = lab.run_and_restart(sample({"stress": {}, "strain_rate": SQUEEZE, "hold": "volume"}, walls), 450 * STEP)
    edges = run.table("cell.csv")
    volume = (edges["lx"] * edges["ly"] * edges["lz"])[300:]
    assert volume == approx(volume[0], rel=1e-9)
    assert np.log(edges["lz"][-1] / edges["lz"][300]) == approx(-10 * 300 * STEP, rel=0.01)


def pressure_on_walls(run):
    """Their friction takes up to a tenth of it, so the grains' own is no measure."""
    edges = run.table("cell.csv")
    volume = edges["lx"] * edges["ly"] * edges["lz"]
    return np.mean([np.abs(late(run.body(f"{side}_{axis}"), f"f{axis}")).mean() * (edges[f"l{axis}"] / volume)[400:].mean()
                    for axis in "xyz" for side in ("low", "high")])


@pytest.mark.parametrize("walls", [(), faces()], ids=["periodic", "walls"])
def test_a_sample_is_sheared_at_one_mean_stress(lab, walls):
    scene = sample({"stress": {}, "strain_rate": SQUEEZE, "hold": {"mean_stress": PRESSURE}}, walls)
    run = lab.run_and_restart(scene, 450 * STEP)
    regions = run.table("regions.csv")
    assert (pressure_on_walls(run) if walls else late(regions, "p").mean()) == approx(PRESSURE, rel=0.03)
    assert late(regions, "deviator").mean() > 0.2 * PRESSURE


def test_a_sample_is_loaded_at_one_ratio_of_stresses(lab):
    regions = lab.run(sample({"stress": {"z": 2 * PRESSURE}, "hold": {"stress_ratio": 0.8}})).table("regions.csv")
    assert late(regions, "szz").mean() == approx(2 * PRESSURE, rel=0.03)
    assert (late(regions, "sxx") + late(regions, "syy")).mean() / 2 == approx(1.6 * PRESSURE, rel=0.03)


def sleeved_sample():
    centre = (EDGE / 2,) * 3
    walls = [*faces()[4:], named("sleeve", {"type": "tube", "radius": EDGE / 2, "height": 2 * EDGE}, centre,
                                 {"follow_domain": True})]
    inside = {"type": "cylinder", "radius": EDGE / 2, "height": EDGE, "position": centre}
    return sample({"stress": {"x": PRESSURE, "y": PRESSURE}, "strain_rate": SQUEEZE}, walls, inside, count=200)


def test_a_tube_that_follows_the_domain_confines_like_a_membrane(lab):
    run = lab.run_and_restart(sleeved_sample(), 450 * STEP)
    edges, sleeve = run.table("cell.csv"), run.body("sleeve")
    assert edges["lx"] == approx(edges["ly"], rel=1e-12)
    area = np.pi * late(edges, "lx") * late(edges, "lz")
    assert (late(sleeve, "normal_force") / area).mean() == approx(PRESSURE, rel=0.03)


def test_the_laboratory_quantities_follow_from_the_stress_and_the_edges(lab):
    run = lab.run(sample({"stress": {"x": PRESSURE, "y": PRESSURE}, "strain_rate": SQUEEZE}))
    row, edges = run.table("regions.csv")[-1], run.table("cell.csv")
    stress = np.array([[row["s" + "".join(sorted(a + b))] for b in "xyz"] for a in "xyz"])
    first, second, third = np.linalg.eigvalsh(stress)
    assert row["p"] == approx((first + second + third) / 3)
    assert row["q"] == approx(np.sqrt(((first - second)**2 + (second - third)**2 + (third - first)**2) / 2))
    volume, radii = edges["lx"][-1] * edges["ly"][-1] * edges["lz"][-1], run.particles()["radius"]
    assert row["void_ratio"] == approx(volume / (4 / 3 * np.pi * radii**3).sum() - 1, rel=1e-3)
    assert row["axial_strain"] == approx(np.log(EDGE / edges["lz"][-1]), abs=2e-4)
    assert row["volumetric_strain"] == approx(np.log(EDGE**3 / volume), abs=2e-4)
    assert 0.5 < row["inertial_number"] / (np.sqrt(3) * 10 * 0.001 * np.sqrt(DENSITY / PRESSURE)) < 2
    assert 0 < row["unbalanced_force"] < 0.2


def test_a_curved_wall_logs_its_normal_load_where_the_net_force_is_none(lab):
    """Two smooth balls in a jar press on opposite sides, each with the upper one's weight times the cotangent."""
    balls = spheres_at(lab, x=[(-0.0006, 0, 0.001), (0.0006, 0, 0.0026)], radius=0.001)
    jar = {**tube("jar", 0.0016, 0.02), "log": True}
    wall = lab.run(world(plane(), jar, step=1e-4, steps=20, friction=0, particles=[balls])).body("jar")
    weight = DENSITY * 4 / 3 * np.pi * 1e-9 * GRAVITY
    assert wall["normal_force"][-1] == approx(2 * weight * 1.2 / 1.6, rel=0.02)
    assert abs(wall["fx"][-1]) < 0.02 * weight


def test_a_drive_logs_the_power_that_it_supplies(lab):
    lift = named("lift", {"type": "box", "size": (1, 1, 0.2)}, (0, 0, -0.1), {"drive": {"velocity": (0, 0, 0.5)}})
    run = lab.run(world(lift, sphere("load", 0.1, (0, 0, 0.1), velocity=(0, 0, 0.5), mass=3), step=1e-3, steps=20))
    assert run.body("lift")["power"][-1] == approx(3 * GRAVITY * 0.5, rel=0.01)


def test_a_region_follows_a_body_and_ends_at_a_lid(lab):
    beads = spheres_at(lab, x=[(0, 0, 0.5), (3, 0, 0.5)], radius=0.1)
    probe = sphere("probe", 0.1, (0, 5, 0), drive={"velocity": (1, 0, 0)})
    lid = named("lid", {"type": "box", "size": (2, 2, 0.2)}, (0, 0, 4.1), {"drive": {"velocity": (0, 0, -1)}})
    measures = [{"name": "near", "type": "region", "follow": "probe", "region": cuboid((-1, -6, 0), (1, -4, 1))},
                {"name": "under", "type": "region", "lid": "lid", "region": cuboid((-1, -1, 0), (1, 1, 4))}]
    run = lab.run_and_restart(world(probe, lid, step=0.01, steps=300, particles=[beads], measures=measures, **WEIGHTLESS), 1)
    near, under = run.body("near", "regions.csv"), run.body("under", "regions.csv")
    assert [np.interp(time, near["time"], near["particles"]) for time in (0.5, 1.5, 2.5)] == [1, 0, 1]
    assert under["axial_strain"] == approx(-np.log(1 - under["time"] / 4), abs=0.003)


def test_rigid_grains_at_constant_volume_are_told_to_yield(lab):
    scene = sample({"stress": {}, "strain_rate": {"z": -100}, "hold": "volume"})
    scene["materials"]["rock"] = {"density": DENSITY, "friction": 0}
    scene["events"][0]["set"]["materials.rock.friction"] = 0.5
    assert "youngs_modulus" in lab.run(scene, change={"solver.strict": True}, status=3).said.stderr


def test_small_undrained_cycles_leave_a_dense_sample_its_mean_stress(lab):
    """Its grains hardly slide, so only the solver's errors could change that."""
    dense = sample({"stress": dict.fromkeys("xyz", PRESSURE)}, count=330)
    dense["materials"]["rock"] |= {"friction": 0, "youngs_modulus": 1e10}
    dense["time"] = {"step": 4e-5, "end": 0.02}
    turns = [{"when": {"log": "regions", "quantity": "deviator", side: sign * PRESSURE / 4}, "repeat": True,
              "set": {"domain.strain_rate.z": sign / 2}} for side, sign in (("above", 1), ("below", -1))]
    run = lab.run({"from": str(lab.run(dense, suspect=True).folder), "time": {"end": 0.04}, "events": turns,
                   "materials": {"rock": {"friction": 0.5}}, "domain": {"strain_rate": {"z": -0.5}, "hold": "volume"}})
    assert len(run.table("events.csv")) > 16 and run.table("regions.csv")["p"][-20:].mean() == approx(PRESSURE, rel=0.03)


def test_a_branch_keeps_the_radius_that_a_tube_has_come_to(lab):
    scene = sleeved_sample()
    scene["events"].append({"at": 580 * STEP, "checkpoint": "late"})
    whole = lab.run(scene)
    rest = lab.run({"from": str(whole.folder / "states/late"), "time": {"end": 20 * STEP}}, suspect=True)
    assert rest.body("sleeve")["normal_force"] == approx(whole.body("sleeve")["normal_force"][-20:], rel=1e-6)
