/* Mass properties against formulas, and against counting the points of a lattice. */
#include "base/angle.h"
#include "check.h"
#include "draw.h"
#include "geometry/outline.h"
#include "samples.h"

static bool holds(const Shape *shape, Vec3 p) {
    bool inside = false;
    for (size_t i = 0; i < shape->parts.count; i++)
        inside |= holds(&shape->parts.at[i].shape, pose_localise(shape->parts.at[i].pose, p));
    switch (shape->type) {
    case SHAPE_BOX:
        return vec3_largest(vec3_add_scaled(vec3_abs(p), -0.5, shape->size)) < 0;
    case SHAPE_CYLINDER:
        return hypot(p.x, p.y) < shape->radius && fabs(p.z) < shape->height / 2;
    case SHAPE_ELLIPSOID:
        return vec3_length((Vec3){p.x / shape->size.x, p.y / shape->size.y, p.z / shape->size.z}) < 1;
    case SHAPE_MESH:
        return vec3_largest(vec3_abs(p)) < 0.5 && fabs(p.z) < 0.25 && (p.x < 0 || p.y < 0);
    case SHAPE_COMPOUND:
        return inside;
    default:
        return vec3_length((Vec3){p.x, p.y, greater(fabs(p.z) - shape->height / 2, 0)}) < shape->radius;
    }
}

static void check_inertia(Mat3 found, Mat3 expected, double tolerance) {
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(vec3_length(vec3_sub(found.column[i], expected.column[i])), 0, tolerance);
}

static void agrees_with_counting(Shape shape) {
    enum { POINTS = 1000000 };
    Vec3 sum = {0};
    Mat3 inertia = {0}, found = shape_centre_on_mass(&shape);
    double count = 0, farthest = 0;
    for (int i = 0; i < POINTS; i++) {
        /* A sequence that fills the cube evenly, from the root of x^4 = x + 1. */
        Vec3 p = vec3_add_scaled(vec3_all(-1), 2,
                                 (Vec3){fmod(i * 0.8191725133961645, 1), fmod(i * 0.6710436067037893, 1),
                                        fmod(i * 0.5497004779019703, 1)});
        if (!holds(&shape, p))
            continue;
        Vec3 arm = vec3_sub(p, shape.origin);
        count++;
        sum = vec3_add(sum, arm);
        farthest = greater(farthest, vec3_length(arm));
        inertia = mat3_add_scaled(mat3_add_scaled(inertia, vec3_dot(arm, arm), mat3_diagonal(vec3_all(1))),
                                  -1, mat3_outer(arm, arm));
    }
    CHECK_NEAR(shape.solid.volume / (8 * count / POINTS), 1, 2e-3);
    CHECK_NEAR(vec3_length(sum) / count, 0, 1e-3);
    CHECK(farthest <= shape.enclosing && farthest > 0.96 * shape.enclosing);
    check_inertia(found, mat3_scale(1 / count, inertia), 5e-4);
}

static void chords_add_up_to_the_moments(const Shape *shape) {
    enum { LINES = 200000 };
    Moments sum = {0};
    for (int i = 0; i < LINES; i++) {
        Vec3 foot = {2 * (i + 0.5) / LINES - 1, 2 * fmod(i * 0.6180339887498949, 1) - 1, 0};
        Chord chord = shape_kinds[shape->type]->chord(shape, foot, vec3_axis(2));
        Vec3 ends[] = {{foot.x, foot.y, chord.in}, {foot.x, foot.y, chord.out}};
        if (chord.in < chord.out)
            sum = moments_add(sum, 4.0 / LINES, moments_of_simplex(ends, 2, chord.out - chord.in));
    }
    CHECK_NEAR(sum.volume / shape->solid.volume, 1, 2e-3);
    CHECK_NEAR(vec3_length(vec3_sub(sum.first, shape->solid.first)), 0, 2e-4);
    check_inertia(sum.second, shape->solid.second, 2e-4);
}

static void the_rest_follows_the_support(const Shape *shape) {
    const ShapeKind *kind = shape_kinds[shape->type];
    Outline outline = outline_of_shape(shape, OUTLINE_FOR_MASS);
    Placed placed = {.shape = shape, .rotation = mat3_diagonal(vec3_all(1)), .scale = 1};
    Random random = {shape->type, 0};
    for (int trial = 0; trial < 40; trial++) {
        Vec3 way = vec3_direction(draw_vector(&random, 1), vec3_axis(2)), centre = draw_vector(&random, 0.2),
             top = shape_support(shape, way);
        CHECK(vec3_length(vec3_sub(top, centre)) <= kind->enclosing(shape, centre) + 1e-12);
        CHECK_NEAR(kind->chord(shape, vec3_all(0), top).out, 1, 1e-6);
        double drawn = -INFINITY;
        for (size_t i = 0; i < outline.points.count; i++)
            drawn = greater(drawn, vec3_dot(way, outline.points.at[i].position));
        CHECK_NEAR(drawn, vec3_dot(way, top), 1e-4);
        Feature feature = {.count = 1, .points = {top}};
        if (kind->feature)
            kind->feature(&placed, way, &feature);
        CHECK_NEAR(vec3_dot(way, feature.points[farthest_point(feature.points, (size_t)feature.count, way)]),
                   vec3_dot(way, top), 1e-12);
    }
    outline_free(&outline);
}

