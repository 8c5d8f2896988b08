#include "sim/idle_memory.h"

/* The cache has them by now. */
void release_before_assembly(Simulation *sim) {
    array_release(&sim->contacts.impulses);
}

/* Another round makes the cache anew from the table. But impacts look back at the last step, and what is kept
   for sleepers must outlast this one. */
void release_before_solve(Simulation *sim) {
    if (sleeper_count(&sim->sleeping) > 0)
        return;
    if (!sim->controls.uses.restitution && !sim->controls.uses.pivots)
        array_release(&sim->domain.cache);
    if (!search_has_no_rest(&sim->search))
        return;
    array_release(&sim->search.swept);
    array_release(&sim->system.traits);
}

void release_solver(Simulation *sim) {
    solving_release(&sim->solving, &sim->system, NULL);
    array_release(&sim->shift.offset);
    array_release(&sim->shift.impulse);
    array_release(&sim->system.slots);
    array_release(&sim->system.single.slots);
}
