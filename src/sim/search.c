#include "sim/search.h"

typedef struct TileSearch {
    Search *search;
    const Tile *tile;
    const Reach *reach;
    double step;
} TileSearch;

void search_plan(Search *search, size_t body, double step, double margin) {
    Motion *motion = &search->motions.at[body];
    Bounds now = scene_body_bounds(search->scene, &search->domain->bodies.at[body]);
    now = (Bounds){vec3_sub(now.low, vec3_all(margin)), vec3_add(now.high, vec3_all(margin))};
    motion->planned = vec3_scale(step, motion->next.linear);
    motion->margin = margin;
    motion->bounds =
        bounds_union(now, (Bounds){vec3_add(now.low, motion->planned), vec3_add(now.high, motion->planned)});
}

double search_turning_travel(const Search *search, size_t body, double step) {
    Collider self = search_collider(search, (int32_t)body);
    if (!scene_entry_is_named(search->scene, self.body->entry) || self.shape->type == SHAPE_PLANE)
        return 0;
    return step * self.body->radius * vec3_length(visible_spin(self, self.next->angular));
}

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

static bool is_own(const TileSearch *job, int32_t body) {
    return body >= job->tile->first && body < job->tile->end;
}

/* A cell is over two bodies wide, so they can touch through one image only. */
static bool is_nearest_image(const Cell *cell, const Body *host, const Body *guest) {
    return tile_is_global(guest->tile) ||
           shift_is_zero(cell_nearest(cell, vec3_scale(1 + 1e-9, vec3_sub(guest->position, host->position))));
}

static void consider(const TileSearch *job, int32_t first, int32_t second) {
    Search *search = job->search;
    const Body *bodies = search->domain->bodies.at;
    Pair pair = body_hosts(&bodies[first], &bodies[second]) ? (Pair){first, second} : (Pair){second, first};
    if (!is_own(job, pair.host))
        return;
    if (search->scene->has_filters && scene_ignores(search->scene, bodies[first].entry, bodies[second].entry))
        return;
    if (search->domain->cell.periodic &&
        !is_nearest_image(&search->domain->cell, &bodies[pair.host], &bodies[pair.guest]))
        return;
    Collider host = search_collider(search, pair.host), guest = search_collider(search, pair.guest);
    double clearance = both_spheres(host, guest) ? spheres_clearance(host, guest, job->step)
                                                 : shapes_clearance(search->scene, host, guest, job->step);
    array_reserve(&search->found, search->found.count + 1);
    search->found.at[search->found.count] = pair;
    search->found.count += clearance < search->motions.at[first].margin + search->motions.at[second].margin;
}

static void consider_all(void *context, int32_t index, const int32_t *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_own(context, index) || is_own(context, others[i]))
            consider(context, index, others[i]);
}

static void add_item(Search *search, int32_t body) {
    *array_push(&search->broad_phase.items) = (BoxedItem){search->motions.at[body].bounds, body};
}

static void add_visitors(const TileSearch *job, const Reach *other) {
    Search *search = job->search;
    const Domain *domain = search->domain;
    /* A remote tile is absent if none of its bodies can be a guest here. */
    const Tile *tile = tiles_find(other->rank == domain->team->rank &&
                                          shift_is_zero(cell_shift_of(&domain->cell, other->tile))
                                      ? &domain->tiles
                                      : &search->halo.tiles,
                                  other->tile);
    for (int32_t i = tile ? tile->first : 0; tile && i < tile->end; i++)
        if (reach_may_host(job->reach, other->tile, domain->bodies.at[i].radius,
                           &search->motions.at[i].bounds))
            add_item(search, i);
}

static bool wall_is_near(const TileSearch *job, int32_t wall, const Bounds *bounds) {
    return clearance_of_ball(search_collider(job->search, wall), bounds_centre(*bounds),
                             vec3_length(bounds_size(*bounds)) / 2, vec3_all(0),
                             job->step) <= job->search->motions.at[wall].margin;
}

