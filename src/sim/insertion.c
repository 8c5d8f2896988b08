/* Every rank draws the same spots, and they pool how much room their own bodies leave at each. The new bodies
   then take the first spots that fit, in order. Particles count as their enclosing spheres. */
#include "sim/insertion.h"

enum { SPOTS_FOR_BODY = 12, SPARE_SPOTS = 300 };

typedef struct Survey {
    Simulation *simulation;
    Body probe; /* the largest new body, as a sphere */
    size_t count;
    Vec3 *spots;
    double *crowding; /* minus the radius that is free at each */

} Survey;

static Vec3 nearest_offset(const Cell *cell, Vec3 offset) {
    return cell->periodic
               ? vec3_add(offset, cell_image(cell, cell_nearest(cell, offset), cell->state->length))
               : offset;
}

static double room_beside(Survey *survey, const Body *body, Vec3 spot) {
    static const Shape ball = {.type = SHAPE_SPHERE, .radius = 1, .enclosing = 1};
    Simulation *simulation = survey->simulation;
    const Scene *scene = simulation->scene;
    if (scene->has_filters && scene_ignores(scene, body->entry, survey->probe.entry))
        return INFINITY;
    if (!tile_is_global(body->tile))
        spot = vec3_add(body->position,
                        nearest_offset(&simulation->domain.cell, vec3_sub(spot, body->position)));
    if (!scene_entry_is_named(scene, body->entry))
        return vec3_length(vec3_sub(spot, body->position)) - body->radius;
    Collider other = {body, scene_shape(scene, body->entry), &body->velocity};
    if (shape_has_nearest(other.shape))
        return collider_nearest(other, spot).distance;
    survey->probe.position = spot;
    ShapedPair pair = {{&survey->probe, &ball, &survey->probe.velocity}, other, 0, &simulation->shaped.room};
    return survey->probe.radius + shaped_nearness(pair, vec3_all(0), 0).gap;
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
            note_body(survey, low, &survey->simulation->domain.bodies.at[high - survey->count]);
    }
}

static void add_images(Survey *survey, Bounds bounds, Bounds region, size_t item, Shifts *shifts) {
    const Cell *cell = &survey->simulation->domain.cell;
    cell_shifts_into(cell, bounds, region, shifts);
    for (size_t i = 0; i < shifts->count; i++) {
        Bounds image = cell_sweep(cell, bounds, shifts->at[i], 0);
        if (bounds_overlap(&image, &region))
            *array_push(&survey->simulation->search.broad_phase.items) = (BoxedItem){image, (int32_t)item};
    }
}

static void survey_spots(Survey *survey, const Region *region) {
    Simulation *simulation = survey->simulation;
    const Domain *domain = &simulation->domain;
    Bounds near = region_bounds(region);
    Shifts shifts = {0};
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        add_images(survey,
                   bounds_around(domain->bodies.at[i].position, vec3_all(domain->bodies.at[i].radius)), near,
                   survey->count + i, &shifts);
    bool crowded = simulation->search.broad_phase.items.count > 0;
    for (size_t spot = 0; spot < survey->count; spot++) {
        survey->crowding[spot] = -INFINITY;
        for (size_t i = 0; i < domain->global_end; i++)
            note_body(survey, spot, &domain->bodies.at[i]);
        if (crowded)
            *array_push(&simulation->search.broad_phase.items) = (BoxedItem){
                bounds_around(survey->spots[spot], vec3_all(survey->probe.radius)), (int32_t)spot};
    }
    broad_phase_run(&simulation->search.broad_phase, note_pairs, survey);
    team_max_each(simulation->team, survey->crowding, survey->count);
    array_free(&shifts);
}

static bool fits(const Survey *survey, const Region *region, size_t spot, const Body *bodies, size_t placed) {
    Vec3 at = survey->spots[spot];
    double radius = bodies[placed].radius;
    if (-survey->crowding[spot] < radius ||
        vec3_length(vec3_sub(region_confine(region, at, radius), at)) > 1e-9 * radius)
        return false;
    for (const Body *other = bodies; other < bodies + placed; other++)
        if (vec3_length(nearest_offset(&survey->simulation->domain.cell, vec3_sub(other->position, at))) <
            other->radius + radius)
            return false;
    return true;
}

size_t insertion_find_room(Simulation *simulation, const Region *region, uint64_t key, Body *bodies,
                           size_t count) {
    if (count == 0)
        return 0;
    Survey survey = {.simulation = simulation,
                     .probe = {.entry = bodies->entry, .id = -1, .orientation = QUAT_IDENTITY, .mass = 1},
                     .count = SPOTS_FOR_BODY * count + SPARE_SPOTS};
    for (size_t i = 0; i < count; i++)
        survey.probe.radius = greater(survey.probe.radius, bodies[i].radius);
    survey.spots = memory_zeroed(survey.count, sizeof(Vec3));
    survey.crowding = memory_zeroed(survey.count, sizeof(double));
    Random random = {hash_word(key, (uint64_t)simulation->progress.step), 0};
    for (size_t spot = 0; spot < survey.count; spot++)
        survey.spots[spot] = region_draw(region, &random, bodies[spot % count].radius);
    survey_spots(&survey, region);
    size_t placed = 0;
    for (size_t spot = 0; spot < survey.count && placed < count; spot++)
        if (fits(&survey, region, spot, bodies, placed))
            bodies[placed++].position = survey.spots[spot];
    free(survey.spots);
    free(survey.crowding);
    return placed;
}
