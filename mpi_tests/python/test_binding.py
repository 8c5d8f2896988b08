"""The package steps, reads and steers a run."""
import numpy as np
import pytest
from pytest import approx

from program import Output, read_csv
from scenes import DENSITY, GRAVITY, WEIGHTLESS, block, cell, cuboid, grains, joint, pen, plane, spheres_at, world
from scripts import script

SAND = {"uniform": [0.0004, 0.0006]}
MASS = DENSITY * 4 / 3 * np.pi * 1e-9


def bed(step=2e-4, **keys):
    scene = world(*pen(0.004), step=2e-4, steps=400, tiles={"size": 0.004},
                  particles=[grains(250, SAND, cuboid((-0.004, -0.004, 0), (0.004, 0.004, 0.006)))], **keys)
    scene["time"]["step"] = step
    return scene


def lone_grain(lab, *bodies, **keys):
    return world(*bodies, step=1e-3, steps=1000, particles=[spheres_at(lab, x=[(0, 0, 0.001)], radius=0.001)], **keys)


@pytest.mark.parametrize("step", [2e-4, "auto"])
@pytest.mark.parametrize("ranks, first", [(1, ""), (3, ""), (2, "from mpi4py import MPI")])
def test_a_script_gets_the_programs_bits_and_tables(lab, ranks, first, step):
    scene = bed(step, measures=[{"name": "low", "type": "region", "region": cuboid((-1, -1, 0), (1, 1, 0.002))}])
    program = lab.run(scene)
    answer = script(lab, f"""
        {first}
        with talus.Simulation(scene, "own.run") as sim:
            sim.step(7)
            sim.contacts(), sim.stresses()
            sim.run(progress=True)
            answer = sim.state_hash, sim.particles(), sim.contacts(), sim.stresses(), sim.measure("low"), sim.last_step()
            assert not sim.running and sim.ranks == {ranks}
        run = talus.open("own.run")
        for live, stored in zip(answer[1:], (run.particles(), run.contacts(), run.stresses())):
            assert list(live) == list(stored) and all(np.array_equal(live[key], stored[key]) for key in live)
        """, scene, ranks)
    assert answer[0] == program.summary["state_hash"] and Output(lab.folder / "own.run").record == program.record
    dumps = [read_csv(program.dump(*options)) for options in ((), ("--contacts",), ("--stress",))]
    for table, dumped in zip(answer[1:], dumps):
        assert tuple(table) == dumped.dtype.names and all(list(dumped[key]) == table[key] for key in table)
    assert answer[4]["szz"] == approx([program.table("regions.csv")["szz"][-1]])
    assert answer[5]["kinetic_energy"] == approx(program.steps["kinetic_energy"][-1])


STEERING = """
    def first_half(sim):
        sim.run(until=0.02)
        sim.set("materials.rock.friction", 0.1)
        sim.set("gravity", [2, 0, -9])
        p = sim.particles()
        sim.remove_particles(p["id"][p["x"] > 0.002])
        sim.add_particles("grains", position=[(0.001 * k, 0, 0.008) for k in range(-3, 4)], radius=0.0004, velocity=(0, 0, -0.1))
        sim.run(until=0.04)
        sim.set("time.step", 1e-4)
        sim.set_particles(sim.particles()["id"][:1], position=(0.003, 0.003, 0.009))

    def second_half(sim):
        sim.set_particles(sim.particles()["id"][5:9], velocity=(0, 0, 0.1))
        while sim.running:
            ids = sim.particles()["id"]
            sim.apply(ids, drag=1e-5, flow=(0, 0, 0.2), torque=(0, 1e-10, 0))
            sim.step()
        return sim.state_hash, sim.time_step, sim.particles()
"""


@pytest.mark.parametrize("step", [2e-4, "auto"])
def test_a_steered_run_is_the_same_on_any_ranks_and_across_a_restart(lab, step):
    scene = bed(step, events=[{"at": 0.01, "set": {"gravity": (0, 0, -20)}},
                              {"at": 0.03, "set": {"materials.rock.friction": 0.3}}])
    whole = script(lab, STEERING + """
    with talus.Simulation(scene) as sim:
        first_half(sim)
        answer = second_half(sim)""", scene)
    script(lab, STEERING + """
    with talus.Simulation(scene, "cut.run") as sim:
        first_half(sim)""", scene, ranks=3)
    assert whole == script(lab, STEERING + """
    with talus.Simulation(scene, "cut.run", resume=True) as sim:
        answer = second_half(sim)""", scene, ranks=2)
    assert whole[1] == approx(1e-4)
    assert Output(lab.folder / "cut.run").steps["step_length"][[-2]] == approx(1e-4)


