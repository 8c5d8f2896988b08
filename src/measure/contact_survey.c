#include "measure/contact_survey.h"

#include "collision/point_feature.h"
#include "collision/shaped_pair.h"
#include "collision/sphere_pair.h"
#include "contact/table.h"
#include "contact/wall_images.h"
#include "measure/bins.h"

/* In a pair's size: where the search for its points begins, and the slip in a step that is no solver's error.
 */
#define FIRST_REACH 0.02
#define LEAST_SLIP 1e-4

typedef struct Surveyor {
    const Snapshot *snapshot;
    Repetitions repetitions;
    MeetingRoom room;
    ContactPoints points; /* of the pair in hand */
    Body a, b;            /* likewise; b is the image that a meets */
} Surveyor;

static Body body_in_no_tile(const Snapshot *snapshot, int64_t id) {
    const Body *found = snapshot_body(snapshot, id_without_alias(id));
    Body body = found ? *found : (Body){0};
    bool is_global = snapshot->scene && scene_entry_is_named(snapshot->scene, body.entry) &&
                     scene_entry_is_global(snapshot->scene, (size_t)body.entry);
    body.tile = is_global ? GLOBAL_TILE : (TileKey){0};
    body.id = id;
    return body;
}

static Surveyor surveyor_open(const Snapshot *snapshot) {
    Surveyor surveyor = {.snapshot = snapshot};
    for (size_t i = 0; snapshot->scene && i < snapshot->scene->bodies.count; i++) {
        Body body = body_in_no_tile(snapshot, (int64_t)i);
        *array_push(&surveyor.repetitions) =
            wall_repetition(snapshot->scene, snapshot->controls, &snapshot->cell, &body);
    }
    return surveyor;
}

/* A pair that has bounced is apart by now, so the search widens until it finds a point. */
static void find_points(Surveyor *surveyor) {
    const Scene *scene = surveyor->snapshot->scene;
    Body still[2] = {surveyor->a, surveyor->b};
    Collider sides[2];
    const Twist rest = {0};
    for (int side = 0; side < 2; side++) {
        still[side].velocity = rest;
        still[side].jolt = 0;
        sides[side] = (Collider){&still[side], scene_shape(scene, still[side].entry), &rest};
    }
    double span = surveyor->snapshot->span, reach = FIRST_REACH * pair_size(sides[0], sides[1]);
    array_resize(&surveyor->points, MOST_SPHERE_POINTS);
    surveyor->points.count = is_sphere_pair(sides[0], sides[1], span)
                                 ? (size_t)sphere_pair_contacts(sides[0], sides[1], span, surveyor->points.at)
                                 : 0;
    for (int tries = 0; surveyor->points.count == 0 && tries < 8; tries++)
        shaped_contacts(&(ShapedPair){sides[0], sides[1], span, &surveyor->room}, 0, ldexp(reach, 2 * tries),
                        &surveyor->points);
}

/* If the feature is gone, the point whose normal is nearest to the force stands for it. */
static const ContactPoint *point_of(const Surveyor *surveyor, const CachedContact *cached) {
    const ContactPoint *best = NULL;
    double least = INFINITY;
    for (const ContactPoint *point = surveyor->points.at;
         point < surveyor->points.at + surveyor->points.count; point++) {
        double distance =
            point->feature == cached->feature ? -1 : feature_distance(point->feature, cached->feature);
        if (!isfinite(distance))
            distance = 10 - vec3_dot(point->normal, vec3_direction(cached->impulse, point->normal));
        best = distance < least ? point : best;
        least = lesser(distance, least);
    }
    return best;
}

/* A face's normal turns with its body, which a sphere's does not. */
static double facet_spin(const Snapshot *snapshot, const Body *body) {
    return scene_shape(snapshot->scene, body->entry)->type == SHAPE_SPHERE
               ? 0
               : vec3_length(body->velocity.angular);
}

/* The force was found for the normal at the step's start, which has turned a little since. A pull widens the
   cone by what the state does not tell, so there the contact must be seen to slip too. */
static bool slides(const Surveyor *surveyor, const ContactPoint *point, Vec3 force) {
    const Snapshot *snapshot = surveyor->snapshot;
    const Body *a = &surveyor->a, *b = &surveyor->b;
    if (controls_friction_law(snapshot->controls) == LAW_NONE)
        return true;
    double friction = controls_laws(snapshot->controls, a->entry, b->entry)->friction,
           size = lesser(a->radius, b->radius), pressing = vec3_dot(force, point->normal),
           turn = snapshot->span * vec3_length(vec3_sub(a->velocity.linear, b->velocity.linear)) /
                      (a->radius + b->radius) +
                  snapshot->span * (facet_spin(snapshot, a) + facet_spin(snapshot, b)) / 2;
    Vec3 slip = vec3_across(
        vec3_sub(velocity_at(&a->velocity, point->arm_a), velocity_at(&b->velocity, point->arm_b)),
        point->normal);
    return vec3_length(vec3_across(force, point->normal)) >=
               (NEARLY_SLIDING * friction - turn * (1 + friction * friction)) * pressing &&
           (!snapshot->controls->uses.pull || snapshot->span * vec3_length(slip) > LEAST_SLIP * size);
}

