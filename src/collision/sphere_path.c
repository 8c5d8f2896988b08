#include "collision/sphere_path.h"

/* All in radii of the sphere. */

#define IMPACT_PRECISION 1e-4
#define ROUNDING 1e-9      /* an overlap that is no strike */
#define LEVEL_SLOPE 0.1    /* of a free path into a face that it would roll on, where no doubt is known yet */
#define LARGEST_DOUBT 0.05 /* but for a level face. A greater one tells of an impact, not of a support */
#define MARCH_STRIDE 0.25  /* too short to step across a thin wall */
#define NOTICEABLE_SAG 1e-3 /* of a curved wall away from its tangent plane */

enum { SEARCH_LIMIT = 60, MARCH_LIMIT = 4096 };

/* A shape or, given a direction, only the strip that touches a tube there. */
typedef struct Surface {
    const Shape *shape;
    const Vec3 *outward;
} Surface;

static Nearest nearest_at(Surface surface, SpherePath path, double time) {
    return surface.outward ? tube_strip_nearest(surface.shape, *surface.outward, centre_at(path, time))
                           : shape_nearest(surface.shape, centre_at(path, time));
}

/* Bisects for the last moment between `early` and `late` at which the sphere is clear and still closing. If
   it passes, the search goes on until the plane lets it. */
static Approach last_clear_plane(Surface surface, SpherePath path, double early, double late) {
    Approach best = plane_of(nearest_at(surface, path, early), path, early);
    double resolution = IMPACT_PRECISION * path.radius / vec3_length(path.travel), time = late;
    bool strikes = false;
    for (int i = 0; i < SEARCH_LIMIT && late - early > (strikes || best.clearance >= 0 ? resolution : 0);
         i++) {
        Nearest nearest = nearest_at(surface, path, time);
        bool is_clear = nearest.distance > (1 - ROUNDING) * path.radius;
        if (is_clear && vec3_dot(nearest.normal, path.travel) < 0) {
            best = plane_of(nearest, path, time);
            early = time;
        } else {
            strikes |= !is_clear;
            late = time;
        }
        time = (early + late) / 2;
    }
    return best;
}

static Approach approach_surface(Surface surface, SpherePath path) {
    Approach now = plane_of(nearest_at(surface, path, 0), path, 0);
    return surface.shape->type == SHAPE_PLANE || start_will_do(now, path)
               ? now
               : last_clear_plane(surface, path, 0, 1);
}

Approach approach_convex(const Shape *shape, SpherePath path) {
    return approach_surface((Surface){shape, NULL}, path);
}

/* The face of a box, or the cap of a cylinder, that lies across an axis on the sphere's side. */
static Approach face_across(const Shape *shape, SpherePath path, int axis) {
    double along = vec3_component(path.start, axis);
    double half = (shape->type == SHAPE_BOX ? vec3_component(shape->size, axis) : shape->height) / 2;
    return plane_of((Nearest){vec3_scale(copysign(1, along), vec3_axis(axis)), fabs(along) - half}, path, 0);
}

/* The last tangent plane along the path that has the start before it. No path that clears the shape there
   crosses it. */
static Approach horizon_of(const Shape *shape, SpherePath path, Approach best) {
    double resolution = ROUNDING * path.radius / vec3_length(path.travel), early = 0, late = 1, time = 1;
    for (int i = 0; i < SEARCH_LIMIT && late - early > resolution; i++) {
        Approach plane = plane_of(shape_nearest(shape, centre_at(path, time)), path, time);
        bool holds = plane.gap >= 0 && plane.clearance < plane.gap;
        best = holds ? plane : best;
        *(holds ? &early : &late) = time;
        time = (early + late) / 2;
    }
    return best;
}

