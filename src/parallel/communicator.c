#include "parallel/communicator.h"

#include <assert.h>

#include "base/memory.h"

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
static void merge_tallies(void *in, void *in_out, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        tally_merge((Tally *)in_out + i, (const Tally *)in + i);
}

void comm_open(Communicator *comm, MPI_Comm ranks) {
    *comm = (Communicator){0};
    MPI_Comm_dup(ranks, &comm->mpi);
    /* No result of an MPI call is looked at, whatever the program does with its own. */
    MPI_Comm_set_errhandler(comm->mpi, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks, &comm->rank);
    MPI_Comm_size(ranks, &comm->size);
    for (int words = 1; words <= LONGEST_RECORD_WORDS; words++) {
        MPI_Type_contiguous(words, MPI_DOUBLE, &comm->record_types[words]);
        MPI_Type_commit(&comm->record_types[words]);
    }
    MPI_Op_create(merge_tallies, 1, &comm->tally_op);
}

void comm_close(Communicator *comm) {
    MPI_Op_free(&comm->tally_op);
    for (int words = 1; words <= LONGEST_RECORD_WORDS; words++)
        MPI_Type_free(&comm->record_types[words]);
    MPI_Comm_free(&comm->mpi);
}

MPI_Datatype comm_record_type(const Communicator *comm, size_t bytes) {
    assert(bytes > 0 && bytes % sizeof(double) == 0 && bytes / sizeof(double) <= LONGEST_RECORD_WORDS);
    return comm->record_types[bytes / sizeof(double)];
}

static void count_reduction(Communicator *comm, size_t count, MPI_Datatype type) {
    int size = 0;
    MPI_Type_size(type, &size);
    comm->traffic.reductions++;
    comm->traffic.reduced_bytes += (int64_t)count * size;
}

static void reduce(Communicator *comm, void *values, size_t count, MPI_Datatype type, MPI_Op op) {
    assert(count <= INT32_MAX);
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, type, op, comm->mpi);
    count_reduction(comm, count, type);
}

void comm_sum_each(Communicator *comm, int64_t *values, size_t count) {
    reduce(comm, values, count, MPI_UINT64_T, MPI_SUM);
}

/* A sum of integers carries their bits. */
void comm_merge(Communicator *comm, void *words, size_t bytes) {
    assert(bytes % sizeof(int64_t) == 0);
    reduce(comm, words, bytes / sizeof(int64_t), MPI_UINT64_T, MPI_SUM);
}

int64_t comm_sum(Communicator *comm, int64_t value) {
    comm_sum_each(comm, &value, 1);
    return value;
}

int64_t comm_sum_before(Communicator *comm, int64_t value) {
    int64_t inclusive = 0;
    MPI_Scan(&value, &inclusive, 1, MPI_INT64_T, MPI_SUM, comm->mpi);
    return inclusive - value;
}

void comm_max_each(Communicator *comm, double *values, size_t count) {
    reduce(comm, values, count, MPI_DOUBLE, MPI_MAX);
}

double comm_max(Communicator *comm, double value) {
    comm_max_each(comm, &value, 1);
    return value;
}

Bounds comm_bounds(Communicator *comm, Bounds own) {
    double limits[] = {-own.low.x, -own.low.y, -own.low.z, own.high.x, own.high.y, own.high.z};
    comm_max_each(comm, limits, COUNT_OF(limits));
    return (Bounds){{-limits[0], -limits[1], -limits[2]}, {limits[3], limits[4], limits[5]}};
}

bool comm_any(Communicator *comm, bool condition) {
    return comm_sum(comm, condition) > 0;
}

void comm_tally_later(Communicator *comm, Tally *tallies, size_t count) {
    assert(comm->rider_count < MOST_RIDERS);
    comm->riders[comm->rider_count++] = (Rider){tallies, count};
}