@pytest.mark.parametrize("end", [0.01, 0.0103])
def test_a_change_at_the_end_is_kept_when_the_end_is_raised(lab, end):
    scene = lone_grain(lab, plane()) | {"time": {"end": end}}
    assert script(lab, """
        with talus.Simulation(scene, "own.run") as sim:
            sim.run()
            sim.set_particles(sim.particles()["id"], position=(1, 0, 0.001))
        with talus.Simulation(scene, "own.run", resume=True, settings={"time.end": 0.02}) as sim:
            answer = sim.time, *sim.particles()["x"]""", scene) == approx([end, 1])


def test_a_sleeping_stack_falls_when_its_foot_is_taken(lab):
    scene = world(plane(), step=1e-3, steps=1000, particles=[spheres_at(lab, x=[(0, 0, 0.1), (0, 0, 0.3)], radius=0.1)])
    script(lab, """
        with talus.Simulation(scene) as sim:
            sim.run(until=0.5)
            assert sim.last_step()["asleep"] == 2
            sim.remove_particles([1])
            sim.run(until=0.6)
            assert sim.particles()["vz"] == approx([-0.981])""", scene, ranks=2)


@pytest.mark.parametrize("relaxation", [0.02, 1e-7])
def test_a_drag_of_any_stiffness_gives_the_terminal_velocity(lab, relaxation):
    answer = script(lab, f"""
        with talus.Simulation(scene) as sim:
            while sim.running:
                sim.apply([0], drag={MASS / relaxation}, flow=(0.3, 0, 0))
                sim.step()
            answer = talus.vectors(sim.particles(), "v")[0]""", lone_grain(lab))
    assert answer == approx([0.3, 0, -GRAVITY * relaxation], rel=1e-9)


def test_a_floor_bears_the_weight_less_the_drag(lab):
    answer = script(lab, f"""
        with talus.Simulation(scene) as sim:
            for _ in range(5):
                sim.apply([1], drag={1e4 * MASS}, flow=(0, 0, 5e-4))
                sim.apply([1], force=(0, 0, {MASS}))
                sim.step()
            answer = sim.bodies()["fz"][0]""", lone_grain(lab, plane()))
    assert answer == approx(-MASS * (GRAVITY - 5 - 1), rel=1e-3)


def test_the_energy_book_balances_across_changes(lab):
    script(lab, """
        with talus.Simulation(scene) as sim:
            sim.step(10)
            sim.add_particles("listed", position=(1, 0, 5), radius=0.002, velocity=(1, 0, 0))
            sim.set_particles([0], velocity=(0, 3, 0), position=(0, 0, 2))
            sim.set("gravity", (0, 0, -2))
            sim.step(10)
            book = sim.measure("e")
            assert abs(book["imbalance"][0]) < 1e-3 * abs(book["exchanged"][0])
        """, lone_grain(lab, measures=[{"name": "e", "type": "energy", "every": 1e-3}]))


def test_an_exception_on_one_rank_is_shown_while_it_waits_for_the_others(lab):
    script(lab, """
        import time
        sys.stderr = open("said", "a")
        try:
            with talus.Simulation(scene, "own.run") as sim:
                if sim.rank == 1:
                    raise KeyError("a slip of one rank")
                for _ in range(600):
                    time.sleep(0 if os.path.getsize("said") else 0.1)
        except KeyError:
            pass""", lone_grain(lab), ranks=2)
    said = (lab.folder / "said").read_text()
    assert said.startswith("talus: rank 1 is waiting") and "KeyError: 'a slip of one rank'" in said


def test_arrays_give_the_bits_that_a_file_does(lab):
    x = np.random.default_rng(1).uniform(0.001, 0.03, (40, 3))
    program = lab.run(world(plane(), step=1e-3, steps=50, particles=[spheres_at(lab, x=x, radius=0.0005)]))
    scene = world(plane(), step=1e-3, steps=50, particles=[{"name": "listed", "material": "rock", "position": x, "radius": 5e-4}])
    script(lab, """
        scene["particles"][0]["position"] = np.array(scene["particles"][0]["position"])
        with talus.Simulation(scene, "own.run") as sim:
            sim.step(20)""", scene, ranks=3)
    own = Output(lab.folder / "own.run")
    assert "no program has given" in lab.run(own.folder / "scene.yaml", status=2).said.stderr
    assert lab.run(own.folder / "scene.yaml", "--resume", into=own).summary["state_hash"] == program.summary["state_hash"]


def test_a_saved_state_branches_with_what_the_script_had_set(lab):
    script(lab, """
        with talus.Simulation(scene) as sim:
            sim.step(50)
            sim.set("domain.strain_rate.shear", 30)
            sim.set("materials.rock.friction", 0.2)
            sim.step(10)
            sim.save("saved")
            sim.step(10)
            with talus.Simulation({"from": "saved", "time": {"end": 10 * sim.time_step}}) as branch:
                branch.run()
                assert branch.particles()["vx"] == approx(sim.particles()["vx"], abs=1e-12)
                assert branch.cell()["lz"] == sim.cell()["lz"] < 0.0066
        assert len(talus.open("saved").contacts()["a"]) > 100
        """, world(step=2e-5, steps=100, particles=[grains(200, SAND, cuboid((0, 0, 0), (0.0066,) * 3))],
                   domain=cell(0.0066, stress={"z": 1e5}), **WEIGHTLESS), ranks=2)


