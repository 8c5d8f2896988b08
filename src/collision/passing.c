/* Two things show that pieces pass each other: a face that keeps them apart, and a path that misses. Where
   they are wrong, the check of the solved velocities finds the strike. Lengths are in sizes. */
#include "collision/passing.h"

#include "geometry/fronts.h"

#define STEEP 0.1               /* the cosine between normals, below which one leads past the other's plane */
#define SAME_NORMAL (1 - 1e-10) /* likewise, above which they are one */
#define ASKEW 0.82              /* and below which a normal is not that of a crease */
#define GRAZE 1e-6              /* an overlap that is no strike; a tube's strips stray by less */
#define CREEP 1e-5              /* a travel too short to pass anything */
#define TRIAL_PUSH 4            /* in flush overlaps */

enum { MOST_ADVANCES = 24 };

/* Whose face a normal is. A greater number is the better claim to be the surface that is slid on. */
enum { FACE_OF_A = 1, FACE_OF_B = 2, FACE_OF_BOTH = 3 };

typedef struct Pass {
    const Course *course;
    const Convex *a, *b;
    Separation nearest;
    Vec3 travel; /* of a against b in the whole step, where they are nearest */
    double size;

    /* What the faces have shown. */
    bool slips_by, has_other;
    Vec3 way_past;
    int owners, other_owners;
    Separation other; /* the best face that is not along the nearest normal */
} Pass;

/* A round piece's core tells how its outline moves; its surface may be rolling. */
static Vec3 travel_at(const Course *course, const Convex *a, const Convex *b, Separation nearest) {
    return course_travel(course, vec3_add_scaled(nearest.point, a->round, nearest.normal),
                         vec3_add_scaled(nearest.point, -nearest.gap - b->round, nearest.normal));
}

static Convex shifted(const Convex *convex, Vec3 shift) {
    Convex moved = *convex;
    for (int i = 0; i < moved.count; i++)
        moved.points[i] = vec3_add(moved.points[i], shift);
    if (moved.count == 0)
        moved.solid.position = vec3_add(moved.solid.position, shift);
    moved.centre = vec3_add(moved.centre, shift);
    return moved;
}

static double opening_along(const Pass *pass, Vec3 normal) {
    return vec3_dot(normal, pass->travel);
}

static double end_gap(const Pass *pass, Separation plane) {
    return plane.gap + (1 - pass->course->time) * opening_along(pass, plane.normal);
}

static double start_gap(const Pass *pass, Separation plane) {
    return plane.gap - pass->course->time * opening_along(pass, plane.normal);
}

static bool may_close(const Pass *pass) {
    return end_gap(pass, pass->nearest) <= pass->course->doubt + pass->course->flush;
}

static bool is_touching(const Pass *pass) {
    return pass->nearest.gap <= pass->course->flush;
}

/* The free motion of a body that slides on something else leads into that support, and so into whatever is
   level with it. So a face that is level, at the start or at the touch, counts wherever that motion ends. */
static bool keeps_apart(const Pass *pass, Separation plane) {
    const Course *course = pass->course;
    double start = start_gap(pass, plane), deepest = -course->flush - course->doubt;
    bool is_level =
        start <= course->flush || (is_touching(pass) && plane.gap <= course->flush && plane.gap >= deepest);
    return start >= -course->flush && (end_gap(pass, plane) >= deepest || (is_level && !course->is_solved));
}

/* `owner` is 0 for a plane that only bounds a piece. */
static void try_face(Pass *pass, Vec3 normal, int owner) {
    double cosine = vec3_dot(normal, pass->nearest.normal);
    if (cosine > SAME_NORMAL) {
        pass->owners |= owner;
        return;
    }
    if (pass->slips_by || (cosine >= STEEP && !may_close(pass)))
        return;
    Separation face = {normal, convex_gap_along(pass->a, pass->b, normal), pass->nearest.point};
    if (!keeps_apart(pass, face))
        return;
    if (cosine < STEEP) {
        pass->slips_by = true;
        pass->way_past = normal;
    } else if (pass->has_other && vec3_dot(normal, pass->other.normal) > SAME_NORMAL) {
        pass->other_owners |= owner;
    } else if (!pass->has_other || end_gap(pass, face) > end_gap(pass, pass->other)) {
        pass->has_other = true;
        pass->other = face;
        pass->other_owners = owner;
    }
}

/* One of the pieces, and a point of the other. Only a face that has this point before it can part them. */
typedef struct Side {
    const Convex *piece;
    Vec3 point;
    double slack, sign; /* the sign turns its outward normals into normals from b to a */
    int owner;
} Side;

