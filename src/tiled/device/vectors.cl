/* The operations on vectors that need no sums. Each work-item takes one lane. */

TEMPLATE bool item_has_lane(const View *view) {
    return get_global_id(0) < view->sizes.blocks * LANES;
}

/* The vectors are the impulses, the velocities and the result. */
KERNEL(descend_lanes, FOR_LAW) {
    Cones cones = cones_of(view);
    size_t lane = get_global_id(0), block = lane / LANES;
    if (block < view->sizes.contact_blocks)
        descend((Span){block, block + 1}, &cones, (StepMetric)job->kind, job->factor, VECTOR(0), VECTOR(1),
                VECTOR(2));
    else if (span_has_lane(cones.bounded.blocks, lane))
        bounded_descend(&cones, lane, job->factor, NUMBERS(double, 0), NUMBERS(double, 1),
                        NUMBERS(double, 2));
}

KERNEL(freeze_bounds, FOR_ANY) {
    if (item_has_lane(view))
        lane_freeze_bound(get_global_id(0), (__global const double *)cones_of(view).friction,
                          NUMBERS(double, 0), NUMBERS(double, 1));
}

KERNEL(add_slip, FOR_ANY) {
    if (item_has_lane(view))
        lane_add_slip(get_global_id(0), (__global const double *)cones_of(view).friction, NUMBERS(double, 0),
                      NUMBERS(double, 1));
}

#define FOR_ENTRIES(i, view)                                                         \
    for (size_t rows_ = (size_t)law_rows((FrictionLaw)(view)->job->law),             \
                i = vector_index(get_global_id(0), rows_), end_ = i + rows_ * LANES; \
         i < end_ && item_has_lane(view); i += LANES)

KERNEL(extrapolate_lanes, FOR_PRECISION) {
    FOR_ENTRIES (i, view)
        extrapolate(1, NUMBERS(Number, 0) + i, NUMBERS(Number, 1) + i, job->factor, NUMBERS(Number, 2) + i);
}

KERNEL(scale_lanes, FOR_PRECISION) {
    FOR_ENTRIES (i, view)
        scale(1, NUMBERS(Number, 0) + i, job->factor);
}

/* From the first vector, or zeros if that is null, to the second. NVIDIA's driver faults when it fills memory
   far into a block, as at 17 GiB. It needs no precision, but every run builds those programs anyway. */
KERNEL(copy_words, FOR_PRECISION) {
    size_t i = get_global_id(0);
    if (i < job->count)
        AT(ulong2, job->vectors[1])[i] = job->vectors[0] ? AT(ulong2, job->vectors[0])[i] : 0;
}
