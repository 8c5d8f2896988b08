#include "contact/balls.h"

#include "contact/envelope.h"
#include "parallel/neighbours.h"

/* A mesh with less than this many times a tile's least radius has few particles in its box. */
#define COVERED_RATIO 4

static bool is_plain(const Search *search, const Body *body) {
    return !search->controls->has_filters && !search->domain->cell.periodic &&
           (!scene_entry_is_named(search->scene, body->entry) ||
            scene_shape(search->scene, body->entry)->type == SHAPE_SPHERE);
}

/* What strays farther than its margin is searched again, so that also bounds what may come into the tile. */
static int32_t cover_mesh(const TileSearch *job, int32_t index) {
    Search *search = job->search;
    Collider mesh = search_collider(search, index);
    if (!mesh.shape->pieces || !scene_entry_is_named(search->scene, mesh.body->entry))
        return NO_COVER;
    Bounds space = job->reach->bounds;
    double spin = vec3_length(mesh.next->angular),
           lever = vec3_length(vec3_sub(bounds_centre(space), mesh.body->position)) +
                   vec3_length(bounds_size(space)) / 2,
           turning = job->step * spin * lesser(lever * (1 + job->step * spin), mesh.body->radius);
    Vec3 reach = vec3_all(vec3_length(search_travel(search, (size_t)index)) + turning +
                          search->motions.at[index].margin);
    size_t first = search->slabs.count;
    if (!slabs_cover(&search->slabs, mesh, (Bounds){vec3_sub(space.low, reach), vec3_add(space.high, reach)},
                     job->reach->least_radius))
        return NO_COVER;
    *array_push(&search->covers) = (MeshCover){first, search->slabs.count - first, turning};
    return (int32_t)search->covers.count - 1;
}

static bool may_reach_mesh(const Search *search, const Ball *ball, const Ball *mesh) {
    const MeshCover *cover = &search->covers.at[mesh->cover];
    const Motion *motions = search->motions.at;
    Vec3 half_travel = vec3_scale(0.5, vec3_sub(search_travel(search, (size_t)ball->index),
                                                search_travel(search, (size_t)mesh->index)));
    return slabs_are_near(search->slabs.at + cover->first, cover->count,
                          vec3_add(search->domain->bodies.at[ball->index].position, half_travel),
                          ball->radius + motions[ball->index].margin + motions[mesh->index].margin +
                              cover->turning + vec3_length(half_travel));
}

static inline int32_t order_of(const TileSearch *job, const Body *body, size_t place) {
    if (place < job->hosts)
        return (int32_t)place;
    return tile_is_global(body->tile)                     ? ALWAYS_GUEST
           : tile_compare(body->tile, job->tile->key) > 0 ? IN_LATER_TILE
                                                          : IN_EARLIER_TILE;
}

/* Such a mesh would be a candidate for every host. So it is taken as a wall is, and its orb meets none. */
static bool is_wide_mesh(const TileSearch *job, const Ball *ball, size_t place) {
    return ball->cover != NO_COVER && place >= job->hosts && ball->radius > job->search->domain->tile_size;
}

void copy_balls(const TileSearch *job) {
    Search *search = job->search;
    const Body *bodies = search->domain->bodies.at;
    const BoxedItem *items = search->broad_phase.items.at;
    size_t count = search->broad_phase.items.count;
    search->covers.count = search->slabs.count = search->wide_meshes.count = 0;
    array_resize(&search->balls, count);
    array_resize(&search->orbs, count);
    /* Not from the first item, since which sleepers are among those may depend on the ranks. */
    OrbFrame frame = search->frame = (OrbFrame){
        bodies[job->tile->first].position, search_travel(search, (size_t)job->tile->first), 1 / search->unit};
    double spreading = spreading_jolt(search, job->tile);
    for (size_t i = 0; i < count; i++) {
        int32_t index = items[i].index;
        const Body *body = &bodies[index];
        bool plain = is_plain(search, body),
             is_sphere = scene_shape(search->scene, body->entry)->type == SHAPE_SPHERE,
             is_grain = is_sphere && !scene_entry_is_named(search->scene, body->entry);
        search->balls.at[i] = (Ball){
            body->radius,
            body->id,
            index,
            order_of(job, body, i),
            body->radius > COVERED_RATIO * job->reach->least_radius ? cover_mesh(job, index) : NO_COVER,
            plain,
            is_sphere,
            is_grain,
            plain && is_grain && !body_is_held(body) && !search->lists_dormant,
            (float)(frame.per_unit * job->step * greater(body->jolt, spreading))};
        search->orbs.at[i] = orb_of(&frame, body->position, search_travel(search, (size_t)index),
                                    body->radius, search->motions.at[index].margin);
        if (is_wide_mesh(job, &search->balls.at[i], i)) {
            search->orbs.at[i].at[ORB_MARGIN] = -INFINITY;
            *array_push(&search->wide_meshes) = (int32_t)i;
        }
    }
}

bool may_pair(const Search *search, int32_t host, int32_t guest) {
    const Body *first = &search->domain->bodies.at[host], *second = &search->domain->bodies.at[guest];
    return !(body_is_fixed(first) && body_is_fixed(second)) &&
           search_wants(search, body_sleeps(first), body_sleeps(second));
}

bool balls_are_paired(const TileSearch *job, const Ball *host, const Ball *guest) {
    const Search *search = job->search;
    return may_pair(search, host->index, guest->index) &&
           ((host->is_plain && guest->is_plain) ||
            ((guest->cover == NO_COVER || may_reach_mesh(search, host, guest)) &&
             pair_is_near(search, host->index, guest->index, job->step)));
}
