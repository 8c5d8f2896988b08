/* Adds up the terms of the whole crew, in which no order matters. */

TEMPLATE void tally_mover(const View *view, size_t which, Tally *tally) {
    __global const int32_t *starts = AT(int32_t, view->shared.mover_starts) + which / MOVER_TALLIES;
    size_t axis = which % MOVER_TALLIES;
    for (size_t i = starts[0] + get_local_id(0); i < starts[1]; i += GROUP) {
        Stored *copy = OWN_SLOTS(Number, view->job->slots, SLOT_NUMBERS) +
                       (size_t)AT(int32_t, view->shared.mover_copies)[i] * SLOT_NUMBERS;
        tally_add(tally, (double)copy[SHARE] * (double)copy[axis < 3 ? LINEAR + axis : RIM + axis - 3]);
    }
}

typedef struct Tallies {
    Tally parts[GROUP];
} Tallies;

/* Each tally is a work-group. Those beyond the terms are the global bodies' velocities. */
SHARING_KERNEL(tally_terms, FOR_PRECISION, Tallies) {
    size_t which = get_group_id(0), item = get_local_id(0);
    Tally own = {0};
    for (size_t member = 0; member < job->parts && which >= job->term_count; member++) {
        View other = view_of(view->heap, job, member);
        tally_mover(&other, which - job->term_count, &own);
    }
    for (size_t i = item; i < job->count && which < job->term_count; i += GROUP)
        tally_add(&own, AT(double, job->crew.terms)[which * job->count + i]);
    for (size_t left = GROUP / 2; left > 0; left /= 2) {
        if (item >= left && item < 2 * left)
            shared->parts[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < left) {
            Tally other = shared->parts[item + left];
            tally_merge(&own, &other);
        }
    }
    if (item == 0)
        AT(Tally, job->crew.tallies)[which] = own;
}
