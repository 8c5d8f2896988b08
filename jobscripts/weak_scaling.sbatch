#!/bin/bash
# A scene that is widened in step with the ranks, on 1, 2, 4, ... ranks, up to those of the job.
# usage: submit.sh [sbatch options] weak_scaling.sbatch SCENE DIR [options of tools/scaling.py]
#SBATCH --job-name=talus-weak
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
# Other jobs on the node would spoil the timings.
#SBATCH --exclusive
set -euo pipefail
export TALUS_JOBSCRIPTS=${TALUS_JOBSCRIPTS:-$SLURM_SUBMIT_DIR/jobscripts}
# shellcheck source=jobscripts/site.sh
source "$TALUS_JOBSCRIPTS/site.sh"

"$TALUS_PYTHON" "$TALUS_JOBSCRIPTS/../tools/scaling.py" weak "${1:?give a scene}" -o "${2:?give a directory}" \
    --launcher srun --max-ranks "$SLURM_NTASKS" "${@:3}"
