/* From double precision to single and back, as in single_stand_in.c. The job is of the problem in double
   precision, with the units of its stand-in. */

#define FOR_SHARE(i, count) for (size_t i = get_global_id(0); i < (count); i += get_global_size(0))

#define NUMBERS_BEFORE(Type, member) (__builtin_offsetof(Type, member) / sizeof(double))
#define NUMBERS_IN(Type) (sizeof(Type) / sizeof(double))

/* Records of `size` doubles, of which those from `first_scaled` to `end_scaled` are mobilities. */
TEMPLATE void narrow_records(const View *view, HeapPlace exact, HeapPlace single, size_t count, size_t size,
                             size_t first_scaled, size_t end_scaled) {
    FOR_SHARE (i, count * size)
        narrow(1, AT(double, exact) + i,
               i % size >= first_scaled && i % size < end_scaled ? view->job->units.mass : 1,
               AT(float, single) + i);
}

TEMPLATE void narrow_batches(const View *view, HeapPlace to) {
    FOR_SHARE (lane, view->sizes.contact_blocks * LANES) {
        __global const Batch *exact = AT(Batch, view->own.batches) + lane / LANES;
        __global SingleBatch *single = AT(SingleBatch, to) + lane / LANES;
        for (int side = 0; side < 2; side++)
            single->slot[side][lane % LANES] = SINGLE_SLOT_STRIDE * exact->slot[side][lane % LANES];
        for (int axis = 0; axis < 3; axis++)
            single->normal[axis][lane % LANES] = (float)exact->normal[axis][lane % LANES];
    }
}

/* The entries of the joints follow those of the contacts, and stay as they are. */
TEMPLATE void copy_joint_entries(const View *view, __global const double *from, __global double *to,
                                 int rows) {
    size_t first = view->sizes.unbounded_blocks * LANES * rows;
    FOR_SHARE (i, view->sizes.blocks * LANES * rows - first)
        to[first + i] = from[first + i];
}

TEMPLATE void narrow_vector(const View *view, __global const double *exact, __global double *single, int rows,
                            double unit) {
    if (!exact)
        return;
    FOR_SHARE (i, view->sizes.unbounded_blocks * LANES * rows)
        narrow(1, exact + i, 1 / unit, (__global float *)single + i);
    copy_joint_entries(view, exact, single, rows);
}

/* The vector is the stand-in's slots. */
KERNEL(narrow_assembly, FOR_ANY) {
    PrecisePlaces exact = view->own, single = view->part->precise[SINGLE_PRECISION];
    narrow_batches(view, single.batches);
#define NARROW(member, Type, first_scaled)                                                                \
    narrow_records(view, exact.member, single.member, view->sizes.member, NUMBERS_IN(Type), first_scaled, \
                   NUMBERS_IN(Type))
    NARROW(levers, Levers, NUMBERS_BEFORE(Levers, block));
    NARROW(slides, Slides, NUMBERS_IN(Slides));
    NARROW(images, Images, NUMBERS_IN(Images));
    NARROW(resistances, Resistances, NUMBERS_BEFORE(Resistances, mobility));
    NARROW(torque_levers, TorqueLevers, NUMBERS_BEFORE(TorqueLevers, mobility));
    narrow_records(view, job->slots + view->before.slots * sizeof(Slot),
                   job->vectors[0] + view->before.slots * sizeof(SingleSlot), view->sizes.slots,
                   NUMBERS_IN(Slot), NUMBERS_BEFORE(Slot, inverse_mass), NUMBERS_BEFORE(Slot, rim));
#define NARROW_MOBILITY(member) \
    narrow_vector(view, IF_ANY(double, exact.member), AT(double, single.member), 1, 1 / job->units.mass)
    NARROW_MOBILITY(mobility);
    NARROW_MOBILITY(tangent_mobility);
    NARROW_MOBILITY(compliance);
    NARROW_MOBILITY(tangent_compliance);
}

/* The vectors are the impulses, and then the stand-in's impulses, offset and pressures. */
KERNEL(narrow_problem, FOR_ANY) {
    FrictionLaw law = (FrictionLaw)job->law;
    double impulse = job->units.speed * job->units.mass;
    narrow_vector(view, (__global const double *)cones_of(view).friction,
                  AT(double, view->part->precise[SINGLE_PRECISION].friction), 1,
                  law_has_fixed_bounds(law) ? impulse : 1);
    narrow_vector(view, NUMBERS(double, 0), NUMBERS(double, 1), law_rows(law), impulse);
    narrow_vector(view, OWN_VECTOR(double, job->offset), NUMBERS(double, 2), law_rows(law), job->units.speed);
    narrow_vector(view, OWN_VECTOR(double, job->pressures), NUMBERS(double, 3), law_rows(law), impulse);
}

/* The vectors are the stand-in's, and the result. */
KERNEL(widen_impulses, FOR_ANY) {
    int rows = law_rows((FrictionLaw)job->law);
    FOR_SHARE (i, view->sizes.unbounded_blocks * LANES * rows)
        widen(1, NUMBERS(float, 0) + i, job->units.speed * job->units.mass, NUMBERS(double, 1) + i);
    copy_joint_entries(view, NUMBERS(double, 0), NUMBERS(double, 1), rows);
}