static void try_outward(Pass *pass, const Side *side, Vec3 outward, Vec3 on_face, int owner) {
    if (vec3_dot(outward, vec3_sub(side->point, on_face)) >= -side->slack)
        try_face(pass, vec3_scale(side->sign, outward), owner);
}

static const Polytope *polytope_of(const Side *side) {
    return &side->piece->solid.shape->polytope;
}

static Viewpoint viewpoint_of(const Pass *pass, const Side *side) {
    const Placed *solid = &side->piece->solid;
    return (Viewpoint){placed_localise(solid, side->point),
                       mat3_transposed_times(&solid->rotation, vec3_scale(side->sign, pass->nearest.normal)),
                       side->slack / solid->scale};
}

/* From b to a. */
static inline Vec3 normal_of(const Side *side, int32_t face) {
    return vec3_scale(side->sign,
                      mat3_times(&side->piece->solid.rotation, polytope_of(side)->faces.at[face].normal));
}

static void try_polytope(Pass *pass, const Side *side) {
    Viewpoint view = viewpoint_of(pass, side);
    Fronts fronts;
    for (size_t next = 0; next < polytope_of(side)->faces.count;) {
        next = polytope_fronts(polytope_of(side), &view, next, &fronts);
        for (int i = 0; i < fronts.count; i++)
            try_face(pass, normal_of(side, fronts.faces[i]), side->owner);
    }
}

/* In a heap of stones, faces come level by chance, and a change of plane costs a round. */
static bool are_stones(const Pass *pass) {
    return pass->course->doubt == 0 && convex_is_polytope(pass->a) && convex_is_polytope(pass->b);
}

/* So a face of a stone has a say only if it is steep, or if they may close and it is parallel to one of the
 * other. */
static bool stones_may_pass(const Pass *pass, const Side sides[2]) {
    Fronts fronts[2];
    Vec3 normals[2][MOST_FRONTS];
    bool may_pass = false, closes = may_close(pass);
    for (int side = 0; side < 2; side++) {
        const Polytope *polytope = polytope_of(&sides[side]);
        Viewpoint view = viewpoint_of(pass, &sides[side]);
        fronts[side].count = 0;
        if (closes || !fronts_are_gentle(polytope, &view, STEEP))
            may_pass |= polytope_fronts(polytope, &view, 0, &fronts[side]) < polytope->faces.count;
        for (int i = 0; i < fronts[side].count; i++) {
            normals[side][i] = normal_of(&sides[side], fronts[side].faces[i]);
            may_pass |= vec3_dot(normals[side][i], pass->nearest.normal) < STEEP;
        }
    }
    for (int i = 0; i < fronts[0].count && closes; i++)
        for (int k = 0; k < fronts[1].count; k++)
            may_pass |= vec3_dot(normals[0][i], normals[1][k]) > SAME_NORMAL;
    return may_pass;
}

static void try_cylinder(Pass *pass, const Side *side) {
    const Placed *solid = &side->piece->solid;
    Vec3 point = placed_localise(solid, side->point), outward = outward_from_axis(point),
         cap = {0, 0, copysign(1, point.z)};
    Vec3 rim = placed_point(
        solid, vec3_add_scaled(vec3_scale(solid->shape->radius, outward), solid->shape->height / 2, cap));
    try_outward(pass, side, mat3_times(&solid->rotation, cap), rim, side->owner);
    outward = mat3_times(&solid->rotation, outward);
    if (side->sign * vec3_dot(outward, pass->nearest.normal) < STEEP)
        try_outward(pass, side, outward, rim, 0);
}

static void try_triangle(Pass *pass, const Side *side) {
    const Vec3 *corners = side->piece->points;
    Vec3 normal = vec3_direction(vec3_area(corners[0], corners[1], corners[2]), vec3_axis(2));
    try_outward(pass, side, normal, corners[0], side->owner);
    try_outward(pass, side, vec3_negated(normal), corners[0], side->owner);
    for (int i = 0; i < 3; i++)
        try_outward(pass, side,
                    vec3_direction(vec3_cross(vec3_sub(corners[(i + 1) % 3], corners[i]), normal), normal),
                    corners[i], 0);
}

static void try_faces(Pass *pass) {
    Separation nearest = pass->nearest;
    double slack = pass->course->flush + pass->course->time * vec3_length(pass->travel);
    Side sides[] = {
        {pass->b, nearest.point, slack, 1, FACE_OF_B},
        {pass->a, vec3_add_scaled(nearest.point, -nearest.gap, nearest.normal), slack, -1, FACE_OF_A}};
    if (are_stones(pass) && !stones_may_pass(pass, sides))
        return;
    for (const Side *side = sides; side < sides + COUNT_OF(sides); side++) {
        if (convex_is_triangle(side->piece))
            try_triangle(pass, side);
        else if (convex_is(side->piece, SHAPE_CYLINDER))
            try_cylinder(pass, side);
        else if (side->piece->count == 0)
            try_polytope(pass, side);
    }
}