Approach approach_when_borne(const Shape *shape, SpherePath path, Approach first, double flush,
                             double doubt) {
    if (first.clearance >= 0 || shape->type == SHAPE_PLANE)
        return first;
    double opening = vec3_dot(first.normal, path.travel), slope = LEVEL_SLOPE * vec3_length(path.travel);
    double level_drop = greater(slope, doubt);
    doubt = lesser(doubt, LARGEST_DOUBT * path.radius);
    for (int axis = shape->type == SHAPE_BOX ? 0 : shape->type == SHAPE_CYLINDER ? 2 : 3; axis < 3; axis++) {
        Approach face = face_across(shape, path, axis);
        bool is_level = face.gap <= flush && face.gap - face.clearance <= level_drop;
        if (face.gap >= -flush && (is_level || face.clearance >= -flush - doubt) &&
            vec3_dot(face.normal, path.travel) >= opening)
            return (Approach){face.normal, greater(face.gap, lesser(first.gap, 0)), face.clearance};
    }
    if (doubt == 0 || first.gap <= 0 || first.clearance >= -doubt)
        return first;
    Approach horizon = horizon_of(shape, path, first);
    return horizon.clearance >= -doubt ? horizon : first;
}

typedef struct March {
    double before, after; /* the stride in which the sphere struck the wall or, failing that, came closest */
    double least_gap;
} March;

/* A tube is not convex, so the distance along the path can fall and rise more than once. */
static March march_along(const Shape *tube, SpherePath path, double start_gap) {
    double length = vec3_length(path.travel), gap = start_gap;
    March march = {0, 0, start_gap};
    double struck = lesser(start_gap, 0) - TOUCHING_GAP * path.radius, time = 0;
    while (time < 1 && gap >= struck) {
        double stride = greater(greater(gap, MARCH_STRIDE * path.radius) / length, 1.0 / MARCH_LIMIT);
        double later = lesser(time + stride, 1);
        gap = shape_nearest(tube, centre_at(path, later)).distance - path.radius;
        if (gap < march.least_gap)
            march = (March){time, later, gap};
        time = later;
    }
    return march;
}

/* Inside a bend, a sphere that slides along the tangent plane leaves through the wall. The plane that
   holds it in is the one where it ends up, so turn the plane about the axis to there. */
static Approach turned_to_path_end(Approach plane, SpherePath path) {
    Vec3 end = centre_at(path, 1), outward = outward_from_axis(end);
    double inward = vec3_length((Vec3){plane.normal.x, plane.normal.y, 0});
    Vec3 normal = {-inward * outward.x, -inward * outward.y, plane.normal.z};
    Vec3 change = vec3_sub(normal, plane.normal);
    if (vec3_dot(change, end) > -NOTICEABLE_SAG * path.radius)
        return plane;
    return (Approach){normal, plane.gap + vec3_dot(change, path.start), plane.clearance};
}

int approach_tube(const Shape *tube, SpherePath path, Approach approaches[TUBE_APPROACHES]) {
    Approach now = plane_of(shape_nearest(tube, path.start), path, 0), plane = now;
    March march = march_along(tube, path, now.gap);
    /* The closest pass may lie up to a stride beyond the closest sample. */
    double beyond = greater(march.least_gap, MARCH_STRIDE * path.radius) / vec3_length(path.travel);
    if (march.before > 0 || !start_will_do(now, path))
        plane = last_clear_plane((Surface){tube, NULL}, path, march.before,
                                 march.least_gap < 0 && march.after > 0 ? march.after
                                                                        : lesser(march.after + beyond, 1));
    bool inside = vec3_dot(plane.normal, outward_from_axis(centre_at(path, march.before))) < 0 ||
                  vec3_dot(plane.normal, outward_from_axis(centre_at(path, march.after))) < 0;
    if (inside)
        plane = turned_to_path_end(plane, path);
    /* Only a true overlap may show as a negative gap. */
    approaches[0] = (Approach){plane.normal, greater(plane.gap, lesser(now.gap, 0)), march.least_gap};

    Vec3 from_axis = {path.start.x, path.start.y, 0};
    if (vec3_length(from_axis) >= path.radius || vec3_dot(now.normal, outward_from_axis(path.start)) >= 0)
        return 1;
    static const Vec3 thirds[] = {{1, 0, 0}, {-0.5, 0.8660254037844386, 0}, {-0.5, -0.8660254037844386, 0}};
    for (int i = 0; i < 3; i++)
        approaches[1 + i] = approach_surface((Surface){tube, &thirds[i]}, path);
    return TUBE_APPROACHES;
}

double tube_clearance(const Shape *tube, SpherePath path) {
    return march_along(tube, path, shape_nearest(tube, path.start).distance - path.radius).least_gap;
}
