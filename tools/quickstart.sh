#!/bin/bash
# Installs what is missing, builds Talus, and runs the pressure test on two ranks.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${build_packages[@]}"
build build

if [[ $(id -u) -eq 0 ]]; then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi
# Two ranks also have to start where the two processors are the threads of one core.
mpirun --oversubscribe -n 2 "$root/build/talus" run "$root/configs/pressure.yaml" --resume "$@"
echo "bodies.csv has the forces on the walls. docs/tutorial.md shows how to draw a run, and to make your own."
