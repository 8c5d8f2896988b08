#!/bin/bash
# usage: submit.sh [sbatch options] JOB [its arguments]
# example: jobscripts/submit.sh --ntasks=64 --time=12:00:00 chain.sbatch bed.yaml bed.run
# It is sbatch, with the account and the partition of site.sh.
set -euo pipefail
TALUS_JOBSCRIPTS=$(dirname "$(realpath "$0")")
export TALUS_JOBSCRIPTS
# shellcheck source=jobscripts/site.sh
source "$TALUS_JOBSCRIPTS/site.sh"

options=()
while [[ $# -gt 0 && $1 != *.sbatch ]]; do
    options+=("$1")
    shift
done
if [[ $# -eq 0 ]]; then
    echo "usage: $0 [sbatch options] JOB.sbatch [its arguments]" >&2
    exit 2
fi
job=$1
[[ -f $job ]] || job=$TALUS_JOBSCRIPTS/$job
shift

# A chain asks for the same resources again, one option to a line.
TALUS_SBATCH_OPTIONS=$(printf '%s\n' "${options[@]}")
export TALUS_SBATCH_OPTIONS
exec sbatch "${options[@]}" "$job" "$@"