void comm_tally_riders(Communicator *comm) {
    if (comm->rider_count == 0)
        return;
    size_t total = 0;
    for (size_t i = 0; i < comm->rider_count; i++)
        total += comm->riders[i].count;
    Tally *all = memory_zeroed(total, sizeof(Tally)), *next = all;
    for (size_t i = 0; i < comm->rider_count; next += comm->riders[i++].count)
        memcpy(next, comm->riders[i].tallies, comm->riders[i].count * sizeof(Tally));
    reduce(comm, all, total, comm_record_type(comm, sizeof(Tally)), comm->tally_op);
    next = all;
    for (size_t i = 0; i < comm->rider_count; next += comm->riders[i++].count)
        memcpy(comm->riders[i].tallies, next, comm->riders[i].count * sizeof(Tally));
    comm->rider_count = 0;
    free(all);
}

void comm_tally(Communicator *comm, Tally *tallies, size_t count) {
    if (comm->rider_count == 0) {
        reduce(comm, tallies, count, comm_record_type(comm, sizeof(Tally)), comm->tally_op);
        return;
    }
    comm_tally_later(comm, tallies, count);
    comm_tally_riders(comm);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the caller pairs these two.
MPI_Request comm_tally_begin(Communicator *comm, Tally *tallies, size_t count) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, tallies, (int)count, comm_record_type(comm, sizeof(Tally)), comm->tally_op,
                   comm->mpi, &request);
    count_reduction(comm, count, comm_record_type(comm, sizeof(Tally)));
    return request;
}

void comm_wait(MPI_Request *request) {
    MPI_Wait(request, MPI_STATUS_IGNORE);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void comm_share(Communicator *comm, void *data, size_t bytes) {
    /* So that a reader of stored runs can do without MPI. */
    if (comm->size > 1)
        MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, comm->mpi);
}

/* `counts` has room for the starts after them. Returns the total. */
static size_t place_parts(const Communicator *comm, int *counts) {
    size_t total = 0;
    for (int rank = 0; rank < comm->size; total += (size_t)counts[rank++])
        counts[comm->size + rank] = (int)total;
    return total;
}

void *comm_gather_all(Communicator *comm, const void *records, size_t *count, size_t size) {
    int own = (int)*count, *counts = memory_zeroed(2 * (size_t)comm->size, sizeof(int));
    MPI_Allgather(&own, 1, MPI_INT, counts, 1, MPI_INT, comm->mpi);
    *count = place_parts(comm, counts);
    void *all = memory_zeroed(*count, size);
    MPI_Datatype type = comm_record_type(comm, size);
    MPI_Allgatherv(records, own, type, all, counts, counts + comm->size, type, comm->mpi);
    free(counts);
    return all;
}

void *comm_gather(Communicator *comm, const void *records, size_t *count, size_t size) {
    int own = (int)*count, *counts = memory_zeroed(2 * (size_t)comm->size, sizeof(int));
    MPI_Gather(&own, 1, MPI_INT, counts, 1, MPI_INT, 0, comm->mpi);
    *count = place_parts(comm, counts);
    void *all = memory_zeroed(*count, size);
    MPI_Datatype type = comm_record_type(comm, size);
    MPI_Gatherv(records, own, type, all, counts, counts + comm->size, type, 0, comm->mpi);
    free(counts);
    return all;
}

bool comm_agree(Communicator *comm, Error *error) {
    int first = error->status == TALUS_OK ? comm->size : comm->rank;
    reduce(comm, &first, 1, MPI_INT, MPI_MIN);
    if (first < comm->size)
        MPI_Bcast(error, sizeof *error, MPI_BYTE, first, comm->mpi);
    return first == comm->size;
}

int64_t comm_part_start(const Communicator *comm, int64_t total, int rank) {
    return total / comm->size * rank + total % comm->size * rank / comm->size;
}

void comm_abort(const Communicator *comm, const Error *error) {
    fprintf(stderr, "%s\n", error->message);
    fflush(NULL);
    MPI_Abort(comm->mpi, (int)error->status);
    abort();
}
