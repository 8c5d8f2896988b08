#!/bin/bash
# One run for each value of a key, as a job array. Task N takes the Nth value, and writes to DIR/N.
# usage: submit.sh --array=1-COUNT [sbatch options] sweep.sbatch SCENE DIR KEY VALUE...
# example: submit.sh --array=1-3 sweep.sbatch bed.yaml friction materials.glass.friction 0.1 0.3 0.5
#SBATCH --job-name=talus-sweep
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
set -euo pipefail
export TALUS_JOBSCRIPTS=${TALUS_JOBSCRIPTS:-$SLURM_SUBMIT_DIR/jobscripts}
# shellcheck source=jobscripts/site.sh
source "$TALUS_JOBSCRIPTS/site.sh"

task=${SLURM_ARRAY_TASK_ID:?submit this with --array}
values=("" "${@:4}")
srun "$TALUS" run "$1" -o "$2/$task" --resume --set "$3=${values[task]:?there is no value for this task}"
