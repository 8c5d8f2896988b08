"""Rebuild the published comparisons of contact solvers, as plots and findings.txt. See docs/experiments.md."""
import argparse
import sys
from pathlib import Path

from talus_tools.program import default_talus
from talus.results.tables import Table
from talus_tools.studies.solver_bench import Bench, first_reaching

KRYLOV_RIVALS = ["jacobi", "gpminres", "spg", "kucera", "accelerated-gs"]


def note_cost(bench: Bench, name: str, histories: dict[str, Table], level: float, cost: str = "sweeps") -> None:
    bench.draw(name, histories)
    costs = ", ".join(f"{label} {first_reaching(one, 'residual', level, cost):.0f}" for label, one in histories.items())
    bench.note(f"{name}, {cost} to a residual of {level:g}: {costs}")


def note_last(bench: Bench, name: str, histories: dict[str, Table]) -> None:
    bench.draw(name, histories)
    ends = ", ".join(f"{label} {one['residual'][-1]:.2g} ({one['objective'][-1]:.4g})" for label, one in histories.items())
    bench.note(f"{name}, last residual (and objective): {ends}")


def gpminres_against_jacobi_and_lu(bench: Bench, problem: Path) -> None:
    tight = bench.reference(problem, "none")
    histories = {"jacobi": bench.history(problem, "jacobi", "none", 50000, tight),
                 "gpminres": bench.history(problem, "gpminres", "none", 5000, tight),
                 "gpminres with LU": bench.history(problem, "gpminres", "none", 1000, tight, preconditioner="lu")}
    bench.draw("problem-1", histories)
    for level in 1e-2, 1e-4:
        costs = [f"{label} {first_reaching(one, 'residual', level, 'iteration'):.0f} iterations in "
                 f"{first_reaching(one, 'residual', level, 'seconds'):.2f} s" for label, one in histories.items()]
        bench.note(f"problem-1, to a residual of {level:g}: {', '.join(costs)}")
    objective = histories["gpminres"]["objective"][:1000][-1]
    matched = first_reaching(histories["jacobi"], "objective", objective, "iteration")
    bench.note(f"problem-1: jacobi needs {matched:.0f} iterations for the objective that gpminres has after 1000")


def krylov(bench: Bench) -> None:
    for count in 1000, 2000, 4000:
        settled = bench.run(f"cylinder-{count}", "papers/cylinder.yaml", {"particles.bed.count": count})
        problem = bench.problem(f"problem-2-{count}", settled)
        if count == 1000:
            gpminres_against_jacobi_and_lu(bench, problem)
        note_last(bench, f"problem-2-{count}", {solver: bench.history(problem, solver, "none", 1000) for solver in KRYLOV_RIVALS})
    settled = bench.run("loaded", "papers/loaded_cylinder.yaml", {})
    for mass in 1000, 4000, 16000:
        problem = bench.problem(f"problem-3-{mass}", settled, mass)
        note_last(bench, f"problem-3-{mass}", {solver: bench.history(problem, solver, "none", 1000) for solver in KRYLOV_RIVALS})


def friction_sets(bench: Bench) -> None:
    settled = bench.run("rough", "papers/rough_box.yaml", {})
    bench.note(f"rough: {settled.steps()['contacts'][-1]:.0f} contacts")
    problem = bench.problem("rough-problem", settled)
    for law in "none", "box", "pyramid", "coulomb":
        tight = bench.reference(problem, law)
        limits = {"gauss-seidel": 5000} | ({} if law == "coulomb" else {"cpg": 5000, "newton": 100})
        histories = {solver: bench.history(problem, solver, law, limit, tight) for solver, limit in limits.items()}
        note_cost(bench, f"rough-{law}", histories, 1e-2)
        if law in ("none", "box"):
            note_cost(bench, f"rough-{law}", histories, 1e-4, "iteration")
        else:
            note_last(bench, f"rough-{law}", histories)


