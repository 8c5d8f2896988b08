/* A whole state in one process's memory, from a run or from its checkpoint, to be read in order. */
#pragma once

#include "model/cell.h"
#include "model/controls.h"
#include "model/scene.h"
#include "parallel/domain.h"

typedef struct Snapshot {
    const Scene *scene; /* null if it cannot be read any more; then nothing is known of shapes */
    const Controls *controls;
    Cell cell;
    double span;        /* of the last step */
    Bodies bodies;      /* by id */
    ContactCache cache; /* by pair and feature */
} Snapshot;

/* Collective. Gives every rank all bodies, and all contacts if `with_contacts`. */
void snapshot_gather(Snapshot *snapshot, const Domain *domain, bool with_contacts);

void snapshot_sort(Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);

/* Null if there is none. */
const Body *snapshot_body(const Snapshot *snapshot, int64_t id);
