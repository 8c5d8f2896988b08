"""Hertz's and Mindlin's laws, tangential springs and tangential restitution, against their closed forms. Grains are of glass,
and of a millimetre."""
import numpy as np
import pytest
from program import vectors
from pytest import approx
from scenes import (DENSITY, GRAVITY, TIGHT, WEIGHTLESS, block, cell, cuboid, grains, pen, plane, solid, sphere, spheres_at,
                    world)

R = 1e-3
MASS = DENSITY * 4 / 3 * np.pi * R ** 3
E, NU = 7e10, 0.25
GLASS = {"youngs_modulus": E, "poisson_ratio": NU}
E_STAR, G_STAR = E / (2 - 2 * NU ** 2), E / (4 * (1 + NU) * (2 - NU))


def hertz_depth(load, radius=R, modulus=E_STAR):
    return (3 * load / (4 * modulus * radius ** 0.5)) ** (2 / 3)


def impact_time(speed):
    return 2.868 * (MASS ** 2 / (R * E_STAR ** 2 * speed)) ** 0.2


def ramp(*corners):
    return {"table": [[time, force] for time, force in corners]}


PRESSED = ramp((0, (0, 0, 0)), (0.02, (0, 0, -1)))


@pytest.mark.parametrize("shape, height, radius", [
    ({"kind": "sphere", "radius": R}, R, R),
    ({"kind": "capsule", "radius": R, "height": 2 * R}, 2 * R, R),
    ({"kind": "ellipsoid", "radii": (2 * R, 2 * R, R)}, R, 4 * R),
    ({"kind": "box", "size": (2 * R, 2 * R, 2 * R)}, R, 3 ** 0.5 * R)])
def test_a_body_sinks_by_hertzs_depth_for_its_curvature(lab, shape, height, radius):
    body = solid("b", at=(0, 0, height), keys={"force": PRESSED, "free": ["z"]}, **shape)
    # The corners of a face share their load unevenly until the errors are below their overlap.
    solver = TIGHT if shape["kind"] == "box" else {}
    run = lab.run(world(plane(), body, step=1e-3, steps=60, laws=GLASS, solver=solver, **WEIGHTLESS))
    assert height - run.body("b")["z"][-1] == approx(hertz_depth(1, radius), rel=0.01)


def test_two_materials_give_in_series_and_one_without_a_modulus_is_rigid(lab):
    scene = world(plane(), sphere("soft", R, (0, 0, R), force=PRESSED, material="nylon"),
                  sphere("hard", R, (9 * R, 0, R), force=PRESSED, material="rigid"),
                  step=1e-3, steps=60, laws=GLASS, **WEIGHTLESS)
    scene["materials"] |= {"nylon": {"density": 1100, "friction": 0.3, "youngs_modulus": 3e9, "poisson_ratio": 0.4},
                           "rigid": {"density": 8000, "friction": 0.3}}
    run = lab.run(scene)
    depths = [R - run.body(name)["z"][-1] for name in ("soft", "hard")]
    glass = (1 - NU ** 2) / E
    assert depths == approx([hertz_depth(1, modulus=1 / give) for give in (glass + 0.84 / 3e9, glass)], rel=0.01)


@pytest.mark.parametrize("laws, give", [({"tangential_compliance": 1e-6}, 1e-6),
                                        (GLASS, 1 / (8 * G_STAR * (R * hertz_depth(1)) ** 0.5))])
def test_a_tangential_spring_yields_and_comes_back_and_keeps_a_slip(lab, laws, give):
    """The ball is pushed within its friction, and let go. Then it is pushed beyond that for a moment."""
    pushes = [(0, 0), (0.02, 0), (0.03, 0), (0.04, 0.2), (0.05, 0.2), (0.06, 0), (0.07, 0),
              (0.071, 0.501), (0.072, 0.501), (0.073, 0)]
    force = ramp(*((time, (push, 0, -(time > 0))) for time, push in pushes))
    ball = sphere("b", R, (0, 0, R), force=force, free=["x", "z"])
    run = lab.run(world(plane(), ball, step=1e-3, steps=90, laws=laws, **WEIGHTLESS))
    x = run.body("b")["x"]
    assert x[48] == approx(0.2 * give, rel=0.02) and abs(x[68]) < 0.004 * give
    assert x[-1] > 10 * give and x[-1] == approx(x[-8], abs=0.01 * give)


