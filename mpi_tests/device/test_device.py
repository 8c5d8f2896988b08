"""A solve on an OpenCL device must give the processor's bits. PoCL runs the same kernels where there is no GPU."""
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from program import Output, call, launch_line, require_namespaces, require_open_mpi, wait_for
from scenes import WEIGHTLESS, block, cell, cuboid, grains, groove, joint, pen, plane, pressed_bed, sphere, spheres_at, world

DEVICE = "--device", "opencl"
GLASS = {"youngs_modulus": 7e8, "restitution": 0.5}


@pytest.fixture(autouse=True, scope="module")
def needs_a_device():
    if "opencl" not in call("devices").stdout:
        pytest.skip("needs an OpenCL driver, such as PoCL")


def assert_same_bits(lab, scene, ranks=1, **how):
    host, device = lab.run(scene, **how), lab.run(scene, *DEVICE, ranks=ranks, **how)
    assert host.summary["device"] == "cpu" != device.summary["device"]
    assert device.summary["device_traffic"]["launches"] > host.summary["iterations"] > 0
    assert device.record == host.record
    return device


def mixed_bed(**keys):
    """Spheres, rods, and a global lid that cannot turn, so that there are batches of every kind."""
    scene = pressed_bed(count=150, steps=35, tile=0.3, **keys)
    scene["bodies"][-1]["free"] = ["z"]
    rods = {"type": "capsule", "radius": 0.04, "height": 0.1}
    scene["particles"].insert(0, grains(20, rods, scene["particles"][0]["region"], "rods"))
    return scene


@pytest.mark.parametrize("laws, ranks", [({}, 1), (GLASS, 1), ({"cohesion": 5, "compliance": 1e-7}, 1),
                                         ({**GLASS, "rolling_friction": 0.01, "spinning_friction": 0.005}, 3)])
def test_every_law_has_the_same_bits(lab, laws, ranks):
    assert assert_same_bits(lab, mixed_bed(laws=laws), ranks).summary["contacts"] > 200


@pytest.mark.parametrize("laws, keys", [
    ({"cement": {"tensile_strength": 5e3, "shear_strength": 5e3, "youngs_modulus": 1e8}, "bond_range": 0.03}, {}),
    ({**GLASS, "surface_energy": 20, "crushing": {"strength": 2e4, "at_radius": 0.1, "weibull_modulus": 3, "min_radius": 0.07}},
     {}),
    ({"liquid": {"surface_tension": 5, "bridge_volume": 1e-6}, "heat_capacity": 800, "conductivity": 2,
      "conduction_modulus": 1e9},
     {"fluid": {"density": 100, "viscosity": 1}})], ids=["cement", "adhesion and crushing", "liquid, heat and a fluid"])
def test_real_materials_have_the_same_bits(lab, laws, keys):
    run = assert_same_bits(lab, pressed_bed(count=150, steps=35, tile=0.3, laws=laws, **keys))
    assert run.particles()["temperature"].max() > 0 if keys else len(run.table("breaks.csv")) > 0


@pytest.mark.parametrize("solver", [{"double_only": True}, {"type": "jacobi", "lambda": 0.9}, {"friction": "cylinder"},
                                    {"type": "apgd"}])
def test_every_method_has_the_same_bits(lab, solver):
    assert_same_bits(lab, mixed_bed(laws={"rolling_friction": 0.01}, solver={"max_iterations": 60, **solver}))


@pytest.mark.parametrize("laws, ranks", [({}, 1), ({**GLASS, "rolling_friction": 0.01}, 2)])
def test_a_lean_system_has_the_same_bits(lab, laws, ranks):
    assert_same_bits(lab, mixed_bed(laws=laws, solver={"lean_from": 0}), ranks)


def test_rough_grains_that_wedge_have_the_same_bits(lab):
    assert_same_bits(lab, groove(friction=1.2), ranks=2)