static void two_spheres_count_their_lens_once(Arena *arena) {
    Shape ball = sample_shape(SHAPE_SPHERE, arena);
    Shape clump = {
        .type = SHAPE_COMPOUND,
        .parts = {
            (Part[]){{ball, POSE_IDENTITY}, {ball, {{0.3, 0.4, 0}, QUAT_IDENTITY}}, {ball, POSE_IDENTITY}},
            2}};
    double volume = 2 * sphere_volume(0.5) - PI * 2.5 * 0.25 / 12;
    for (; clump.parts.count <= 3; clump.parts.count++) {
        shape_prepare(&clump, arena);
        CHECK_NEAR(clump.solid.volume / volume, 1, 1e-4);
    }
}

/* Unit cubes at a pitch of 0.6 fill a block, though each meets only those around it. */
static void many_cubes_fill_their_block(Arena *arena) {
    enum { CUBES = 4 * 5 * 6 };
    Shape cube = {.type = SHAPE_BOX, .size = vec3_all(1)};
    shape_prepare(&cube, arena);
    Part *parts = arena_zeroed(arena, CUBES, sizeof(Part));
    for (int i = 0; i < CUBES; i++) {
        int place = 49 * i % CUBES, row = place / 4 % 5, layer = place / 20;
        parts[i] = (Part){cube, {vec3_scale(0.6, (Vec3){place % 4, row, layer}), QUAT_IDENTITY}};
    }
    Shape block = {.type = SHAPE_COMPOUND, .parts = {parts, CUBES}};
    shape_prepare(&block, arena);
    Vec3 size = {2.8, 3.4, 4}, squares = vec3_times(size, size);
    CHECK_NEAR(block.solid.volume / (size.x * size.y * size.z), 1, 1e-3);
    Vec3 moments = {squares.y + squares.z, squares.x + squares.z, squares.x + squares.y};
    check_inertia(shape_centre_on_mass(&block), mat3_diagonal(vec3_scale(1.0 / 12, moments)), 2e-3);
}

static void a_turned_hull_is_its_box(Arena *arena) {
    Pose pose = {{30, -20, 10}, quat_from_turn((Vec3){0.3, -1, 2})};
    Polytope box = polytope_of_box((Vec3){1, 2, 3}, arena);
    for (int i = 0; i < 8; i++)
        box.vertices.at[i] = pose_place(pose, box.vertices.at[i]);
    Shape hull = {.type = SHAPE_HULL, .polytope = polytope_of_points(box.vertices.at, 8, arena)};
    shape_prepare(&hull, arena);
    Mat3 inertia = shape_centre_on_mass(&hull);
    CHECK(hull.polytope.faces.count == 6);
    CHECK_NEAR(hull.solid.volume, 6, 1e-12);
    CHECK_NEAR(vec3_length(vec3_sub(hull.origin, pose.position)), 0, 1e-12);
    check_inertia(
        inertia,
        mat3_turned(mat3_of_quat(pose.orientation), mat3_diagonal((Vec3){13.0 / 12, 10.0 / 12, 5.0 / 12})),
        1e-11);
    Eigen eigen = mat3_eigen(inertia);
    check_inertia(inertia, mat3_turned(mat3_of_quat(eigen.axes), mat3_diagonal(eigen.values)), 1e-12);
}

static void a_tube_is_a_thin_shell(Arena *arena) {
    Shape tube = {.type = SHAPE_TUBE, .tube_radius = {2, 2}, .height = 3};
    shape_prepare(&tube, arena);
    check_inertia(shape_centre_on_mass(&tube), mat3_diagonal((Vec3){2.75, 2.75, 4}), 2e-4);
}

static void angles_agree_with_the_c_library(void) {
    for (int i = -500; i < 500; i++) {
        Vec3 way = angle_direction(0.0137 * i);
        CHECK_NEAR(way.y, sin(2 * PI * 0.0137 * i), 1e-13);
        CHECK_NEAR(angle_of(3 * way.x, 3 * way.y), atan2(way.y, way.x), 1e-14);
    }
}

int main(void) {
    Arena arena = {0};
    static const ShapeType counted[] = {SHAPE_SPHERE,    SHAPE_BOX,  SHAPE_CYLINDER, SHAPE_CAPSULE,
                                        SHAPE_ELLIPSOID, SHAPE_MESH, SHAPE_COMPOUND};
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        agrees_with_counting(sample_shape(counted[i], &arena));
    for (ShapeType type = 0; type < SHAPE_PLANE; type++) {
        Shape shape = sample_shape(type, &arena);
        chords_add_up_to_the_moments(&shape);
        the_rest_follows_the_support(&shape);
    }
    two_spheres_count_their_lens_once(&arena);
    many_cubes_fill_their_block(&arena);
    a_turned_hull_is_its_box(&arena);
    a_tube_is_a_thin_shell(&arena);
    angles_agree_with_the_c_library();
    arena_free(&arena);
    return check_status();
}