def test_a_tangential_spring_turns_with_its_contact(lab):
    """A turntable makes a quarter turn under a ball that turns with it, and so does the force that holds the ball aside."""
    angles = np.linspace(0, np.pi / 2, 41)
    force = ramp((0, (0, 0, 0)), (0.02, (0, 0, -1)), (0.03, (0.2, 0, -1)),
                 *((0.05 + 0.4 * angle / np.pi, (0.2 * np.cos(angle), 0.2 * np.sin(angle), -1)) for angle in angles))
    spin = {"angular_velocity": ramp((0.0499, (0, 0, 0)), (0.0501, (0, 0, np.pi / 2 / 0.2)))}
    ball = sphere("b", R, (0, 0, R), force=force, free=["x", "y", "z"], drive=spin)
    run = lab.run(world(plane(drive=spin), ball, step=1e-3, steps=250, laws={"tangential_compliance": 1e-5}, **WEIGHTLESS))
    assert vectors(run.body("b")[-1])[:2] == approx([0, 2e-6], abs=5e-8)


@pytest.mark.parametrize("steps_in_impact", [0.01, 1, 8, 30, 200])
@pytest.mark.parametrize("restitution", [0.3, 0.9])
def test_the_rebound_holds_whatever_the_step(lab, steps_in_impact, restitution):
    step = impact_time(1) / steps_in_impact
    ball = sphere("b", R, (0, 0, R + 3.4 * step), velocity=(0, 0, -1))
    run = lab.run(world(plane(), ball, step=step, steps=int(20 + 2 * steps_in_impact), laws=GLASS | {"restitution": restitution},
                        **WEIGHTLESS))
    assert run.body("b")["vz"][-1] == approx(restitution, abs=0.03)


@pytest.mark.parametrize("speed", [0.1, 2])
def test_an_impact_lasts_as_long_and_goes_as_deep_as_hertz_says(lab, speed):
    step = impact_time(speed) / 100
    ball = sphere("b", R, (0, 0, R + 2.5 * step * speed), velocity=(0, 0, -speed))
    z = lab.run(world(plane(), ball, step=step, steps=130, laws=GLASS | {"restitution": 1}, **WEIGHTLESS)).body("b")["z"]
    assert np.sum(z < R) == approx(100, abs=2)
    assert R - z.min() == approx((15 * MASS * speed ** 2 / (16 * E_STAR * R ** 0.5)) ** 0.4, rel=0.01)


@pytest.mark.parametrize("steps_in_impact", [0.1, 20, 100])
def test_oblique_impacts_add_no_energy(lab, steps_in_impact):
    step, slips = impact_time(1) / steps_in_impact, [0.1, 0.5, 1, 2, 6]
    balls = spheres_at(lab, [(0, 5 * R * k, R + 2.3 * step) for k in range(5)], R, [(slip, 0, -1) for slip in slips])
    run = lab.run(world(plane(), step=step, steps=int(10 + 1.5 * steps_in_impact), laws=GLASS | {"restitution": 1},
                        particles=[balls], **WEIGHTLESS))
    after = run.particles()
    energy = np.sum(vectors(after, "v") ** 2 + 0.4 * (R * vectors(after, "w")) ** 2, axis=1)
    assert np.all(energy <= 1.002 * (1 + np.square(slips))) and after["vz"] == approx(np.ones(5), rel=0.02)
    assert after["vx"][-1] == approx(6 - 2 * 0.5, rel=0.01)


@pytest.mark.parametrize("friction, slip_after", [(0.5, -0.4 * 0.2), (0.01, 0.2 - 3.5 * 0.01 * 1.8)])
def test_tangential_restitution_reverses_slip_as_far_as_friction_allows(lab, friction, slip_after):
    ball = sphere("b", R, (0, 0, 1.23 * R), velocity=(0.2, 0, -1))
    run = lab.run(world(plane(), ball, step=1e-4, steps=8, friction=friction,
                        laws={"restitution": 0.8, "tangential_restitution": 0.4}, **WEIGHTLESS))
    last = run.body("b")[-1]
    assert (last["vx"] - R * last["wy"], last["vz"]) == approx((slip_after, 0.8), rel=1e-3)


