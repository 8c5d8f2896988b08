"""Named bodies and joints are shared among the ranks, as particles are."""
import h5py
import numpy as np
import pytest

from program import vectors
from scenes import DENSITY, block, cuboid, grains, joint, plane, sphere, world
from scripts import script

WHEEL, SPIN, PITCH = 0.1, 20, 1.5


def cart(**keys):
    """Three driven wheels, and a ball in tow."""
    spots = {"front": (0.2, 0), "left": (-0.15, 0.15), "right": (-0.15, -0.15)}
    wheels = [sphere(name, WHEEL, (*spot, WHEEL), **keys) for name, spot in spots.items()]
    axles = [joint(f"{wheel['name']}_axle", "revolute", wheel["name"], "frame", point=wheel["position"], axis=(0, 1, 0),
                   motor={"speed": {"table": [[0, 0], [0.3, SPIN]]}, "max_force": 50}, **keys) for wheel in wheels]
    return {"name": "cart",
            "bodies": [block("frame", (0.4, 0.2, 0.05), (0, 0, WHEEL), **keys), *wheels,
                       sphere("trailer", 0.05, (-0.5, 0, 0.05), **keys)],
            "joints": [*axles, joint("rope", "distance", "trailer", "frame", point=(-0.2, 0, WHEEL), **keys)]}


def fleet(along, across, *others, steps, step=0.01, log=True, **keys):
    copies = [{"name": "fleet", "of": "cart", "count": (along, across, 1), "spacing": (PITCH, 0.6, 0)}]
    return world(plane(), *others, step=step, steps=steps, friction=1, assemblies=[cart(log=log)], copies=copies,
                 tiles={"size": 1, "rebalance_every": 4}, **keys)


def wall(along, high, steps, **keys):
    brick = {"name": "brick", "bodies": [block("it", (0.2, 0.2, 0.1), (0, 0, 0.05), **keys)]}
    copies = [{"name": "wall", "of": "brick", "count": (along, 1, high), "spacing": (0.21, 0, 0.1)}]
    return world(plane(), step=0.005, steps=steps, assemblies=[brick], copies=copies, tiles={"size": 1})


def automatic(scene):
    return scene | {"time": {"step": "auto", "end": scene["time"]["end"]}}


def last_rows(run, log, ending):
    rows = run.table(log)
    return rows[(rows["time"] == rows["time"][-1]) & np.char.endswith(rows["name"], ending)]


def test_vehicles_that_drive_from_rank_to_rank(lab):
    """Each crosses two tiles. A wheel's angle has all its turns, so it is lost if its joint is left behind."""
    scene = fleet(8, 4, steps=120, output={"every": 0, "log_every": 7})
    run = lab.run_and_restart(scene, 0.6)
    assert lab.run(scene, "--check-invariants", ranks=2).record == run.record
    turned = SPIN * (1.19 - 0.15)
    assert last_rows(run, "joints.csv", "front_axle")["position"] == pytest.approx(np.full(32, turned), rel=0.01)
    assert np.sort(last_rows(run, "bodies.csv", "front")["x"]) == pytest.approx(
        np.repeat(0.2 + WHEEL * turned + PITCH * np.arange(8), 4), abs=0.05)


def test_vehicles_among_a_gate_a_belt_and_grains(lab):
    """The gate is global, and its bob is not. Steps are automatic, and events watch rows that one rank has."""
    gate = block("gate", (0.05, 2.5, 0.4), (11.2, 0.9, 0.25), mass=3)
    bob = sphere("bob", 0.05, (11.5, 0.9, 0.7))
    belts = [block(f"belt{k}", (0.1, 0.3, 0.1), (0.5 + PITCH * k, 0, 0.05), surface={"velocity": (0, 0.3, 0)}) for k in range(7)]
    joints = [joint("hinge", "revolute", "gate", "world", point=(11.2, 0.9, 0.5), axis=(0, 1, 0)),
              joint("cord", "distance", "bob", "gate", point=(11.2, 0.9, 0.45))]
    events = [{"name": "turned", "when": {"log": "joints", "name": "fleet.31.front_axle", "quantity": "position", "above": 3},
               "remove": "fleet.5.rope"},
              {"name": "loaded", "when": {"log": "bodies", "name": "fleet.30.left", "quantity": "fz", "above": 1}},
              {"name": "still", "when": {"rest": 1e-3}}]
    hail = grains(40, 0.08, cuboid((0, 0, 0.3), (10, 1.8, 0.5)), rate=40)
    scene = automatic(fleet(8, 4, gate, bob, *belts, steps=45, joints=joints, events=events, particles=[hail]))
    run = lab.run(scene)
    assert list(run.table("events.csv")["name"]) == ["loaded", "turned"]
    assert abs(run.joint("hinge")["position"][-1]) > 0.05
    assert lab.run(scene, "--check-invariants", ranks=3).record == run.record


