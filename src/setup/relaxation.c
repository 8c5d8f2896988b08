/* Dropping spheres in one by one jams near a third of the volume, and is serial. Pushing overlapping ones
   apart reaches nearly the densest random packing. Lengths here are in radii. */
#include "setup/relaxation.h"

#include "contact/tile_search.h"
#include "geometry/pieces.h"

/* Aiming beyond contact gets there in a finite number of pushes. A dense fill has less room to spare. */
#define TARGET_GAP 0.01
#define DENSE_TARGET_GAP 0.002
#define DENSE_PACKING 0.55

#define TOUCHING 1e-12
#define SEARCH_MARGIN 0.25
#define LONGEST_MOVE 0.5
#define GAIN 0.6
#define INERTIA 0.9

/* Pushes are whole multiples of this share of a grain's radius, so that their sum is exact in any order. */
#define QUANTUM 0x1p-28

/* Progress is to lower the overlap to this share. It stalls after so many pushes without any, or sooner if a
   particle is wedged this deep. */
#define PROGRESS 0.95
enum { PATIENCE = 150, PATIENCE_IF_WEDGED = 15 };
#define WEDGED 0.05

const ParticleEntry *placed_entry(const Scene *scene, const Body *body) {
    if (scene_entry_is_named(scene, body->entry))
        return NULL;
    const ParticleEntry *entry = scene_particle_entry(scene, body->entry);
    return entry->source == PARTICLES_PLACED && entry->count > 0 ? entry : NULL;
}

static void add_push(Relaxation *relaxation, int32_t body, double length, Vec3 direction) {
    Vec3 quanta = vec3_scale(length / relaxation->quantum, direction),
         *push = &relaxation->pushes.at[body].sum;
    *push = vec3_add(*push, (Vec3){rint(quanta.x), rint(quanta.y), rint(quanta.z)});
}

/* A particle within another's mesh touches nothing. Named meshes may be containers, and are left to the
   caller. */
static bool is_swallowed(const Scene *scene, Collider inner, Collider outer) {
    return !scene_entry_is_named(scene, outer.body->entry) && inner.body->radius <= outer.body->radius &&
           shape_has_shell_around(
               outer.shape, vec3_add_scaled(outer.shape->origin, 1 / collider_scale(outer),
                                            pose_localise(body_pose(outer.body), inner.body->position)));
}

static ContactPoint deepest_point(Relaxation *relaxation, Collider host, Collider guest) {
    ContactPoints *points = &relaxation->points;
    points->count = 0;
    shaped_contacts(&(ShapedPair){host, guest, 0, &relaxation->room}, 0,
                    relaxation->target_gap * pair_size(host, guest), points);
    ContactPoint deepest = {.gap = INFINITY};
    for (size_t i = 0; i < points->count; i++)
        deepest = points->at[i].gap < deepest.gap ? points->at[i] : deepest;
    return deepest;
}

/* A concave particle could lie astride a thin wall, or round a rod, with its parts pushed opposite ways or
   not at all. Its convex hull cannot. The gap is infinite for other pairs. */
static ContactPoint deepest_point_wrapped(Relaxation *relaxation, Collider host, Collider guest) {
    const Scene *scene = relaxation->search->scene;
    bool host_is_named = scene_entry_is_named(scene, host.body->entry);
    Collider *particle = host_is_named ? &guest : &host, *other = host_is_named ? &host : &guest;
    if (!particle->shape->pieces || !scene_entry_is_named(scene, other->body->entry) ||
        other->shape->type == SHAPE_PLANE)
        return (ContactPoint){.gap = INFINITY};
    particle->shape = &relaxation->wrappings[(size_t)particle->body->entry - scene->bodies.count];
    return deepest_point(relaxation, host, guest);
}

