/* The operations on vectors that need no sums. Each work-item takes one lane, or one number. */

/* The vectors are the impulses, the velocities and the result. */
KERNEL(descend_lanes, PLAIN_GROUP) {
    Cones cones = cones_of(heap, job);
    size_t lane = get_global_id(0), block = lane / LANES;
    if (block < job->first_resisted)
        descend((Span){block, block + 1}, &cones, (StepMetric)job->kind, job->factor, VECTOR(0), VECTOR(1),
                VECTOR(2));
    else if (span_has_lane(cones.bounded.blocks, lane))
        bounded_descend(&cones, lane, job->factor, AT(double, job->vectors[0]), AT(double, job->vectors[1]),
                        AT(double, job->vectors[2]));
}

KERNEL(freeze_bounds, PLAIN_GROUP) {
    if (get_global_id(0) < job->count)
        lane_freeze_bound(get_global_id(0), AT(double, job->own.friction), AT(double, job->vectors[0]),
                          AT(double, job->vectors[1]));
}

KERNEL(add_slip, PLAIN_GROUP) {
    if (get_global_id(0) < job->count)
        lane_add_slip(get_global_id(0), AT(double, job->own.friction), AT(double, job->vectors[0]),
                      AT(double, job->vectors[1]));
}

KERNEL(extrapolate_numbers, PLAIN_GROUP) {
    size_t i = get_global_id(0);
    if (i < job->count)
        extrapolate(1, AT(Number, job->vectors[0]) + i, AT(Number, job->vectors[1]) + i, job->factor,
                    AT(Number, job->vectors[2]) + i);
}

KERNEL(scale_numbers, PLAIN_GROUP) {
    if (get_global_id(0) < job->count)
        scale(1, AT(Number, job->vectors[0]) + get_global_id(0), job->factor);
}

/* Records of doubles, of each of which a part is scaled. */
KERNEL(narrow_records, PLAIN_GROUP) {
    size_t i = get_global_id(0), place = i % job->record;
    if (i < job->count)
        narrow(1, AT(double, job->vectors[0]) + i,
               place >= job->first_scaled && place < job->end_scaled ? job->factor : 1,
               AT(float, job->vectors[1]) + i);
}

KERNEL(narrow_batches, PLAIN_GROUP) {
    if (get_global_id(0) >= job->count)
        return;
    __global const Batch *exact = AT(Batch, job->vectors[0]) + get_global_id(0) / LANES;
    __global SingleBatch *single = AT(SingleBatch, job->vectors[1]) + get_global_id(0) / LANES;
    for (int side = 0; side < 2; side++)
        single->slot[side][OWN_LANE] = SINGLE_SLOT_STRIDE * exact->slot[side][OWN_LANE];
    for (int axis = 0; axis < 3; axis++)
        single->normal[axis][OWN_LANE] = (float)exact->normal[axis][OWN_LANE];
}

KERNEL(widen_numbers, PLAIN_GROUP) {
    size_t i = get_global_id(0);
    if (i < job->count)
        widen(1, AT(float, job->vectors[0]) + i, job->factor, AT(double, job->vectors[1]) + i);
}
