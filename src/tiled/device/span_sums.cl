/* The sums over vectors. A span is a work-group, which adds up its terms as a tile does those of a sweep. For
   an error, the vectors are the impulses and their velocities. A trial's others follow, in the order of its
   struct. */

typedef struct LaneTerms {
    ErrorTerms error;
    Number curvature, length, slope;
} LaneTerms;

typedef struct SpanSums {
    LaneErrors errors;
    LaneSlopes slopes;
} SpanSums;

typedef struct SpanMemory {
    LaneTerms staged[GROUP];
    SpanSums sums;
} SpanMemory;

TEMPLATE bool span_holds(Span blocks, Span span) {
    return span_has_lane(blocks, span.first * LANES);
}

/* The errors of torques go with the span of their contacts, and those of joints are not kept by lane. */
TEMPLATE bool has_lane_errors(const View *view, const Cones *cones, Span span) {
    return view->job->kind != SUM_SCALING && !span_holds(cones->resisted.blocks, span) &&
           !span_holds(cones->bounded.blocks, span);
}

TEMPLATE LaneTerms force_terms(const View *view, const Cones *cones, Span block) {
    LaneSlopes slopes = {0};
    if (view->job->kind == SUM_SCALING)
        slopes = scaling_span(block, cones, !span_holds(cones->resisted.blocks, block), VECTOR(0), VECTOR(1),
                              OFFSET);
    if (view->job->kind == SUM_TRIAL)
        slopes =
            measure_span(block, cones, ROWS, (Trial){VECTOR(2), VECTOR(3), VECTOR(0), VECTOR(1), VECTOR(4)});
    LaneTerms terms = {{0}, slopes.curvature.part[0], slopes.length.part[0], slopes.slope.part[0]};
    if (has_lane_errors(view, cones, block))
        terms.error = force_error_terms(cones, (FrictionLaw)LAW, block.first, OWN_LANE, VECTOR(0), VECTOR(1));
    return terms;
}

TEMPLATE void add_staged_terms(SpanSums *own, __local const LaneTerms *staged, size_t items) {
    for (size_t i = OWN_LANE; i < items; i += LANES) {
        errors_add(&own->errors, OWN_LANE, staged[i].error);
        sums_add(&own->slopes.curvature, OWN_LANE, staged[i].curvature);
        sums_add(&own->slopes.length, OWN_LANE, staged[i].length);
        sums_add(&own->slopes.slope, OWN_LANE, staged[i].slope);
    }
}

TEMPLATE void add_span(const View *view, const Cones *cones, Span span, bool of_torques, SpanSums *own,
                       __local LaneTerms *staged) {
    for (size_t first = span.first; first < span.end; first += GROUP_BLOCKS) {
        size_t block = first + get_local_id(0) / LANES;
        LaneTerms terms = {0};
        if (block < span.end && of_torques)
            terms.error = torque_error_terms(cones, block, OWN_LANE, VECTOR(0), VECTOR(1));
        else if (block < span.end)
            terms = force_terms(view, cones, (Span){block, block + 1});
        barrier(CLK_LOCAL_MEM_FENCE);
        staged[get_local_id(0)] = terms;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item_adds_up())
            add_staged_terms(own, staged, min(span.end - first, (size_t)GROUP_BLOCKS) * LANES);
    }
}

TEMPLATE void put_span_terms(const View *view, const Cones *cones, Span span, __local const SpanSums *sums) {
    double terms[MOST_TERMS];
    if (view->job->kind == SUM_SCALING) {
        scaling_terms(terms, scaling_total(sums->slopes, cones));
    } else {
        error_terms(terms, view->job->least_load, span,
                    span_holds(cones->bounded.blocks, span)
                        ? bounded_error(span, cones, NUMBERS(double, 0), NUMBERS(double, 1))
                        : errors_total(sums->errors, cones));
        trial_terms(terms, trial_total(sums->slopes, cones));
    }
    for (size_t i = 0; i < view->job->term_count; i++)
        put_term(view, view->before.spans + get_group_id(0), i, terms[i]);
}

SHARING_KERNEL(sum_spans, FOR_LAW, SpanMemory) {
    if (get_group_id(0) >= view->sizes.spans)
        return;
    Span span = AT(Span, view->shared.spans)[get_group_id(0)];
    Cones cones = cones_of(view);
    SpanSums own = {0};
    add_span(view, &cones, span, false, &own, shared->staged);
    bool turns = has_torques(view) && has_lane_errors(view, &cones, span);
    add_span(view, &cones, turns ? span : (Span){0, 0}, true, &own, shared->staged);
    if (item_adds_up()) {
        put_own_errors(&shared->sums.errors, own.errors);
        shared->sums.slopes.curvature.part[OWN_LANE] = own.slopes.curvature.part[0];
        shared->sums.slopes.length.part[OWN_LANE] = own.slopes.length.part[0];
        shared->sums.slopes.slope.part[OWN_LANE] = own.slopes.slope.part[0];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        put_span_terms(view, &cones, span, &shared->sums);
}
