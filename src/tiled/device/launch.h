/* Starts the kernels of a problem on a device. */
#pragma once

#include "tiled/device/mirror.h"

/* With all that does not depend on the launch. */
Job job_of(const Problem *problem);

/* What a kernel is compiled for. Each variant takes seconds to build, so none is made that need not be. */
typedef enum Variant { FOR_ANY, FOR_PRECISION, FOR_LAW } Variant;

size_t tile_group_size(const Problem *problem);

void launch_groups(const Problem *problem, const char *kernel, Variant variant, const Job *job, size_t groups,
                   size_t group_size);

/* With a work-item for each of `count` things. */
void launch_items(const Problem *problem, const char *kernel, Variant variant, Job job, size_t count);

/* Collective. Adds up the job's terms and, after those, so many movers' velocities, into the system's
 * tallies. */
const Tally *launch_tallies(const Problem *problem, const Job *job, size_t movers);
