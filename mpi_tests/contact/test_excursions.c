/* The bounds that spare a look at a pair's shapes never overstate its gap, for any two shapes that are about
   to touch. */
#include "check.h"
#include "contact/excursions.h"
#include "draw.h"
#include "mechanics/rigid_motion.h"
#include "samples.h"

#define REACH 0.08
#define LEAST_GAP (-1e-3)
#define PRECISION 1e-5

enum { POSES = 24, APPROACHES = 40 };

typedef struct Trial {
    BodyType types[2];
    Body bodies[2];
    Motion motions[2];
    MeetingRoom room;
    ContactPoints points;
    Excursions excursions;
    int bounded; /* the poses that got as far as the checks */
} Trial;

static ShapedPair pair_of(Trial *trial) {
    return (ShapedPair){{&trial->bodies[0], trial->types[0].shape, &trial->motions[0].next},
                        {&trial->bodies[1], trial->types[1].shape, &trial->motions[1].next},
                        1,
                        &trial->room};
}

static Separation separation_of(Trial *trial) {
    return shaped_nearness(pair_of(trial), vec3_all(0), REACH);
}

static Twist draw_twist(Random *random, const Body *body, double most) {
    Vec3 linear = draw_vector(random, most);
    return (Twist){linear, draw_vector(random, isinf(body->radius) ? 0 : most)};
}

/* The first comes at the second from afar, in steps too short to cross it. False if it has missed. */
static bool bring_together(Trial *trial, Random *random) {
    for (int side = 0; side < 2; side++)
        trial->bodies[side] = (Body){.id = side,
                                     .entry = side,
                                     .orientation = draw_orientation(random),
                                     .radius = trial->types[side].shape->enclosing,
                                     .mass = 1};
    Vec3 *position = &trial->bodies[0].position, way = vec3_direction(draw_vector(random, 1), vec3_axis(2));
    *position = vec3_scale(APPROACHES * REACH * 0.75, way);
    for (int i = 0; i < APPROACHES && separation_of(trial).gap >= REACH; i++)
        *position = vec3_add_scaled(*position, -0.75 * REACH, way);
    double gap = separation_of(trial).gap;
    return gap > 0 && gap < REACH;
}

/* Neither was searched to travel, so all its travel is a detour. */
static void measure_excursions(Trial *trial) {
    double detours[] = {vec3_length(trial->motions[0].next.linear),
                        vec3_length(trial->motions[1].next.linear)};
    Scene scene = {.initial.types = trial->types};
    Domain domain = {.bodies = {trial->bodies, 2, 2}};
    Search search = {&scene, NULL, &domain, {trial->motions, 2, 2}, .detours = {detours, 2, 2}};
    excursions_begin(&trial->excursions, &search);
    excursions_add(&trial->excursions, (Pair){.host = 0, .guest = 1});
    excursions_measure(&trial->excursions, &search, true, 1);
}

static void check_step(Trial *trial, Random *random) {
    const Pair pair = {.host = 0, .guest = 1};
    Separation start = separation_of(trial);
    for (int side = 0; side < 2; side++)
        trial->motions[side].next = draw_twist(random, &trial->bodies[side], REACH / 8);
    measure_excursions(trial);
    double end_gap = start.gap - excursions_detour(&trial->excursions, pair);
    ShapedPair met = pair_of(trial);
    trial->points.count = 0;
    if (shaped_strikes(&met, 0, start, LEAST_GAP, &trial->points, &end_gap)) {
        CHECK(end_gap < LEAST_GAP + PRECISION);
        return;
    }
    for (int side = 0; side < 2; side++)
        body_advance(&trial->bodies[side], trial->motions[side].next, 1);
    double gap = lesser(separation_of(trial).gap, REACH);
    CHECK(lesser(end_gap, REACH) <= gap + PRECISION);
    CHECK(excursions_mismatch(&trial->excursions, pair, met.host, met.guest) < PRECISION);
    for (int side = 0; side < 2; side++) {
        Twist nudge = draw_twist(random, &trial->bodies[side], REACH / 40);
        body_advance(&trial->bodies[side], trial->bounded % 2 ? nudge : (Twist){.angular = nudge.angular}, 1);
    }
    CHECK_NEAR(lesser(separation_of(trial).gap, REACH), gap,
               excursions_mismatch(&trial->excursions, pair, met.host, met.guest) + PRECISION);
    trial->bounded++;
}

int main(void) {
    Arena arena = {0};
    Shape shapes[SHAPE_TYPES];
    Trial trial = {0};
    Random random = {1, 0};
    for (int type = 0; type < SHAPE_TYPES; type++)
        shapes[type] = sample_shape((ShapeType)type, &arena);
    for (int i = 0; i < SHAPE_TYPES * SHAPE_TYPES; i++) {
        trial.types[0].shape = &shapes[i / SHAPE_TYPES];
        trial.types[1].shape = &shapes[i % SHAPE_TYPES];
        ShapeType first = trial.types[0].shape->type;
        for (int pose = 0; pose < POSES && first != SHAPE_PLANE && first != SHAPE_TUBE; pose++)
            if (bring_together(&trial, &random))
                check_step(&trial, &random);
    }
    CHECK(trial.bounded > SHAPE_TYPES * SHAPE_TYPES * POSES / 3);
    meeting_room_free(&trial.room);
    free(trial.points.at);
    excursions_free(&trial.excursions);
    arena_free(&arena);
    return check_status();
}
