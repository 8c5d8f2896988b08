/* What the shared sources need of C, in OpenCL's terms. The host defines TILE_GROUP, LAW, SINGLE and the
 * model's constants. */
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

#define prefetch_in(array, block, block_bytes) (void)0

#define OWN_LANE (get_local_id(0) % LANES)
#define FOR_LANES(block, lane, span) \
    for (size_t block = (span).first, lane = OWN_LANE; block < (span).end; block++)

/* Exact friction is also swept as the relaxed law, which sweep_tiles sees to. */
#define WITH_LAW(chosen, statement)               \
    {                                             \
        const FrictionLaw law = (FrictionLaw)LAW; \
        statement;                                \
    }