def test_sound_runs_along_a_pressed_row_at_its_speed(lab):
    count, load = 40, 1
    depth = hertz_depth(load, R / 2)
    crossing = count * (MASS * depth / (1.5 * load)) ** 0.5
    first = R - hertz_depth(load)
    spots = [(0, 0, first + (2 * R - depth) * k) for k in range(count)]
    force = ramp((0, (0, 0, -load)), (crossing / 5, (0, 0, -1.02 * load)))
    top = sphere("top", R, (0, 0, first + (2 * R - depth) * count), force=force)
    run = lab.run(world(plane(), top, step=crossing / 200, steps=300, laws=GLASS | {"restitution": 1},
                        particles=[spheres_at(lab, spots, R)], solver=TIGHT, **WEIGHTLESS))
    floor = run.body("floor")
    # The floor doubles the wave, so this is half of its height.
    assert floor["time"][np.argmax(-floor["fz"] > 1.02 * load)] == approx(1.1 * crossing, rel=0.05)


def test_a_heavy_ball_springs_back_from_a_light_grain(lab):
    """Little of the ball's energy goes into the dashpots, which are those of the grain. The step is too long for the grain's own
    vibration, and must not damp the ball's. Longer ones may, but add no energy."""
    soft = {"youngs_modulus": 1e9, "restitution": 0.5}
    scene = world(plane(), sphere("grain", R, (0, 0, R), free=["z"]),
                  sphere("ball", 10 * R, (0, 0, 12 * R), velocity=(0, 0, -1), mass=0.03),
                  step=3e-5, steps=80, laws=soft, **WEIGHTLESS)
    short = lab.run(scene, change={"time.step": 1e-6}).body("ball")["vz"][-1]
    assert short > 0.9 and lab.run(scene).body("ball")["vz"][-1] == approx(short, rel=0.05)
    for step in 1e-4, 2e-4, "auto":
        run = lab.run(scene, change={"time.step": step}, suspect=True)
        assert 0.3 < run.body("ball")["vz"][-1] < short and not run.summary["energy_gain_steps"]


def ball_behind_grain(gap, *walls):
    """The grain flies ahead of the ball, which catches up with it about when it has gone as far as the gap."""
    return world(*walls, sphere("grain", R, (0, 0, R + gap), velocity=(0, 0, -0.5), free=["z"]),
                 sphere("ball", 10 * R, (0, 0, 12 * R + 2 * gap), velocity=(0, 0, -1), mass=0.03),
                 step=3e-5, steps=80, laws={"youngs_modulus": 1e9, "restitution": 0.5}, **WEIGHTLESS)


@pytest.mark.parametrize("gap", [0.032 * R, 0.037 * R, 0.043 * R])
def test_a_grain_that_is_trapped_within_one_step_is_a_spring_all_the_same(lab, gap):
    scene = ball_behind_grain(gap, plane())
    short = lab.run(scene, change={"time.step": 1e-6}).body("ball")["vz"][-1]
    assert short > 0.9 and lab.run_and_restart(scene, 6e-5).body("ball")["vz"][-1] == approx(short, rel=0.05)


def test_a_grain_that_is_not_trapped_leaves_a_heavy_ball_by_its_restitution(lab):
    run = lab.run(ball_behind_grain(0.037 * R))
    assert run.body("grain")["vz"][-1] - run.body("ball")["vz"][-1] == approx(-0.25, rel=1e-3)


