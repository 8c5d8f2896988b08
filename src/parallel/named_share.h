/* The work for a named body or a joint that does not need its state: reading its signals, and adding up its
   load. Each rank takes an even run of the entries, wherever their bodies are. */
#pragma once

#include "model/scene.h"
#include "parallel/communicator.h"

typedef struct NamedShare {
    Communicator *comm;
    bool is_split;         /* if they are few, every rank takes them all, which spares messages */
    size_t bodies_of_rank; /* the last ranks may have fewer */
    EntryRange bodies, joints;
} NamedShare;

NamedShare named_share(const Scene *scene, Communicator *comm);

/* In a share that is split. */
static inline int named_share_rank(const NamedShare *share, int32_t entry) {
    return (int)((size_t)entry / share->bodies_of_rank);
}

/* Collective. The greatest of what the ranks have found in their shares. */
double named_share_max(const NamedShare *share, double value);
