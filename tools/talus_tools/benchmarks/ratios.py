"""The benchmark's ratios, which compare Talus with itself."""
from collections.abc import Callable
from dataclasses import replace

from talus_tools.benchmarks import scenes
from talus_tools.benchmarks.bench import Bench, Case, Timed, table
from talus_tools.benchmarks.scenes import FIXED_WORK, stack
from talus.results.run import Run

BOOKKEEPING = ["search", "narrow", "assemble", "move", "migrate"]


def iteration_seconds(timed: Timed) -> float:
    return timed.seconds("iterate") / float(timed.summary["iterations"])


def update_seconds(timed: Timed) -> float:
    return timed.seconds("iterate") / float(timed.summary["contact_updates"])


def sweep_seconds(timed: Timed) -> float:
    """Of one that passes over no contact."""
    return update_seconds(timed) * float(timed.summary["contacts"])


def methods(bench: Bench, repeats: int) -> None:
    """What an iteration of each method costs, and the rest of a step, in sweeps of the default solver."""
    base = stack(bench.folder, 30, 30).changed({"time.end": 0.2})
    chosen = [("accelerated-gs", "coulomb"), ("jacobi", "coulomb"), ("apgd", "relaxed"), ("gpminres", "none")]
    cases = [base.changed({"solver": FIXED_WORK | {"type": method, "friction": law, "double_only": double}})
             for double in (False, True) for method, law in chosen]
    runs = bench.fastest(cases, repeats)
    mixed, double = runs[:len(chosen)], runs[len(chosen):]
    rows = [[f"an iteration of `{method}`, `{law}`", *(f"{iteration_seconds(kind[i]) / iteration_seconds(kind[0]):.2f}"
                                                       for kind in (mixed, double))] for i, (method, law) in enumerate(chosen)]
    defaults = mixed[0], double[0]
    rows.append(["collision and bookkeeping", *(f"{run.seconds(*BOOKKEEPING) / run.summary['steps'] / sweep_seconds(run):.0f}"
                                                for run in defaults)])
    rows.append(["(ns for an update)", *(f"{1e9 * update_seconds(run):.1f}" for run in defaults)])
    table(["in default sweeps", "as shipped", "both `double_only`"], rows[1:])


def sweeps_from_rest(bench: Bench, depth: int, slab_masses: list[float]) -> list[str]:
    """Settles the pressure test's bed, `depth` times as deep, and solves one step of it without a warm start."""
    settling = Case("pressure.yaml", {"particles.bed.count": 4000 * depth, "particles.bed.region.max": [1.5, 1.5, 13 * depth],
                                      "bodies.slab.position": [0, 0, 13 * depth + 0.3], "time.end": 2 + depth / 2})
    bench.run(settling, "settled.run")
    slab = Run(bench.folder / "settled.run").body("slab")
    resting = Case("pressure.yaml", {
        "particles": [{"name": "bed", "material": "grain", "from": str(bench.folder / "settled.run")}], "time.end": 0.01,
        "bodies.slab.position": [slab[axis][-1] for axis in "xyz"],
        "bodies.slab.orientation": [slab["q" + axis][-1] for axis in "wxyz"],
        "solver": {"tolerance": 0.01, "warm_start": False, "max_iterations": 20000}})
    runs = [bench.run(resting.changed({"bodies.slab.mass": mass})).summary for mass in slab_masses]
    return [f"{'over ' if run['unconverged_steps'] else ''}{run['sweeps']:,.0f}" for run in runs]


def loads(bench: Bench, repeats: int) -> None:
    """Counts, which need no repeating."""
    table(["sweeps to 10⁻², from rest", "slab of 10³ kg", "10⁶ kg"],
          ([f"{4000 * depth:,} spheres", *sweeps_from_rest(bench, depth, [1e3, 1e6])] for depth in (1, 4)))


def sizes(bench: Bench, repeats: int) -> None:
    cases = [stack(bench.folder, across, 40).changed({"time.end": 0.03, "solver": FIXED_WORK}) for across in (16, 50, 160)]
    table(["spheres", "ns of `iterate` for each update", "ns of the whole step for each", "bytes a sphere"],
          ([f"{run.summary['particles']:,}", f"{1e9 * update_seconds(run):.1f}",
            f"{1e9 * run.stepping / run.summary['contact_updates']:.1f}",
            f"{sum(run.summary['peak_memory_bytes']) / run.summary['particles']:,.0f}"]
           for run in bench.fastest(cases, repeats)))


def shapes(bench: Bench, repeats: int) -> None:
    grains = {"hulls of 12 vertices": None, "clumps of four": scenes.CLUMPS} | {
        name: {"scale": scenes.SIZES, "shape": shape} for name, shape in scenes.OTHER_SHAPES.items()}
    spheres, *others = bench.fastest([*map(scenes.pen_of, (scenes.SPHERES, *grains.values()))], repeats)
    table(["a bed of", "its time over that of spheres"],
          ([name, f"{timed.stepping / spheres.stepping:.2f}"] for name, timed in zip(grains, others, strict=True)))


