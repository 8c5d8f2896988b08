/* A tile's sums, in the processor's order: lane by lane, and block after block. So the contacts that a
   work-group has just updated leave their terms in local memory, and one work-item for each lane adds them.
 */

enum { TILE_KINDS = BARE ? 1 : BATCH_KINDS, UNBARE_ITEMS = BARE ? 1 : GROUP };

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
    Figures forces[GROUP], torques[UNBARE_ITEMS];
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
    for (uint32_t i = get_local_id(0); i < TILE_KINDS * sizeof(KindSums) / sizeof(Number); i += GROUP)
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

TEMPLATE Progress own_lane_of(__local const Progress *total) {
    Progress own = {0};
    own.errors.squares.part[0] = total->errors.squares.part[OWN_LANE];
    own.errors.largest.part[0] = total->errors.largest.part[OWN_LANE];
    own.errors.loads.part[0] = total->errors.loads.part[OWN_LANE];
    own.change.part[0] = total->change.part[OWN_LANE];
    own.downhill.part[0] = total->downhill.part[OWN_LANE];
    return own;
}

TEMPLATE void put_own_errors(__local LaneErrors *total, LaneErrors own) {
    total->squares.part[OWN_LANE] = own.squares.part[0];
    total->largest.part[OWN_LANE] = own.largest.part[0];
    total->loads.part[OWN_LANE] = own.loads.part[0];
}

TEMPLATE void put_own_lane(__local Progress *total, Progress own) {
    put_own_errors(&total->errors, own.errors);
    total->change.part[OWN_LANE] = own.change.part[0];
    total->downhill.part[OWN_LANE] = own.downhill.part[0];
}

TEMPLATE void add_staged_figures(__local Progress *total, __local const Figures *staged, uint32_t items) {
    Progress own = own_lane_of(total);
    for (uint32_t i = OWN_LANE; i < items; i += LANES)
        progress_add(&own, OWN_LANE, staged[i]);
    put_own_lane(total, own);
}

/* The last ones, which are the most often idle. */
TEMPLATE bool item_adds_up(void) {
    return get_local_id(0) >= GROUP - LANES;
}

TEMPLATE void tile_sums_add_staged(const View *view, __local TileSums *sums, BatchKind kind, uint32_t items) {
    if (!item_adds_up())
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

/* After the last block. */
TEMPLATE void tile_sums_merge_torques(const View *view, __local TileSums *sums) {
#if !BARE
    for (int kind = 0; kind < TILE_KINDS && item_adds_up() && has_torques(view); kind++) {
        Progress forces = own_lane_of(&sums->by_kind[kind].forces),
                 torques = own_lane_of(&sums->by_kind[kind].torques);
        progress_merge(&forces, &torques);
        put_own_lane(&sums->by_kind[kind].forces, forces);
    }
#endif
}

TEMPLATE SweepSums sweep_total(const View *view, __local const TileSums *sums) {
    Cones cones = cones_of(view);
    SweepSums total = {0};
    for (int kind = 0; kind < TILE_KINDS; kind++)
        sweep_sums_add(&total, progress_total(sums->by_kind[kind].forces, &cones, 0));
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
