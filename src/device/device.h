/* A crew's OpenCL device, with one queue and one block of memory, the heap. Places in that are offsets in
   bytes. A call that the driver refuses ends the job, since it may strike one rank in the midst of a solve.
 */
#pragma once

#include "device/crew.h"
#include "device/survey.h"

typedef struct DeviceTraffic {
    int64_t launches, transfers, bytes_sent, bytes_received;
} DeviceTraffic;

enum { LONGEST_OPTIONS = 192 };

typedef struct NamedKernel {
    const char *name;
    cl_kernel kernel;
} NamedKernel;

typedef struct DeviceProgram {
    char options[LONGEST_OPTIONS];
    cl_program built;
    ARRAY(NamedKernel) kernels; /* those that have been asked for */
} DeviceProgram;

typedef struct Device {
    OpenCl cl;
    Communicator *comm;
    DeviceFacts facts;
    Crew crew;

    /* Only the leader has the rest. */
    cl_context context;
    cl_command_queue queue;
    cl_mem heap, pinned_commons;
    uint64_t heap_size;
    const char *source;
    ARRAY(DeviceProgram) programs;
    DeviceTraffic traffic;
} Device;

/* These three are collective. A node's ranks are dealt out to its GPUs in even runs, or to its other devices
   if it has none. Close it whether or not this succeeds. */
bool device_open(Device *device, Communicator *comm, bool only_gpus, const char *source, Error *error);
void device_close(Device *device);

/* What the heap and the crew's commons held may be lost. */
bool device_reserve(Device *device, uint64_t heap_bytes, uint64_t commons_bytes, Error *error);

/* The rest are for the leader. */

/* Builds it on first use. The name must last as long as the device. */
cl_kernel device_kernel(Device *device, const char *name, const char *options);

/* So many work-groups of so many items, in each row. */
typedef struct Grid {
    size_t groups, group_size, rows;
} Grid;

/* Every kernel takes the heap, and a struct. */
void device_launch(Device *device, cl_kernel kernel, const void *job, size_t job_size, Grid grid);

/* The data must be left alone until the next wait. */
void device_send(Device *device, uint64_t to, const void *data, size_t bytes);
void device_fetch(Device *device, void *data, uint64_t from, size_t bytes);

/* These two wait for all that is queued. */
void device_finish(Device *device);
void device_receive(Device *device, void *data, uint64_t from, size_t bytes);

/* Sets the queued work going, so that it runs while the host does something else. */
void device_flush(Device *device);
