# What `cmake --install` gives, and the packages that CPack makes of it. An installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET talus APPEND PROPERTY INSTALL_RPATH $ORIGIN/${BIN_TO_LIB})
# A cluster's PETSc and HDF5 lie outside the system's folders.
set_target_properties(talus talus_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS talus)
install(TARGETS talus_library EXPORT talus INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/talus TYPE INCLUDE)

set(SHARE ${CMAKE_INSTALL_DATADIR}/talus)
# `talus report` starts one of the tools.
file(RELATIVE_PATH BIN_TO_TOOLS ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/talus/tools)
target_compile_definitions(talus PRIVATE TALUS_BIN_TO_TOOLS="${BIN_TO_TOOLS}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools ${PROJECT_BINARY_DIR}/tools SYMBOLIC)
install(DIRECTORY configs jobscripts DESTINATION ${SHARE} USE_SOURCE_PERMISSIONS PATTERN *.run EXCLUDE)
install(DIRECTORY tools DESTINATION ${SHARE} USE_SOURCE_PERMISSIONS
        FILES_MATCHING PATTERN *.py PATTERN cmake EXCLUDE PATTERN __pycache__ EXCLUDE REGEX tools/talus$ EXCLUDE)

set(TALUS_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes, from the prefix")
install(DIRECTORY python/talus DESTINATION ${TALUS_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
# The link is relative, so that it moves with the tree.
function(install_link folder name target)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from)
  cmake_path(ABSOLUTE_PATH target BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH way ${from} ${target})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  file(CREATE_LINK ${way} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${folder})
endfunction()
install_link(${TALUS_PYTHON_DIR}/talus libtalus.so ${CMAKE_INSTALL_LIBDIR}/libtalus.so)
install_link(${SHARE}/tools talus ${TALUS_PYTHON_DIR}/talus)

install(FILES docs/scene.schema.json DESTINATION ${SHARE})
install(FILES docs/talus.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md LICENSE CITATION.cff TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN talus.1 EXCLUDE)

set(PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/talus)
install(EXPORT talus NAMESPACE talus:: FILE talus-config.cmake DESTINATION ${PACKAGE_DIR})
write_basic_package_version_file(talus-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/talus-config-version.cmake DESTINATION ${PACKAGE_DIR})

file(RELATIVE_PATH LIB_TO_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN MPI_INCLUDE_FLAGS " " MPI_FLAGS)
list(JOIN MPI_C_LIBRARIES " " MPI_LIBRARY_FLAGS)
# Or a program would load the system's MPI, beside a PETSc that was built for another.
foreach(library ${MPI_C_LIBRARIES})
  cmake_path(GET library PARENT_PATH folder)
  string(APPEND MPI_LIBRARY_FLAGS " -Wl,-rpath,${folder}")
endforeach()
configure_file(tools/cmake/talus.pc.in talus.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/talus.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
# Debian's format needs a contact. Whoever hands the package out should give their own.
set(CPACK_PACKAGE_CONTACT "The builder of this package" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION "The program, the C library and its headers, the Python package, scenes, job scripts and tools.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libopenmpi-dev, python3-numpy, python3-scipy, python3-h5py, python3-yaml, python3-tqdm, python3-matplotlib, \
python3-vtk9, xvfb, xauth, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, paraview, python3-mpi4py, opencl-icd")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME talus-${PROJECT_VERSION})
# As .gitignore has them. The patterns see whole paths, so each begins with the source's.
string(REGEX REPLACE "[][+*?.()^$|]" "\\\\\\0" SOURCE_PATTERN "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES [[/\.git(/|$)]] [[/build[^/]*/]] [[/.*\.run/]] [[/.*__pycache__/]]
                              [[/\.[a-z]*_cache/]] [[/slurm-.*\.out$]] [[/_CPack_Packages/]]
                              [[/talus[-_].*\.(deb|tar\.gz)$]])
list(TRANSFORM CPACK_SOURCE_IGNORE_FILES PREPEND "^${SOURCE_PATTERN}")
include(CPack)
