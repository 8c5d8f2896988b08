/* Starts the kernels of a problem on a device, over all the parts of its crew. */
#pragma once

#include "tiled/device/mirror.h"

static inline Backend *backend_of(const Problem *problem) {
    return problem->source;
}

/* With all that does not depend on the launch. */
Job job_of(const Problem *problem);

/* What a kernel is compiled for. Each variant takes seconds to build, so none is made that need not be. */
typedef enum Variant { FOR_ANY, FOR_PRECISION, FOR_LAW } Variant;

/* The counts are those of the part that has most. This has a work-group for each tile. */
void launch_tiles(const Problem *problem, const char *kernel, const Job *job, size_t count);

void launch_groups(const Problem *problem, const char *kernel, Variant variant, const Job *job, size_t count,
                   size_t group_size);

/* With a work-item for each of `count` things. */
void launch_items(const Problem *problem, const char *kernel, Variant variant, const Job *job, size_t count);

/* The same for the job's `count` of things that belong to no part. */
void launch_crew_items(const Problem *problem, const char *kernel, const Job *job, size_t items_each);

/* Of work-groups that take any items. */
size_t plain_group_size(const Problem *problem);

/* Collective among the leaders. Adds up the job's terms and, after those, so many movers' velocities, into
   the system's tallies. */
const Tally *launch_tallies(const Problem *problem, const Job *job, size_t movers);
