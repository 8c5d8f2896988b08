/* A rank's OpenCL device, with one queue and one block of memory, the heap. Places in that are offsets in
   bytes. A call that the driver refuses ends the job, since it may strike one rank in the midst of a solve.
 */
#pragma once

#include "device/survey.h"
#include "parallel/communicator.h"

typedef struct DeviceTraffic {
    int64_t launches, transfers, bytes_sent, bytes_received;
} DeviceTraffic;

/* A kernel, or with no name the program that has it. */
typedef struct DeviceCode {
    const char *name;
    char options[128];
    cl_program program;
    cl_kernel kernel;
} DeviceCode;

typedef struct Device {
    OpenCl cl;
    Communicator *comm;
    DeviceFacts facts;
    cl_context context;
    cl_command_queue queue;
    cl_mem heap;
    uint64_t heap_size;
    const char *source;
    ARRAY(DeviceCode) codes;
    DeviceTraffic traffic;
} Device;

/* Collective. The ranks of a node take its devices in turn, and its GPUs if it has any. Close it whether or
   not this succeeds. */
bool device_open(Device *device, Communicator *comm, bool only_gpus, const char *source, Error *error);
void device_close(Device *device);

/* What the heap held may be lost. */
bool device_reserve(Device *device, uint64_t bytes, Error *error);

/* Builds it on first use. The name must last as long as the device. */
cl_kernel device_kernel(Device *device, const char *name, const char *options);

/* Every kernel takes the heap, and a struct. */
void device_launch(Device *device, cl_kernel kernel, const void *job, size_t job_size, size_t groups,
                   size_t group_size);

/* The data must stay as they are until something has been received. */
void device_send(Device *device, uint64_t to, const void *data, size_t bytes);

/* Waits for all that is queued. */
void device_receive(Device *device, void *data, uint64_t from, size_t bytes);

void device_copy(Device *device, uint64_t to, uint64_t from, size_t bytes);
void device_clear(Device *device, uint64_t at, size_t bytes);

/* Sets the queued work going, so that it runs while the host does something else. */
void device_flush(Device *device);
