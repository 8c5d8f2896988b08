/* Averages the copies, once in every sweep and every product. */
#include "problem/copies.h"

void copies_average_begin(Copies *copies, Slot *slots) {
    star_spread_begin(&copies->star, sizeof(Slot), slots, slots + copies->first_fetched);
}

void copies_average_end(Copies *copies, const Kernels *kernels, Slot *slots) {
    kernels->average(copies->local.at, copies->local.count, slots);
    star_spread_end(&copies->star, sizeof(Slot), slots, slots + copies->first_fetched);
    kernels->average(copies->shared.at, copies->shared.count, slots);
}

void copies_tally_movers(const Copies *copies, const Slot *slots, Tally *tallies) {
    for (size_t i = 0; i < copies->global_copies.count; i++) {
        const Slot *copy = &slots[copies->global_copies.at[i].slot];
        Tally *twist = tallies + (size_t)copies->global_copies.at[i].mover * TWIST_TALLIES;
        for (int axis = 0; axis < 3; axis++) {
            tally_add(&twist[axis], copy->share * copy->linear[axis]);
            tally_add(&twist[3 + axis], copy->share * copy->rim[axis]);
        }
    }
}

void copies_settle_movers(const Copies *copies, const Tally *tallies, Slot *slots) {
    Slot *means = slots + copies->first_mover;
    for (size_t mover = 0; mover < copies->movers.count; mover++) {
        for (size_t axis = 0; axis < 3; axis++) {
            means[mover].linear[axis] = tally_sum(&tallies[mover * TWIST_TALLIES + axis]);
            means[mover].rim[axis] = tally_sum(&tallies[mover * TWIST_TALLIES + 3 + axis]);
        }
    }
    for (size_t i = 0; i < copies->global_copies.count; i++) {
        GlobalCopy copy = copies->global_copies.at[i];
        memcpy(slots[copy.slot].linear, means[copy.mover].linear, sizeof means->linear);
        memcpy(slots[copy.slot].rim, means[copy.mover].rim, sizeof means->rim);
    }
}
