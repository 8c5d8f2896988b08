/* Averages the copies, once in every sweep and every product. */
#include "problem/copies.h"

/* Taken as a change to the first copy, so that copies that agree stay exactly as they are. */
static void average_groups(const Groups *groups, Slot *slots) {
    for (size_t at = 0; at < groups->count; at += (size_t)groups->at[at] + 1) {
        const int32_t *members = &groups->at[at + 1], count = groups->at[at];
        const Slot *first = &slots[members[0]];
        Slot mean = *first;
        for (int32_t i = 1; i < count; i++) {
            const Slot *copy = &slots[members[i]];
            for (int axis = 0; axis < 3; axis++) {
                mean.linear[axis] += copy->share * (copy->linear[axis] - first->linear[axis]);
                mean.rim[axis] += copy->share * (copy->rim[axis] - first->rim[axis]);
            }
        }
        for (int32_t i = 0; i < count; i++) {
            memcpy(slots[members[i]].linear, mean.linear, sizeof mean.linear);
            memcpy(slots[members[i]].rim, mean.rim, sizeof mean.rim);
        }
    }
}

void copies_average_begin(Copies *copies, Slot *slots) {
    star_spread_begin(&copies->star, sizeof(Slot), slots, slots + copies->first_fetched);
}

void copies_average_end(Copies *copies, Slot *slots) {
    average_groups(&copies->local, slots);
    star_spread_end(&copies->star, sizeof(Slot), slots, slots + copies->first_fetched);
    average_groups(&copies->shared, slots);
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
