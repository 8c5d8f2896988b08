#include "dynamics/drift.h"

/* Walls, guides and joints to the world tell one frame from another, and take up a drift themselves. */
static bool may_change_frame(const Step *step) {
    const Scene *scene = step->scene;
    if (scene->domain.walled || step->controls->roster.fixes_frame)
        return false;
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].fixed)
            return false;
    return true;
}

static Vec3 centre_of_mass(const Domain *domain) {
    Tally sums[4] = {0};
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        Vec3 moment = {0};
        double mass = 0;
        for (int32_t i = tile->first; i < tile->end && !tile_is_global(tile->key); i++) {
            moment = vec3_add_scaled(moment, domain->bodies.at[i].mass, domain->bodies.at[i].position);
            mass += domain->bodies.at[i].mass;
        }
        tally_add_vector(sums, moment);
        tally_add(&sums[3], mass);
    }
    comm_tally(domain->comm, sums, COUNT_OF(sums));
    return tally_sum(&sums[3]) > 0 ? vec3_scale(1 / tally_sum(&sums[3]), tally_vector_sum(sums))
                                   : domain->cell.centre;
}

static void boost(Domain *domain, Vec3 velocity) {
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        domain->bodies.at[i].velocity.linear = vec3_add(domain->bodies.at[i].velocity.linear, velocity);
}

/* The mean change of velocity follows from that of the position: it is the sum of whole images. */
void wrap_without_drift(Domain *domain, const Step *step) {
    const Cell *cell = &domain->cell;
    unsigned stressed = cell->stressed;
    if (!stressed || !may_change_frame(step)) {
        wrap_bodies(domain, step);
        return;
    }
    Vec3 before = centre_of_mass(domain);
    wrap_bodies(domain, step);
    Vec3 moved = vec3_sub(centre_of_mass(domain), before);
    const double *length = cell->state->length;
    double layers = vec3_component(moved, cell->gradient) / length[cell->gradient];
    moved = vec3_add_scaled(moved, -layers * length[CELL_SHEAR], vec3_axis(cell->flow));
    double rates[CELL_FREEDOMS];
    for (int k = 0; k < CELL_FREEDOMS; k++)
        rates[k] = stressed & 1U << k ? -cell->state->rate[k] : 0;
    boost(domain, cell_flow(cell, vec3_add(cell->centre, moved), rates));
}

/* Under a strain rate the sample rests in the frame of the flow at its centre of mass, and under a stress in
   that of the cell. */
void follow_cell_control(Domain *domain, const Step *step) {
    const Cell *cell = &domain->cell;
    unsigned were_stressed = cell->stressed, changed = were_stressed ^ stressed_freedoms(step);
    if (!changed || !may_change_frame(step))
        return;
    double rates[CELL_FREEDOMS];
    for (int k = 0; k < CELL_FREEDOMS; k++)
        rates[k] = changed & 1U << k ? (were_stressed & 1U << k ? 1 : -1) * cell->state->rate[k] : 0;
    boost(domain, cell_flow(cell, centre_of_mass(domain), rates));
}
