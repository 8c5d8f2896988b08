"""Adhesion and liquid bridges, against the closed forms of their papers."""
import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad

from program import call
from scenes import DENSITY, WEIGHTLESS, cell, cuboid, grains, plane, sphere, world

R, GAMMA, MODULUS = 5e-5, 0.05, 1e7
ELASTIC = {"youngs_modulus": MODULUS, "poisson_ratio": 0.3}
STAR = MODULUS / (2 * (1 - 0.3**2))
ENERGY = {"measures": [{"name": "e", "type": "energy"}]}


def mass_of(radius):
    return DENSITY * 4 / 3 * np.pi * radius**3


@pytest.mark.parametrize("laws", [{}, ELASTIC, {"youngs_modulus": 7e10}], ids=["rigid", "soft", "glass"])
@pytest.mark.parametrize("ratio, step", [(1, 1e-6), (4, 1e-4)])
def test_spheres_of_any_sizes_part_at_the_pull_off_force(lab, laws, ratio, step):
    pull_off = 3 * np.pi * GAMMA * R * ratio / (1 + ratio)
    ends = []
    for share in 0.96, 1.04:
        force = {"table": [[0, [0, 0, 0]], [300 * step, [share * pull_off, 0, 0]]]}
        pair = sphere("a", ratio * R, (-ratio * R, 0, 0), fixed=True), sphere("b", R, (R, 0, 0), force=force)
        scene = world(*pair, step=step, steps=600, laws=laws | {"surface_energy": GAMMA}, **WEIGHTLESS,
                      events=[{"when": {"log": "bodies", "name": "b", "quantity": "x", "above": 2 * R}, "stop": True}])
        ends.append(lab.run(scene).body("b")["x"][-1] / R)
    assert ends[0] < 1.01 and ends[1] > 2


@pytest.mark.parametrize("load", [-0.7, 0, 5])
@pytest.mark.parametrize("step", [1e-6, 1e-4])
def test_an_elastic_sphere_sinks_as_far_as_jkr_has_it(lab, load, step):
    pull_off = 3 * np.pi * GAMMA * R
    force = load * pull_off
    a = (0.75 * R / STAR * (force + 2 * pull_off + 2 * np.sqrt(pull_off * (force + pull_off))))**(1 / 3)
    ball = sphere("b", R, (0, 0, R), force={"table": [[0, [0, 0, 0]], [100 * step, [0, 0, -force]]]})
    run = lab.run(
        world(plane(), ball, step=step, steps=400, laws=ELASTIC | {"surface_energy": GAMMA}, solver={"sleep": False},
              **WEIGHTLESS))
    assert R - run.body("b")["z"][-1] == approx(a * a / R - np.sqrt(4 * np.pi * GAMMA * a / STAR), abs=0.01 * a * a / R)


@pytest.mark.parametrize("step", [2e-8, 1e-5])
def test_a_sphere_sticks_below_thorntons_speed_at_any_step(lab, step):
    sticking = np.sqrt(14.18 / mass_of(R)) * ((2 * GAMMA)**5 * R**4 / STAR**2)**(1 / 6)
    speeds = []
    for share in 0.8, 2:
        ball = sphere("b", R, (0, 0, R + 2.5 * step * share * sticking), velocity=(0, 0, -share * sticking))
        laws = ELASTIC | {"surface_energy": GAMMA, "restitution": 1}
        b = lab.run(world(plane(), ball, step=step, steps=round(max(6e-5 / step, 200)), laws=laws, **WEIGHTLESS)).body("b")[-1]
        speeds.append(b["vz"] / sticking if b["z"] > 1.02 * R else 0)
    assert speeds == approx([0, 3**0.5], rel=0.06)


WATER = {"surface_tension": 0.072, "contact_angle": 0.3, "bridge_volume": 1e-12}
RUPTURE = 1.15e-4


def bridge_force(gap, radius):
    scaled = gap * np.sqrt(radius / 1e-12)
    return 2 * np.pi * radius * 0.072 * np.cos(0.3) / (1 + 1.05 * scaled + 2.5 * scaled**2)


