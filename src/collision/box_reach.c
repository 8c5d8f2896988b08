#include "collision/box_reach.h"

/* The box's corners at both ends of the step, in the other body's frame. Their hull holds the moving box. */
typedef struct Sweep {
    Vec3 at[2 * BOX_CORNERS];
} Sweep;

static Sweep swept_corners(Collider box, Collider other, double step) {
    Sweep sweep;
    for (int corner = 0; corner < BOX_CORNERS; corner++) {
        Vec3 arm = quat_rotate(box.body->orientation, box_corner(box.shape, corner));
        Vec3 offset = vec3_add(vec3_sub(box.body->position, other.body->position), arm);
        Vec3 velocity = vec3_sub(velocity_at(box.next, arm), velocity_at(other.next, offset));
        sweep.at[corner] = quat_unrotate(other.body->orientation, offset);
        sweep.at[BOX_CORNERS + corner] =
            quat_unrotate(other.body->orientation, vec3_add_scaled(offset, step, velocity));
    }
    return sweep;
}

/* How far the sweep stays out of the slab |axis . x| <= reach. */
static double separation(const Sweep *sweep, Vec3 axis, double reach) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(sweep->at); i++) {
        low = lesser(low, vec3_dot(axis, sweep->at[i]));
        high = greater(high, vec3_dot(axis, sweep->at[i]));
    }
    return greater(low, -high) - reach;
}

static double separation_from_box(const Sweep *sweep, Vec3 direction, const Shape *box) {
    Vec3 axis = vec3_direction(direction, vec3_axis(0));
    return separation(sweep, axis, vec3_dot(vec3_abs(axis), box->size) / 2);
}

/* The separating axes of two boxes: their faces' normals, and the products of their edges. */
static double clearance_from_box(const Sweep *sweep, const Shape *box) {
    double best = -INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = vec3_sub(sweep->at[1 << i], sweep->at[0]);
        best = greater(best, separation_from_box(sweep, edge, box));
        best = greater(best, separation_from_box(sweep, vec3_axis(i), box));
        for (int j = 0; j < 3; j++)
            best = greater(best, separation_from_box(sweep, vec3_cross(edge, vec3_axis(j)), box));
    }
    return best;
}

/* The box is clear if it is inside the tube's cone, which is convex; beyond either end; or beside it. */
static double clearance_from_tube(const Sweep *sweep, const Shape *tube) {
    const double *radius = tube->tube_radius;
    double slope = tube->height > 0 ? (radius[1] - radius[0]) / tube->height : 0;
    double middle = tube->height > 0 ? (radius[0] + radius[1]) / 2 : lesser(radius[0], radius[1]);
    double inside = INFINITY, widest = greater(radius[0], radius[1]);
    for (size_t i = 0; i < COUNT_OF(sweep->at); i++) {
        Vec3 point = sweep->at[i];
        inside = lesser(inside, middle + slope * point.z - vec3_dot(point, outward_from_axis(point)));
    }
    double best =
        greater(inside / sqrt(1 + slope * slope), separation(sweep, vec3_axis(2), tube->height / 2));
    best = greater(best, separation(sweep, outward_from_axis(vec3_add(sweep->at[0], sweep->at[7])), widest));
    for (int i = 0; i < 3; i++)
        best = greater(
            best, separation(sweep, outward_from_axis(vec3_sub(sweep->at[1 << i], sweep->at[0])), widest));
    return best;
}

double box_reach_clearance(Collider box, Collider other, double step) {
    Sweep sweep = swept_corners(box, other, step);
    if (other.shape->type == SHAPE_BOX)
        return clearance_from_box(&sweep, other.shape);
    Vec3 centre = vec3_scale(0.5, vec3_add(sweep.at[0], sweep.at[7]));
    double by_sphere = shape_nearest(other.shape, centre).distance - box.body->radius -
                       step * vec3_length(vec3_sub(box.next->linear, other.next->linear));
    return greater(by_sphere, clearance_from_tube(&sweep, other.shape));
}
