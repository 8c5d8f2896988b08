/* What passes between the copies of a body. Each work-item takes half a slot. */

#define HALF_OF(slots, slot) (slots)[(size_t)(slot)*SLOT_HALVES + get_global_id(0) % SLOT_HALVES]

KERNEL(gather_offered, FOR_PRECISION) {
    size_t i = get_global_id(0) / SLOT_HALVES;
    if (i < job->count)
        HALF_OF(AT(Half, job->crew.outgoing), i) =
            HALF_OF(AT(Half, job->slots), AT(int32_t, job->crew.offered)[i]);
}

KERNEL(fetch_copies, FOR_PRECISION) {
    size_t i = get_global_id(0) / SLOT_HALVES;
    if (i < view->sizes.fetched)
        HALF_OF(OWN_SLOTS(Half, job->slots, SLOT_HALVES), view->part->first_fetched + i) =
            HALF_OF(AT(Half, job->slots), AT(int32_t, view->shared.sources)[i]);
}

/* As average_group. The shares, which both work-items of a group read, stay as they are. */
KERNEL(average_copies, FOR_PRECISION) {
    size_t number = get_global_id(0) / SLOT_HALVES;
    if (number >= view->sizes.groups)
        return;
    __global const int32_t *group =
        AT(int32_t, view->shared.groups) + AT(int32_t, view->shared.group_starts)[number];
    __global Half *slots = OWN_SLOTS(Half, job->slots, SLOT_HALVES);
    int32_t count = group[0];
    Half first = HALF_OF(slots, group[1]), mean = first;
    for (int32_t i = 2; i <= count; i++)
        mean =
            fma((Half)(slots[(size_t)group[i] * SLOT_HALVES + 1].w), HALF_OF(slots, group[i]) - first, mean);
    for (int32_t i = 1; i <= count; i++) {
        Half copy = HALF_OF(slots, group[i]);
        HALF_OF(slots, group[i]) = (Half)(fma((Half)0, copy, mean).xyz, copy.w);
    }
}

TEMPLATE void set_velocity(__global Half *slot, __global const Half *mean) {
    for (int which = 0; which < SLOT_HALVES; which++)
        slot[which] = (Half)(mean[which].xyz, slot[which].w);
}

/* Gives a global body's own slot and its copies their mean. Each body is a work-group. */
KERNEL(spread_means, FOR_PRECISION) {
    size_t mover = get_group_id(0);
    __global const int32_t *starts = AT(int32_t, view->shared.mover_starts) + mover;
    __global const Half *mean = AT(Half, job->crew.means) + mover * SLOT_HALVES;
    __global Half *slots = OWN_SLOTS(Half, job->slots, SLOT_HALVES);
    if (get_local_id(0) == 0)
        set_velocity(slots + (view->part->first_mover + mover) * SLOT_HALVES, mean);
    for (size_t i = starts[0] + get_local_id(0); i < starts[1]; i += GROUP)
        set_velocity(slots + (size_t)AT(int32_t, view->shared.mover_copies)[i] * SLOT_HALVES, mean);
}