/* A triangle of a does not know the faces beside it. So it is pushed into b's, to see whether it slips by. */
static void try_push(Pass *pass) {
    Separation nearest = pass->nearest;
    Convex pushed = shifted(
        pass->a, vec3_scale(-greater(nearest.gap, 0) - TRIAL_PUSH * pass->course->flush, nearest.normal));
    Vec3 way_out = convex_separation(&pushed, pass->b, nearest.normal, INFINITY, pass->size).normal;
    if (fabs(vec3_dot(way_out, nearest.normal)) < STEEP)
        try_face(pass, way_out, 0);
}

/* A corner sunk into a mesh beside an inner edge has its shortest way out of one triangle sideways. */
static Separation upright(const Course *course, const Convex *a, const Convex *b, Separation nearest) {
    if (!convex_is_triangle(b) || nearest.gap > course->flush)
        return nearest;
    Vec3 normal = convex_triangle_normal(b, vec3_sub(a->centre, b->centre));
    if (vec3_dot(normal, nearest.normal) >= ASKEW)
        return nearest;
    double gap = convex_gap_along(a, b, normal);
    return gap >= lesser(nearest.gap, 0) - course->flush ? (Separation){normal, gap, nearest.point} : nearest;
}

/* A face of b stays, unless the other leads on much better: an edge in a seam is not in a groove. */
static bool other_face_is_better(const Pass *pass) {
    if (!pass->has_other)
        return false;
    if (are_stones(pass))
        return pass->other_owners == FACE_OF_BOTH;
    double opening = opening_along(pass, pass->nearest.normal);
    if (opening < 0 && pass->owners >= FACE_OF_B && is_touching(pass))
        opening /= 2;
    return (pass->owners > 0 && pass->other_owners > pass->owners) ||
           opening_along(pass, pass->other.normal) > opening;
}

static Passage passing_along(const Pass *pass, Vec3 normal) {
    return (Passage){.outlook = OUTLOOK_PASS,
                     .separation.normal = normal,
                     .closing = greater((pass->course->time - 1) * opening_along(pass, normal), 0)};
}

/* A cylinder or capsule meets the new plane along another of its lines. Held at the old one, it could not
 * roll. */
static Separation under_roller(const Pass *pass, Separation plane) {
    for (int side = 0; side < 2; side++) {
        const Convex *piece = side ? pass->b : pass->a;
        Feature line = {0};
        if (piece->count == 2 || convex_is_curved(piece))
            convex_feature(piece, side ? plane.normal : vec3_negated(plane.normal), &line);
        if (line.count != 2)
            continue;
        Vec3 along = vec3_sub(line.points[1], line.points[0]);
        double share =
            clamp(vec3_dot(along, vec3_sub(plane.point, line.points[0])) / vec3_dot(along, along), 0, 1);
        plane.point =
            vec3_add_scaled(vec3_add_scaled(line.points[0], share, along), side * plane.gap, plane.normal);
        break;
    }
    return plane;
}

/* False if the faces leave the nearest normal as it is. */
static bool judge_by_faces(Pass *pass, Passage *passage) {
    pass->nearest = upright(pass->course, pass->a, pass->b, pass->nearest);
    *passage = (Passage){.outlook = OUTLOOK_HERE, .separation = pass->nearest};
    try_faces(pass);
    if (!pass->slips_by && pass->owners == FACE_OF_BOTH && may_close(pass) && convex_is_triangle(pass->a) &&
        convex_is_triangle(pass->b))
        try_push(pass);
    if (pass->slips_by)
        *passage = passing_along(pass, pass->way_past);
    else if (!may_close(pass) || !other_face_is_better(pass))
        return false;
    else if (is_touching(pass) && pass->other.gap >= -pass->course->flush)
        passage->separation = under_roller(pass, pass->other);
    else
        *passage = passing_along(pass, pass->other.normal);
    return true;
}

/* Newton's method for the first touch of a straight path. Between convex pieces it cannot overshoot. For a
   path that passes, it gives the last plane, which that path does not cross or no longer nears. */
