#include "contact/search.h"

/* A lower bound on the gap between a named body and a ball that moves by `travel`. */
static double clearance_of_ball(Collider named, Vec3 centre, double radius, Vec3 travel, double step) {
    Twist velocity = {named.next->linear, visible_spin(named, named.next->angular)};
    Vec3 relative =
        vec3_add_scaled(travel, -step, velocity_at(&velocity, vec3_sub(centre, named.body->position)));
    return collider_nearest(named, centre).distance - radius -
           (1 + step * vec3_length(velocity.angular)) * vec3_length(relative);
}

/* A particle counts as its enclosing sphere, so it may turn as it likes. */
static double shapes_clearance(const Scene *scene, Collider a, Collider b, double step) {
    if (a.body->radius > b.body->radius)
        return shapes_clearance(scene, b, a, step);
    if (!scene_entry_is_named(scene, b.body->entry))
        return spheres_clearance(a, b, step);
    /* A plane that moves is a piston, and passes through the walls around it. */
    if (isinf(a.body->radius) || (isinf(b.body->radius) && body_is_fixed(a.body)))
        return INFINITY;
    if (is_sphere_pair(a, b, step) && a.shape->type == SHAPE_SPHERE)
        return sphere_pair_clearance(a, b, step);
    return clearance_of_ball(b, a.body->position, a.body->radius, vec3_scale(step, a.next->linear), step);
}

/* A cell is over two bodies wide, so they can touch through one image only. */
static bool is_nearest_image(const Search *search, const Body *host, const Body *guest) {
    const Cell *cell = &search->domain->cell;
    if (tile_is_global(guest->tile))
        return tile_is_global(host->tile) ||
               wall_image_serves(&search->repetitions, cell, guest, host->position);
    Vec3 apart = vec3_sub(guest->position, host->position);
    return cell_is_plainly_nearest(cell, apart) ||
           shift_is_zero(cell_nearest(cell, vec3_scale(1 + 1e-9, apart)));
}

bool pair_is_near(const Search *search, int32_t host, int32_t guest, double step) {
    Collider a = search_collider(search, host), b = search_collider(search, guest);
    if (search->controls->has_filters && controls_ignore(search->controls, a.body->entry, b.body->entry))
        return false;
    if (search->domain->cell.periodic && !is_nearest_image(search, a.body, b.body))
        return false;
    double clearance =
        both_spheres(a, b) ? spheres_clearance(a, b, step) : shapes_clearance(search->scene, a, b, step);
    return clearance < search->motions.at[host].margin + search->motions.at[guest].margin;
}

bool wall_is_near(const Search *search, int32_t wall, const Bounds *bounds, double step) {
    return clearance_of_ball(search_collider(search, wall), bounds_centre(*bounds),
                             vec3_length(bounds_size(*bounds)) / 2, vec3_all(0),
                             step) <= search->motions.at[wall].margin;
}

static double detour_of(const Search *search, size_t body, double step) {
    return vec3_length(
        vec3_add_scaled(search_travel(search, body), -step, search->motions.at[body].next.linear));
}

void search_measure_detours(Search *search, double step) {
    FOR_BUSY_BODIES (i, search->domain)
        search->detours.at[i] = detour_of(search, i, step);
    for (size_t i = search->domain->owned_end; i < search->detours.count; i++)
        search->detours.at[i] = detour_of(search, i, step);
}

bool search_has_no_rest(const Search *search) {
    const Reaches *reaches = &search->halo.neighbours.reaches;
    bool awake = true;
    for (const Reach *reach = reaches->at; reach < reaches->at + reaches->count; reach++)
        awake &= reach->awake > 0 || tile_is_global(reach->tile);
    return awake;
}

void search_free(Search *search) {
    halo_free(&search->halo);
    broad_phase_free(&search->broad_phase);
    sieve_free(&search->sieve);
    box_tree_free(&search->global_tree);
    free_all(search->solid_globals.at, search->open_globals.at, search->near_globals.at, search->covers.at,
             search->slabs.at);
    free_all(search->motions.at, search->swept.at, search->repetitions.at, search->pairs.at,
             search->tile_start.at, search->ghost_travels.at, search->detours.at, search->balls.at,
             search->walls.at, search->overlaps.at, search->host_start.at, search->passers.at,
             search->candidates.at, search->near_orbs.at, search->guest_ids.at, search->orbs.at,
             search->wide_meshes.at, search->wall_pairs.at, search->orb_slabs.at);
}
