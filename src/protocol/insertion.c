/* Every rank draws the same spots, and they pool how much room their own bodies leave at each. The new bodies
   then take the first spots that fit, in order. Particles count as their enclosing spheres. */
#include "protocol/insertion.h"

#include "base/angle.h"
#include "collision/broad_phase.h"
#include "model/body_columns.h"
#include "protocol/obstacles.h"

enum { SPOTS_FOR_BODY = 12, SPARE_SPOTS = 300 };

/* Its own z lies along the plane's normal. */
static Quat turned_in_plane(unsigned flat, double turns) {
    Vec3 normal = free_axes(~flat), first, second, turn = angle_direction(turns);
    vec3_tangents(normal, &first, &second);
    first = vec3_add_scaled(vec3_scale(turn.x, first), turn.y, second);
    return quat_of_mat3((Mat3){{first, vec3_cross(normal, first), normal}});
}

/* Uniform over all rotations, by Shoemake's method. */
Quat draw_orientation(const ParticleEntry *entry, Random *random) {
    if (entry->orientation || entry->shape.type == SHAPE_SPHERE)
        return entry->orientation ? *entry->orientation : QUAT_IDENTITY;
    double share = random_uniform(random);
    if (entry->region.flat)
        return turned_in_plane(entry->region.flat, share);
    Vec3 first = vec3_scale(sqrt(share), angle_direction(random_uniform(random)));
    Vec3 second = vec3_scale(sqrt(1 - share), angle_direction(random_uniform(random)));
    return quat_normalised((Quat){first.x, first.y, second.x, second.y});
}

uint64_t particle_key(const Scene *scene, const ParticleEntry *entry, int64_t index) {
    return hash_word(hash_text(hash_word(0, (uint64_t)scene->seed), entry->name.text), (uint64_t)index);
}

Body draw_particle(const Scene *scene, const ParticleEntry *entry, int64_t index) {
    Random random = {particle_key(scene, entry, index), 0};
    double radius = entry->shape.enclosing * sizes_quantile(&entry->scale, random_uniform(&random));
    Vec3 position = region_draw(&entry->region, region_bounds(&entry->region), &random, radius);
    return body_with_defaults((Body){.id = index,
                                     .position = position,
                                     .orientation = draw_orientation(entry, &random),
                                     .radius = radius,
                                     .mass = scene_particle_mass(scene, entry, radius)});
}

typedef struct Survey {
    const Domain *domain;
    BroadPhase broad_phase;
    double radius; /* of the largest new body */
    Obstacles obstacles;
    size_t count;
    Vec3 *spots;
    double *crowding; /* minus the radius that is free at each */
    Shifts shifts;
    Indices near;
} Survey;

static double room_beside(Survey *survey, const Body *body, Vec3 spot) {
    const Scene *scene = survey->obstacles.scene;
    if (obstacles_ignore(&survey->obstacles, body->entry))
        return INFINITY;
    spot =
        vec3_add(body->position, cell_nearest_offset(&survey->domain->cell, vec3_sub(spot, body->position)));
    return scene_entry_is_named(scene, body->entry)
               ? room_beside_named(scene, body, spot, survey->radius, &survey->obstacles.room)
               : vec3_length(vec3_sub(spot, body->position)) - body->radius;
}

static void note_body(Survey *survey, size_t spot, const Body *body) {
    survey->crowding[spot] = greater(survey->crowding[spot], -room_beside(survey, body, survey->spots[spot]));
}

static const Body *surveyed_body(const Domain *domain, size_t index) {
    return index < domain->owned_end ? &domain->bodies.at[index]
                                     : &domain->loose_bodies.at[index - domain->owned_end];
}

