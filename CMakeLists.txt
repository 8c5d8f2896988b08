cmake_minimum_required(VERSION 3.20)
file(STRINGS include/talus/version.h VERSION_LINE REGEX "define TALUS_VERSION ")
string(REGEX MATCH "[0-9.]+" TALUS_VERSION "${VERSION_LINE}")
project(talus VERSION ${TALUS_VERSION} LANGUAGES C
        DESCRIPTION "Rigid bodies with exact frictional contact, on any number of MPI ranks")

option(TALUS_WERROR "Treat warnings as errors" OFF)
option(TALUS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TALUS_TESTS_SIDE_BY_SIDE "Give each test one core, so that ctest can run several at once" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(MPI REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET PETSc>=3.18)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET qhull_r)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
# The library itself is loaded when a run asks for a device.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

# Multiply-adds that the compiler chose to fuse would make the last bits depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
# These two let branches in a loop become vector instructions, and change no result. No threads are used.
add_compile_options(-fopenmp-simd -fno-trapping-math)
add_compile_definitions(_XOPEN_SOURCE=700)
if(TALUS_WERROR)
  add_compile_options(-Werror)
endif()
if(TALUS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
list(FILTER CORE_SOURCES EXCLUDE REGEX "^src/cli/")
# Ask the compiler, as kernels.c does. Other processors get the plain kernel alone.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" TALUS_X86_64)
if(TALUS_X86_64)
  # Under a user's -march, GCC 12 fuses the products of quaternions although contraction is off.
  add_compile_options(-mno-fma -mno-fma4 -mno-avx512f)
  set_source_files_properties(src/tiled/kernels/avx2.c src/tiled/kernels/avx2_single.c
                              PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(src/tiled/kernels/avx512.c src/tiled/kernels/avx512_single.c
                              PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512vl;-mfma")
else()
  list(FILTER CORE_SOURCES EXCLUDE REGEX "/avx")
endif()

# The kernels unroll their own loops. At -O3 they take several times as long to compile.
file(GLOB KERNEL_SOURCES RELATIVE ${PROJECT_SOURCE_DIR} src/tiled/kernels/*.c)
set_property(SOURCE ${KERNEL_SOURCES} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2;-ftree-vectorize>")

include(tools/cmake/device_source.cmake)

# Compiled once, for the library and for the unit tests. Hidden symbols are called directly, as in a program.
add_library(talus_core OBJECT ${CORE_SOURCES} ${DEVICE_SOURCE})
set_target_properties(talus_core PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(talus_core PUBLIC include src)
target_include_directories(talus_core SYSTEM PUBLIC ${METIS_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
target_link_libraries(talus_core PUBLIC ${METIS_LIBRARY} HDF5::HDF5 PkgConfig::PETSC PkgConfig::YAML ZLIB::ZLIB
                                        PkgConfig::GLIB PkgConfig::QHULL MPI::MPI_C m rt ${CMAKE_DL_LIBS})

# Before version 1, a new minor version may change the API.
add_library(talus_library SHARED)
add_library(talus::talus ALIAS talus_library)
set_target_properties(talus_library PROPERTIES OUTPUT_NAME talus EXPORT_NAME talus VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(talus_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/tools/cmake/exports.map)
# Its users get the very MPI that it was built with, whatever their language.
target_link_libraries(talus_library PRIVATE talus_core INTERFACE ${MPI_C_LIBRARIES})
# As flags, because CMake will not export an include folder that lies in the source, as a conda environment may.
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE MPI_INCLUDE_FLAGS)
target_compile_options(talus_library INTERFACE ${MPI_INCLUDE_FLAGS})
target_include_directories(talus_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
add_executable(talus ${CLI_SOURCES})
target_include_directories(talus PRIVATE src)
target_link_libraries(talus PRIVATE talus::talus m)

include(tools/cmake/install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(docs/examples examples)
  add_subdirectory(mpi_tests)
endif()
