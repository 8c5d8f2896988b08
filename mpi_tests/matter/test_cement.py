"""Cemented bonds, against the strength of materials. All run on the default solver settings."""
import h5py
import numpy as np
import pytest
from pytest import approx
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from program import read_csv, vectors
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, plane, sphere, spheres_at, turned, world

R = 1e-3
AREA = np.pi * R * R
TENSILE, SHEAR = 2e6, 5e6


def cement(**keys):
    return {"cement": {"tensile_strength": TENSILE, "shear_strength": SHEAR, **keys}}


def ramp(end, start=(0, 0, 0)):
    return {"table": [[0, list(start)], [1, list(end)]]}


@pytest.mark.parametrize("stiffness", [{}, {"youngs_modulus": 1e10}], ids=["rigid", "elastic"])
@pytest.mark.parametrize("load, mode, keys", [
    ({"force": ramp([2 * TENSILE * AREA, 0, 0])}, "tension", {}),
    ({"torque": ramp([0, 2 * TENSILE * AREA * R / 4, 0])}, "tension", {}),
    ({"torque": ramp([2 * SHEAR * AREA * R / 2, 0, 0])}, "shear", {}),
    ({"force": ramp([2 * TENSILE * AREA / 4, 0, 0])}, "tension", {"radius": 0.5}),
    ({"force": ramp([0, 0, 2 * SHEAR * AREA]), "free": ["z"]}, "shear", {"tensile_strength": 1e8}),
    ({"force": ramp([-10, 0, 2 * (SHEAR * AREA + 7)], [-10, 0, 0]), "free": ["x", "z"]}, "shear",
     {"tensile_strength": 1e8, "friction": 0.7})])
def test_a_bond_breaks_at_its_strength(lab, stiffness, load, mode, keys):
    pair = sphere("a", R, (0, 0, 0), fixed=True), sphere("b", R, (2 * R, 0, 0), **load)
    scene = world(*pair, step=1e-3, steps=1000, laws=cement(**stiffness, **keys), **WEIGHTLESS,
                  events=[{"when": {"quantity": "speed", "above": 1}, "stop": True}])
    (broken,) = lab.run(scene, suspect=True).table("breaks.csv")
    assert (broken["time"], broken["a"], broken["b"], broken["mode"]) == (approx(0.5, abs=0.004), 0, 1, mode)
    assert broken["x"] == approx(R, rel=0.01)


@pytest.mark.parametrize("load, moment_arm", [("force", None), ("torque", 0), ("torque", 1)])
def test_mortar_has_the_area_and_the_section_of_its_face(lab, load, moment_arm):
    """The upper brick covers 0.15 by 0.1 of the lower one."""
    sides = 0.15, 0.1
    limit = TENSILE * sides[0] * sides[1] * (1 if moment_arm is None else sides[moment_arm] / 6)
    end = 2 * limit * np.eye(3)[2 if moment_arm is None else 1 - moment_arm]
    bricks = block("a", (0.2, 0.1, 0.06), (0, 0, 0), fixed=True), block("b", (0.15, 0.1, 0.06), (0.02, 0, 0.06),
                                                                        **{load: ramp(end)})
    run = lab.run(world(*bricks, step=1e-3, steps=503, laws=cement(), **WEIGHTLESS), suspect=True)
    assert run.table("breaks.csv")["time"] == approx([0.5], abs=0.002)


def test_mortar_between_turned_squares_is_their_octagon(lab):
    area = 2 * (2**0.5 - 1) * 0.1**2
    upper = block("b", (0.1, 0.1, 0.1), (0, 0, 0.1), orientation=turned((0, 0, 1), 45), force=ramp([0, 0, 2 * TENSILE * area]))
    run = lab.run(
        world(block("a", (0.1, 0.1, 0.1), (0, 0, 0), fixed=True), upper, step=1e-3, steps=502, laws=cement(), **WEIGHTLESS),
        suspect=True)
    assert run.table("breaks.csv")["time"] == approx([0.5], abs=0.002)


