#include "collision/sphere_path.h"

/* All in radii of the sphere. */

#define IMPACT_PRECISION 1e-4
#define MARCH_STRIDE 0.25   /* too short to step across a thin wall */
#define NOTICEABLE_SAG 1e-3 /* of a curved wall away from its tangent plane */

enum { SEARCH_LIMIT = 60, MARCH_LIMIT = 4096 };

static Vec3 centre_at(SpherePath path, double time) {
    return vec3_add_scaled(path.start, time, path.travel);
}

/* Bisects for the last moment between `early` and `late` at which the sphere is clear and still closing. */
static Approach last_clear_plane(const Shape *shape, SpherePath path, double early, double late) {
    Approach best = plane_of(shape_nearest(shape, centre_at(path, early)), path, early);
    double resolution = IMPACT_PRECISION * path.radius / vec3_length(path.travel), time = late;
    for (int i = 0; i < SEARCH_LIMIT && late - early > resolution; i++) {
        Nearest nearest = shape_nearest(shape, centre_at(path, time));
        if (nearest.distance > path.radius && vec3_dot(nearest.normal, path.travel) < 0) {
            best = plane_of(nearest, path, time);
            early = time;
        } else {
            late = time;
        }
        time = (early + late) / 2;
    }
    return best;
}

Approach approach_convex(const Shape *shape, SpherePath path) {
    Approach now = plane_of(shape_nearest(shape, path.start), path, 0);
    return shape->type == SHAPE_PLANE || start_will_do(now, path) ? now : last_clear_plane(shape, path, 0, 1);
}

/* The time of the first touch is a root, and that of the closest pass the root of its derivative. */
Approach approach_sphere_ahead(double radius, SpherePath path) {
    double reach = radius + path.radius, closing = -vec3_dot(path.start, path.travel),
           square = vec3_dot(path.travel, path.travel);
    double outside = vec3_dot(path.start, path.start) - reach * reach,
           discriminant = closing * closing - square * outside;
    double time = lesser(discriminant > 0 ? outside / (closing + sqrt(discriminant)) : closing / square, 1);
    return plane_of(ball_nearest(radius, centre_at(path, time)), path, time);
}

typedef struct March {
    double before, after; /* the stride in which the sphere struck the wall or, failing that, came closest */
    double least_gap;
} March;

/* A tube is not convex, so the distance along the path can fall and rise more than once. */
static March march_along(const Shape *tube, SpherePath path, double start_gap) {
    March march = {.least_gap = start_gap};
    double length = vec3_length(path.travel), gap = start_gap;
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
    if (march.before > 0 || (now.gap > TOUCHING_GAP * path.radius && march.after > 0 &&
                             vec3_length(path.travel) > SHORT_TRAVEL * path.radius))
        plane = last_clear_plane(tube, path, march.before, march.after);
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
        approaches[1 + i] = plane_of(tube_strip_nearest(tube, thirds[i], path.start), path, 0);
    return TUBE_APPROACHES;
}

double tube_clearance(const Shape *tube, SpherePath path) {
    return march_along(tube, path, shape_nearest(tube, path.start).distance - path.radius).least_gap;
}
