"""Time Talus by stage on a range of scenes, or compare two builds. It needs no other simulator. See docs/speed.md."""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from talus_tools.benchmarks.bench import STAGES, Bench, fastest_in_turns, table
from talus_tools.benchmarks.ratios import RATIOS
from talus_tools.benchmarks.scenes import SCENES
from talus_tools.program import default_talus


def stage_row(name: str, bench: Bench, other: Bench | None, repeats: int) -> list[str]:
    case = SCENES[name](bench.folder)
    ours, *theirs = fastest_in_turns([(each, case) for each in (bench, other) if each], repeats)
    steps = ours.summary["steps"]
    row = [name, f"{ours.summary['particles']:,}", f"{ours.summary['contacts']:,}", f"{ours.summary['sweeps'] / steps:.0f}",
           f"{1e3 * ours.stepping / steps:.1f}", *(f"{ours.seconds(stage) / ours.stepping:.0%}" for stage in STAGES)]
    for timed in theirs:
        same = timed.summary["state_hash"] == ours.summary["state_hash"]
        row += [f"{timed.stepping / ours.stepping:.2f}", "yes" if same else "no"]
    return row


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"scenes, all by default: {', '.join(SCENES)}; or ratios: {', '.join(RATIOS)}")
    parser.add_argument("--talus", default=default_talus())
    parser.add_argument("--against", metavar="TALUS", help="another build, to time on the same scenes")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--device", default="cpu", help="for this build's solves; the other build takes the processor")
    parser.add_argument("--repeats", type=int, default=1, help="the fastest of so many runs counts")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(SCENES) - set(RATIOS):
        parser.error(f"there is no '{name}'; choose from {', '.join([*SCENES, *RATIOS])}")
    if min(arguments.ranks, arguments.repeats) < 1:
        parser.error("--ranks and --repeats must be 1 or more")
    return arguments


def report(arguments: argparse.Namespace, folder: Path) -> None:
    bench = Bench(arguments.talus, arguments.ranks, folder, arguments.device)
    other = Bench(arguments.against, arguments.ranks, folder) if arguments.against else None
    names = arguments.names or list(SCENES)
    if scenes := [name for name in names if name in SCENES]:
        table(["scene", "particles", "contacts", "sweeps a step", "ms a step", *STAGES,
               *(["times as fast", "same bits"] if other else [])],
              (stage_row(name, bench, other, arguments.repeats) for name in scenes))
    for name in names:
        if name in RATIOS:
            RATIOS[name](bench, arguments.repeats)


def main() -> None:
    arguments = read_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="talus-benchmark-") as folder:
            report(arguments, Path(folder))
    except subprocess.CalledProcessError as failure:
        sys.exit(f"benchmark: {failure.stderr.strip()}")
    except OSError as failure:
        sys.exit(f"benchmark: {failure}")
