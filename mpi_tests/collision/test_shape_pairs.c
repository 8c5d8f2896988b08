/* Every shape against every other, at random poses, at aligned ones, and just touching. */
#include "check.h"
#include "collision/shaped_pair.h"
#include "collision/sphere_pair.h"
#include "samples.h"
#include "slow_distance.h"

#define REACH 0.3
/* The trials come this close to the distance, and the strips this close to a tube. */
#define SLOW_ERROR 1.5e-3
#define SKIN_OF_SHEETS 0.01

typedef struct Trial {
    const Shape *shapes[2];
    Body bodies[2];
    MeetingRoom room;
    ContactPoints points;
} Trial;

static Collider collider_of(const Trial *trial, int side) {
    return (Collider){&trial->bodies[side], trial->shapes[side], &trial->bodies[side].velocity};
}

static double slow_gap(const Trial *trial, double enough, Vec3 hint) {
    int plane = trial->shapes[0]->type != SHAPE_PLANE;
    return slow_distance(trial->shapes[!plane], body_pose(&trial->bodies[!plane]), trial->shapes[plane],
                         body_pose(&trial->bodies[plane]), enough, hint);
}

/* The signed distance from a point to a body. */
static double slow_height(const Trial *trial, int side, Vec3 arm, Vec3 hint) {
    Shape dot = {.type = SHAPE_SPHERE};
    Pose at = {vec3_add(trial->bodies[side].position, arm), QUAT_IDENTITY};
    return slow_distance(&dot, at, trial->shapes[side], body_pose(&trial->bodies[side]), 4 * SKIN_OF_SHEETS,
                         hint);
}

static const ContactPoint *deepest_point(Trial *trial) {
    Collider a = collider_of(trial, 0), b = collider_of(trial, 1);
    array_resize(&trial->points, MOST_SPHERE_POINTS);
    trial->points.count = 0;
    if (is_sphere_pair(a, b, 0))
        trial->points.count = (size_t)sphere_pair_contacts(a, b, 0, trial->points.at);
    else
        shaped_contacts(&(ShapedPair){a, b, 0, &trial->room}, 0, REACH, &trial->points);
    const ContactPoint *deepest = NULL;
    for (size_t i = 0; i < trial->points.count; i++)
        deepest = !deepest || trial->points.at[i].gap < deepest->gap ? &trial->points.at[i] : deepest;
    return deepest;
}

static bool is_sheet(const Shape *shape) {
    return shape->type == SHAPE_TUBE || shape->type == SHAPE_MESH;
}

static void check_pose(Trial *trial) {
    const ContactPoint *point = deepest_point(trial);
    bool sheets = is_sheet(trial->shapes[0]) && is_sheet(trial->shapes[1]);
    bool convex = !trial->shapes[0]->pieces && !trial->shapes[1]->pieces;
    double reach = sheets ? 0.05 : REACH, gap = point ? lesser(point->gap, reach) : reach;
    double error = SLOW_ERROR + (sheets ? SKIN_OF_SHEETS : 0),
           slow = slow_gap(trial, lesser(gap + 1.01 * error, reach), point ? point->normal : vec3_axis(2));
    int failures = failed_checks;
    /* The depth of a deep overlap is defined for convex shapes alone. */
    if (convex || slow > -DEEP)
        CHECK(gap <= slow + error && (gap >= slow - error || (sheets && slow <= error)));
    else
        CHECK(gap < 0);
    /* Trials can only fall short of the true distance. */
    if (convex)
        CHECK(gap >= slow - 1e-6 || gap < -0.1);
    if (point && fabs(gap) < 0.01) {
        CHECK(fabs(slow_height(trial, 0, point->arm_a, vec3_negated(point->normal))) <=
              3 * error + fabs(gap));
        CHECK(fabs(slow_height(trial, 1, point->arm_b, point->normal)) <= 3 * error + fabs(gap));
    }
    if (failed_checks > failures && failures < 20)
        fprintf(stderr, "  a %s and a %s: %g, and slowly %g\n", shape_names[trial->shapes[0]->type],
                shape_names[trial->shapes[1]->type], gap, slow);
}

static Vec3 rounded(Vec3 vector, double unit) {
    return vec3_scale(unit, (Vec3){rint(vector.x / unit), rint(vector.y / unit), rint(vector.z / unit)});
}

/* Aligned poses make faces parallel, edges collinear, and vertices and centres coincide. */
static void draw_poses(Trial *trial, Random *random, bool aligned) {
    for (int side = 0; side < 2; side++) {
        Vec3 position = draw_vector(random, 0.8), axis = vec3_axis((int)random_between(random, 0, 3));
        Quat quarters = quat_from_turn(vec3_scale(PI / 2 * floor(random_between(random, 0, 3)), axis));
        trial->bodies[side] = (Body){.id = side,
                                     .position = aligned ? rounded(position, 0.25) : position,
                                     .orientation = aligned ? quarters : draw_orientation(random),
                                     .radius = trial->shapes[side]->enclosing,
                                     .mass = 1};
    }
}

static void check_pair(Trial *trial, int poses) {
    Random random = {hash_word(trial->shapes[0]->type, 100 * (uint64_t)trial->shapes[1]->type), 0};
    for (int pose = 0; pose < poses; pose++) {
        draw_poses(trial, &random, pose % 2);
        check_pose(trial);
        const ContactPoint *point = deepest_point(trial);
        if (!point)
            continue;
        /* Exactly touching, or as a resting contact is. */
        double wanted = pose % 4 < 2 ? 0 : -1e-4;
        trial->bodies[0].position =
            vec3_add_scaled(trial->bodies[0].position, wanted - point->gap, point->normal);
        check_pose(trial);
    }
}

/* More poses can be asked for on the command line. */
int main(int count, char **words) {
    int poses = count > 1 ? (int)strtol(words[1], NULL, 10) : 12;
    Arena arena = {0};
    Shape shapes[SHAPE_TYPES];
    Trial trial = {0};
    for (int type = 0; type < SHAPE_TYPES; type++)
        shapes[type] = sample_shape((ShapeType)type, &arena);
    for (int i = 0; i < SHAPE_TYPES * SHAPE_TYPES; i++) {
        trial.shapes[0] = &shapes[i / SHAPE_TYPES];
        trial.shapes[1] = &shapes[i % SHAPE_TYPES];
        int tubes = (trial.shapes[0]->type == SHAPE_TUBE) + (trial.shapes[1]->type == SHAPE_TUBE);
        if (trial.shapes[0]->type != SHAPE_PLANE || trial.shapes[1]->type != SHAPE_PLANE)
            check_pair(&trial, poses >> tubes >> (tubes > 0));
    }
    meeting_room_free(&trial.room);
    array_free(&trial.points);
    arena_free(&arena);
    return check_status();
}
