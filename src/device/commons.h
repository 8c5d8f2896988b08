/* Memory that all the ranks of a communicator on one node see. MPI's shared windows would serve, but the
   one-sided components that many sites choose have none, and their failure cannot be agreed on. */
#pragma once

#include "parallel/communicator.h"

typedef struct Commons {
    char *at; /* on a page */
    uint64_t size;
} Commons;

/* Collective, but it may fail on some ranks only. What the memory held is lost. */
bool commons_resize(Commons *commons, Communicator *comm, uint64_t bytes, Error *error);

/* Collective. Afterwards each rank sees what the others have written there before. */
void commons_meet(Communicator *comm);

void commons_free(Commons *commons);