def meshes(bench: Bench, repeats: int) -> None:
    grains = {"clumps of four": scenes.CLUMPS["shape"]} | scenes.OTHER_SHAPES
    drums = {"spheres": scenes.SCENES["drum"](bench.folder)} | {name: scenes.drum_of(shape) for name, shape in grains.items()}
    pairs = ((name, bench.fastest([drum, scenes.meshed_drum(bench.folder, drum)], repeats)) for name, drum in drums.items())
    table(["a drum of", "its time with 1,200 triangles over that with a tube"],
          ([name, f"{mesh.stepping / tube.stepping:.2f}"] for name, (tube, mesh) in pairs))


def growth(bench: Bench, repeats: int) -> None:
    sized = [(scenes.blocks, 1000), (scenes.pegs, 1000), (scenes.boulders, 1000), (scenes.pendulums, 1000), (scenes.fountains, 4),
             (scenes.gauges, 10)]
    pairs = ((make.__name__, bench.fastest([make(count), make(10 * count)], repeats)) for make, count in sized)
    table(["ten times the", "times as long"],
          ([name, f"{large.stepping / small.stepping:.1f}"] for name, (small, large) in pairs))


def traffic_row(bench: Bench, case: Case) -> list[str]:
    """The difference between two runs leaves out their start and their end."""
    short, long = (bench.run(case.changed({"time.end": end})).summary for end in (0.02, 0.06))
    whole, solve, shift = ({key: long[kind][key] - short[kind][key] for key in long[kind]}
                           for kind in ("traffic", "iteration_traffic", "separation_traffic"))
    ranks, steps, iterations = bench.ranks, long["steps"] - short["steps"], long["iterations"] - short["iterations"]
    rest = {key: (whole[key] - solve[key] - shift[key]) / steps for key in whole}
    return [str(ranks), f"{max(long['rank_contacts']) * ranks / sum(long['rank_contacts']):.2f}",
            f"{sum(long['rank_ghosts']) / sum(long['rank_bodies']):.0%}", f"{max(long['peak_memory_bytes']) / 1e6:.0f}",
            f"{solve['messages'] / ranks / iterations:.1f}", f"{solve['bytes'] / ranks / iterations / 1e3:.0f}",
            f"{solve['reductions'] / iterations:.2f}", f"{rest['messages'] / ranks:.0f}", f"{rest['bytes'] / ranks / 1e3:.0f}",
            f"{rest['reductions']:.1f}"]


def traffic(bench: Bench, repeats: int) -> None:
    """Counts, which do not depend on whether each rank has a core."""
    case = stack(bench.folder, 100, 10).changed({"solver": FIXED_WORK, "tiles.size": 1})
    table(["ranks", "most contacts over the mean", "ghosts over owned bodies", "MB on the fullest rank",
           "an iteration: messages", "kB", "all-reduces", "the rest of a step: messages", "kB", "all-reduces"],
          (traffic_row(replace(bench, ranks=ranks), case) for ranks in (2, 8, 64)))


def step_and_sweep_seconds(bench: Bench, case: Case, repeats: int) -> tuple[float, float, float]:
    """Of a step, of its `iterate`, and of one more sweep. Differences leave out what only the first steps cost."""
    short, long, thorough = bench.fastest([case.changed({"time.end": 0.01 * steps, "solver.max_iterations": sweeps})
                                           for steps, sweeps in ((2, 100), (7, 100), (2, 500))], repeats)
    steps = long.summary["steps"] - short.summary["steps"]
    sweeps = thorough.summary["iterations"] - short.summary["iterations"]
    return ((long.stepping - short.stepping) / steps, (long.seconds("iterate") - short.seconds("iterate")) / steps,
            (thorough.seconds("iterate") - short.seconds("iterate")) / sweeps)


def device(bench: Bench, repeats: int) -> None:
    """A million spheres, with and without the device, on one rank and on all."""
    # The driver compiles the kernels in this run, and keeps them.
    bench.run(stack(bench.folder, 30, 30).changed({"time.end": 0.1, "solver": FIXED_WORK}))
    case = stack(bench.folder, 160, 40).changed({"solver": FIXED_WORK})
    seconds = {(kind, ranks): step_and_sweep_seconds(replace(bench, device=kind, ranks=ranks), case, repeats)
               for kind in sorted({"cpu", bench.device}) for ranks in sorted({1, bench.ranks})}
    table(["device", "ranks", "ms a step", "ms of `iterate`", "ms a sweep", "one core's step over it", "`iterate`", "sweep"],
          ([kind, str(ranks), *(f"{1e3 * time:.4g}" for time in times),
            *(f"{core / time:.1f}" for core, time in zip(seconds["cpu", 1], times))] for (kind, ranks), times in seconds.items()))


RATIOS: dict[str, Callable[[Bench, int], None]] = {
    ratio.__name__: ratio for ratio in (methods, loads, sizes, shapes, meshes, growth, traffic, device)}
