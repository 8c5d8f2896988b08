/* Dropping spheres in one by one jams near a third of the volume, and is serial. Pushing overlapping ones
   apart reaches nearly the densest random packing. Lengths here are in radii. */
#include "sim/placement.h"

#include "base/angle.h"

#define TARGET_GAP 0.01 /* aiming beyond contact gets there in a finite number of pushes */
#define TOUCHING 1e-12
#define SEARCH_MARGIN 0.25
#define LONGEST_MOVE 0.5
#define GAIN 0.6
#define INERTIA 0.9

/* Pushes are whole multiples of this share of a grain's radius, so that their sum is exact in any order. */
#define QUANTUM 0x1p-28

/* It gives up after this many pushes without lowering the overlap to this share. */
enum { PATIENCE = 150 };
#define PROGRESS 0.95

/* Uniform over all rotations, by Shoemake's method. */
static Quat draw_orientation(const ParticleEntry *entry, Random *random) {
    if (entry->orientation || entry->shape.type == SHAPE_SPHERE)
        return entry->orientation ? *entry->orientation : QUAT_IDENTITY;
    double share = random_uniform(random);
    Vec3 first = vec3_scale(sqrt(share), angle_direction(random_uniform(random)));
    Vec3 second = vec3_scale(sqrt(1 - share), angle_direction(random_uniform(random)));
    return quat_normalised((Quat){first.x, first.y, second.x, second.y});
}

Body placement_draw_one(const Scene *scene, const ParticleEntry *entry, int64_t index) {
    Random random = {
        hash_word(hash_text(hash_word(0, (uint64_t)scene->seed), entry->name.text), (uint64_t)index), 0};
    double radius = entry->shape.enclosing * sizes_quantile(&entry->scale, random_uniform(&random));
    Vec3 position = region_draw(&entry->region, &random, radius);
    return (Body){.id = index,
                  .position = position,
                  .orientation = draw_orientation(entry, &random),
                  .radius = radius,
                  .mass = scene->materials.at[entry->material].density * particle_fill(entry) *
                          sphere_volume(radius)};
}

void placement_draw(const Scene *scene, const Team *team, const ParticleEntry *entry, Bodies *bodies) {
    int64_t first = team_part_start(team, entry->count, team->rank),
            end = team_part_start(team, entry->count, team->rank + 1);
    array_reserve(bodies, bodies->count + (size_t)(end - first));
    for (int64_t index = first; index < end; index++)
        *array_push(bodies) = placement_draw_one(scene, entry, index);
}

typedef struct Relaxation {
    Search *search;
    ARRAY(Vec3) pushes; /* in quanta */
    double quantum;
    MeetingRoom room;
    ContactPoints points;
} Relaxation;

/* Null for a body that is not being placed. */
static const ParticleEntry *placed_entry(const Scene *scene, const Body *body) {
    if (scene_entry_is_named(scene, body->entry))
        return NULL;
    const ParticleEntry *entry = scene_particle_entry(scene, body->entry);
    return entry->source == PARTICLES_PLACED ? entry : NULL;
}

static void add_push(Relaxation *relaxation, int32_t body, double length, Vec3 direction) {
    Vec3 quanta = vec3_scale(length / relaxation->quantum, direction), *push = &relaxation->pushes.at[body];
    *push = vec3_add(*push, (Vec3){rint(quanta.x), rint(quanta.y), rint(quanta.z)});
}

/* A particle within a mesh that moves would be trapped there. A fixed one may be a container. */
static bool is_swallowed(Collider inner, Collider outer) {
    return outer.shape->pieces && !body_is_fixed(outer.body) && inner.body->radius <= outer.body->radius &&
           pieces_enclose(outer.shape->pieces,
                          vec3_add_scaled(outer.shape->origin, 1 / collider_scale(outer),
                                          pose_localise(body_pose(outer.body), inner.body->position)));
}

/* Leaves the points to push at. Concave particles could hook into each other, so they part by their centres.
 */