/* Leaves the points to push at. Concave particles could hook into each other, so they part by centres. */
static void find_pushes(Relaxation *relaxation, Collider host, Collider guest, bool both_placed) {
    const Scene *scene = relaxation->search->scene;
    ContactPoints *points = &relaxation->points;
    array_resize(points, MOST_SPHERE_POINTS);
    if (is_sphere_pair(host, guest, 0)) {
        points->count = (size_t)sphere_pair_contacts(host, guest, 0, points->at);
        return;
    }
    ContactPoint deepest = deepest_point_wrapped(relaxation, host, guest);
    if (deepest.gap >= 0) {
        ContactPoint own = deepest_point(relaxation, host, guest);
        deepest = own.gap < deepest.gap ? own : deepest;
    }
    bool swallowed = is_swallowed(scene, host, guest) || is_swallowed(scene, guest, host);
    if (swallowed)
        deepest.gap = -pair_size(host, guest);
    /* Prisms that lie deep in each other would part by their faces, out of their plane. */
    bool leaves_plane = vec3_length(vec3_times(deepest.normal, free_axes(scene->flat))) < 0.5;
    if (swallowed || leaves_plane || (both_placed && (host.shape->pieces || guest.shape->pieces)))
        deepest.normal = vec3_direction(vec3_sub(host.body->position, guest.body->position), vec3_axis(2));
    points->count = isfinite(deepest.gap);
    points->at[0] = deepest;
}

/* Returns the pair's overlap, in radii. */
static double push_pair(Relaxation *relaxation, Pair pair) {
    const Search *search = relaxation->search;
    Collider host = search_collider(search, pair.host), guest = search_collider(search, pair.guest);
    double host_yield = placed_entry(search->scene, host.body) ? 1 / sphere_volume(host.body->radius) : 0;
    double guest_yield = placed_entry(search->scene, guest.body) ? 1 / sphere_volume(guest.body->radius) : 0;
    double size = pair_size(host, guest), overlap = 0;
    if (host_yield + guest_yield == 0 || spheres_clearance(host, guest, 0) >= relaxation->target_gap * size)
        return 0;
    find_pushes(relaxation, host, guest, host_yield > 0 && guest_yield > 0);
    const ContactPoint *points = relaxation->points.at;
    for (size_t i = 0; i < relaxation->points.count; i++) {
        double wanted =
            clamp(relaxation->target_gap * size - points[i].gap, 0, 2 * size) / (host_yield + guest_yield);
        add_push(relaxation, pair.host, host_yield * wanted, points[i].normal);
        add_push(relaxation, pair.guest, -guest_yield * wanted, points[i].normal);
        overlap = greater(-points[i].gap / size, overlap);
    }
    if (overlap <= TOUCHING)
        return 0;
    if (host_yield == 0 || guest_yield == 0)
        relaxation->pushes.at[host_yield > 0 ? pair.host : pair.guest].wedging += ceil(overlap / QUANTUM);
    return overlap;
}

/* Adds each entry's overlap to its tally. */
static void gather_pushes(Relaxation *relaxation, Tally *overlaps) {
    Search *search = relaxation->search;
    const Domain *domain = search->domain;
    array_reset_zeroed(&relaxation->pushes, domain->bodies.count);
    relaxation->own_overlaps = 0;
    for (size_t i = 0; i < search->pairs.count; i++) {
        Pair pair = search->pairs.at[i];
        double overlap = push_pair(relaxation, pair);
        if (overlap == 0)
            continue;
        const ParticleEntry *entry = placed_entry(search->scene, &domain->bodies.at[pair.host]);
        entry = entry ? entry : placed_entry(search->scene, &domain->bodies.at[pair.guest]);
        tally_add(&overlaps[entry - search->scene->particles.at], overlap);
        relaxation->own_overlaps++;
    }
    forest_add_up(&search->halo.forest, sizeof(Push), relaxation->pushes.at + domain->owned_end,
                  relaxation->pushes.at);
}

/* The body's velocity holds its last move. Returns whether any body has left its margin. */
static bool move_bodies(Relaxation *relaxation) {
    Search *search = relaxation->search;
    Domain *domain = search->domain;
    bool strayed = false;
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        Body *body = &domain->bodies.at[i];
        const ParticleEntry *entry = placed_entry(search->scene, body);
        if (!entry)
            continue;
        Vec3 move = vec3_scale(GAIN * relaxation->quantum, relaxation->pushes.at[i].sum),
             start = body->position;
        if (vec3_dot(move, body->velocity.linear) > 0)
            move = vec3_add_scaled(move, INERTIA, body->velocity.linear);
        double scale = lesser(LONGEST_MOVE * body->radius / vec3_length(move), 1);
        body->position = region_confine(&entry->region, vec3_add_scaled(start, scale, move), body->radius);
        body->velocity.linear = vec3_sub(body->position, start);
        body->tile = tile_at(body->position, domain->tile_size);
        Motion *motion = &search->motions.at[i];
        motion->planned = vec3_add(motion->planned, body->velocity.linear);
        strayed |= vec3_length(motion->planned) > motion->margin;
    }
    return comm_any(domain->comm, strayed);
}