static Passage cast(const Pass *pass, Separation from, Vec3 start, Vec3 travel) {
    double graze = GRAZE * pass->size, time = 0;
    Passage passage = {.outlook = OUTLOOK_PASS, .separation = from};
    for (int i = 0; i < MOST_ADVANCES && passage.separation.gap >= -graze; i++) {
        double closing = -vec3_dot(passage.separation.normal, travel), gap = passage.separation.gap;
        if (closing <= 0 || time == 1 || gap >= (1 - time) * closing)
            return passage;
        time = lesser(time + (gap + 2 * graze) / closing, 1);
        passage.advance = vec3_add_scaled(start, time, travel);
        Convex moved = shifted(pass->a, passage.advance);
        passage.separation =
            convex_separation(&moved, pass->b, passage.separation.normal, INFINITY, pass->size);
    }
    passage.outlook = OUTLOOK_AHEAD;
    return passage;
}

/* Whether the path, as a support would bend it, crosses the plane and yet misses the piece. */
static bool misses_if_lifted(const Pass *pass) {
    Separation from = pass->nearest;
    Vec3 back = vec3_scale(-pass->course->time, pass->travel);
    from.gap += vec3_dot(from.normal, back);
    Passage lifted = cast(pass, from, back, vec3_add_scaled(pass->travel, pass->course->doubt, from.normal));
    return lifted.outlook == OUTLOOK_PASS && vec3_dot(lifted.separation.normal, from.normal) < SAME_NORMAL;
}

/* The faces have their say again at the touch, which may be with a corner, such as the foot of a ramp. */
static Passage settle_strike(const Pass *pass, Passage ahead) {
    Convex moved = shifted(pass->a, ahead.advance);
    Course course = *pass->course;
    course.time += vec3_dot(ahead.advance, pass->travel) / vec3_dot(pass->travel, pass->travel);
    Pass later = {&course,      &moved,
                  pass->b,      patch_sharpen(&moved, pass->b, ahead.separation, pass->size),
                  pass->travel, .size = pass->size};
    Passage there;
    judge_by_faces(&later, &there);
    there.advance = ahead.advance;
    return there;
}

static Passage follow_path(const Pass *pass, Passage here) {
    if (end_gap(pass, pass->nearest) >= 0 || vec3_length(pass->travel) < CREEP * pass->size)
        return here;
    if (pass->course->doubt > 0 && pass->owners == 0 && misses_if_lifted(pass))
        return passing_along(pass, pass->nearest.normal);
    if (pass->nearest.gap <= 0 || pass->nearest.gap > pass->course->followed_beyond)
        return here;
    Passage ahead = cast(pass, pass->nearest, vec3_all(0), vec3_scale(1 - pass->course->time, pass->travel));
    /* The plane of a touch that lies beyond the step is worth having, in case a third body speeds it up. */
    bool is_beyond = ahead.outlook == OUTLOOK_PASS && pass->course->doubt == 0 &&
                     opening_along(pass, ahead.separation.normal) < 0;
    if (ahead.outlook == OUTLOOK_AHEAD)
        ahead = settle_strike(pass, ahead);
    if (ahead.outlook == OUTLOOK_PASS && !is_beyond)
        return passing_along(pass, ahead.separation.normal);
    Separation there = ahead.separation;
    if (vec3_dot(there.normal, pass->nearest.normal) > SAME_NORMAL)
        return here;
    return (Passage){.outlook = OUTLOOK_AHEAD,
                     .advance = ahead.advance,
                     .separation = {there.normal, there.gap - vec3_dot(there.normal, ahead.advance),
                                    vec3_sub(there.point, ahead.advance)}};
}

Passage passage_of(const Course *course, const Convex *a, const Convex *b, Separation nearest, double size) {
    Passage passage = {.outlook = OUTLOOK_HERE, .separation = nearest};
    if (!course)
        return passage;
    Pass pass = {course, a, b, nearest, travel_at(course, a, b, nearest), .size = size};
    return judge_by_faces(&pass, &passage) ? passage : follow_path(&pass, passage);
}

void passage_add_touches(const Harvest *harvest, const Convex *a, const Convex *b, const Passage *passage) {
    if (passage->outlook == OUTLOOK_HERE)
        patch_add(harvest, a, b, passage->separation);
    if (passage->outlook != OUTLOOK_AHEAD)
        return;
    Touches *touches = harvest->touches;
    size_t first = touches->count;
    Separation now = passage->separation;
    double opened = vec3_dot(now.normal, passage->advance);
    Convex moved = shifted(a, passage->advance);
    patch_add(&(Harvest){touches, harvest->reach + opened, harvest->size}, &moved, b,
              (Separation){now.normal, now.gap + opened, vec3_add(now.point, passage->advance)});
    for (size_t i = first; i < touches->count; i++) {
        touches->at[i].point = vec3_sub(touches->at[i].point, passage->advance);
        touches->at[i].gap -= opened;
    }
}
