/* OpenCL 1.2, loaded at run time, so that one binary serves with and without it. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>

#define OPENCL_FUNCTIONS(X)      \
    X(clGetPlatformIDs)          \
    X(clGetDeviceIDs)            \
    X(clGetDeviceInfo)           \
    X(clCreateContext)           \
    X(clCreateCommandQueue)      \
    X(clCreateBuffer)            \
    X(clCreateProgramWithSource) \
    X(clBuildProgram)            \
    X(clGetProgramBuildInfo)     \
    X(clCreateKernel)            \
    X(clSetKernelArg)            \
    X(clEnqueueNDRangeKernel)    \
    X(clEnqueueWriteBuffer)      \
    X(clEnqueueReadBuffer)       \
    X(clEnqueueFillBuffer)       \
    X(clFlush)                   \
    X(clFinish)                  \
    X(clReleaseKernel)           \
    X(clReleaseProgram)          \
    X(clReleaseMemObject)        \
    X(clReleaseCommandQueue)     \
    X(clReleaseContext)

#define OPENCL_MEMBER(name) __typeof__(name) *(name);
typedef struct OpenCl {
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
} OpenCl;

/* False if the machine has no such library. It stays loaded, as its drivers have threads. */
bool opencl_load(OpenCl *cl);
