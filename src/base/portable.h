/* For the sources that an OpenCL compiler takes too. tools/cmake/device_source.cmake lists them. They call no
   library, and mark each pointer into the large arrays as GLOBAL. */
#pragma once

#ifndef __OPENCL_C_VERSION__
#define GLOBAL
#endif

/* Unlike fmin and fmax, these compile to one instruction, and treat zeros as the vector kernels do. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high) {
    return lesser(greater(value, low), high);
}
