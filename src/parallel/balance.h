/* Keeps the work even across the ranks. Both functions are collective, and only change the directory: the
   tiles move at the next migration. */
#pragma once

#include "parallel/domain.h"

/* Partitions without regard to the present owners. */
void balance_afresh(Domain *domain, double max_imbalance);

/* Gives tiles new owners if the busiest rank has more than `max_imbalance` times the mean work. */
bool balance_if_needed(Domain *domain, double max_imbalance);