static bool search_again(Search *search, Error *error) {
    Domain *domain = search->domain;
    domain_migrate(domain);
    array_reset_zeroed(&search->motions, domain->owned_end);
    for (size_t i = 0; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        search_plan(search, i, 0, placed_entry(search->scene, body) ? SEARCH_MARGIN * body->radius : 0);
        if (i >= domain->global_end && !reach_is_searchable(search->swept.at[i], domain->tile_size))
            (void)refuse(error, ((Place){search->scene->path, 0}),
                         "%s spans too many tiles; raise tiles.size", scene_label(search->scene, body).text);
    }
    if (!comm_agree(domain->comm, error))
        return false;
    search_run(search, 0);
    return true;
}

/* Returns the total overlap, and the entry that has most of it. */
static double push_once(Relaxation *relaxation, const ParticleEntry **worst) {
    const Scene *scene = relaxation->search->scene;
    Tally *overlaps = memory_zeroed(scene->particles.count, sizeof(Tally));
    gather_pushes(relaxation, overlaps);
    comm_tally(relaxation->search->domain->comm, overlaps, scene->particles.count);
    double total = 0, most = 0;
    for (size_t i = 0; i < scene->particles.count; i++) {
        total += tally_sum(&overlaps[i]);
        if (tally_sum(&overlaps[i]) > most) {
            most = tally_sum(&overlaps[i]);
            *worst = &scene->particles.at[i];
        }
    }
    free(overlaps);
    return total;
}

bool relaxation_traps(const Relaxation *relaxation, size_t body) {
    return relaxation->pushes.at[body].wedging * QUANTUM > relaxation->trapping_depth;
}

static bool has_stalled(Relaxation *relaxation, int fruitless) {
    const Domain *domain = relaxation->search->domain;
    relaxation->trapping_depth = fruitless < PATIENCE ? WEDGED : 0;
    if (fruitless == 0 || fruitless % PATIENCE_IF_WEDGED != 0)
        return false;
    bool trapped = false;
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        trapped |= relaxation_traps(relaxation, i);
    return comm_any(domain->comm, trapped) || fruitless >= PATIENCE;
}

bool relaxation_run(Relaxation *relaxation, Remainder *left, Error *error) {
    Search *search = relaxation->search;
    double least = INFINITY;
    for (int fruitless = 0, stale = true;; stale = move_bodies(relaxation)) {
        if (!stale)
            halo_update_bodies(&search->halo, search->domain);
        else if (!search_again(search, error))
            return false;
        left->overlap = push_once(relaxation, &left->worst);
        fruitless = left->overlap < PROGRESS * least ? 0 : fruitless + 1;
        least = fruitless == 0 ? left->overlap : least;
        if (left->overlap == 0 || has_stalled(relaxation, fruitless)) {
            left->pairs = comm_sum(search->domain->comm, relaxation->own_overlaps);
            return true;
        }
    }
}

void relaxation_open(Relaxation *relaxation, Search *search) {
    const Scene *scene = search->scene;
    *relaxation =
        (Relaxation){.search = search, .quantum = QUANTUM * scene->grain_radius, .target_gap = TARGET_GAP};
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].packing > DENSE_PACKING)
            relaxation->target_gap = DENSE_TARGET_GAP;
    relaxation->wrappings = arena_zeroed(&relaxation->arena, scene->particles.count, sizeof(Shape));
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].count > 0 && scene->particles.at[i].shape.pieces)
            relaxation->wrappings[i] = shape_wrapping(&scene->particles.at[i].shape, &relaxation->arena);
}

void relaxation_close(Relaxation *relaxation) {
    free_all(relaxation->pushes.at, relaxation->points.at);
    meeting_room_free(&relaxation->room);
    arena_free(&relaxation->arena);
}
