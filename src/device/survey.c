#include "device/survey.h"

#include <CL/cl_ext.h>

#include "base/hash.h"
#include "base/held_signals.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

#define ASK(cl, id, what, answer) (cl)->clGetDeviceInfo(id, what, sizeof(answer), &(answer), NULL)

static const char *lack_of(const OpenCl *cl, cl_device_id id) {
    const cl_device_fp_config exact = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    cl_device_fp_config single = 0, twice = 0;
    cl_uint address_bits = 0;
    cl_bool little_endian = CL_FALSE, compiles = CL_FALSE;
    ASK(cl, id, CL_DEVICE_SINGLE_FP_CONFIG, single);
    ASK(cl, id, CL_DEVICE_DOUBLE_FP_CONFIG, twice);
    ASK(cl, id, CL_DEVICE_ADDRESS_BITS, address_bits);
    ASK(cl, id, CL_DEVICE_ENDIAN_LITTLE, little_endian);
    ASK(cl, id, CL_DEVICE_COMPILER_AVAILABLE, compiles);
    return (twice & exact) != exact                          ? "double precision"
           : (single & exact) != exact                       ? "subnormal numbers in single precision"
           : !(single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) ? "correctly rounded division and square root"
           : address_bits != 64 || !little_endian            ? "little-endian addresses of 64 bits"
           : !compiles                                       ? "a compiler"
                                                             : NULL;
}

/* Each vendor answers at least one of these, and leaves the rest as they are. */
static uint64_t identity_of(const OpenCl *cl, cl_device_id id, size_t place_in_list) {
    uint64_t marks[3][4] = {0};
    ASK(cl, id, CL_DEVICE_UUID_KHR, marks[0]);
    ASK(cl, id, CL_DEVICE_PCI_BUS_INFO_KHR, marks[1]);
    ASK(cl, id, CL_DEVICE_TOPOLOGY_AMD, marks[2]);
    return hash_words(place_in_list, marks, sizeof marks / sizeof(uint64_t));
}

static DeviceFacts facts_of(const OpenCl *cl, cl_device_id id, size_t place_in_list) {
    DeviceFacts facts = {id, "unnamed", .identity = identity_of(cl, id, place_in_list),
                         .lack = lack_of(cl, id)};
    cl_device_type type = 0;
    ASK(cl, id, CL_DEVICE_TYPE, type);
    ASK(cl, id, CL_DEVICE_NAME, facts.name);
    ASK(cl, id, CL_DEVICE_GLOBAL_MEM_SIZE, facts.memory);
    ASK(cl, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, facts.largest_block);
    ASK(cl, id, CL_DEVICE_LOCAL_MEM_SIZE, facts.group_memory);
    facts.is_gpu = type & CL_DEVICE_TYPE_GPU;
    for (char *letter = facts.name; *letter; letter++)
        if (*letter < ' ' || *letter > '~' || *letter == '"' || *letter == '\\')
            *letter = ' ';
    return facts;
}

DeviceSurvey devices_survey(OpenCl *cl) {
    DeviceSurvey survey = {0};
    HeldSignals held = signals_hold_handled();
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (!opencl_load(cl) || cl->clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint count = 0;
        if (cl->clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) != CL_SUCCESS)
            continue;
        for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
            DeviceFacts facts = facts_of(cl, ids[i], survey.count);
            *array_push(&survey) = facts;
        }
    }
    signals_release(&held);
    return survey;
}

void devices_write(FILE *out) {
    OpenCl cl;
    DeviceSurvey survey = devices_survey(&cl);
    fputs("cpu          the processor, without OpenCL\n", out);
    for (size_t i = 0; i < survey.count; i++) {
        const DeviceFacts *facts = &survey.at[i];
        if (facts->lack)
            fprintf(out, "unusable     %s, which lacks %s\n", facts->name, facts->lack);
        else
            fprintf(out, "%-12s %s, with %.1f GB, of which one block may take %.1f\n",
                    facts->is_gpu ? "gpu, opencl" : "opencl", facts->name, 1e-9 * (double)facts->memory,
                    1e-9 * (double)facts->largest_block);
    }
    array_free(&survey);
}