/* The items are the spots, then the bodies, and then the step's earlier newcomers, which are still loose. */
static void note_pairs(void *context, int32_t index, const int32_t *others, size_t count) {
    Survey *survey = context;
    for (size_t i = 0; i < count; i++) {
        size_t low = (size_t)(index < others[i] ? index : others[i]),
               high = (size_t)index + (size_t)others[i] - low;
        if (low < survey->count && high >= survey->count)
            note_body(survey, low, surveyed_body(survey->domain, high - survey->count));
    }
}

static void add_images(Survey *survey, Bounds bounds, Bounds region, size_t item, Shifts *shifts) {
    const Cell *cell = &survey->domain->cell;
    cell_shifts_into(cell, bounds, region, shifts);
    for (size_t i = 0; i < shifts->count; i++) {
        Bounds image = cell_sweep(cell, bounds, shifts->at[i], 0);
        if (bounds_overlap(&image, &region))
            *array_push(&survey->broad_phase.items) = (BoxedItem){image, (int32_t)item};
    }
}

static Bounds ball_bounds(const Body *body) {
    return bounds_around(body->position, vec3_all(body->radius));
}

static void measure_extents(Domain *domain) {
    for (size_t t = domain->extents.count; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        Bounds extent = bounds_empty();
        for (int32_t i = tile->first; i < tile->end; i++)
            extent = bounds_union(extent, ball_bounds(&domain->bodies.at[i]));
        *array_push(&domain->extents) = extent;
    }
}

static bool reaches_into(const Cell *cell, Bounds bounds, Bounds region, Shifts *shifts) {
    cell_shifts_into(cell, bounds, region, shifts);
    bool reaches = false;
    for (size_t i = 0; i < shifts->count; i++) {
        Bounds image = cell_sweep(cell, bounds, shifts->at[i], 0);
        reaches |= bounds_overlap(&image, &region);
    }
    return reaches;
}

/* What lies outside these has no image in the bounds either. That is far quicker to see. */
static Bounds with_all_images(const Cell *cell, Bounds bounds) {
    Vec3 wider = {cell->periodic & 1 ? INFINITY : 0, cell->periodic & 2 ? INFINITY : 0,
                  cell->periodic & 4 ? INFINITY : 0};
    return (Bounds){vec3_sub(bounds.low, wider), vec3_add(bounds.high, wider)};
}

static void add_bodies(Survey *survey, Bounds near) {
    const Domain *domain = survey->domain;
    Bounds band = with_all_images(&domain->cell, near);
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        if (!bounds_overlap(&domain->extents.at[t], &band) || tile_is_global(tile->key) ||
            !reaches_into(&domain->cell, domain->extents.at[t], near, &survey->shifts))
            continue;
        for (size_t i = (size_t)tile->first; i < (size_t)tile->end; i++)
            if (!tile_equal(domain->bodies.at[i].tile, NO_TILE))
                add_images(survey, ball_bounds(&domain->bodies.at[i]), near, survey->count + i,
                           &survey->shifts);
    }
    for (size_t i = 0; i < domain->loose_bodies.count; i++) {
        Bounds ball = ball_bounds(&domain->loose_bodies.at[i]);
        if (bounds_overlap(&ball, &band))
            add_images(survey, ball, near, survey->count + domain->owned_end + i, &survey->shifts);
    }
}

static void survey_spots(Survey *survey, const Region *region) {
    const Domain *domain = survey->domain;
    add_bodies(survey, region_bounds(region));
    bool crowded = survey->broad_phase.items.count > 0;
    for (size_t spot = 0; spot < survey->count; spot++) {
        /* All ranks know the obstacles, so they take turns. */
        survey->crowding[spot] =
            spot % (size_t)domain->comm->size == (size_t)domain->comm->rank
                ? -obstacles_room(&survey->obstacles, survey->spots[spot], survey->radius)
                : -INFINITY;
        if (crowded)
            *array_push(&survey->broad_phase.items) =
                (BoxedItem){bounds_around(survey->spots[spot], vec3_all(survey->radius)), (int32_t)spot};
    }
    broad_phase_run(&survey->broad_phase, note_pairs, survey);
    comm_max_each(domain->comm, survey->crowding, survey->count);
    broad_phase_free(&survey->broad_phase);
}