def test_vehicles_that_drive_through_a_periodic_face(lab):
    domain = {"min": (-0.7, -0.3, -1), "max": (8 * PITCH - 0.7, 2.1, 1), "periodic": ["x", "y"]}
    run = lab.run_and_restart(fleet(8, 4, steps=80, domain=domain, output={"every": 0, "log_every": 20}), 0.5)
    frames, trailers = (last_rows(run, "bodies.csv", name)["x"] for name in ("frame", "trailer"))
    assert frames.min() < 0 and frames - trailers == pytest.approx(np.full(32, 0.5), abs=0.01)


def test_each_brick_of_a_wall_logs_its_load(lab):
    """The restart falls between two rows, whose means it must carry over."""
    run = lab.run_and_restart(wall(100, 3, steps=40) | {"output": {"every": 0, "log_every": 8}}, 0.1)
    bricks, weight = last_rows(run, "bodies.csv", ".it"), 9.81 * DENSITY * 0.004
    assert vectors(bricks, "f") == pytest.approx(np.tile((0, 0, weight), (300, 1)), abs=0.02 * weight)
    assert run.body("floor")["fz"][-1] == pytest.approx(-300 * weight, rel=0.01)


def test_a_script_reads_and_pushes_vehicles_on_any_rank(lab):
    text = """
        with talus.Simulation(scene) as sim:
            while sim.running:
                sim.apply(np.arange(1, 161, 5), force=(0, 0, -100))
                sim.step()
            answer = sim.bodies(), sim.joints(), sim.state_hash"""
    bodies, joints, _ = alone = script(lab, text, fleet(8, 4, steps=30))
    assert script(lab, text, fleet(8, 4, steps=30), ranks=3) == alone
    weight = 9.81 * DENSITY * (0.004 + 4 / 3 * np.pi * (3 * WHEEL ** 3 + 0.05 ** 3))
    assert bodies["fz"][0] == pytest.approx(-32 * (weight + 100), rel=0.02) and min(joints["position"]) > 0.29


def reduced_bytes_a_step(lab, scene):
    """Outside the solves. The difference between two runs leaves out their start and their end."""
    summaries = [lab.run(scene, ranks=2, change={"time.end": end}).summary for end in (0.02, 0.06)]
    short, long = (summary["traffic"]["reduced_bytes"] - summary["iteration_traffic"]["reduced_bytes"] -
                   summary["separation_traffic"]["reduced_bytes"] for summary in summaries)
    return (long - short) / (summaries[1]["steps"] - summaries[0]["steps"])


@pytest.mark.parametrize("scene_of", [lambda times: fleet(8 * times, 4, steps=1),
                                      lambda times: automatic(fleet(8 * times, 4, steps=1, log=False)),
                                      lambda times: wall(100 * times, 3, steps=1)], ids=["fleet", "automatic", "wall"])
def test_ten_times_as_many_are_not_all_reduced(lab, scene_of):
    few, many = (reduced_bytes_a_step(lab, scene_of(times)) for times in (1, 10))
    assert many < 1.2 * few < 5000


def test_a_failed_step_leaves_the_joints_and_loads_of_the_last(lab):
    """A force that is not finite ends the run."""
    stone = sphere("stone", 0.1, (0, 5, 1), mass=1e-90, force={"table": [[0.5, [0, 0, 0]], [0.505, [1e300, 0, 0]]]})
    scene = fleet(8, 4, stone, steps=60, output={"every": 0, "log_every": 7})
    failed = lab.run(scene, ranks=3, status=1)
    whole = lab.run(scene, change={"time.end": 0.01 * failed.summary["steps"]})
    assert failed.summary["steps"] > 45 and failed.summary["state_hash"] == whole.summary["state_hash"]
    with h5py.File(failed.folder / "checkpoint.h5") as found, h5py.File(whole.folder / "checkpoint.h5") as expected:
        for name in ("ledger", "joints/impulses", "joints/angle"):
            assert np.array_equal(found[name], expected[name])


def test_a_contradiction_on_any_rank_is_reported_once(lab):
    balls = [sphere(f"ball{k}", 0.1, (3 * k, 0, 0)) for k in range(6)]
    joints = [joint(f"{name}{k}", "revolute", f"ball{k}", "world", point=(3 * k, 0, 0), axis=(0, 0, 1), motor={"speed": speed})
              for k in range(6) for name, speed in (("forth", 1), ("back", -1))]
    scene = world(*balls, step=0.01, steps=3, joints=joints, tiles={"size": 1})
    said = lab.run(scene, ranks=3).said.stderr
    assert said.count("contradict each") == 1 and ", ".join(f"'{one['name']}'" for one in joints) in said


def test_a_thousand_pendulums_take_two_sweeps(lab):
    """They have so many rows that a solve would else form its sums only in every fourth."""
    swing = {"name": "swing", "bodies": [sphere("bob", 0.02, (0.1, 0, 0), log=False)],
             "joints": [joint("pivot", "ball", "bob", "world", point=(0, 0, 0), log=False)]}
    copies = [{"name": "all", "of": "swing", "count": (40, 25, 1), "spacing": (0.3, 0.3, 0)}]
    run = lab.run_and_restart(world(step=0.005, steps=10, assemblies=[swing], copies=copies), cut=0.02)
    assert set(run.steps["iterations"]) == {2} and run.summary["unconverged_steps"] == 0