def test_a_heavy_slab_comes_to_rest_on_light_grains(lab):
    """It has 10^6 times a grain's mass, and the step is thousands of the grains' periods."""
    half, slab = 6 * R, 1e6 * MASS
    sand = grains(300, {"uniform": [0.9 * R, 1.1 * R]}, cuboid((-half, -half, 0), (half, half, 24 * R)))
    lid = block("slab", (1.99 * half, 1.99 * half, 2 * R), (0, 0, 25.1 * R), mass=30 * MASS, free=["z"])
    settled = lab.run(world(*pen(half), lid, step=1e-3, steps=200, friction=0.25, particles=[sand], laws=GLASS))
    lid |= {"position": vectors(settled.body("slab")[-1]), "mass": slab}
    bed = {"name": "bed", "material": "rock", "file": str(lab.write(settled.dump(), ".csv"))}
    run = lab.run(world(*pen(half), lid, step=1e-3, steps=200, friction=0.25, particles=[bed], laws=GLASS), suspect=True)
    # The bed is crushed for some twenty steps. In about one bed of four a chain still gives way later.
    assert np.sum(run.steps["converged"][30:] == 0) <= 3 and not run.summary["energy_gain_steps"]
    borne = -sum(run.body(wall)["fz"] for wall in ("floor", "east", "west", "north", "south"))
    z = run.body("slab")["z"]
    assert borne[-60:].mean() == approx(slab * GRAVITY, rel=0.02)
    assert abs(z[-20:].mean() - z[-80:-60].mean()) < 0.05 * R and run.steps["sweeps"][30:].mean() < 400


@pytest.mark.parametrize("shape", [{"type": "sphere", "radius": {"uniform": [0.8 * R, 1.1 * R]}},
                                   {"type": "box", "size": (1.6 * R, 1.3 * R, R)}])
def test_springs_are_the_same_on_any_ranks_and_across_a_restart(lab, shape):
    """Elastic grains and rigid ones are sheared together, so that their springs cross tiles and the faces of the cell."""
    whole = cuboid((0, 0, 0), (12 * R,) * 3)
    scene = world(step=2e-5, steps=30, laws=GLASS | {"rolling_coefficient": 0.05, "restitution": 0.5}, tiles={"size": 5 * R},
                  particles=[grains(110, shape, whole), grains(30, R, whole, name="others", material="rigid")],
                  domain=cell(12 * R, stress={"x": 1e5, "y": 1e5, "z": 1e5}, strain_rate={"shear": 200}), **WEIGHTLESS)
    scene["materials"]["rigid"] = {"density": 3000, "friction": 0.4}
    assert np.any(lab.run_and_restart(scene, 4e-4).particles("--contacts")["feature"] >= 0)


@pytest.mark.parametrize("step", [2e-5, 1e-3])
def test_grains_get_the_same_springs_in_a_batch_as_one_by_one(lab, step):
    """A second law, however slight, takes them out of their batches."""
    sand = grains(200, {"uniform": [0.8 * R, 1.2 * R]}, cuboid((-5 * R, -5 * R, 0), (5 * R, 5 * R, 22 * R)),
                  velocity=(0.1, 0, -0.5))
    batched, single = (lab.run(world(*pen(5 * R), step=step, steps=150, particles=[sand],
                                     laws={"youngs_modulus": 1e7, "restitution": 0.5} | more), suspect=True)
                       for more in ({}, {"tangential_compliance": 1e-300}))
    assert batched.summary["contacts"] > 100 and batched.dump() == single.dump()


@pytest.mark.parametrize("step", ["auto", 1e-3])
def test_steel_grains_bear_a_hundred_million_times_their_mass(lab, step):
    """Nine stacks of two, under a slab that is let go on them."""
    modulus, load = 2.1e11, 1e8 * MASS * GRAVITY / 9
    stacks = spheres_at(lab, [(3 * R * (x - 1), 3 * R * (y - 1), (2 * z + 1) * R) for x, y, z in np.ndindex(3, 3, 2)], R)
    slab = block("slab", (0.2, 0.2, 0.1), (0, 0, 4 * R + 0.05), mass=1e8 * MASS, free=["z"])
    scene = world(plane(), slab, step=1e-3, steps=300, laws={**GLASS, "youngs_modulus": modulus}, particles=[stacks])
    run, e_star = lab.run(scene, change={"time.step": step}), E_STAR * modulus / E
    assert -run.body("floor")["fz"][-20:].mean() == approx(9 * load, rel=0.02)
    sunk = 2 * hertz_depth(load, R, e_star) + hertz_depth(load, R / 2, e_star)
    assert 4 * R + 0.05 - run.body("slab")["z"][-1] == approx(sunk, rel=0.06)