def test_joints_bonds_and_conditions_are_read(lab):
    pair = spheres_at(lab, x=[(5, 0, 0), (5, 0, 0.2)], radius=0.1)
    scene = world(block("arm", (0.5, 0.05, 0.05), (0.25, 0, 0)), step=1e-3, steps=1000, laws={"bond_strength": 100},
                  joints=[joint("pin", "revolute", "arm", "world", point=(0, 0, 0), axis=(0, 1, 0))], particles=[pair])
    script(lab, """
        with talus.Simulation(scene) as sim:
            sim.run(until=lambda now: now.joints()["position"][0] > 0.5)
            assert sim.joints()["name"] == ["pin"] and sim.bodies()["z"][0] == approx(-0.25 * np.sin(0.5), rel=0.02)
            assert sorted([*sim.bonds()["a"], *sim.bonds()["b"]]) == [1, 2]""", scene, ranks=2)


def test_a_mistake_is_an_exception_and_changes_nothing(lab):
    program = lab.run(bed(), change={"time.end": 0.004})
    assert program.summary["state_hash"] == script(lab, """
        with pytest.raises(talus.InputError, match="did you mean 'gravity'"):
            talus.Simulation({**scene, "gravty": [0, 0, 0]})
        with pytest.raises(talus.InputError, match="cannot hold a set"):
            talus.Simulation({**scene, "gravity": {1}})
        with pytest.raises(talus.InputError, match="cannot read the scene"):
            talus.Simulation("none.yaml")
        with talus.Simulation(scene) as sim:
            sim.step(10)
            for words, mistake in {
                    "did you mean 'friction'": lambda: sim.set("materials.rock.fricton", 1),
                    "friction": lambda: sim.set("materials.rock.friction", -1),
                    "cannot set": lambda: sim.set("time.end", 1),
                    "do nothing": lambda: sim.set("particles.grains.velocity", (1, 0, 0)),
                    "unknown": lambda: sim.set("solver.type", "magic"),
                    "did you mean 'grains'": lambda: sim.add_particles("grain", (0, 0, 1), 1e-3),
                    "above 0": lambda: sim.add_particles("grains", (0, 0, 1), 0),
                    "not finite": lambda: sim.add_particles("grains", (0, 0, np.nan), 1e-3),
                    "of the shape": lambda: sim.add_particles("grains", np.ones((3, 3)), [1, 2]),
                    "no body with the id 999": lambda: sim.remove_particles([10, 999]),
                    "twice": lambda: sim.remove_particles([10, 10]),
                    "no particle": lambda: sim.set_particles([0], velocity=(1, 0, 0)),
                    "integers": lambda: sim.remove_particles([True, False]),
                    "cannot take a drag": lambda: sim.apply([10], drag=-1),
                    "no measure": lambda: sim.measure("bed"),
                    "no directory": sim.checkpoint}.items():
                with pytest.raises(talus.InputError, match=words):
                    mistake()
            sim.step(10)
            answer = sim.state_hash
            sim.set("gravity", (0, 0, -1))
        with pytest.raises(talus.InputError, match="closed"):
            sim.step()
        with pytest.raises(talus.NotConverged):
            talus.Simulation(scene, settings={"solver.strict": True, "solver.max_iterations": 1}).run()
        """, bed(), ranks=2)


def test_an_interrupt_on_one_rank_stops_all_after_the_same_step(lab):
    assert lab.run(bed()).summary["state_hash"] == script(lab, """
        def interrupt(sim):
            if sim.steps == 30 and sim.rank == 1:
                os.kill(os.getpid(), signal.SIGINT)
        with pytest.raises(KeyboardInterrupt), talus.Simulation(scene, "own.run") as sim:
            sim.run(until=interrupt)
        with talus.Simulation(scene, "own.run", resume=True) as sim:
            assert sim.steps == 31
            sim.run()
            answer = sim.state_hash""", bed(), ranks=2)


def test_the_halves_of_a_split_communicator_run_side_by_side(lab):
    script(lab, """
        from mpi4py import MPI
        half = MPI.COMM_WORLD.rank % 2
        with talus.Simulation(scene, settings={"gravity": (0, 0, half)}, comm=MPI.COMM_WORLD.Split(half)) as sim:
            sim.run()
            assert sim.particles()["vz"] == approx([half]) and sim.ranks == 2 - half""", lone_grain(lab), ranks=3)
