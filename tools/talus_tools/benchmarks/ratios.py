"""The benchmark's ratios, which compare Talus with itself."""
from collections.abc import Callable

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
    table(["spheres", "ns of `iterate` for each update", "ns of the whole step for each"],
          ([f"{run.summary['particles']:,}", f"{1e9 * update_seconds(run):.1f}",
            f"{1e9 * run.stepping / run.summary['contact_updates']:.1f}"]
           for run in bench.fastest(cases, repeats)))


RATIOS: dict[str, Callable[[Bench, int], None]] = {"methods": methods, "loads": loads, "sizes": sizes}
