#include "parallel/star_forest.h"

enum { FOREST_TAG = 2 };

/* A leaf, as its root's rank learns of it. */
typedef struct Graft {
    int32_t leaf_rank, root, leaf;
} Graft;

static void side_append(ForestSide *side, int rank, int32_t record) {
    if (side->links.count == 0 || side->links.at[side->links.count - 1].rank != rank)
        *array_push(&side->links) = (Link){rank, side->records.count, 0};
    *array_push(&side->records) = record;
    side->links.at[side->links.count - 1].end = side->records.count;
}

void forest_connect(StarForest *forest, Communicator *comm, Peers *peers, const Address *roots,
                    size_t leaf_count) {
    forest->comm = comm;
    forest->roots.links.count = forest->roots.records.count = 0;
    forest->leaves.links.count = forest->leaves.records.count = 0;
    Exchange exchange = EXCHANGE_OF(Graft);
    for (size_t i = 0; i < leaf_count; i++)
        exchange_post(&exchange, roots[i].rank, &(Graft){comm->rank, roots[i].index, (int32_t)i});
    for (size_t m = 0; m < exchange.messages.count; m++) {
        const Message *message = &exchange.messages.at[m];
        for (size_t i = 0; i < message->bytes.count / sizeof(Graft); i++)
            side_append(&forest->leaves, message->rank, ((const Graft *)message->bytes.at)[i].leaf);
    }
    Delivery asked = peers ? exchange_among(comm, &exchange, peers) : exchange_deliver(comm, &exchange);
    const Graft *grafts = asked.records;
    for (size_t i = 0; i < asked.count; i++)
        side_append(&forest->roots, grafts[i].leaf_rank, grafts[i].root);
    free(asked.records);
}

void forest_free(StarForest *forest) {
    free_all(forest->roots.links.at, forest->roots.records.at, forest->roots.buffer.at,
             forest->leaves.links.at, forest->leaves.records.at, forest->leaves.buffer.at,
             forest->requests.at);
    *forest = (StarForest){0};
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the requests are kept in the forest.
static void begin_transfer(StarForest *forest, ForestSide *from, ForestSide *to, size_t size,
                           const char *records) {
    Communicator *comm = forest->comm;
    MPI_Datatype type = comm_record_type(comm, size);
    forest->requests.count = from->buffer.count = to->buffer.count = 0;
    array_resize(&from->buffer, from->records.count * size);
    array_resize(&to->buffer, to->records.count * size);
    // NOLINTBEGIN(bugprone-sizeof-expression): a request may be a pointer.
    array_resize(&forest->requests, to->links.count + from->links.count);
    // NOLINTEND(bugprone-sizeof-expression)
    MPI_Request *request = forest->requests.at;
    for (const Link *link = to->links.at; link < to->links.at + to->links.count; link++)
        MPI_Irecv(to->buffer.at + link->first * size, (int)(link->end - link->first), type, link->rank,
                  FOREST_TAG, comm->mpi, request++);
    for (const Link *link = from->links.at; link < from->links.at + from->links.count; link++) {
        for (size_t i = link->first; i < link->end; i++)
            memcpy(from->buffer.at + i * size, records + (size_t)from->records.at[i] * size, size);
        MPI_Isend(from->buffer.at + link->first * size, (int)(link->end - link->first), type, link->rank,
                  FOREST_TAG, comm->mpi, request++);
        comm_count_message(comm, link->rank, (link->end - link->first) * size);
    }
}

static void end_transfer(StarForest *forest) {
    for (size_t i = 0; i < forest->requests.count; i++)
        comm_wait(&forest->requests.at[i]);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void forest_broadcast_begin(StarForest *forest, size_t record_size, const void *roots) {
    begin_transfer(forest, &forest->roots, &forest->leaves, record_size, roots);
}

void forest_broadcast_end(StarForest *forest, size_t record_size, void *leaves) {
    end_transfer(forest);
    const ForestSide *side = &forest->leaves;
    for (size_t i = 0; i < side->records.count; i++)
        memcpy((char *)leaves + (size_t)side->records.at[i] * record_size, side->buffer.at + i * record_size,
               record_size);
}

void forest_broadcast(StarForest *forest, size_t record_size, const void *roots, void *leaves) {
    forest_broadcast_begin(forest, record_size, roots);
    forest_broadcast_end(forest, record_size, leaves);
}

static void reduce(StarForest *forest, size_t record_size, const void *leaves, double *roots, bool adds) {
    begin_transfer(forest, &forest->leaves, &forest->roots, record_size, leaves);
    end_transfer(forest);
    size_t words = record_size / sizeof(double);
    const double *term = (const double *)forest->roots.buffer.at;
    for (size_t i = 0; i < forest->roots.records.count; i++) {
        double *root = roots + (size_t)forest->roots.records.at[i] * words;
        for (size_t word = 0; word < words; word++, term++)
            root[word] = adds ? root[word] + *term : greater(*term, root[word]);
    }
}

void forest_raise(StarForest *forest, size_t record_size, const void *leaves, void *roots) {
    reduce(forest, record_size, leaves, roots, false);
}

void forest_add_up(StarForest *forest, size_t record_size, const void *leaves, void *roots) {
    reduce(forest, record_size, leaves, roots, true);
}
