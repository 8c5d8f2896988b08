#!/bin/bash
# One run. Two minutes before the time limit it takes a checkpoint and stops; submit it again to go on.
# usage: submit.sh [sbatch options] run.sbatch SCENE DIR [talus options]
#SBATCH --job-name=talus
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
set -euo pipefail
export TALUS_JOBSCRIPTS=${TALUS_JOBSCRIPTS:-$SLURM_SUBMIT_DIR/jobscripts}
# shellcheck source=jobscripts/site.sh
source "$TALUS_JOBSCRIPTS/site.sh"

srun "$TALUS" run "${1:?give a scene}" -o "${2:?give a directory}" --resume "${@:3}"
