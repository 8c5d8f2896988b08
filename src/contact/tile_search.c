/* Gathers the bodies that may take part in each tile's contacts. */
#include "contact/tile_search.h"

#include "contact/ball_pairs.h"
#include "contact/wakeful_space.h"
#include "parallel/neighbours.h"

/* In grain radii. The unit is a tile, but in one far larger the squares of a grain's lengths would underflow.
 */
#define LARGEST_UNIT 1e4

static void add_item(Search *search, int32_t body) {
    *array_push(&search->broad_phase.items) = (BoxedItem){search->swept.at[body], body};
    prefetch_body(&search->domain->bodies.at[body]);
    prefetch_record(&search->motions.at[body].planned, sizeof(Motion) - offsetof(Motion, planned));
}

static int thinnest_overlap(const Bounds *a, const Bounds *b) {
    Vec3 size = vec3_sub(vec3_min(a->high, b->high), vec3_max(a->low, b->low));
    return size.x < lesser(size.y, size.z) ? 0 : size.y < size.z ? 1 : 2;
}

static void add_visitors(const TileSearch *job, const Reach *other) {
    Search *search = job->search;
    const Domain *domain = search->domain;
    if (tile_compare(job->tile->key, other->tile) > 0 &&
        HOST_SIZE_RATIO * job->reach->least_radius >= other->largest_radius)
        return;
    /* A remote tile is absent if none of its bodies can be a guest here. */
    const Tile *tile = tiles_find(other->rank == domain->comm->rank &&
                                          shift_is_zero(cell_shift_of(&domain->cell, other->tile))
                                      ? &domain->tiles
                                      : &search->halo.tiles,
                                  other->tile);
    if (!tile)
        return;
    /* One axis rules out most of them, and which it does cannot be foreseen. */
    int axis = thinnest_overlap(&job->reach->bounds, &other->bounds);
    double low = vec3_component(job->reach->bounds.low, axis),
           high = vec3_component(job->reach->bounds.high, axis);
    array_reserve(&search->passers, (size_t)(tile->end - tile->first));
    int32_t *passers = search->passers.at, *end = passers;
    const Bounds *swept = search->swept.at;
    for (int32_t i = tile->first, last = tile->end; i < last; i++) {
        double begins = vec3_component(swept[i].low, axis), ends = vec3_component(swept[i].high, axis);
        *end = i;
        end += (begins <= high) & (ends >= low);
    }
    for (const int32_t *body = passers; body < end; body++)
        if (reach_may_host(job->reach, other->tile, &domain->bodies.at[*body], &swept[*body]))
            add_item(search, *body);
}

static Wall wall_of(const Search *search, int32_t body) {
    Collider self = search_collider(search, body);
    if (!collider_is_steady_plane(self))
        return (Wall){.body = body};
    Nearest nearest = collider_nearest(self, self.body->position);
    return (Wall){body, true, nearest.normal,
                  vec3_add_scaled(self.body->position, -nearest.distance, nearest.normal)};
}

static void add_globals(const TileSearch *job) {
    Search *search = job->search;
    box_tree_find(&search->global_tree, &job->reach->bounds, &search->near_globals);
    for (size_t i = 0; i < search->near_globals.count; i++)
        add_item(search, search->near_globals.at[i]);
    search->walls.count = 0;
    for (size_t i = 0; i < search->open_globals.count; i++)
        if (wall_is_near(search, search->open_globals.at[i], &job->reach->bounds, job->step))
            *array_push(&search->walls) = wall_of(search, search->open_globals.at[i]);
}

static void index_global(Search *search, int32_t global) {
    ShapeType type = search_collider(search, global).shape->type;
    Indices *list =
        type == SHAPE_PLANE || type == SHAPE_TUBE ? &search->open_globals : &search->solid_globals;
    *array_push(list) = global;
}

static void index_globals(Search *search) {
    const Domain *domain = search->domain;
    search->open_globals.count = search->solid_globals.count = 0;
    for (size_t global = 0; global < domain->global_end; global++)
        index_global(search, (int32_t)global);
    for (size_t image = halo_first_wall_image(&search->halo, domain); image < domain->bodies.count; image++)
        index_global(search, (int32_t)image);
    box_tree_follow(&search->global_tree, &search->solid_globals, search->swept.at);
}

static int compare_pairs(const void *a, const void *b) {
    const Pair *first = a, *second = b;
    return first->host != second->host ? COMPARE(first->host, second->host)
                                       : COMPARE(first->guest, second->guest);
}

