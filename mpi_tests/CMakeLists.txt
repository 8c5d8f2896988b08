set(MPI_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi,uct OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_ess_singleton_isolated=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
    # Open MPI 5's own would be larger than the limit on files that test_faults.py sets.
    OMPI_MCA_btl_sm_segment_size=4194304
    # MPICH would spin through its whole slice of a core that another rank is waiting for.
    MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=16
    # PoCL in the caller's thread, with kernels that are compiled once for all tests.
    POCL_DEVICES=basic POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl
    ASAN_OPTIONS=detect_leaks=1
    TALUS=$<TARGET_FILE:talus> TALUS_MPIEXEC=${MPIEXEC_EXECUTABLE})

# Every program gets it, by the library that it links.
add_library(leaks OBJECT EXCLUDE_FROM_ALL support/leaks.c)
target_link_libraries(leaks PRIVATE MPI::MPI_C)
if(TALUS_SANITIZE)
  set(IS_PROGRAM $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  foreach(library talus_core talus_library)
    target_sources(${library} INTERFACE $<BUILD_INTERFACE:$<${IS_PROGRAM}:$<TARGET_OBJECTS:leaks>>>)
  endforeach()
endif()

# The tests oversubscribe their cores, so they cannot share them.
if(TALUS_TESTS_SIDE_BY_SIDE)
  set(TEST_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/support/on_own_core.sh ${CMAKE_CURRENT_BINARY_DIR})
  set(ONE_AT_A_TIME OFF)
else()
  set(ONE_AT_A_TIME ON)
endif()

function(talus_test name label)
  add_test(NAME ${name} COMMAND ${TEST_LAUNCHER} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${MPI_TEST_ENVIRONMENT}" LABELS ${label}
                                          RUN_SERIAL ${ONE_AT_A_TIME} TIMEOUT 2400 SKIP_RETURN_CODE 77)
endfunction()

# A test is named after its file, whatever the folder.
file(GLOB UNIT_SOURCES CONFIGURE_DEPENDS */test_*.c)
foreach(source ${UNIT_SOURCES})
  get_filename_component(program ${source} NAME_WE)
  string(REPLACE test_ "" name ${program})
  add_executable(${program} ${source})
  target_include_directories(${program} PRIVATE support)
  target_link_libraries(${program} PRIVATE talus_core)
  if(name MATCHES "^collective_")
    foreach(ranks 1 3)
      talus_test(${name}_on_${ranks} unit ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${program}>
                 ${PROJECT_SOURCE_DIR}/configs/pressure.yaml)
    endforeach()
  else()
    talus_test(${name} unit $<TARGET_FILE:${program}>)
  endif()
endforeach()

# Programs that embed the library, for test_library.py.
file(GLOB HOST_SOURCES CONFIGURE_DEPENDS api/host/*.c)
add_executable(host ${HOST_SOURCES})
target_link_libraries(host PRIVATE talus::talus PkgConfig::PETSC m)

# The program with three more columns in each body, which test_columns.py builds for itself. That is quick: it is
# not optimised, and takes over the kernels, which know no bodies.
set(COLUMN_SOURCES ${CORE_SOURCES})
list(FILTER COLUMN_SOURCES EXCLUDE REGEX /kernels/)
list(TRANSFORM COLUMN_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(talus_with_columns EXCLUDE_FROM_ALL model/columns.c ${COLUMN_SOURCES} ${CLI_SOURCES}
                                  $<FILTER:$<TARGET_OBJECTS:talus_core>,INCLUDE,src/tiled/kernels/|device_source>)
set_target_properties(talus_with_columns PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(talus_with_columns PRIVATE -O0 -w -include ${CMAKE_CURRENT_SOURCE_DIR}/model/columns.h)
target_compile_definitions(talus_with_columns PRIVATE TALUS_BIN_TO_TOOLS="tools")
# Through a second target, an object library passes on its flags and libraries without its objects.
add_library(talus_flags INTERFACE)
target_link_libraries(talus_flags INTERFACE talus_core)
target_link_libraries(talus_with_columns PRIVATE talus_flags)

# A program that was written for each release, for test_releases.py.
file(GLOB RELEASES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/data/releases data/releases/*)
foreach(release ${RELEASES})
  add_executable(release_${release} data/releases/${release}/program.c)
  target_link_libraries(release_${release} PRIVATE talus::talus)
endforeach()

# fuzz/run.sh and the tests build these; this only gives the linter their flags.
file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS fuzz/*.c model/columns.c support/odd_node.c)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${FUZZ_SOURCES})
target_link_libraries(fuzz_targets PRIVATE talus_core)

# The first Python that has the modules, which need not be the first on the PATH.
set(TEST_MODULES "h5py, jsonschema, matplotlib, numpy, pytest, scipy, vtkmodules, yaml")
foreach(candidate $ENV{TALUS_PYTHON} python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import ${TEST_MODULES}"
                  RESULT_VARIABLE missing OUTPUT_QUIET ERROR_QUIET)
  if(NOT missing AND NOT TEST_PYTHON)
    set(TEST_PYTHON ${candidate})
  endif()
endforeach()
if(NOT TEST_PYTHON)
  message(STATUS "No Python has all of ${TEST_MODULES}: the tests that need a missing one will fail")
  set(TEST_PYTHON python3)
  if(DEFINED ENV{TALUS_PYTHON})
    set(TEST_PYTHON $ENV{TALUS_PYTHON})
  endif()
endif()

file(GLOB PROGRAM_TESTS CONFIGURE_DEPENDS */test_*.py)
foreach(script ${PROGRAM_TESTS})
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ "" name ${name})
  talus_test(${name} program ${TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${script})
endforeach()

if(TALUS_SANITIZE)
  # A driver's kernels are not sanitized, and its compiler leaks.
  set_tests_properties(device PROPERTIES DISABLED ON)
else()
  talus_test(physics_on_device program ${CMAKE_COMMAND} -E env TALUS_TEST_DEVICE=opencl TALUS_ONE_CASE=1
             ${TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/dynamics/test_physics.py)
endif()
