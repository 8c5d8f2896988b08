/* Keeps the work even across the ranks. Both functions are collective, and only change the directory: the
   tiles move at the next migration. */
#pragma once

#include "parallel/domain.h"

/* What this job's last attempts have gained. It is the same on every rank, and no result depends on it. */
typedef struct Balancing {
    double imbalance; /* before the last attempt, or 0 if the work has been even since */
    int64_t patience, looks_waited;
} Balancing;

/* Partitions without regard to the present owners. */
void balance_afresh(Domain *domain, double max_imbalance);

/* Gives tiles new owners if the busiest rank has more than `max_imbalance` times the mean work. */
bool balance_if_needed(Balancing *self, Domain *domain, double max_imbalance);
