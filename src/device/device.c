#include "device/device.h"

#include "base/held_signals.h"

static void must(const Device *device, cl_int status, const char *what) {
    if (status == CL_SUCCESS)
        return;
    Error error = {0};
    (void)fail(&error, "talus",
               "the device %s could not %s, with OpenCL's error %d; resume from the last checkpoint, with "
               "--device cpu if that happens again",
               device->facts.name, what, status);
    comm_abort(device->comm, &error);
}

/* Moves them to the front, and returns how many. */
static size_t keep_usable(DeviceSurvey *survey, bool only_gpus) {
    size_t kept = 0;
    for (size_t i = 0; i < survey->count; i++)
        if (!survey->at[i].lack && (survey->at[i].is_gpu || !only_gpus))
            survey->at[kept++] = survey->at[i];
    return kept;
}

static bool choose(Device *device, MPI_Comm node, bool only_gpus, Error *error) {
    int rank = 0, ranks = 1;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &ranks);
    DeviceSurvey survey = devices_survey(&device->cl);
    size_t count = keep_usable(&survey, true);
    if (count == 0 && !only_gpus)
        count = keep_usable(&survey, false);
    if (count > 0)
        device->facts = survey.at[(size_t)rank * count / (size_t)ranks];
    array_free(&survey);
    return count > 0 || refuse(error, COMMAND_LINE,
                               "rank %d finds no usable %s; 'talus devices' lists what its node has. Install "
                               "the OpenCL driver, "
                               "or leave out --device",
                               device->comm->rank, only_gpus ? "GPU" : "OpenCL device");
}

static void connect(Device *device, Error *error) {
    cl_int status = CL_SUCCESS;
    HeldSignals held = signals_hold_handled();
    device->context = device->cl.clCreateContext(NULL, 1, &device->facts.id, NULL, NULL, &status);
    if (device->context)
        device->queue = device->cl.clCreateCommandQueue(device->context, device->facts.id, 0, &status);
    signals_release(&held);
    if (!device->queue)
        (void)fail(
            error, "talus",
            "rank %d cannot open the device %s, with OpenCL's error %d; see whether another process has it "
            "to itself",
            device->comm->rank, device->facts.name, status);
}

bool device_open(Device *device, Communicator *comm, bool only_gpus, const char *source, Error *error) {
    *device = (Device){.comm = comm, .source = source};
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(comm->mpi, MPI_COMM_TYPE_SHARED, comm->rank, MPI_INFO_NULL, &node);
    bool has_one = choose(device, node, only_gpus, error);
    crew_form(&device->crew, comm, node, device->facts.identity);
    MPI_Comm_free(&node);
    if (has_one && crew_is_led_here(&device->crew))
        connect(device, error);
    return comm_agree(comm, error);
}

static void unpin_commons(Device *device) {
    if (device->pinned_commons)
        device->cl.clReleaseMemObject(device->pinned_commons);
    device->pinned_commons = NULL;
}

static void release_program(const OpenCl *cl, DeviceProgram *program) {
    for (size_t i = 0; i < program->kernels.count; i++)
        cl->clReleaseKernel(program->kernels.at[i].kernel);
    array_free(&program->kernels);
    cl->clReleaseProgram(program->built);
}

void device_close(Device *device) {
    const OpenCl *cl = &device->cl;
    if (device->queue)
        cl->clFinish(device->queue);
    for (size_t i = 0; i < device->programs.count; i++)
        release_program(cl, &device->programs.at[i]);
    array_free(&device->programs);
    unpin_commons(device);
    if (device->heap)
        cl->clReleaseMemObject(device->heap);
    if (device->queue)
        cl->clReleaseCommandQueue(device->queue);
    if (device->context)
        cl->clReleaseContext(device->context);
    crew_disband(&device->crew);
}

/* Growing is slow, and a scene that is being poured grows in every step. */
static uint64_t with_room_to_grow(uint64_t bytes) {
    return bytes + bytes / 4;
}

static bool allocate_heap(Device *device, uint64_t size) {
    const OpenCl *cl = &device->cl;
    if (device->heap)
        cl->clReleaseMemObject(device->heap);
    cl_int status = CL_SUCCESS;
    device->heap = cl->clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &status);
    /* A driver may find the memory only when it is first used. */
    if (device->heap)
        status = cl->clEnqueueFillBuffer(device->queue, device->heap, &(char){0}, 1, 0, 1, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = cl->clFinish(device->queue);
    device->heap_size = status == CL_SUCCESS ? size : 0;
    return status == CL_SUCCESS;
}

/* Some drivers give larger blocks than they promise, so asking is the only test. */
static void grow_heap(Device *device, uint64_t bytes, Error *error) {
    if (!allocate_heap(device, with_room_to_grow(bytes)) && !allocate_heap(device, bytes))
        (void)fail(error, "talus",
                   "the device %s is too small: rank %d and those that share it need %.3g GB in one block. "
                   "It has %.3g GB, less what others hold, and promises blocks of %.3g GB; use more devices, "
                   "or --device cpu",
                   device->facts.name, device->comm->rank, 1e-9 * (double)bytes,
                   1e-9 * (double)device->facts.memory, 1e-9 * (double)device->facts.largest_block);
}

