/* Starts the kernels of a problem on a device, over all the parts of its crew. */
#pragma once

#include "tiled/device/mirror.h"

static inline Backend *backend_of(const Problem *problem) {
    return problem->source;
}

/* With all that does not depend on the launch. */
Job job_of(const Problem *problem);

/* A work-group, or a work-item, for each of so many things in every part. That is the count of the part that
   has most. The variant is the one that the kernel names. */
void launch_groups(const Problem *problem, const char *kernel, int variant, const Job *job, size_t count);
void launch_items(const Problem *problem, const char *kernel, int variant, const Job *job, size_t count);

/* The same for things that belong to no part. */
void launch_crew_items(const Problem *problem, const char *kernel, int variant, const Job *job, size_t count);

/* Within the heap, in whole pairs of words. A null `from` gives zeros. */
void launch_copy(const Problem *problem, HeapPlace to, HeapPlace from, size_t bytes);

/* Collective among the leaders. Adds up the job's terms and, after those, so many movers' velocities, into
   the system's tallies. */
const Tally *launch_tallies(const Problem *problem, const Job *job, size_t movers);