def machine_in_grains(method):
    scene = pressed_bed(count=150, steps=30, tile=0.6, solver={"type": method, "max_iterations": 80})
    scene["bodies"][-1:] = [block("arm", (0.6, 0.1, 0.1), (0, 0, 1.4)), sphere("bob", 0.1, (0.4, 0, 1.4))]
    scene["joints"] = [joint("hinge", "revolute", "arm", "world", point=(-0.3, 0, 1.4), axis=(0, 1, 0), limits=(-0.2, 0.2)),
                       joint("link", "ball", "bob", "arm", point=(0.3, 0, 1.4))]
    return scene


@pytest.mark.parametrize("method", ["apgd", "accelerated-gs"])
def test_a_machine_in_grains_has_the_same_bits(lab, method):
    assert_same_bits(lab, machine_in_grains(method), ranks=2 if method == "accelerated-gs" else 1)


def cell_under_stress():
    sand = grains(200, {"uniform": [4.5e-4, 5.5e-4]}, cuboid((-5e-4,) * 3, (6.5e-3,) * 3))
    domain = cell(6e-3, stress={"x": 1e5, "y": 1e5, "z": 2e5, "shear": 1e4})
    return world(step=2e-5, steps=40, particles=[sand], domain=domain, tiles={"size": 3e-3}, **WEIGHTLESS)


def test_a_cell_under_stress_has_the_same_bits(lab):
    assert assert_same_bits(lab, cell_under_stress(), ranks=2).summary["contacts"] > 200


def on_devices(count):
    """PoCL offers as many as it is told to."""
    return os.environ | {"POCL_DEVICES": " ".join(["basic"] * count)}


@pytest.mark.parametrize("ranks, devices, solver", [(2, 2, {}), (5, 2, {"lean_from": 0}), (5, 3, {"type": "apgd"})])
def test_ranks_that_share_several_devices_have_the_same_bits(lab, ranks, devices, solver):
    run = assert_same_bits(lab, mixed_bed(solver={"max_iterations": 60, **solver}), ranks, env=on_devices(devices))
    assert min(run.summary["rank_contacts"]) > 0


def test_a_machine_and_a_cell_have_the_same_bits_across_devices(lab):
    assert_same_bits(lab, machine_in_grains("accelerated-gs"), ranks=3, env=on_devices(2))
    assert_same_bits(lab, cell_under_stress(), ranks=3, env=on_devices(2))


@pytest.mark.parametrize("double_only", [False, True])
def test_a_tile_may_outgrow_the_local_memory(lab, double_only):
    """That holds under 1,500 copies."""
    rows = np.array(list(np.ndindex(15, 15, 10))) + 0.5 + np.random.default_rng(0).uniform(-0.004, 0.004, (2250, 3))
    scene = world(plane(), step=0.01, steps=4, particles=[spheres_at(lab, rows, 0.5)], tiles={"size": 100},
                  solver={"double_only": double_only, "max_iterations": 40})
    assert assert_same_bits(lab, scene).summary["contacts"] >= len(rows)


def test_a_checkpoint_moves_between_the_processor_and_a_device(lab):
    path = lab.write(pressed_bed(count=200, steps=30))
    part = lab.run(path, change={"time.end": 0.1})
    lab.run(path, "--resume", *DEVICE, into=part, change={"time.end": 0.2})
    lab.run(path, "--resume", into=part, ranks=2)
    assert part.record == lab.run(path).record


@pytest.mark.parametrize("ranks, kernels", [(1, 3), (3, 4)])
def test_only_a_few_numbers_cross_in_a_sweep(lab, ranks, kernels):
    """That holds for ranks that share a device too, whose copies never leave it."""
    def traffic(sweeps):
        scene = pressed_bed(steps=2, tile=0.7, solver={"tolerance": 0, "max_iterations": sweeps, "stabilisation": "scaled"})
        scene["bodies"].pop()
        run = lab.run(scene, *DEVICE, ranks=ranks)
        return np.array([run.summary["iterations"], *run.summary["device_traffic"].values()])
    sweeps, launches, transfers, sent, received = traffic(40) - traffic(20)
    assert (launches / sweeps, transfers / sweeps, sent) == (kernels, 1, 0) and received / sweeps < 400


