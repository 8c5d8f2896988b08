/* The ranks that one rank may write to without notice. Each of them has this rank among its own peers, so it
   knows whom to wait for, and no all-reduce has to find that out. A rank need not list itself. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

typedef struct Peer {
    int rank;
    int silent; /* the latest exchanges in which neither had anything for the other */
} Peer;

typedef ARRAY(Peer) Peers; /* by rank */

bool peers_have(const Peers *peers, int rank);
void peers_add(Peers *peers, int rank);

/* Both sides count the same silence, so they part at the same time. */
void peers_drop_silent(Peers *peers, int exchanges);

/* For any records that begin with a rank. */
int compare_ranks(const void *a, const void *b);