def overlap_by_step_and_iterations(bench: Bench) -> None:
    lines = {}
    counts = [5.0, 20.0, 80.0]
    for step in 0.005, 0.01, 0.02:
        overlaps = []
        for count in counts:
            solver = {"type": "gauss-seidel", "friction": "relaxed", "tolerance": 0, "max_iterations": count}
            run = bench.run("overlap", "papers/packing_220.yaml", {"time.step": step, "solver": solver})
            overlaps.append(run.steps()["max_overlap"][-round(1 / step):].mean())
        lines[f"step {step} s"] = (counts, overlaps)
        bench.note(f"overlap in mm at a step of {step} s, for 5, 20 and 80 iterations: "
                   + ", ".join(f"{1e3 * overlap:.2g}" for overlap in overlaps))
    bench.draw_lines("overlap", ("iterations", "largest overlap in the last second, m"), lines, "log")


def relaxation(bench: Bench) -> None:
    problem = bench.problem("packing-problem", bench.run("packing", "papers/packing_220.yaml", {}))

    def solve(solver: str, **settings: float) -> Table:
        return bench.history(problem, solver, "relaxed", 5000, None, **settings)

    note_cost(bench, "omega", {f"ω {omega}": solve("gauss-seidel", omega=omega) for omega in (0.2, 0.5, 1, 1.4, 1.8)}, 1e-2)
    note_cost(bench, "lambda", {f"λ {share}": solve("gauss-seidel", **{"lambda": share}) for share in (0.4, 0.6, 0.8, 1)}, 1e-2)
    note_cost(bench, "jacobi-and-gauss-seidel", {f"{solver} ω {omega}": solve(solver, omega=omega)
                                                 for solver in ("jacobi", "gauss-seidel") for omega in (0.2, 1)}, 1e-2)
    widths = {}
    for width in 10, 20, 40:
        box = {"bodies.east.position": [width, 0, 0], "bodies.north.position": [0, width, 0],
               "particles.bed.region.max": [width, width, 3.2 + 8160 / width ** 2], "time.end": 6}
        narrowed = bench.problem(f"width-{width}-problem", bench.run(f"width-{width}", "papers/packing_220.yaml", box))
        widths[f"{width} m wide"] = bench.history(narrowed, "gauss-seidel", "relaxed", 20000)
    note_cost(bench, "widths", widths, 1e-2)
    overlap_by_step_and_iterations(bench)


def nesterov(bench: Bench) -> None:
    settled = bench.run("pressure", "pressure.yaml", {"time.end": 4})
    for mass in 10 ** 3, 10 ** 4, 10 ** 5, 10 ** 6:
        problem = bench.problem(f"pressure-{mass}", settled, mass)
        note_last(bench, f"pressure-{mass}", {solver: bench.history(problem, solver, "relaxed", 1000)
                                              for solver in ("jacobi", "gauss-seidel", "apgd", "accelerated-gs")})
    lines = {}
    for law in "relaxed", "coulomb":
        ball = bench.run(f"ball-{law}", "sliding_ball.yaml", {"solver.friction": law}).body("ball")
        lines[law] = (ball["time"], ball["z"] - 0.1)
        bench.note(f"ball under {law}: lifts by {max(lines[law][1]):.2g} m, and ends at {ball['vx'][-1]:.5f} m/s")
    bench.draw_lines("sliding-ball", ("time, s", "gap under the ball, m"), lines)


def main() -> int:
    studies = {study.__name__.replace("_", "-"): study for study in (krylov, friction_sets, relaxation, nesterov)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=[*studies, "all"])
    parser.add_argument("-o", dest="folder", type=Path, required=True, help="a new directory")
    parser.add_argument("--effort", type=float, default=1, help="scales the iterations; 0.01 gives a quick look")
    parser.add_argument("--talus", default=default_talus())
    arguments = parser.parse_args()
    try:
        arguments.folder.mkdir(parents=True)
        bench = Bench(arguments.talus, arguments.folder, arguments.effort)
        for study in studies.values() if arguments.study == "all" else [studies[arguments.study]]:
            study(bench)
    except (OSError, RuntimeError) as problem:
        print(f"experiments.py: {problem}", file=sys.stderr)
        return 1
    (arguments.folder / "findings.txt").write_text("\n".join(bench.findings) + "\n")
    return 0