static void describe_point(const Surveyor *surveyor, const CachedContact *cached, SurveyedContact *row) {
    const ContactPoint *point = point_of(surveyor, cached);
    row->point = row->normal = vec3_all(NAN);
    row->gap = row->sliding = NAN;
    if (!point)
        return;
    row->point =
        vec3_add_scaled(vec3_add(surveyor->a.position, point->arm_a), -point->gap / 2, point->normal);
    row->normal = point->normal;
    row->gap = point->gap;
    row->sliding = slides(surveyor, point, row->force);
}

static void survey_pair(Surveyor *surveyor, const CachedContact *first, const CachedContact *end,
                        RowSink *sink, void *context) {
    const Snapshot *snapshot = surveyor->snapshot;
    surveyor->a = body_in_no_tile(snapshot, first->host);
    surveyor->b = body_in_no_tile(snapshot, first->guest);
    SurveyedContact row = {(double)first->host, (double)id_without_alias(first->guest),
                           .centre_a = surveyor->a.position, .centre_b = surveyor->b.position,
                           .branch = vec3_all(NAN)};
    surveyor->points.count = 0;
    if (snapshot->scene && surveyor->a.radius > 0 && surveyor->b.radius > 0) {
        surveyor->b = image_near(&surveyor->repetitions, &snapshot->cell, &surveyor->b, surveyor->a.position);
        row.branch = vec3_sub(surveyor->a.position, surveyor->b.position);
        find_points(surveyor);
    }
    for (const CachedContact *cached = first; cached < end; cached++) {
        if (cached->feature == TORQUE_FEATURE)
            row.torque = vec3_scale(1 / snapshot->span, cached->impulse);
        row.bonded = greater(feature_is_bond(cached->feature), row.bonded);
        if (cached->feature < 0)
            continue;
        row.feature = cached->feature;
        row.force = vec3_scale(1 / snapshot->span, cached->impulse);
        describe_point(surveyor, cached, &row);
        sink(context, &row.a);
        row.torque = vec3_all(0);
    }
}

static void list_contacts(const Snapshot *snapshot, RowSink *sink, void *context) {
    Surveyor surveyor = surveyor_open(snapshot);
    const CachedContact *last = snapshot->cache.at + snapshot->cache.count;
    for (const CachedContact *first = snapshot->cache.at, *end = first; first < last; first = end) {
        while (end < last && end->host == first->host && end->guest == first->guest)
            end++;
        survey_pair(&surveyor, first, end, sink, context);
    }
    meeting_room_free(&surveyor.room);
    free_all(surveyor.points.at, surveyor.repetitions.at);
}

typedef struct Stresses {
    const Snapshot *snapshot;
    ParticleStress *of; /* by body */
    double last_pair[2];
} Stresses;

static void add_contact(void *context, const double *row) {
    Stresses *stresses = context;
    const SurveyedContact *contact = (const SurveyedContact *)row;
    bool is_new_pair = contact->a != stresses->last_pair[0] || contact->b != stresses->last_pair[1];
    Vec3 inward = vec3_sub(contact->centre_a, contact->point);
    for (int side = 0; side < 2; side++) {
        const Body *body = snapshot_body(stresses->snapshot, (int64_t)row[side]);
        if (!body)
            continue;
        ParticleStress *sum = &stresses->of[body - stresses->snapshot->bodies.at];
        double terms[6];
        symmetric_product(contact->force, side == 0 ? inward : vec3_sub(contact->branch, inward), terms);
        for (int k = 0; k < 6; k++)
            sum->stress[k] += terms[k];
        sum->coordination += is_new_pair;
        stresses->last_pair[side] = row[side];
    }
}

static void list_stresses(const Snapshot *snapshot, RowSink *sink, void *context) {
    Stresses stresses = {snapshot, memory_zeroed(snapshot->bodies.count, sizeof(ParticleStress)), {-1, -1}};
    list_contacts(snapshot, add_contact, &stresses);
    for (size_t i = 0; i < snapshot->bodies.count; i++) {
        const Body *body = &snapshot->bodies.at[i];
        if (scene_entry_is_named(snapshot->scene, body->entry))
            continue;
        double volume =
            particle_fill(scene_particle_entry(snapshot->scene, body->entry)) * sphere_volume(body->radius);
        stresses.of[i].id = (double)body->id;
        for (int k = 0; k < 6; k++)
            stresses.of[i].stress[k] /= volume;
        sink(context, &stresses.of[i].id);
    }
    free(stresses.of);
}

static void list_bonds(const Snapshot *snapshot, RowSink *sink, void *context) {
    for (size_t i = 0; i < snapshot->cache.count; i++) {
        const CachedContact *cached = &snapshot->cache.at[i];
        if (feature_is_bond(cached->feature))
            sink(context, (double[]){(double)cached->host, (double)id_without_alias(cached->guest)});
    }
}

static const char *const contact_headings[] = {
    "a", "b",  "feature", "fx", "fy", "fz", "ax", "ay",  "az",      "bx", "by", "bz", "x",      "y",
    "z", "nx", "ny",      "nz", "lx", "ly", "lz", "gap", "sliding", "tx", "ty", "tz", "bonded", NULL};
static const char *const stress_headings[] = {"id",  "coordination", "sxx", "syy", "szz",
                                              "sxy", "sxz",          "syz", NULL};
static const char *const bond_headings[] = {"a", "b", NULL};

const Survey contact_survey = {"contacts", contact_headings, list_contacts};
const Survey stress_survey = {"stress", stress_headings, list_stresses};
const Survey bond_survey = {"bonds", bond_headings, list_bonds};
