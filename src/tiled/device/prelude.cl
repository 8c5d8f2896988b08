/* What the shared sources need of C, in OpenCL's terms. The host defines the macros in launch.c, among them
 * the model's constants. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define GLOBAL __global

typedef uchar uint8_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
#define UINT64_C(value) value##UL
#define UINT32_MAX 0xffffffffU
#ifndef NULL
#define NULL 0
#endif

/* OpenCL's own treats zeros and NaN otherwise. */
#undef clamp
#define clamp clamp_as_on_host

#define real_sqrt sqrt
#define real_fma fma

#define OWN_LANE ((uint)get_local_id(0) % LANES)

/* A work-item has the sums of one lane, and as the first part they stay in registers. */
#define part_of(lane) 0

/* NVIDIA's compiler drops OpenCL's own. */
#ifdef __NV_CL_C_VERSION
#define prefetch_sector(at) asm volatile("prefetch.global.L2 [%0];" ::"l"(at))
#else
#define prefetch_sector(at) prefetch(at, 1)
#endif

/* The work-items of a block share it out. */
enum { SECTOR = 32 };
#define prefetch_in(array, block, block_bytes)                                     \
    for (uint at_ = OWN_LANE * SECTOR; at_ < (block_bytes); at_ += LANES * SECTOR) \
    prefetch_sector((__global const char *)(array) + (block) * (block_bytes) + at_)

#define FOR_LANES(block, lane, span) \
    for (size_t block = (span).first, lane = OWN_LANE; block < (span).end; block++)

/* Exact friction is also swept as the relaxed law, which sweep_tiles sees to. */
#define WITH_LAW(chosen, statement)               \
    {                                             \
        const FrictionLaw law = (FrictionLaw)LAW; \
        statement;                                \
    }
