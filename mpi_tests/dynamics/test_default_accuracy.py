"""What the default stopping rule must get right at long steps."""
import numpy as np
import pytest
from program import ROOT
from scenes import DENSITY, GRAVITY, WEIGHTLESS, cell, cuboid, grains, world

DIAMETER, PRESSURE = 1e-3, 1e4
TICK = DIAMETER * (DENSITY / PRESSURE) ** 0.5


def sheared(ticks):
    """At an inertial number of 0.005, in steps that are longer than automatic ones."""
    edges = DIAMETER * np.array([7.2, 7.2, 10])
    beads = grains(400, {"uniform": [0.45 * DIAMETER, 0.55 * DIAMETER]}, cuboid([-DIAMETER / 2] * 3, edges + DIAMETER / 2))
    return world(step=0.2 * TICK, steps=5 * ticks, particles=[beads], domain=cell(edges, stress={"z": PRESSURE}),
                 measures=[{"name": "all", "type": "region", "every": 0.4 * TICK}],
                 events=[{"at": 20 * TICK, "set": {"domain.strain_rate.shear": 0.005 / TICK}}], **WEIGHTLESS)


def test_a_slowly_sheared_bed_has_the_strength_of_frictional_spheres(lab):
    """The literature has 0.36 to 0.38. A sample of this size scatters by 0.01, so this takes the mean of three."""
    runs = [lab.run(sheared(420), change={"seed": seed}) for seed in (1, 2, 3)]
    steady = np.concatenate([run.table("regions.csv")[300:] for run in runs])
    assert -steady["sxz"].mean() / steady["szz"].mean() == pytest.approx(0.37, abs=0.02)
    assert max(run.summary["max_overlap"] for run in runs) < 0.02 * DIAMETER / 2


def test_a_sheared_bed_is_the_same_on_any_ranks_and_across_a_restart(lab):
    lab.run_and_restart(sheared(40) | {"tiles": {"size": 3 * DIAMETER}}, 30 * TICK)


@pytest.mark.parametrize("degrees, stands", [(8.7, False), (7.9, True)])
def test_an_arch_stands_until_the_tilt_of_limit_analysis(lab, degrees, stands):
    """A semicircle whose thickness is 0.15 of its radius falls at 8.3 degrees."""
    points = [[radius * np.cos(angle), y, radius * np.sin(angle)]
              for radius in (9.25, 10.75) for angle in (0, np.pi / 60) for y in (-2.5, 2.5)]
    tilt = np.radians(degrees)
    run = lab.run(ROOT / "configs/arch.yaml", suspect=not stands, change={
        "assemblies.voussoir.bodies.stone.shape.points": points, "copies.arch.count": 60, "copies.arch.turn.degrees": 3,
        "materials.stone.friction": 1, "gravity": [GRAVITY * np.sin(tilt), 0, -GRAVITY * np.cos(tilt)],
        "time": {"step": 0.01, "end": 2.5}, "solver": {}, "output": {"every": 0, "log_every": 50}})
    assert (np.ptp(run.body("arch.30.stone")["x"]) < 0.01) == stands