/* A driver pins the memory of a buffer that it is lent, and then copies from and to it several times as
   fast. The buffer has no other use, so it does not matter if that fails. */
static void grow_commons(Device *device, uint64_t bytes, Error *error) {
    Crew *crew = &device->crew;
    unpin_commons(device);
    if (commons_resize(&crew->commons, &crew->members, bytes, error) && crew_is_led_here(crew))
        device->pinned_commons =
            device->cl.clCreateBuffer(device->context, CL_MEM_USE_HOST_PTR, bytes, crew->commons.at, NULL);
}

bool device_reserve(Device *device, uint64_t heap_bytes, uint64_t commons_bytes, Error *error) {
    if (commons_bytes > device->crew.commons.size)
        grow_commons(device, with_room_to_grow(commons_bytes), error);
    if (error->status == TALUS_OK && crew_is_led_here(&device->crew) && heap_bytes > device->heap_size)
        grow_heap(device, heap_bytes, error);
    return comm_agree(device->comm, error);
}

static void print_build_log(const Device *device, cl_program program) {
    size_t size = 0;
    device->cl.clGetProgramBuildInfo(program, device->facts.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = memory_zeroed(size + 1, 1);
    device->cl.clGetProgramBuildInfo(program, device->facts.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fputs(log, stderr);
    free(log);
}

static cl_program build(Device *device, const char *options) {
    const OpenCl *cl = &device->cl;
    char all_options[2 * LONGEST_OPTIONS];
    snprintf(all_options, sizeof all_options, "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w %s",
             options);
    cl_int status = CL_SUCCESS;
    cl_program program = cl->clCreateProgramWithSource(device->context, 1, &device->source, NULL, &status);
    must(device, status, "take its program");
    HeldSignals held = signals_hold_handled();
    status = cl->clBuildProgram(program, 1, &device->facts.id, all_options, NULL, NULL);
    signals_release(&held);
    if (status != CL_SUCCESS)
        print_build_log(device, program);
    must(device, status, "build its program");
    return program;
}

static DeviceProgram *program_for(Device *device, const char *options) {
    for (size_t i = 0; i < device->programs.count; i++)
        if (strcmp(device->programs.at[i].options, options) == 0)
            return &device->programs.at[i];
    DeviceProgram program = {.built = build(device, options)};
    snprintf(program.options, sizeof program.options, "%s", options);
    DeviceProgram *kept = array_push(&device->programs);
    *kept = program;
    return kept;
}

cl_kernel device_kernel(Device *device, const char *name, const char *options) {
    DeviceProgram *program = program_for(device, options);
    for (size_t i = 0; i < program->kernels.count; i++)
        if (strcmp(program->kernels.at[i].name, name) == 0)
            return program->kernels.at[i].kernel;
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = device->cl.clCreateKernel(program->built, name, &status);
    must(device, status, "find a kernel");
    *array_push(&program->kernels) = (NamedKernel){name, kernel};
    return kernel;
}

void device_launch(Device *device, cl_kernel kernel, const void *job, size_t job_size, Grid grid) {
    const OpenCl *cl = &device->cl;
    const size_t items[] = {grid.groups * grid.group_size, grid.rows}, group[] = {grid.group_size, 1};
    must(device, cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &device->heap), "pass its memory");
    must(device, cl->clSetKernelArg(kernel, 1, job_size, job), "pass a job");
    must(device, cl->clEnqueueNDRangeKernel(device->queue, kernel, 2, NULL, items, group, 0, NULL, NULL),
         "launch a kernel");
    device->traffic.launches++;
}

void device_send(Device *device, uint64_t to, const void *data, size_t bytes) {
    if (bytes == 0)
        return;
    must(device,
         device->cl.clEnqueueWriteBuffer(device->queue, device->heap, CL_FALSE, to, bytes, data, 0, NULL,
                                         NULL),
         "take data");
    device->traffic.transfers++;
    device->traffic.bytes_sent += (int64_t)bytes;
}

static void read_heap(Device *device, cl_bool waits, void *data, uint64_t from, size_t bytes) {
    must(device,
         device->cl.clEnqueueReadBuffer(device->queue, device->heap, waits, from, bytes, data, 0, NULL, NULL),
         "finish its work");
    device->traffic.transfers++;
    device->traffic.bytes_received += (int64_t)bytes;
}

void device_fetch(Device *device, void *data, uint64_t from, size_t bytes) {
    if (bytes > 0)
        read_heap(device, CL_FALSE, data, from, bytes);
}

void device_finish(Device *device) {
    must(device, device->cl.clFinish(device->queue), "finish its work");
}

void device_receive(Device *device, void *data, uint64_t from, size_t bytes) {
    if (bytes > 0)
        read_heap(device, CL_TRUE, data, from, bytes);
    else
        device_finish(device);
}

void device_flush(Device *device) {
    must(device, device->cl.clFlush(device->queue), "start its work");
}
