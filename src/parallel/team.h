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
} Traffic;

enum { LONGEST_RECORD_WORDS = 32 };

typedef struct Team {
    MPI_Comm comm;
    int rank, size;
    MPI_Datatype tally_type, record_types[LONGEST_RECORD_WORDS + 1];
    MPI_Op tally_op;
    Traffic traffic;
} Team;

void team_open(Team *team, MPI_Comm comm);
void team_close(Team *team);

/* The type of a record of whole 8-byte words. Not collective. */
MPI_Datatype team_record_type(const Team *team, size_t bytes);

/* Sums wrap around, so they serve for hashes too. */
int64_t team_sum(Team *team, int64_t value);
void team_sum_each(Team *team, int64_t *values, size_t count);
int64_t team_sum_before(Team *team, int64_t value);
void team_max_each(Team *team, double *values, size_t count);
double team_max(Team *team, double value);
Bounds team_bounds(Team *team, Bounds own);
bool team_any(Team *team, bool condition);
void team_tally(Team *team, Tally *tallies, size_t count);

/* Gives every rank the bytes of rank 0. */
void team_share(Team *team, void *data, size_t bytes);

/* Gives every rank all ranks' records, in order of rank, and their count. The caller frees them. */
void *team_gather_all(Team *team, const void *records, size_t *count, size_t size);

/* Gives every rank the error of the lowest rank that has one. True if there is none. */
bool team_agree(Team *team, Error *error);

/* Where this rank's part begins, when `total` items are dealt out in even runs. Not collective. */
int64_t team_part_start(const Team *team, int64_t total, int rank);

/* Prints the error and ends the job, for failures after which the other ranks cannot be reached. */
_Noreturn void team_abort(const Team *team, const Error *error);