static void find_pushes(Relaxation *relaxation, Collider host, Collider guest, bool both_placed) {
    ContactPoints *points = &relaxation->points;
    double size = pair_size(host, guest);
    array_resize(points, MOST_SPHERE_POINTS);
    if (is_sphere_pair(host, guest, 0)) {
        points->count = (size_t)sphere_pair_contacts(host, guest, 0, points->at);
        return;
    }
    points->count = 0;
    shaped_contacts((ShapedPair){host, guest, 0, &relaxation->room}, TARGET_GAP * size, points);
    ContactPoint deepest = {.gap = INFINITY};
    for (size_t i = 0; i < points->count; i++)
        deepest = points->at[i].gap < deepest.gap ? points->at[i] : deepest;
    bool swallowed = is_swallowed(host, guest) || is_swallowed(guest, host);
    if (swallowed)
        deepest.gap = -size;
    if (swallowed || (both_placed && (host.shape->pieces || guest.shape->pieces)))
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
    if (host_yield + guest_yield == 0 || spheres_clearance(host, guest, 0) >= TARGET_GAP * size)
        return 0;
    find_pushes(relaxation, host, guest, host_yield > 0 && guest_yield > 0);
    const ContactPoint *points = relaxation->points.at;
    for (size_t i = 0; i < relaxation->points.count; i++) {
        double wanted = clamp(TARGET_GAP * size - points[i].gap, 0, 2 * size) / (host_yield + guest_yield);
        add_push(relaxation, pair.host, host_yield * wanted, points[i].normal);
        add_push(relaxation, pair.guest, -guest_yield * wanted, points[i].normal);
        overlap = greater(-points[i].gap / size, overlap);
    }
    return overlap > TOUCHING ? overlap : 0;
}

/* Adds each entry's overlap to its tally. */
static void gather_pushes(Relaxation *relaxation, Tally *overlaps) {
    Search *search = relaxation->search;
    const Domain *domain = search->domain;
    array_reset_zeroed(&relaxation->pushes, domain->bodies.count);
    for (size_t i = 0; i < search->pairs.count; i++) {
        Pair pair = search->pairs.at[i];
        double overlap = push_pair(relaxation, pair);
        if (overlap == 0)
            continue;
        const ParticleEntry *entry = placed_entry(search->scene, &domain->bodies.at[pair.host]);
        entry = entry ? entry : placed_entry(search->scene, &domain->bodies.at[pair.guest]);
        tally_add(&overlaps[entry - search->scene->particles.at], overlap);
    }
    star_add_up(&search->halo.star, sizeof(Vec3), relaxation->pushes.at + domain->owned_end,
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
        Vec3 move = vec3_scale(GAIN * relaxation->quantum, relaxation->pushes.at[i]), start = body->position;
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
    return team_any(domain->team, strayed);
}

static bool search_again(Search *search, Error *error) {
    Domain *domain = search->domain;
    domain_migrate(domain);
    array_reset_zeroed(&search->motions, domain->owned_end);
    for (size_t i = 0; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        search_plan(search, i, 0, placed_entry(search->scene, body) ? SEARCH_MARGIN * body->radius : 0);
        if (i >= domain->global_end && !reach_is_searchable(search->motions.at[i].bounds, domain->tile_size))
            (void)refuse(error, ((Place){search->scene->path, 0}),
                         "%s spans too many tiles; raise tiles.size", scene_label(search->scene, body).text);
    }
    if (!team_agree(domain->team, error))
        return false;
    search_run(search, 0);
    return true;
}

/* Returns the total overlap, and the entry that has most of it. */
static double push_once(Relaxation *relaxation, const ParticleEntry **worst) {
    const Scene *scene = relaxation->search->scene;
    Tally *overlaps = memory_zeroed(scene->particles.count, sizeof(Tally));
    gather_pushes(relaxation, overlaps);
    team_tally(relaxation->search->domain->team, overlaps, scene->particles.count);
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

static bool push_until_clear(Relaxation *relaxation, Error *error) {
    Search *search = relaxation->search;
    const ParticleEntry *worst = search->scene->particles.at;
    double least = INFINITY;
    bool stale = true;
    for (int fruitless = 0; fruitless < PATIENCE; fruitless++) {
        if (!stale)
            halo_update_bodies(&search->halo, search->domain);
        else if (!search_again(search, error))
            return false;
        double overlap = push_once(relaxation, &worst);
        if (overlap == 0)
            return true;
        if (overlap < PROGRESS * least) {
            least = overlap;
            fruitless = 0;
        }
        stale = move_bodies(relaxation);
    }
    return refuse(
        error, worst->name.place,
        "the region is too small for '%s', with the walls and bodies in it; enlarge it or lower the count",
        worst->name.text);
}

bool placement_relax(Search *search, Error *error) {
    Domain *domain = search->domain;
    Relaxation relaxation = {.search = search, .quantum = QUANTUM * search->scene->grain_radius};
    bool placed = push_until_clear(&relaxation, error);
    array_free(&relaxation.pushes);
    array_free(&relaxation.points);
    meeting_room_free(&relaxation.room);
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        const ParticleEntry *entry = placed_entry(search->scene, &domain->bodies.at[i]);
        if (entry)
            domain->bodies.at[i].velocity.linear = entry->velocity;
    }
    return placed;
}
