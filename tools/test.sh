#!/bin/bash
# Installs what is missing, builds Talus, and runs its tests. Arguments go to cmake.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

packages=("${build_packages[@]}" python3-pytest python3-numpy python3-scipy python3-h5py python3-yaml python3-matplotlib
    python3-jsonschema python3-vtk9 xvfb xauth libgl1-mesa-dri lammps libfclib-dev libsuitesparse-dev
    python3-tqdm python3-mpi4py python3-venv python3-pip python3-setuptools python3-wheel
    g++ git dpkg-dev file locales pocl-opencl-icd mkdocs)
# The tests with a private SLURM and private networks need root, and are skipped for others.
if [[ $(id -u) -eq 0 ]]; then
    packages+=(slurmctld slurmd slurm-client munge iproute2 procps)
fi
install_missing "${packages[@]}"
build build -DTALUS_TESTS_SIDE_BY_SIDE=ON "$@"
run_tests build
