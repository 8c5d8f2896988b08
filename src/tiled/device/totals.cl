/* The sums over vectors, and those of the whole crew. A span is a work-group whose items each add up one
   lane, and whose first then makes the span's terms of those. Tallies add the terms, in which no order
   matters. */

/* Any struct of LaneSums, which each have a number for every lane. */
#define SHARE_OWN_LANE(shared, own)                                         \
    for (size_t i = OWN_LANE; i < sizeof(own) / sizeof(Number); i += LANES) \
    ((__local Number *)&(shared))[i] = ((const Number *)&(own))[i]

typedef struct SpanSums {
    LaneErrors errors;
    LaneSlopes slopes;
} SpanSums;

/* For an error, the vectors are the impulses and their velocities. A trial's others follow, in the order of
   its struct. */
SHARING_KERNEL(sum_spans, LANES, SpanSums) {
    if (get_group_id(0) >= view->sizes.spans)
        return;
    Span span = AT(Span, view->shared.spans)[get_group_id(0)];
    Cones cones = cones_of(view);
    bool of_torques = span_has_lane(cones.resisted.blocks, span.first * LANES),
         of_joints = span_has_lane(cones.bounded.blocks, span.first * LANES);
    LaneErrors errors = {0};
    LaneSlopes slopes = {0};
    if (job->kind == SUM_SCALING)
        slopes = scaling_span(span, &cones, !of_torques, VECTOR(0), VECTOR(1), OFFSET);
    else if (!of_torques && !of_joints)
        errors = error_span(span, &cones, (FrictionLaw)LAW, VECTOR(0), VECTOR(1));
    if (job->kind == SUM_TRIAL)
        slopes =
            measure_span(span, &cones, ROWS, (Trial){VECTOR(2), VECTOR(3), VECTOR(0), VECTOR(1), VECTOR(4)});
    SHARE_OWN_LANE(shared->errors, errors);
    SHARE_OWN_LANE(shared->slopes, slopes);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (OWN_LANE != 0)
        return;
    double terms[MOST_TERMS];
    if (job->kind == SUM_SCALING) {
        scaling_terms(terms, scaling_total(shared->slopes, &cones));
    } else {
        error_terms(terms, job->least_load, span,
                    of_joints ? bounded_error(span, &cones, NUMBERS(double, 0), NUMBERS(double, 1))
                              : errors_total(shared->errors, &cones));
        trial_terms(terms, trial_total(shared->slopes, &cones));
    }
    for (size_t i = 0; i < job->term_count; i++)
        put_term(view, view->before.spans + get_group_id(0), i, terms[i]);
}

TEMPLATE void tally_mover(const View *view, size_t which, Tally *tally) {
    __global const int32_t *starts = AT(int32_t, view->shared.mover_starts) + which / MOVER_TALLIES;
    size_t axis = which % MOVER_TALLIES;
    for (size_t i = starts[0] + get_local_id(0); i < starts[1]; i += PLAIN_GROUP) {
        Stored *copy = OWN_SLOTS(Number, view->job->slots, SLOT_NUMBERS) +
                       (size_t)AT(int32_t, view->shared.mover_copies)[i] * SLOT_NUMBERS;
        tally_add(tally, (double)copy[SHARE] * (double)copy[axis < 3 ? LINEAR + axis : RIM + axis - 3]);
    }
}

typedef struct Tallies {
    Tally parts[PLAIN_GROUP];
} Tallies;

/* Each tally is a work-group. Those beyond the terms are the global bodies' velocities. */
SHARING_KERNEL(tally_terms, PLAIN_GROUP, Tallies) {
    size_t which = get_group_id(0), item = get_local_id(0);
    Tally own = {0};
    for (size_t member = 0; member < job->parts && which >= job->term_count; member++) {
        View other = view_of(view->heap, job, member);
        tally_mover(&other, which - job->term_count, &own);
    }
    for (size_t i = item; i < job->count && which < job->term_count; i += PLAIN_GROUP)
        tally_add(&own, AT(double, job->crew.terms)[which * job->count + i]);
    for (size_t left = PLAIN_GROUP / 2; left > 0; left /= 2) {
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
