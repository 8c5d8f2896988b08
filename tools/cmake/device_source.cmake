# The program of an OpenCL device is these files, one after the other, as a string in the library. All but those in
# tiled/device/ are the very sources of the processor's solve.
set(DEVICE_FILES
    tiled/device/prelude.cl
    base/portable.h base/tally_digits.h base/tally_digits.c base/skyline.h base/skyline.c
    model/friction_law.h problem/vector.h
    tiled/blocks.h tiled/sums.h tiled/lane_rules.h
    tiled/joint_blocks.h tiled/joint_blocks.c tiled/joint_sweep.h tiled/joint_sweep.c
    tiled/device/job.h
    tiled/kernels/template.h tiled/kernels/scalar.h tiled/device/slots.cl tiled/kernels/lanes.h
    tiled/kernels/sections.h tiled/kernels/cell.h tiled/kernels/lookout.h tiled/kernels/jacobian.h
    tiled/kernels/update.h tiled/kernels/update_begin.h tiled/kernels/torques.h tiled/kernels/progress.h
    tiled/kernels/vectors.h tiled/kernels/dispatch.h
    tiled/device/view.cl tiled/device/tile_sums.cl tiled/device/passes.cl tiled/device/mechanisms.cl
    tiled/device/copies.cl tiled/device/vectors.cl tiled/device/stand_in.cl
    tiled/device/span_sums.cl tiled/device/tallies.cl)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(DEVICE_SOURCE ${PROJECT_BINARY_DIR}/device_source.c)
  list(TRANSFORM DEVICE_FILES PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_custom_command(OUTPUT ${DEVICE_SOURCE} DEPENDS ${DEVICE_FILES} ${CMAKE_CURRENT_LIST_FILE}
                     COMMAND ${CMAKE_COMMAND} -DFROM=${PROJECT_SOURCE_DIR}/src -DTO=${DEVICE_SOURCE}
                             -P ${CMAKE_CURRENT_LIST_FILE} VERBATIM)
  return()
endif()

foreach(name ${DEVICE_FILES})
  file(READ ${FROM}/${name} text)
  if(text MATCHES "__VA_ARGS__")
    message(FATAL_ERROR "${name} has a variadic macro, which PoCL takes, but not OpenCL 1.2 or NVIDIA's driver")
  endif()
  string(REGEX REPLACE "#(include|pragma once)[^\n]*" "" text "${text}")
  string(APPEND program "#line 1 \"${name}\"\n${text}")
endforeach()
string(HEX "${program}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${TO} "const char device_source[] = {${bytes}0};\n")
