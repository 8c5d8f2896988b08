{% set version = load_file_regex(load_file="include/talus/version.h", regex_pattern='TALUS_VERSION "(.*)"') %}

package:
  name: talus
  version: {{ version.group(1) if version else "0" }}

source:
  path: ../..

build:
  skip: true  # [not linux]
  script:
    - cmake -S . -B build-package ${CMAKE_ARGS} -DBUILD_TESTING=OFF -DCMAKE_PREFIX_PATH=$PREFIX
      -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib -DTALUS_PYTHON_DIR=$SP_DIR
    - cmake --build build-package --parallel ${CPU_COUNT}
    - cmake --install build-package

requirements:
  build:
    - {{ compiler("c") }}
    - cmake >=3.20
    - make
    - pkg-config
  host:
    - python >=3.10
    - openmpi
    - petsc >=3.18 *real*
    - hdf5 * mpi_openmpi_*
    # So that HDF5 and Python are of versions that h5py has a build for.
    - h5py
    - metis
    - yaml
    - zlib
    - glib
    - qhull
    - opencl-headers
  run:
    - python
    - numpy >=1.23
    - pyyaml
    - tqdm
    - h5py

test:
  commands:
    - talus check $PREFIX/share/talus/configs/sliding_ball.yaml
    - python -c "import sys, talus; talus.Simulation(sys.prefix + '/share/talus/configs/sliding_ball.yaml').step(3)"

about:
  license: MIT
  license_file: LICENSE
  summary: Millions of rigid bodies with exact frictional contact and joints, over MPI ranks
