"""Runs LAMMPS from a state of Talus, to tell a fault of Talus from a reference that does not apply."""
import subprocess

from talus.results.run import Run
from talus_tools.studies.study import Study

PRELUDE = """atom_style sphere
boundary {boundary}
newton off
comm_modify vel yes
read_data {name}.data
neighbor 0.15 bin
neigh_modify delay 0
fix motion all nve/sphere
"""


def lammps_results(study: Study, name: str, start: Run, boundary: str, commands: str) -> list[float]:
    """The commands print each result on a line of its own, after the word "result"."""
    (study.folder / f"{name}.data").write_bytes(
        subprocess.check_output([study.talus, "dump", start.folder, "--format", "lammps-data"]))
    (study.folder / f"{name}.in").write_text(PRELUDE.format(boundary=boundary, name=name) + commands)
    said = subprocess.check_output(["lmp", "-in", f"{name}.in", "-log", f"{name}.log"], cwd=study.folder, text=True)
    return [float(line.split()[1]) for line in said.splitlines() if line.startswith("result ")]
