/* The joints' share of a pass, after that of the contacts. */

TEMPLATE JointArrays joints_of(const View *view) {
    const SharedPlaces *places = &view->shared;
    return (JointArrays){AT(BlockRow, places->joint_rows), AT(size_t, places->joint_starts),
                         AT(double, places->joint_matrix), AT(double, places->joint_factor),
                         AT(double, places->joint_work),   AT(bool, places->joint_flags)};
}

TEMPLATE void visit_mechanism(const View *view, __global JointBlock *block, __global Slot *slots) {
    Cones cones = cones_of(view);
    cones.law = (FrictionLaw)view->job->law;
    JointArrays arrays = joints_of(view);
    if (view->job->kind == PASS_SWEEP) {
        joints_sweep(arrays, block, &cones, OFFSET, sweep_of(view), slots);
    } else if (view->job->kind != PASS_PULL) {
        joints_push(arrays, block, law_rows(cones.law), VECTOR(0), VECTOR(1), slots);
    } else {
        joints_pull(arrays, block, law_rows(cones.law), slots, VECTOR(1), VECTOR(2));
        for (size_t row = 0; row < (block->rows + LANES - 1) / LANES * LANES; row++)
            bounded_comply(&cones, block->first_lane + row, NUMBERS(double, 0), NUMBERS(double, 2));
    }
}

/* A mechanism has slots of its own, so each is one work-item. */
KERNEL(visit_mechanisms, FOR_ANY) {
    if (view->sizes.mechanisms == 0 || !group_has_tile(view))
        return;
    __global const size_t *starts = AT(size_t, view->shared.joint_tile_starts) + tile_of_group(view);
    __global JointBlock *blocks = AT(JointBlock, view->shared.joint_blocks);
    __global Slot *slots = OWN_SLOTS(Slot, job->double_slots, 1);
    __global SingleSlot *single = OWN_SLOTS(SingleSlot, job->slots, 1);
    bool borrows = job->precision == SINGLE_PRECISION;
    for (size_t b = starts[0] + get_local_id(0); b < starts[1]; b += GROUP) {
        if (borrows)
            joints_borrow_slots(blocks + b, job->units.speed, single, slots);
        visit_mechanism(view, blocks + b, slots);
        if (borrows && job->kind != PASS_PULL)
            joints_return_slots(blocks + b, job->units.speed, slots, single);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) != 0 || !job->forms_sums)
        return;
    SweepSums sums = AT(SweepSums, view->shared.contact_sums)[turn_of_group(view)];
    for (size_t b = starts[0]; b < starts[1]; b++)
        joints_add_sums(joints_of(view), blocks + b, &sums);
    put_sweep_terms(view, sums);
}
