#include "io/scenery.h"

typedef ARRAY(HalfSpace) HalfSpaces;

static HalfSpace plane_of(const Body *body, const Shape *shape) {
    return (HalfSpace){body->position,
                       quat_rotate(body->orientation, vec3_direction(shape->normal, vec3_axis(2)))};
}

/* Planes have no edges, so they are drawn as far as the other bodies reach, and at least as near as they are.
 */
static Bounds view_of(const Domain *domain, const HalfSpaces *planes) {
    Bounds view = bounds_empty();
    for (size_t i = 0; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        if (isfinite(body->radius))
            view = bounds_union(view, bounds_around(body->position, vec3_all(body->radius)));
    }
    double limits[] = {-view.low.x, -view.low.y, -view.low.z, view.high.x, view.high.y, view.high.z};
    team_max_each(domain->team, limits, COUNT_OF(limits));
    view = (Bounds){{-limits[0], -limits[1], -limits[2]}, {limits[3], limits[4], limits[5]}};
    if (!vec3_is_finite(view.low))
        view = bounds_around(vec3_all(0), vec3_all(1));
    Vec3 centre = bounds_centre(view);
    view = bounds_around(centre, vec3_scale(0.55, bounds_size(view)));
    for (size_t i = 0; i < planes->count; i++) {
        HalfSpace plane = planes->at[i];
        Vec3 foot =
            vec3_add_scaled(centre, vec3_dot(plane.normal, vec3_sub(plane.point, centre)), plane.normal);
        view = bounds_union(view, (Bounds){foot, foot});
    }
    return view;
}

Scenery scenery_build(const Domain *domain, const Scene *scene) {
    size_t count = scene->bodies.count;
    Body *named = memory_zeroed(count, sizeof(Body));
    domain_gather_first(domain, named, count);
    HalfSpaces planes = {0};
    for (size_t i = 0; i < count; i++)
        if (scene->bodies.at[i].shape.type == SHAPE_PLANE)
            *array_push(&planes) = plane_of(&named[i], &scene->bodies.at[i].shape);
    Bounds view = view_of(domain, &planes);

    Scenery scenery = {0};
    for (size_t i = 0; i < count; i++) {
        const Shape *shape = &scene->bodies.at[i].shape;
        if (shape->type == SHAPE_PLANE)
            outline_add_plane(&scenery.outline, plane_of(&named[i], shape), view, planes.at, planes.count);
        else
            outline_add_shape(&scenery.outline, shape, named[i].position, named[i].orientation);
        while (scenery.points.count < scenery.outline.corners.count) {
            Body corner = named[i];
            corner.position = scenery.outline.corners.at[scenery.points.count];
            corner.radius = 0;
            *array_push(&scenery.points) = corner;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (scene->bodies.at[i].shape.type == SHAPE_SPHERE)
            *array_push(&scenery.points) = named[i];
    array_free(&planes);
    free(named);
    return scenery;
}

void scenery_free(Scenery *scenery) {
    outline_free(&scenery->outline);
    array_free(&scenery->points);
}
