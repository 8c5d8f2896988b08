/* The OpenCL devices of this node. Nothing here is collective. */
#pragma once

#include <stdio.h>

#include "base/memory.h"
#include "device/opencl.h"

typedef struct DeviceFacts {
    cl_device_id id;
    char name[256]; /* with nothing that JSON would have to escape */
    bool is_gpu;
    uint64_t memory, largest_block, group_memory;
    uint64_t identity; /* tells it from the node's others, even if each rank is shown only one */
    const char *lack;  /* what keeps it from giving the processor's bits, or null */
} DeviceFacts;

typedef ARRAY(DeviceFacts) DeviceSurvey;

/* Loads `cl`. Without OpenCL, the list is empty. */
DeviceSurvey devices_survey(OpenCl *cl);

/* For `talus devices`. */
void devices_write(FILE *out);