static bool fits(const Survey *survey, const Region *region, size_t spot, double radius) {
    Vec3 at = survey->spots[spot];
    return -survey->crowding[spot] >= radius &&
           vec3_length(vec3_sub(region_confine(region, at, radius), at)) <= 1e-9 * radius;
}

/* The spots that are near a newcomer have less room from then on. */
static void take_spot(Survey *survey, BoxTree *spots, const Body *body, Bounds region) {
    const Cell *cell = &survey->domain->cell;
    Bounds around = bounds_around(body->position, vec3_all(body->radius + survey->radius));
    cell_shifts_into(cell, around, region, &survey->shifts);
    for (size_t k = 0; k < survey->shifts.count; k++) {
        Bounds image = cell_sweep(cell, around, survey->shifts.at[k], 0);
        box_tree_find(spots, &image, &survey->near);
        for (const int32_t *spot = survey->near.at; spot < survey->near.at + survey->near.count; spot++)
            survey->crowding[*spot] = greater(
                body->radius -
                    vec3_length(cell_nearest_offset(cell, vec3_sub(body->position, survey->spots[*spot]))),
                survey->crowding[*spot]);
    }
}

static size_t place_in_order(Survey *survey, const Region *region, Body *bodies, size_t count) {
    BoxTree spots = {0};
    Bounds all = bounds_of_points(survey->spots, survey->count);
    for (size_t spot = 0; spot < survey->count; spot++)
        if (survey->crowding[spot] < 0)
            *array_push(&spots.items) =
                (BoxedItem){{survey->spots[spot], survey->spots[spot]}, (int32_t)spot};
    box_tree_build(&spots);
    size_t placed = 0;
    for (size_t spot = 0; spot < survey->count && placed < count; spot++) {
        if (!fits(survey, region, spot, bodies[placed].radius))
            continue;
        bodies[placed].position = survey->spots[spot];
        take_spot(survey, &spots, &bodies[placed++], all);
    }
    box_tree_free(&spots);
    return placed;
}

size_t insertion_find_room(Domain *domain, const Step *step, const Region *region, uint64_t key, Body *bodies,
                           size_t count) {
    if (count == 0)
        return 0;
    measure_extents(domain);
    Survey survey = {.domain = domain, .count = SPOTS_FOR_BODY * count + SPARE_SPOTS};
    obstacles_open(&survey.obstacles, step->scene, step->controls, domain, region, bodies, count);
    for (size_t i = 0; i < count; i++)
        survey.radius = greater(survey.radius, bodies[i].radius);
    survey.spots = memory_zeroed(survey.count, sizeof(Vec3));
    survey.crowding = memory_zeroed(survey.count, sizeof(double));
    Random random = {hash_word(key, (uint64_t)step->number), 0};
    for (size_t spot = 0; spot < survey.count; spot++)
        survey.spots[spot] =
            region_draw(region, survey.obstacles.space, &random, bodies[spot % count].radius);
    survey_spots(&survey, region);
    size_t placed = place_in_order(&survey, region, bodies, count);
    obstacles_close(&survey.obstacles);
    free_all(survey.spots, survey.crowding, survey.shifts.at, survey.near.at);
    return placed;
}

Body draw_poured(const Step *step, size_t entry, int64_t index) {
    Body body = draw_particle(step->scene, &step->scene->particles.at[entry], index);
    body.entry = (int32_t)(step->scene->bodies.count + entry);
    body.velocity.linear = step->controls->pours[entry].velocity;
    scene_outfit_particle(step->scene, &body);
    return body;
}

void feed_body(Domain *domain, Body body) {
    cell_move(&domain->cell, &body,
              cell_nearest(&domain->cell, vec3_sub(body.position, domain->cell.centre)));
    if (domain->comm->rank == 0)
        domain_add_body(domain, body, body.position);
}
