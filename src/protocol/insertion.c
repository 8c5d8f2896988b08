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
} Survey;

static double room_beside(Survey *survey, const Body *body, Vec3 spot) {
    const Scene *scene = survey->obstacles.scene;
    if (survey->obstacles.ignored[body->entry])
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

/* The items are the spots, and after them the bodies. */
static void note_pairs(void *context, int32_t index, const int32_t *others, size_t count) {
    Survey *survey = context;
    for (size_t i = 0; i < count; i++) {
        size_t low = (size_t)(index < others[i] ? index : others[i]),
               high = (size_t)index + (size_t)others[i] - low;
        if (low < survey->count && high >= survey->count)
            note_body(survey, low, &survey->domain->bodies.at[high - survey->count]);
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

static void survey_spots(Survey *survey, const Region *region) {
    const Domain *domain = survey->domain;
    Bounds near = region_bounds(region);
    Shifts shifts = {0};
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        add_images(survey,
                   bounds_around(domain->bodies.at[i].position, vec3_all(domain->bodies.at[i].radius)), near,
                   survey->count + i, &shifts);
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
    array_free(&shifts);
}

static bool fits(const Survey *survey, const Region *region, size_t spot, const Body *bodies, size_t placed) {
    Vec3 at = survey->spots[spot];
    double radius = bodies[placed].radius;
    if (-survey->crowding[spot] < radius ||
        vec3_length(vec3_sub(region_confine(region, at, radius), at)) > 1e-9 * radius)
        return false;
    for (const Body *other = bodies; other < bodies + placed; other++)
        if (vec3_length(cell_nearest_offset(&survey->domain->cell, vec3_sub(other->position, at))) <
            other->radius + radius)
            return false;
    return true;
}

size_t insertion_find_room(const Domain *domain, const Step *step, const Region *region, uint64_t key,
                           Body *bodies, size_t count) {
    if (count == 0)
        return 0;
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
    size_t placed = 0;
    for (size_t spot = 0; spot < survey.count && placed < count; spot++)
        if (fits(&survey, region, spot, bodies, placed))
            bodies[placed++].position = survey.spots[spot];
    obstacles_close(&survey.obstacles);
    free_all(survey.spots, survey.crowding);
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