def test_a_signal_still_stops_a_run_with_a_checkpoint(lab):
    output = Output(lab.fresh(".run"))
    job = lab.start(lab.write(pressed_bed(count=200, steps=10 ** 6)), output, *DEVICE)
    wait_for(lambda: output.rows_logged > 5, 600)
    job.send_signal(signal.SIGUSR1)
    assert job.wait(120) == 0 and output.status == "stopped"


@pytest.mark.parametrize("laws, lean_from, ranks", [({}, 0, 2), ({}, 10 ** 9, 1), ({**GLASS, "rolling_friction": 0.01}, 0, 1)])
def test_a_device_s_memory_is_as_predicted(lab, laws, lean_from, ranks):
    rows = np.array(list(np.ndindex(30, 30, 30))) + 0.5
    scene = world(plane(), step=0.01, steps=1, particles=[spheres_at(lab, rows, 0.5)],
                  solver={"lean_from": lean_from, "tolerance": 0, "max_iterations": 4})
    scene["materials"]["rock"] |= laws
    said = call("check", lab.write(scene), *DEVICE).stdout
    predicted = [1e6 * int(re.search(rf"^{kind} memory: (\d+) MB", said, re.MULTILINE)[1]) for kind in ("shared", "device")]
    taken = lab.run(scene, *DEVICE, ranks=ranks).summary["device_memory_bytes"]
    assert predicted == pytest.approx([taken["shared"], taken["on_device"]], rel=0.25)


def large_stack(lab):
    rows = np.array(list(np.ndindex(70, 70, 60))) + 0.5
    return world(plane(), step=0.01, steps=1, particles=[spheres_at(lab, rows, 0.5)], solver={"lean_from": 10 ** 9})


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_device_that_is_too_small_is_one_error(lab, ranks):
    run = lab.run(large_stack(lab), *DEVICE, ranks=ranks, status=1, env=os.environ | {"POCL_MEMORY_LIMIT": "1"})
    said = run.said.stderr
    assert said.count("is too small") == 1 and "--device cpu" in said and run.status == "failed"
    assert ranks > 1 or said.count("\n") == 1


def test_too_little_shared_memory_is_named(lab):
    require_open_mpi()
    require_namespaces("--mount")
    output = Output(lab.fresh(".run"))
    line = launch_line(["run", lab.write(large_stack(lab)), "-o", output.folder, *DEVICE], 2)
    cramped = "unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=32m tmpfs /dev/shm && exec "$@"', "sh"
    job = subprocess.run([*cramped, *line], text=True, capture_output=True, timeout=600)
    assert job.returncode == 1 and job.stderr.count("make room in /dev/shm") == 1
    assert output.status == "failed" and (output.folder / "checkpoint.h5").exists()


def test_a_crew_needs_no_windows_from_mpi_and_leaves_no_shared_memory(lab):
    before = set(Path("/dev/shm").glob("talus-*"))
    assert_same_bits(lab, pressed_bed(count=150, steps=10, tile=0.3), ranks=2, env=os.environ | {"OMPI_MCA_osc": "^sm"})
    assert set(Path("/dev/shm").glob("talus-*")) <= before


@pytest.mark.parametrize("kind, advice", [("gpu", "no usable GPU"), ("gup", "did you mean 'gpu'"),
                                          ("opencl", "no usable OpenCL device")])
def test_a_device_that_is_absent_is_one_error(lab, tmp_path, kind, advice):
    bare = os.environ | {"OCL_ICD_VENDORS": str(tmp_path)}
    run = lab.run(world(*pen(1), step=0.01, steps=1), "--device", kind, ranks=2, status=2, env=bare)
    assert run.said.stderr.count(advice) == 1 and not run.folder.exists()
    assert call("devices", env=bare).stdout.splitlines() == ["cpu          the processor, without OpenCL"]


@pytest.mark.parametrize("keys", [{"solver": {"type": "gauss-seidel"}},
                                  {"events": [{"at": 1, "set": {"solver.type": "gauss-seidel"}}]}])
def test_other_methods_are_refused_by_name(lab, keys):
    said = lab.run(world(*pen(1), step=0.01, steps=1, **keys), *DEVICE, status=2).said.stderr
    assert "'gauss-seidel' cannot run on a device" in said and "accelerated-gs, jacobi, apgd" in said
