"""Conduction, and the heat of friction."""
import numpy as np
import pytest
from pytest import approx
from scipy.sparse import coo_matrix, csgraph

from program import read_csv, vectors
from scenes import DENSITY, GRAVITY, cell, cuboid, grains, plane, sphere, spheres_at, world

R, MODULUS = 1e-3, 1e10
MASS = DENSITY * 4 / 3 * np.pi * R**3


def conductance(force, radius, k=50):
    return 2 * k * (0.75 * force * radius * 2 * (1 - 0.25**2) / MODULUS)**(1 / 3)


def column(lab, count, **keys):
    return spheres_at(lab, np.array([(0, 0, R * (1 + 2 * i)) for i in range(count)]), R) | keys


@pytest.mark.parametrize("modulus", ["youngs_modulus", "conduction_modulus"])
def test_a_grain_warms_on_a_hot_floor_of_another_material_awake_or_asleep(lab, modulus):
    scene = world(plane(temperature=400) | {"material": "copper"}, step=1e-3, steps=1000,
                  particles=[column(lab, 1, temperature=300)], laws={modulus: MODULUS, "conductivity": 50, "heat_capacity": 20},
                  measures=[{"name": "h", "type": "heat", "body": "floor"}])
    scene["materials"]["copper"] = {"density": 1, "friction": 1, modulus: MODULUS, "conductivity": 400}
    run = lab.run(scene)
    rise = 100 * (1 - np.exp(-conductance(MASS * GRAVITY, R, 2 / (1 / 50 + 1 / 400)) / (20 * MASS)))
    assert run.particles()["temperature"][0] - 300 == approx(rise, rel=0.005) and run.steps["asleep"][-1] == 1
    assert run.table("heat.csv")["supplied"][-1] == approx(20 * MASS * (run.particles()["temperature"][0] - 300), rel=1e-6)


def test_heat_that_a_column_makes_flows_to_the_floor_at_steps_far_longer_than_its_own_time(lab):
    laws = {"conduction_modulus": MODULUS, "conductivity": 50, "heat_capacity": 1e-4, "heating": 100}
    p = lab.run(world(plane(temperature=10), step=1e-3, steps=20, particles=[column(lab, 8)], laws=laws)).particles()
    above = np.arange(8, 0, -1)
    drops = above * MASS * 100 / conductance(above * MASS * GRAVITY, np.where(above == 8, R, R / 2))
    assert p["temperature"] == approx(10 + np.cumsum(drops), rel=0.005)


def test_a_floor_without_a_temperature_insulates(lab):
    laws = {"conduction_modulus": MODULUS, "conductivity": 50, "heat_capacity": 1e-2}
    hot = sphere("hot", R, (0, 0, 3 * R), temperature=500)
    run = lab.run(world(plane(), hot, step=1e-3, steps=50, particles=[column(lab, 1, temperature=300)], laws=laws))
    assert run.particles()["temperature"] == approx([400])


@pytest.mark.parametrize("floor, share", [({}, 1), ({"temperature": 0}, 0.5)])
def test_a_sliding_ball_is_warmed_by_what_it_loses(lab, floor, share):
    ball = spheres_at(lab, np.array([(0, 0, R)]), R, np.array([(1, 0, 0)]))
    p = lab.run(world(plane(**floor), step=2e-3, steps=50, particles=[ball], laws={"heat_capacity": 800})).particles()
    assert 800 * p["temperature"][0] == approx(share * (1 - 5 / 7) / 2, rel=1e-3)


def test_a_bed_has_the_temperatures_of_its_network_on_any_ranks(lab):
    bed = grains(400, {"uniform": [0.9 * R, 1.1 * R]}, cuboid((0, 0, 0), (14 * R, 14 * R, 20 * R)), temperature=300)
    laws = {"conduction_modulus": MODULUS, "conductivity": 50, "heat_capacity": 1e-4, "heating": 10}
    scene = world(plane(temperature=300), step=1e-3, steps=250, particles=[bed], laws=laws, tiles={"size": 5 * R},
                  domain=cell((14 * R, 14 * R, 1), ("x", "y")))
    run = lab.run_and_restart(scene, 0.1)
    p, c = run.particles(), read_csv(run.dump("--contacts"))
    curvature = np.r_[0, 1 / p["radius"]]
    links = conductance(np.maximum((vectors(c, "f") * vectors(c, "n")).sum(axis=1), 0),
                        1 / (curvature[c["a"]] + curvature[c["b"]]))
    network = csgraph.laplacian(coo_matrix((links, (c["a"], c["b"])), (401, 401)), symmetrized=True).toarray()
    assert p["temperature"] - 300 == approx(np.linalg.solve(network[1:, 1:], 10 * p["mass"]), rel=0.02)


@pytest.mark.parametrize("laws, said", [({"conductivity": 1, "youngs_modulus": 1e9}, "needs a 'heat_capacity'"),
                                        ({"conductivity": 1, "heat_capacity": 1}, "no area to conduct")])
def test_a_law_of_heat_that_lacks_a_constant_is_refused(lab, laws, said):
    assert said in lab.run(world(step=1e-3, steps=1, particles=[column(lab, 2)], laws=laws), status=2).said.stderr
