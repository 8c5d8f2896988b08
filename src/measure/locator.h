/* Finds the particles and contacts near a measure, so that many small measures cost no more than one large
   one. Both lie by tile, so a run of them is close together, and the runs' boxes make a tree. */
#pragma once

#include "collision/box_tree.h"
#include "measure/view.h"

typedef enum Located {
    PARTICLES_AT,   /* the owned bodies, apart from the global ones */
    PARTICLE_PATHS, /* likewise, from where the step began */
    CONTACTS_AT,    /* by the centres of their particles */
    HISTORIES_AT,   /* likewise */
    LOCATED_KINDS
} Located;

/* A tree is built when it is first asked, and holds only until bodies or contacts change. */
struct Locator {
    BoxTree trees[LOCATED_KINDS];
    bool is_built[LOCATED_KINDS];
    Indices runs, found;
};

/* The indices of all that may lie within the bounds, which can be infinite, and of some more. Their order
   depends on the ranks. They last until the next call. */
const Indices *locate(const StepView *view, Located kind, Bounds bounds);

#define FOR_LOCATED(index, view, kind, bounds)                                                               \
    for (const Indices *found = locate(view, kind, bounds); found; found = NULL)                             \
        for (size_t turn = 0, (index) = 0; turn < found->count && ((index) = (size_t)found->at[turn], true); \
             turn++)

void locator_free(Locator *locator);
