"""Run a strong or a weak scaling study of a scene, and write scaling.csv, scaling.md and scaling.png."""
import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from talus_tools.benchmarks.scaling.report import measure, write_report
from talus_tools.benchmarks.scaling.scene import widened
from talus_tools.program import default_talus
from talus.results.run import Run


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["strong", "weak"],
                        help="strong keeps the scene; weak widens it in x and y, to the same bodies for each rank")
    parser.add_argument("scene", type=Path)
    parser.add_argument("-o", dest="folder", type=Path, required=True,
                        help="a new directory, or that of this study, to go on with it")
    parser.add_argument("--ranks", type=int, nargs="+", help="the rank counts; by default 1, 2, 4, ... --max-ranks")
    parser.add_argument("--max-ranks", type=int, default=os.cpu_count())
    parser.add_argument("--solver", nargs="+", default=[None], help="one study for each, instead of the scene's")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE",
                        help="as for talus run; {ranks} stands for the rank count")
    parser.add_argument("--as-given", action="store_true",
                        help="in a weak study, leave the growth to a {ranks} in the scene's path or in --set")
    parser.add_argument("--launcher", choices=["mpirun", "srun"], default="mpirun")
    parser.add_argument("--talus", default=default_talus())
    arguments = parser.parse_args()
    doubling = {2 ** power for power in range(arguments.max_ranks.bit_length())}
    arguments.ranks = sorted(set(arguments.ranks or doubling | {arguments.max_ranks}))
    if arguments.ranks[0] < 1:
        parser.error("a rank count must be 1 or more")
    return arguments


def launcher(arguments: argparse.Namespace, ranks: int) -> list[str]:
    if arguments.launcher == "mpirun":
        # These let Open MPI 4 and 5 oversubscribe. MPICH does so anyway, and would refuse the flag.
        return ["env", "OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                "mpirun", "-n", str(ranks)]
    # Without a node count, srun spreads even two ranks over all the nodes of the job.
    nodes, tasks = (int(os.environ.get(name, 0)) for name in ("SLURM_JOB_NUM_NODES", "SLURM_NTASKS"))
    packing = [f"--nodes={-(-ranks * nodes // tasks)}"] if nodes and tasks else []
    return ["srun", *packing, f"--ntasks={ranks}"]


def talus_line(arguments: argparse.Namespace, solver: str | None, ranks: int) -> list[str]:
    scene = Path(str(arguments.scene).replace("{ranks}", str(ranks)))
    changes = ["output.every=0"]
    if arguments.kind == "weak" and not arguments.as_given:
        changes += widened(scene, ranks / arguments.ranks[0])
    changes += [change.replace("{ranks}", str(ranks)) for change in arguments.set]
    changes += [f"solver.type={solver}"] if solver else []
    return [arguments.talus, "run", str(scene), *(word for change in changes for word in ("--set", change))]


def run_once(arguments: argparse.Namespace, solver: str | None, ranks: int) -> Path:
    """A finished run with the same command is kept. Any other starts again, as only whole runs are timed."""
    folder: Path = arguments.folder / f"{solver or 'scene'}-{ranks}"
    line = talus_line(arguments, solver, ranks)
    stamp, recipe = folder / "study.json", json.dumps([line, Path(line[2]).read_text()])
    if not stamp.exists() or stamp.read_text() != recipe:
        stamp.unlink(missing_ok=True)
        subprocess.run([*launcher(arguments, ranks), *line, "-o", str(folder), "--force"], check=True)
        if Run(folder).summary["status"] != "finished":
            raise ValueError(f"{folder} was stopped; run the study again to go on")
        stamp.write_text(recipe)
    return folder


def claim(folder: Path) -> None:
    marker = folder / ".scaling-study"
    if folder.exists() and any(folder.iterdir()) and not marker.exists():
        raise ValueError(f"{folder} holds other files; give a new directory")
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()


def main() -> int:
    arguments = read_arguments()
    try:
        if not shutil.which(arguments.talus):
            raise ValueError(f"cannot find {arguments.talus}; build it, or give --talus")
        claim(arguments.folder)
        studies = [[measure(run_once(arguments, solver, ranks)) for ranks in arguments.ranks] for solver in arguments.solver]
    except subprocess.CalledProcessError as failure:
        return failure.returncode
    except (OSError, ValueError) as problem:
        print(f"scaling.py: {problem}", file=sys.stderr)
        return 2
    print(write_report(studies, arguments.kind, arguments.folder))
    return 0
