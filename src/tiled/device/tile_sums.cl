/* A tile's sums, in the processor's order: lane by lane, and block after block. So the contacts that a
   work-group has just updated leave their terms in local memory, and one work-item for each lane adds them.
 */

enum { TILE_KINDS = BARE ? 1 : BATCH_KINDS, UNBARE_ITEMS = BARE ? 1 : TILE_GROUP };

/* Zeros, which change no sum, for a contact that is passed over. */
typedef struct ContactTerms {
    Figures force, torque;
    Number pushes[CELL_FREEDOMS];
} ContactTerms;

typedef struct KindSums {
    Progress forces;
#if !BARE
    Progress torques;
    LaneSums pushes[CELL_FREEDOMS];
#endif
} KindSums;

typedef struct TileSums {
    Figures forces[TILE_GROUP], torques[UNBARE_ITEMS];
    Number pushes[CELL_FREEDOMS][UNBARE_ITEMS];
    KindSums by_kind[TILE_KINDS];
    int idle;
} TileSums;

TEMPLATE bool has_torques(const View *view) {
    return !BARE && ROWS > 1 && view->own.resistances;
}

TEMPLATE bool has_cell(const View *view) {
    return !BARE && view->own.images;
}

TEMPLATE void tile_sums_clear(__local TileSums *sums) {
    for (uint32_t i = get_local_id(0); i < sizeof sums->by_kind / sizeof(Number); i += TILE_GROUP)
        ((__local Number *)sums->by_kind)[i] = 0;
    if (get_local_id(0) == 0)
        sums->idle = 0;
}

TEMPLATE void tile_sums_stage(const View *view, __local TileSums *sums, ContactTerms terms) {
    uint32_t item = get_local_id(0);
    if (view->job->forms_sums)
        sums->forces[item] = terms.force;
    if (view->job->forms_sums && has_torques(view))
        sums->torques[item] = terms.torque;
    UNROLLED
    for (int k = 0; k < CELL_FREEDOMS; k++)
        if (has_cell(view))
            sums->pushes[k][item] = terms.pushes[k];
}

#define EACH_SUM(X) X(errors.squares) X(errors.largest) X(errors.loads) X(change) X(downhill)
#define TAKE_SUM(sum) own.sum.part[0] = total->sum.part[OWN_LANE];
#define GIVE_SUM(sum) total->sum.part[OWN_LANE] = own.sum.part[0];

/* Its own lane stands in for lane 0, so that the work-item's sums stay in registers. */
TEMPLATE void add_staged_figures(__local Progress *total, __local const Figures *staged, uint32_t items) {
    Progress own;
    EACH_SUM(TAKE_SUM)
    for (uint32_t i = OWN_LANE; i < items; i += LANES)
        progress_add(&own, 0, staged[i]);
    EACH_SUM(GIVE_SUM)
}

/* It falls to the last work-items, which are the most often idle. */
TEMPLATE void tile_sums_add_staged(const View *view, __local TileSums *sums, BatchKind kind, uint32_t items) {
    if (get_local_id(0) < TILE_GROUP - LANES)
        return;
    __local KindSums *total = &sums->by_kind[kind];
    if (view->job->forms_sums)
        add_staged_figures(&total->forces, sums->forces, items);
#if !BARE
    if (view->job->forms_sums && has_torques(view))
        add_staged_figures(&total->torques, sums->torques, items);
    for (int k = 0; k < CELL_FREEDOMS && has_cell(view); k++)
        for (uint32_t i = OWN_LANE; i < items; i += LANES)
            total->pushes[k].part[OWN_LANE] += sums->pushes[k][i];
#endif
}

TEMPLATE SweepSums sweep_total(const View *view, __local const TileSums *sums) {
    Cones cones = cones_of(view);
    SweepSums total = {0};
    for (int kind = 0; kind < TILE_KINDS; kind++) {
        Progress forces = sums->by_kind[kind].forces;
#if !BARE
        Progress torques = sums->by_kind[kind].torques;
        if (has_torques(view))
            progress_merge(&forces, &torques);
#endif
        sweep_sums_add(&total, progress_total(forces, &cones, 0));
    }
    total.idle = sums->idle;
    return total;
}

TEMPLATE double push_total(__local const TileSums *sums, size_t freedom) {
    double total = 0;
#if !BARE
    for (int kind = 0; kind < TILE_KINDS; kind++)
        total -= sums_total(sums->by_kind[kind].pushes[freedom]);
#endif
    return total;
}

/* The terms are those of a sweep that forms its sums, and then those of a cell under stress. If the part has
   mechanisms, their kernel finishes the first. */
TEMPLATE void tile_sums_finish(const View *view, __local const TileSums *sums) {
    size_t item = get_local_id(0), first_push = view->job->forms_sums ? SWEEP_TERMS : 0;
    if (first_push + item < view->job->term_count)
        put_term(view, view->before.ordered_tiles + turn_of_group(view), first_push + item,
                 push_total(sums, item));
    if (item != 0 || !view->job->forms_sums)
        return;
    SweepSums total = sweep_total(view, sums);
    if (view->sizes.mechanisms > 0)
        AT(SweepSums, view->shared.contact_sums)[turn_of_group(view)] = total;
    else
        put_sweep_terms(view, total);
}
