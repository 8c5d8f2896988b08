#include "sim/idle_memory.h"

/* The cache has them by now. */
void release_before_assembly(const RoundParts *parts) {
    array_release(&parts->contacts->impulses);
}

/* Another round makes the cache anew from the table. But impacts look back at the last step, and what is kept
   for sleepers must outlast this one. */
void release_before_solve(const RoundParts *parts) {
    if (sleeper_count(parts->sleeping) > 0)
        return;
    if (!parts->search->controls->uses.restitution && !parts->search->controls->uses.pivots)
        array_release(&parts->domain->cache);
    if (!search_has_no_rest(parts->search))
        return;
    array_release(&parts->search->swept);
    array_release(&parts->system->traits);
}

void release_solver(const RoundParts *parts) {
    solving_release(parts->solving, parts->system, NULL);
    array_release(&parts->shift->offset);
    array_release(&parts->shift->impulse);
    array_release(&parts->system->slots);
    array_release(&parts->system->single.slots);
}