def bar(count, **tip):
    return [sphere(f"b{k}", R, (2 * R * k, 0, 0), fixed=k == 0, **(tip if k == count else {})) for k in range(count + 1)]


@pytest.mark.parametrize("step", [1e-5, 1e-3])
def test_a_row_bends_twists_and_stretches_as_a_bar_and_stores_the_work(lab, step):
    count, modulus, force, torque = 10, 1e9, np.array([0.5, 0, -0.002]), 2e-4
    length, moment = 2 * R * count, np.pi * R**4 / 4
    steps = round(max(0.05 / step, 300))

    def rising(end):
        return {"table": [[0, [0, 0, 0]], [step * steps / 2, list(end)]]}
    bodies = bar(count, force=rising(force * [0, 1, 1]), torque=rising([torque, 0, 0]))
    scene = world(*bodies, step=step, steps=steps, laws=cement(youngs_modulus=modulus),
                  measures=[{"name": "e", "type": "energy"}], **WEIGHTLESS)
    run = lab.run(scene)
    tip, energy = run.body(f"b{count}")[-steps // 4:], run.table("energy.csv")[-1]
    sag = force[2] * (length**3 / (3 * modulus * moment) + length / (0.9 * modulus / 2.5 * AREA))
    twist = torque * length / (modulus / 2.5 * 2 * moment)
    assert (tip["z"].mean(), 2 * tip["qx"].mean()) == approx((sag, twist), rel=0.02)
    assert energy["stored"] == approx((force[2] * sag + torque * twist) / 2, rel=0.02)
    assert abs(energy["dissipation"]) < 0.08 * energy["stored"] and abs(energy["imbalance"]) < 1e-6 * energy["stored"]
    scene["bodies"] = bar(count, force=rising(force * [1, 0, 0]))
    assert lab.run(scene).body(f"b{count}")["x"][-steps // 4:].mean() - length == approx(force[0] * length / (modulus * AREA),
                                                                                         rel=0.01)


def test_a_rigid_cantilever_holds_its_shape_and_breaks_under_its_own_weight_where_it_should(lab):
    count = 12
    weight = DENSITY * 4 / 3 * np.pi * R**3 * GRAVITY
    stress = weight * R * count**2 / (AREA * R / 4)
    held = lab.run(world(*bar(count), step=1e-3, steps=300, laws=cement(tensile_strength=1.1 * stress)))
    assert abs(held.body(f"b{count}")["z"][-1]) < 1e-3 * R and len(held.table("breaks.csv")) == 0
    broken = lab.run(world(*bar(count), step=1e-3, steps=20, laws=cement(tensile_strength=0.9 * stress))).table("breaks.csv")
    assert broken[["a", "b"]].tolist() == [(0, 1)]


def cube(lab, side, v=None, low=(0, 0, 0)):
    x = 2 * R * np.stack(np.meshgrid(*[np.arange(side)] * 3), -1).reshape(-1, 3) + low
    return x, spheres_at(lab, x, R, None if v is None else v(x - x.mean(axis=0)))


def test_a_rigid_lump_tumbles_without_losing_its_shape_or_its_spin(lab):
    spin = np.array([10, 20, 5])
    x, lump = cube(lab, 4, lambda arm: np.cross(spin, arm))
    run = lab.run(world(step=1e-3, steps=1500, laws=cement(), particles=[lump], **WEIGHTLESS))
    end, energy = vectors(run.particles()), run.steps["kinetic_energy"]
    assert np.linalg.norm(end - end[0], axis=1) == approx(np.linalg.norm(x - x[0], axis=1), abs=0.01 * R)
    assert energy[-1] == approx(energy[20], rel=0.02) and len(run.table("breaks.csv")) == 0


def test_a_weak_bond_does_not_pass_on_a_blow(lab):
    """The lower ball strikes the floor, and the one that is cemented beside it goes on."""
    ledge = block("ledge", (2 * R, 4 * R, 2 * R), (-R / 2, 0, -R), fixed=True)
    balls = [sphere(name, R, (x, 0, 1.05 * R), velocity=(0, 0, -2)) for name, x in (("a", 0), ("b", 2 * R))]
    run = lab.run(world(ledge, *balls, step=1e-4, steps=3, laws=cement(tensile_strength=100), **WEIGHTLESS))
    assert run.body("b")["vz"][-1] == approx(-2, rel=0.01) and run.body("a")["vz"][-1] == approx(0, abs=0.01)


def rock(steps=120, **keys):
    rubble = grains(350, {"uniform": [0.8 * R, 1.2 * R]}, cuboid((0, 0, 0), (14 * R, 14 * R, 14 * R)))
    laws = cement(youngs_modulus=1e9, shear_strength=TENSILE) | {"bond_range": 0.4 * R}
    return world(step=1e-5, steps=steps, laws=laws, particles=[rubble], tiles={"size": 5 * R}, **WEIGHTLESS, **keys)


def test_fragments_and_bonds_are_shown_on_any_ranks_in_a_stretched_cell(lab):
    scene = rock(domain=cell(14 * R, strain_rate={"x": 10, "shear": 5}), output={"every": 6e-4},
                 measures=[{"name": "all", "type": "region"}, {"name": "e", "type": "energy"}])
    run = lab.run_and_restart(scene, 6e-4)
    p, contacts, breaks = run.particles(), read_csv(run.dump("--contacts")), run.table("breaks.csv")
    bonds = contacts[contacts["bonded"] == 1]
    labels = connected_components(coo_matrix((np.ones(len(bonds)), (bonds["a"], bonds["b"])), (len(p),) * 2), directed=False)[1]
    assert list(p["fragment"]) == [np.flatnonzero(labels == label)[0] for label in labels]
    counts = run.table("regions.csv")["bonds"]
    assert counts[-1] == len(bonds) and 20 < len(breaks) and counts[0] - counts[-1] == np.sum(breaks["time"] > 1.0001e-4)
    with h5py.File(run.folder / "frames.vtkhdf") as frames:
        lines, data = frames["VTKHDF/Lines/NumberOfCells"][-1], frames["VTKHDF/PointData"]
        assert lines == len(bonds) and data["bonded"][-2 * lines:].all()
        assert list(data["fragment"][-2 * lines - len(p):-2 * lines]) == list(p["fragment"])


def test_a_grain_stays_cemented_to_a_floor_while_it_sleeps_and_in_a_branch(lab):
    x, lump = cube(lab, 3, low=(R, R, R))
    first = lab.run(
        world(plane(), step=1e-3, steps=100, particles=[lump], laws=cement(), domain=cell((9 * R, 9 * R, 1), ("x", "y"))))
    assert first.steps["asleep"][-1] == 27
    upside_down = lab.run({"from": str(first.folder), "gravity": (30, 0, GRAVITY), "time": {"end": 0.1}})
    assert vectors(upside_down.particles()) == approx(x, abs=1e-3 * R) and set(upside_down.particles()["fragment"]) == {1}


@pytest.mark.parametrize("change", [{"solver.type": "apgd"}, {"solver.type": "gauss-seidel"}, {"solver.friction": "relaxed"},
                                    {"solver.friction": "box"}, {"solver.type": "jacobi"}])
def test_other_solvers_and_laws_hold_a_bond_too(lab, change):
    scene = world(*bar(1, force=(0.3, 0.1, 0)), step=1e-4, steps=100, laws=cement(youngs_modulus=1e9), **WEIGHTLESS)
    assert lab.run(scene, change=change).body("b0")["fx"][-1] == approx(0.3, rel=0.01)


@pytest.mark.parametrize("change, said",
                         [({"materials.rock.cement": {"tensile_strength": 1}}, "'shear_strength' is missing"),
                          ({"materials.rock.cement.radius": 0}, "radius"), ({"solver.friction": "none"}, "no cement"),
                          ({"solver.type": "cpg", "solver.friction": "box"}, "cement")])
def test_bad_cement_is_refused(lab, change, said):
    assert said in lab.run(world(*bar(1), step=1e-3, steps=1, laws=cement()), change=change, status=2).said.stderr