/* Solid ones join the broad phase. A box around a plane or a tube would hold nearly everything. */
static void add_globals(const TileSearch *job) {
    Search *search = job->search;
    for (int32_t global = 0; (size_t)global < search->domain->global_end; global++) {
        Collider other = search_collider(search, global);
        if (other.shape->type != SHAPE_PLANE && other.shape->type != SHAPE_TUBE) {
            if (bounds_overlap(&job->reach->bounds, &search->motions.at[global].bounds))
                add_item(search, global);
        } else if (wall_is_near(job, global, &job->reach->bounds)) {
            for (int32_t i = job->tile->first; i < job->tile->end; i++)
                if (wall_is_near(job, global, &search->motions.at[i].bounds))
                    consider(job, i, global);
        }
    }
}

static void pair_globals(const TileSearch *job) {
    const Body *bodies = job->search->domain->bodies.at;
    const Motion *motions = job->search->motions.at;
    for (int32_t mover = 0; mover < job->tile->end; mover++)
        for (int32_t other = 0; other < job->tile->end && !body_is_fixed(&bodies[mover]); other++)
            if ((other > mover || body_is_fixed(&bodies[other])) &&
                (isinf(bodies[mover].radius + bodies[other].radius) ||
                 bounds_overlap(&motions[mover].bounds, &motions[other].bounds)))
                consider(job, mover, other);
}

/* A counting sort by host, with each host's few guests put in order as they arrive. */
static void append_sorted(Search *search, const Tile *tile) {
    size_t hosts = (size_t)(tile->end - tile->first), before = search->pairs.count;
    array_reset_zeroed(&search->host_start, hosts + 1);
    size_t *start = search->host_start.at;
    for (size_t i = 0; i < search->found.count; i++)
        start[search->found.at[i].host - tile->first + 1]++;
    for (size_t host = 1; host < hosts; host++)
        start[host] += start[host - 1];
    array_resize(&search->pairs, before + search->found.count);
    Pair *sorted = search->pairs.at + before;
    memset(sorted, -1, search->found.count * sizeof(Pair));
    const Body *bodies = search->domain->bodies.at;
    for (size_t i = 0; i < search->found.count; i++) {
        Pair pair = search->found.at[i];
        size_t place = start[pair.host - tile->first]++;
        for (; place > 0 && sorted[place - 1].host == pair.host &&
               bodies[sorted[place - 1].guest].id > bodies[pair.guest].id;
             place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = pair;
    }
}

void search_run(Search *search, double step) {
    Domain *domain = search->domain;
    halo_build(&search->halo, domain, &search->motions, step);
    const Neighbours *neighbours = &search->halo.neighbours;
    search->pairs.count = 0;
    array_reset_zeroed(&search->tile_start, domain->tiles.count + 1);
    for (size_t t = 0, next = 0; t < domain->tiles.count; t++) {
        TileSearch job = {search, &domain->tiles.at[t], &neighbours->reaches.at[t], step};
        search->found.count = 0;
        if (tile_is_global(job.tile->key)) {
            pair_globals(&job);
        } else {
            for (int32_t i = job.tile->first; i < job.tile->end; i++)
                add_item(search, i);
            for (; next < neighbours->count && tile_compare(neighbours->at[next].own, job.tile->key) <= 0;
                 next++)
                if (tile_equal(neighbours->at[next].own, job.tile->key))
                    add_visitors(&job, &neighbours->at[next].other);
            add_globals(&job);
            broad_phase_run(&search->broad_phase, consider_all, &job);
        }
        append_sorted(search, job.tile);
        search->tile_start.at[t + 1] = search->pairs.count;
    }
}

void search_free(Search *search) {
    array_free(&search->motions);
    halo_free(&search->halo);
    array_free(&search->pairs);
    array_free(&search->tile_start);
    broad_phase_free(&search->broad_phase);
    array_free(&search->found);
    array_free(&search->host_start);
}