def test_a_bridge_forms_only_on_touching_weakens_and_ruptures(lab):
    r = 1e-3
    slide = {"name": "j", "type": "prismatic", "bodies": ["b", "world"], "point": [2.1 * r, 0, 0], "axis": [1, 0, 0],
             "motor": {"speed": {"table": [[0, -1e-3], [0.1, -1e-3], [0.1, 2e-4]]}, "max_force": 2e-3}}
    pair = sphere("a", r, (0, 0, 0), fixed=True), sphere("b", r, (2.0999 * r, 0, 0))
    run = lab.run(world(*pair, step=1e-3, steps=800, laws={"liquid": WATER}, joints=[slide], **WEIGHTLESS, **ENERGY))
    b = run.body("b")
    gap, pull, later = b["x"][:-1] - 2 * r, -b["fx"][1:], b["time"][1:] > 0.11
    assert not pull[b["time"][1:] < 0.099].any()
    assert pull[later] == approx(np.where(gap < RUPTURE, bridge_force(gap, r), 0)[later], rel=0.01)
    energy, work = run.table("energy.csv"), quad(bridge_force, 0, RUPTURE, (r,))[0]
    assert energy["stored"].max() == approx(work, rel=0.02) and energy["stored"][-1] == 0


@pytest.mark.parametrize("step", [2e-6, 1e-3])
def test_a_wet_bounce_loses_the_work_of_the_bridge_at_any_step(lab, step):
    r, speed = 1e-3, 0.2
    ball = sphere("b", r, (0, 0, r + 1.3 * step * speed), velocity=(0, 0, -speed))
    run = lab.run(world(plane(), ball, step=step, steps=round(max(2e-3 / step, 10)), laws={"liquid": WATER, "restitution": 0.9},
                        **WEIGHTLESS))
    work = quad(bridge_force, 0, RUPTURE, (2 * r,))[0]
    assert run.body("b")["vz"][-1] == approx(np.sqrt((0.9 * speed)**2 - 2 * work / mass_of(r)), rel=0.02)


@pytest.mark.parametrize("laws", [{"liquid": WATER | {"bridge_volume": 1e-16}}, ELASTIC | {"surface_energy": 0.002}])
def test_a_sheared_cohesive_powder_is_the_same_on_any_ranks(lab, laws):
    powder = grains(300, {"uniform": [0.8 * R, 1.2 * R]}, cuboid((0, 0, 0), (14 * R,) * 3))
    scene = world(step=1e-5, steps=150, laws=laws, particles=[powder], tiles={"size": 5 * R}, **WEIGHTLESS,
                  domain=cell(14 * R, strain_rate={"shear": 300}),
                  measures=[{"name": "all", "type": "region"}, *ENERGY["measures"]])
    run = lab.run_and_restart(scene, 8e-4)
    energy = run.table("energy.csv")[-1]
    assert run.table("regions.csv")["coordination"][-1] > 2 and abs(energy["imbalance"]) < 1e-6 * energy["work"]


def test_a_contact_angle_in_degrees_is_refused(lab):
    scene = world(plane(), step=1e-3, steps=1, laws={"liquid": WATER | {"contact_angle": 20}})
    assert "radians" in lab.run(scene, status=2).said.stderr


def test_bridges_shorten_automatic_steps_and_warn_of_given_ones(lab):
    sand = grains(20, 5e-4, cuboid((0, 0, 0), (0.01, 0.01, 0.01)))
    scene = world(step=1e-3, steps=5, particles=[sand], laws={"liquid": {"surface_tension": 0.072, "bridge_volume": 2e-12}})
    assert "liquid bridges" in call("check", lab.write(scene)).stderr
    longest = 0.1 * (DENSITY * 4 / 3 * np.pi * 5e-4**3 / (2 * np.pi * 0.072))**0.5
    assert longest / 2 < lab.run(scene, change={"time.step": "auto"}).steps["step_length"].max() <= longest
