#include "geometry/section.h"

/* The squared area over the root of the two moments is 12 for a rectangle, and 4 pi for an ellipse. */
#define ROUNDNESS_OF_ELLIPSES 12.3

static Pose frame_at(Vec3 centre, Vec3 first, Vec3 normal) {
    return (Pose){centre, quat_of_mat3((Mat3){{first, vec3_cross(normal, first), normal}})};
}

PlacedSection section_of_disc(Vec3 centre, Vec3 normal, double radius) {
    Vec3 first, second;
    vec3_tangents(normal, &first, &second);
    return (PlacedSection){{PI * radius * radius, {radius, radius}, false}, frame_at(centre, first, normal)};
}

static void bring_forward(Vec3 *points, size_t place, size_t from) {
    Vec3 kept = points[place];
    points[place] = points[from];
    points[from] = kept;
}

/* Jarvis's march. The hull's corners come first, anticlockwise about the normal. Returns their count. */
static size_t wrap(Vec3 *points, size_t count, Vec3 normal, Vec3 outward) {
    for (size_t i = 1; i < count; i++)
        if (vec3_dot(outward, vec3_sub(points[i], points[0])) > 0)
            bring_forward(points, 0, i);
    size_t corners = 1;
    for (; corners < count; corners++) {
        Vec3 last = points[corners - 1];
        size_t next = corners > 1 ? 0 : 1;
        for (size_t i = corners; i < count; i++)
            if (vec3_dot(normal, vec3_area(last, points[next], points[i])) < 0)
                next = i;
        if (next == 0)
            break;
        bring_forward(points, corners, next);
    }
    return corners;
}

/* About the first corner, in the plane of two tangents. */
typedef struct PlaneMoments {
    double area, x, y, xx, yy, xy;
} PlaneMoments;

static PlaneMoments moments_of(const Vec3 *corners, size_t count, const Mat3 *frame) {
    PlaneMoments sums = {0};
    for (size_t i = 2; i < count; i++) {
        Vec3 a = mat3_transposed_times(frame, vec3_sub(corners[i - 1], corners[0])),
             b = mat3_transposed_times(frame, vec3_sub(corners[i], corners[0]));
        double area = (a.x * b.y - a.y * b.x) / 2;
        sums.area += area;
        sums.x += area * (a.x + b.x) / 3;
        sums.y += area * (a.y + b.y) / 3;
        sums.xx += area * (a.x * a.x + a.x * b.x + b.x * b.x) / 6;
        sums.yy += area * (a.y * a.y + a.y * b.y + b.y * b.y) / 6;
        sums.xy += area * (2 * a.x * a.y + a.x * b.y + a.y * b.x + 2 * b.x * b.y) / 12;
    }
    return sums;
}

/* A square's moments are the same about every axis, and then a side shows which way its corners lie. */
static Vec3 principal_axis(double xx, double yy, double xy, Vec3 side) {
    double spread = (xx - yy) / 2, radius = sqrt(spread * spread + xy * xy);
    if (radius < 1e-6 * (xx + yy))
        return vec3_direction((Vec3){side.x, side.y, 0}, vec3_axis(0));
    return vec3_direction(spread > 0 ? (Vec3){spread + radius, xy, 0} : (Vec3){xy, radius - spread, 0},
                          vec3_axis(0));
}

PlacedSection section_of_points(Vec3 *points, size_t count, Vec3 normal) {
    Mat3 frame = {{[2] = normal}};
    vec3_tangents(normal, &frame.column[0], &frame.column[1]);
    /* Askew, so that no side of an upright face ties. */
    size_t corners = wrap(points, count, normal, mat3_times(&frame, (Vec3){0.99, 0.13, 0}));
    PlaneMoments sums = moments_of(points, corners, &frame);
    if (!(sums.area > 0))
        return (PlacedSection){0};
    Vec3 centre = {sums.x / sums.area, sums.y / sums.area, 0};
    double xx = sums.xx / sums.area - centre.x * centre.x, yy = sums.yy / sums.area - centre.y * centre.y,
           xy = sums.xy / sums.area - centre.x * centre.y;
    Vec3 axis = principal_axis(xx, yy, xy, mat3_transposed_times(&frame, vec3_sub(points[1], points[0])));
    double along = xx * axis.x * axis.x + 2 * xy * axis.x * axis.y + yy * axis.y * axis.y,
           across = greater(xx + yy - along, 0);
    bool has_corners = sums.area < ROUNDNESS_OF_ELLIPSES * sqrt(along * across);
    double factor = has_corners ? 3 : 4;
    return (PlacedSection){
        {sums.area, {sqrt(factor * along), sqrt(factor * across)}, has_corners},
        frame_at(vec3_add(points[0], mat3_times(&frame, centre)), mat3_times(&frame, axis), normal)};
}

double section_tension(const CrossSection *section, Vec3 force, Vec3 moment) {
    double first = fabs(moment.y) * section->half[0] / section_moment(section, 0),
           second = fabs(moment.x) * section->half[1] / section_moment(section, 1);
    return (section->has_corners ? first + second : sqrt(first * first + second * second)) -
           force.z / section->area;
}

/* The twist's part is Saint-Venant's for an ellipse. */
double section_shear(const CrossSection *section, Vec3 force, Vec3 moment) {
    return (sqrt(force.x * force.x + force.y * force.y) +
            2 * fabs(moment.z) / lesser(section->half[0], section->half[1])) /
           section->area;
}
