/* A run of records, the leaves, that mirror records on other ranks, the roots. It does the work of a PetscSF,
   which would take an all-reduce to set up, and a step makes two. */
#pragma once

#include "parallel/exchange.h"

/* Names a record on some rank. */
typedef struct Address {
    int32_t rank, index;
} Address;

/* One rank's share of a side's records. */
typedef struct Link {
    int rank;
    size_t first, end;
} Link;

/* The leaves, or the roots that any leaf mirrors, in the order in which they travel. */
typedef struct ForestSide {
    ARRAY(Link) links;
    Indices records;
    ARRAY(char) buffer;
} ForestSide;

typedef struct StarForest {
    Communicator *comm; /* null until it is connected */
    ForestSide roots, leaves;
    ARRAY(MPI_Request) requests;
} StarForest;

/* All are collective. The roots lie on the `peers`, or on any ranks if that is null. Records are made of
   whole 8-byte words. */
void forest_connect(StarForest *forest, Communicator *comm, Peers *peers, const Address *roots,
                    size_t leaf_count);
void forest_free(StarForest *forest);

/* Copies each root to its leaves. Work that leaves the latter alone can go between the two halves. */
void forest_broadcast_begin(StarForest *forest, size_t record_size, const void *roots);
void forest_broadcast_end(StarForest *forest, size_t record_size, void *leaves);
void forest_broadcast(StarForest *forest, size_t record_size, const void *roots, void *leaves);

/* Raises each of a root's doubles to the greatest of its leaves'. */
void forest_raise(StarForest *forest, size_t record_size, const void *leaves, void *roots);

/* Adds each leaf's doubles to its root's, in an order that depends on the ranks. */
void forest_add_up(StarForest *forest, size_t record_size, const void *leaves, void *roots);
