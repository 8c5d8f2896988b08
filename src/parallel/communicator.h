/* The ranks that share a simulation, and the few reductions that they need. Every function is collective. */
#pragma once

#include <petscsys.h>

#include "base/error.h"
#include "base/tally.h"
#include "base/vec3.h"

/* A failure inside PETSc is a bug or a broken machine, and may strike one rank only, so it ends the job. */
#define PETSC_MUST(call) PetscCallAbort(PETSC_COMM_SELF, call)

/* What this rank has sent. */
typedef struct Traffic {
    int64_t messages, bytes, reductions;
    int64_t reduced_bytes; /* that it has put into those all-reduces */
} Traffic;

enum { LONGEST_RECORD_WORDS = 32 };

typedef struct Rider {
    Tally *tallies;
    size_t count;
} Rider;

enum { MOST_RIDERS = 8 };

typedef struct Communicator {
    MPI_Comm mpi;
    int rank, size;
    MPI_Datatype record_types[LONGEST_RECORD_WORDS + 1];
    MPI_Op tally_op;
    Traffic traffic;
    Rider riders[MOST_RIDERS];
    size_t rider_count;
    uint64_t searches_for_senders;
} Communicator;

void comm_open(Communicator *comm, MPI_Comm ranks);
void comm_close(Communicator *comm);

/* The type of a record of whole 8-byte words. Not collective. */
MPI_Datatype comm_record_type(const Communicator *comm, size_t bytes);

/* Sums wrap around, so they serve for hashes too. */
int64_t comm_sum(Communicator *comm, int64_t value);
void comm_sum_each(Communicator *comm, int64_t *values, size_t count);
int64_t comm_sum_before(Communicator *comm, int64_t value);
void comm_max_each(Communicator *comm, double *values, size_t count);
double comm_max(Communicator *comm, double value);
Bounds comm_bounds(Communicator *comm, Bounds own);
bool comm_any(Communicator *comm, bool condition);
void comm_tally(Communicator *comm, Tally *tallies, size_t count);

/* For whole words of which one rank has each, while the others have zeros: gives every rank them all. */
void comm_merge(Communicator *comm, void *words, size_t bytes);

/* As comm_tally, but as part of the next one, which spares an all-reduce. They must last until then. */
void comm_tally_later(Communicator *comm, Tally *tallies, size_t count);

/* Reduces those now, if any wait. */
void comm_tally_riders(Communicator *comm);

/* As comm_tally, while other work goes on. The tallies must be left alone until the wait is over. */
MPI_Request comm_tally_begin(Communicator *comm, Tally *tallies, size_t count);
void comm_wait(MPI_Request *request);

/* Not collective. */
static inline void comm_count_message(Communicator *comm, int to, size_t bytes) {
    comm->traffic.messages += to != comm->rank;
    comm->traffic.bytes += to != comm->rank ? (int64_t)bytes : 0;
}

static inline void traffic_add_since(Traffic *total, Traffic before, const Communicator *comm) {
    total->messages += comm->traffic.messages - before.messages;
    total->bytes += comm->traffic.bytes - before.bytes;
    total->reduced_bytes += comm->traffic.reduced_bytes - before.reduced_bytes;
    total->reductions += comm->traffic.reductions - before.reductions;
}

/* Gives every rank the bytes of rank 0. */
void comm_share(Communicator *comm, void *data, size_t bytes);

/* Gives every rank all ranks' records, in order of rank, and their count. The caller frees them. */
void *comm_gather_all(Communicator *comm, const void *records, size_t *count, size_t size);

/* The same for rank 0 alone. The others get none, and do not wait. */
void *comm_gather(Communicator *comm, const void *records, size_t *count, size_t size);

/* Gives every rank the error of the lowest rank that has one. True if there is none. */
bool comm_agree(Communicator *comm, Error *error);

/* Where this rank's part begins, when `total` items are dealt out in even runs. Not collective. */
int64_t comm_part_start(const Communicator *comm, int64_t total, int rank);

/* Prints the error and ends the job, for failures after which the other ranks cannot be reached. */
_Noreturn void comm_abort(const Communicator *comm, const Error *error);
