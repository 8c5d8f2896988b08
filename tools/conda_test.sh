#!/bin/bash
# Builds Talus on conda-forge's PETSc, Open MPI and HDF5, which are newer than Debian's, and runs its tests there.
# It needs micromamba, and the compiler and the Python that tools/test.sh installs. Arguments go to ctest.
# TALUS_MPI=mpich takes MPICH instead.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

mpi=${TALUS_MPI:-openmpi}
folder=build-conda/$mpi
stack=${TALUS_CONDA_PREFIX:-$root/$folder/stack}
if [[ ! -x $stack/bin/mpirun ]]; then
    micromamba create --yes --prefix "$stack" --override-channels --channel conda-forge \
        'petsc=*=real*' "$mpi" "hdf5=*=mpi_$mpi*" metis yaml zlib qhull glib expat opencl-headers pkg-config
fi
export PATH=$stack/bin:$PATH CMAKE_PREFIX_PATH=$stack OMPI_CC=${CC:-gcc} MPICH_CC=${CC:-gcc}
build "$folder" -DTALUS_TESTS_SIDE_BY_SIDE=ON
# SLURM's plug-in and the Debian package belong to the system's MPI, and the system's Python cannot load these libraries.
export PYTEST_ADDOPTS="-k 'not tutorials_job and not a_script_reads' ${PYTEST_ADDOPTS:-}"
run_tests "$folder" --exclude-regex '^(slurm|package|binding|sweeps|docs|install)$' "$@"
