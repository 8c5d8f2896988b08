#include "geometry/region.h"

const char *const region_names[] = {"box", "cylinder", "sphere", "face", NULL};

static bool is_round(const Region *region) {
    return region->radius > 0;
}

Bounds region_own_bounds(const Region *region) {
    if (region->type == REGION_BOX)
        return (Bounds){region->min, region->max};
    double half_height = region->type == REGION_SPHERE ? region->radius : region->height / 2;
    return bounds_around(region->position,
                         is_round(region) ? (Vec3){region->radius, region->radius, half_height}
                                          : (Vec3){region->edges[0] / 2, region->edges[1] / 2, half_height});
}

Bounds region_bounds(const Region *region) {
    Bounds own = region_own_bounds(region);
    return region->orientation ? bounds_placed(bounds_around(vec3_all(0), vec3_scale(0.5, bounds_size(own))),
                                               (Pose){bounds_centre(own), *region->orientation})
                               : own;
}

Bounds region_loose_bounds(const Region *region) {
    Bounds bounds = region_bounds(region);
    return bounds_around(bounds_centre(bounds), vec3_scale(0.501, bounds_size(bounds)));
}

static Vec3 turned_about_centre(const Region *region, Quat turn, Vec3 point) {
    Vec3 centre = bounds_centre(region_own_bounds(region));
    return pose_place((Pose){centre, turn}, vec3_sub(point, centre));
}

Vec3 region_localise(const Region *region, Vec3 point) {
    return region->orientation ? turned_about_centre(region, quat_inverse(*region->orientation), point)
                               : point;
}

/* For a flat region, which of its own axes lies nearest to the flat one. */
static unsigned own_flat_axis(const Region *region) {
    Vec3 axis = {region->flat & 1, region->flat >> 1 & 1, region->flat >> 2};
    axis = vec3_abs(region->orientation ? quat_unrotate(*region->orientation, axis) : axis);
    return !region->flat ? 0 : axis.x == vec3_largest(axis) ? 1 : axis.y >= axis.z ? 2 : 4;
}

/* `value` takes the place of the components whose bits are set. */
static Vec3 replaced(Vec3 vector, unsigned axes, Vec3 value) {
    return (Vec3){axes & 1 ? value.x : vector.x, axes & 2 ? value.y : vector.y,
                  axes & 4 ? value.z : vector.z};
}

double region_volume(const Region *region) {
    Vec3 size = bounds_size(region_own_bounds(region));
    double share = !is_round(region) ? 1 : region->type == REGION_SPHERE ? PI / 6 : PI / 4;
    return share * size.x * size.y * size.z;
}

double region_area(const Region *region) {
    Vec3 size = replaced(bounds_size(region_own_bounds(region)), own_flat_axis(region), vec3_all(1));
    bool is_disc = is_round(region) && (region->type == REGION_SPHERE || own_flat_axis(region) == 4);
    return (is_disc ? PI / 4 : 1) * size.x * size.y * size.z;
}

bool region_equals(const Region *a, const Region *b) {
    Bounds first = region_own_bounds(a), second = region_own_bounds(b);
    if (a->type == REGION_FACE) {
        first.low.z = first.high.z = a->position.z;
        second.low.z = second.high.z = b->position.z;
    }
    Quat turn = quat_multiply(a->orientation ? *a->orientation : QUAT_IDENTITY,
                              quat_inverse(b->orientation ? *b->orientation : QUAT_IDENTITY));
    return a->type == b->type && fabs(turn.w) > 1 - 1e-12 &&
           vec3_length(vec3_sub(first.low, second.low)) + vec3_length(vec3_sub(first.high, second.high)) == 0;
}

double region_inner_radius(const Region *region) {
    Vec3 size = replaced(bounds_size(region_own_bounds(region)), own_flat_axis(region), vec3_all(INFINITY));
    return lesser(size.x, lesser(size.y, size.z)) / 2;
}

static Bounds centre_bounds(const Region *region, double radius) {
    Bounds bounds = region_own_bounds(region);
    Vec3 inset = replaced(vec3_all(radius), region->open, vec3_all(-radius)),
         level = region->flat
                     ? region_localise(region, replaced(bounds_centre(bounds), region->flat, vec3_all(0)))
                     : vec3_all(0);
    return (Bounds){replaced(vec3_add(bounds.low, inset), own_flat_axis(region), level),
                    replaced(vec3_sub(bounds.high, inset), own_flat_axis(region), level)};
}

/* The way to `centre` from the axis of a cylinder, or from the middle of a sphere. */
static Vec3 radial_offset(const Region *region, Vec3 centre) {
    Vec3 offset = vec3_sub(centre, region->position);
    if (region->type != REGION_SPHERE)
        offset.z = 0;
    return offset;
}

static double radial_excess(const Region *region, Vec3 centre, double radius) {
    if (!is_round(region))
        return 0;
    return vec3_length(radial_offset(region, centre)) - greater(region->radius - radius, 0);
}

double region_radius_at(const Region *region, Vec3 point) {
    return vec3_length(radial_offset(region, region_localise(region, point)));
}

bool region_holds(const Region *region, Vec3 point) {
    Bounds bounds = region_own_bounds(region);
    point = region_localise(region, point);
    return bounds_overlap(&bounds, &(Bounds){point, point}) && radial_excess(region, point, 0) <= 0;
}

/* It takes a point as the region sees it, and gives one of the world. */
static Vec3 confined(const Region *region, Vec3 centre, double radius) {
    double excess = radial_excess(region, centre, radius);
    if (excess > 0)
        centre = vec3_add_scaled(centre, -excess, vec3_direction(radial_offset(region, centre), vec3_all(0)));
    Bounds bounds = centre_bounds(region, radius);
    centre = vec3_min(vec3_max(centre, bounds.low), bounds.high);
    return replaced(region->orientation ? turned_about_centre(region, *region->orientation, centre) : centre,
                    region->flat, vec3_all(0));
}

Vec3 region_confine(const Region *region, Vec3 centre, double radius) {
    return confined(region, region_localise(region, centre), radius);
}

Vec3 region_draw(const Region *region, Bounds within, Random *random, double radius) {
    Bounds bounds = centre_bounds(region, radius);
    if (!region->orientation)
        bounds = (Bounds){vec3_max(bounds.low, within.low), vec3_min(bounds.high, within.high)};
    Vec3 centre = {0};
    /* Half the draws at least succeed; the limit is for a sphere that fits with no room to spare. */
    for (int attempt = 0; attempt < 100; attempt++) {
        centre.x = random_between(random, bounds.low.x, bounds.high.x);
        centre.y = random_between(random, bounds.low.y, bounds.high.y);
        centre.z = random_between(random, bounds.low.z, bounds.high.z);
        if (radial_excess(region, centre, radius) <= 0)
            break;
    }
    return confined(region, centre, radius);
}
