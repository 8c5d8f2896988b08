#!/bin/bash
# One run on GPU nodes, which stops and goes on as run.sbatch does. Only the solves run on a GPU, so give each
# as many ranks as the node has cores for: they find the contacts.
# usage: submit.sh [sbatch options] gpu.sbatch SCENE DIR [talus options]
#SBATCH --job-name=talus
#SBATCH --nodes=1
#SBATCH --gpus-per-node=1
#SBATCH --ntasks-per-node=8
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
set -euo pipefail
export TALUS_JOBSCRIPTS=${TALUS_JOBSCRIPTS:-$SLURM_SUBMIT_DIR/jobscripts}
exec bash "$TALUS_JOBSCRIPTS/run.sbatch" "${1:?give a scene}" "${2:?give a directory}" --device gpu "${@:3}"