static void pair_two_globals(const TileSearch *job, int32_t mover, int32_t other) {
    Search *search = job->search;
    const Body *bodies = search->domain->bodies.at;
    if (other >= job->tile->end || (other <= mover && !body_is_fixed(&bodies[other])) ||
        !search_wants(search, body_sleeps(&bodies[mover]), body_sleeps(&bodies[other])) ||
        !(isinf(bodies[mover].radius + bodies[other].radius) ||
          bounds_overlap(&search->swept.at[mover], &search->swept.at[other])))
        return;
    Pair pair = body_hosts(&bodies[mover], &bodies[other]) ? (Pair){mover, other, -INFINITY, 0}
                                                           : (Pair){other, mover, -INFINITY, 0};
    if (pair_is_near(search, pair.host, pair.guest, job->step))
        *array_push(&search->pairs) = pair;
}

/* Global bodies lie in order of id, and their tile comes first. Their images lie beyond it. */
static void pair_globals(const TileSearch *job) {
    Search *search = job->search;
    for (int32_t mover = 0; mover < job->tile->end; mover++) {
        const Body *body = &search->domain->bodies.at[mover];
        if (body_is_fixed(body))
            continue;
        Bounds reach = isinf(body->radius) ? bounds_everywhere() : search->swept.at[mover];
        box_tree_find(&search->global_tree, &reach, &search->near_globals);
        for (size_t i = 0; i < search->near_globals.count; i++)
            pair_two_globals(job, mover, search->near_globals.at[i]);
        for (size_t i = 0; i < search->open_globals.count; i++)
            pair_two_globals(job, mover, search->open_globals.at[i]);
    }
    array_sort(&search->pairs, compare_pairs);
}

static void note_travels(Search *search, double step) {
    array_reset_zeroed(&search->detours, search->motions.count);
    size_t owned = search->domain->owned_end;
    array_resize(&search->ghost_travels, search->motions.count - owned);
    for (size_t i = owned; i < search->motions.count; i++)
        search->ghost_travels.at[i - owned] = vec3_scale(step, search->motions.at[i].next.linear);
}

static bool meets_awake_wall(const Search *search) {
    bool awake = false;
    for (size_t i = 0; i < search->walls.count; i++)
        awake |= !body_sleeps(&search->domain->bodies.at[search->walls.at[i].body]);
    return awake;
}

/* Whether any body that may take part in the tile's contacts is awake. */
static bool is_stirred(const TileSearch *job, NeighbourRun beside) {
    Search *search = job->search;
    bool stirred = job->reach->awake > 0;
    for (size_t i = 0; i < beside.count; i++)
        stirred |= beside.at[i].other.awake > 0;
    if (stirred)
        return true;
    add_globals(job);
    for (size_t i = 0; i < search->broad_phase.items.count; i++)
        stirred |= !body_sleeps(&search->domain->bodies.at[search->broad_phase.items.at[i].index]);
    search->broad_phase.items.count = 0;
    return stirred || meets_awake_wall(search);
}

static void search_tile(TileSearch job) {
    Search *search = job.search;
    NeighbourRun beside = neighbours_of(&search->halo.neighbours, job.tile->key);
    if (!search->lists_dormant && !is_stirred(&job, beside))
        return;
    for (int32_t i = job.tile->first; i < job.tile->end; i++)
        add_item(search, i);
    for (size_t i = 0; i < beside.count; i++)
        add_visitors(&job, &beside.at[i].other);
    add_globals(&job);
    if (!search->lists_dormant && job.reach->sleepers && !meets_awake_wall(search))
        job.hosts = drop_distant_sleepers(&search->broad_phase, job.hosts, search->domain->bodies.at,
                                          job.reach->bounds);
    if (job.hosts > 0)
        list_tile_pairs(&job);
    search->broad_phase.items.count = 0;
}

void search_tiles(Search *search, const bool *chosen, double step) {
    Domain *domain = search->domain;
    search->unit = lesser(domain->tile_size, LARGEST_UNIT * search->scene->grain_radius);
    index_globals(search);
    search->pairs.count = 0;
    array_reset_zeroed(&search->tile_start, domain->tiles.count + 1);
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        TileSearch job = {search, tile, &search->halo.neighbours.reaches.at[t], step,
                          (size_t)(tile->end - tile->first)};
        bool wanted = !chosen || chosen[t];
        if (wanted && tile_is_global(tile->key))
            pair_globals(&job);
        else if (wanted)
            search_tile(job);
        search->tile_start.at[t + 1] = search->pairs.count;
    }
}

void search_run(Search *search, double step) {
    Domain *domain = search->domain;
    array_resize(&search->swept, domain->owned_end);
    wall_images_plan(&search->repetitions, &search->halo, search->scene, search->controls, domain,
                     search->swept.at);
    halo_build(&search->halo, domain, &search->motions, &search->swept, step);
    note_travels(search, step);
    search_tiles(search, NULL, step);
}
