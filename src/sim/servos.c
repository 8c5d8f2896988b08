/* The walls that hold a stress. */
#include "geometry/outline.h"
#include "sim/stages.h"

/* In grain radii: how far a servo wall is followed in search of its edges, and coasts in a step. */
#define WIDEST_WALL 1e4
#define LONGEST_COAST 0.02

/* The global bodies, among which are all planes, tubes and servo walls. */
typedef LIST(const Body) Walls;

static double polygon_area(const Outline *outline) {
    Vec3 area = {0};
    for (size_t i = 2; i < outline->points.count; i++)
        area = vec3_add(area, vec3_area(outline->points.at[0].position, outline->points.at[i - 1].position,
                                        outline->points.at[i].position));
    return vec3_length(area) / 2;
}

static Vec3 normal_of(const Scene *scene, const Body *plane) {
    return quat_rotate(plane->orientation,
                       vec3_direction(scene_shape(scene, plane->entry)->normal, vec3_axis(2)));
}

/* What the other planes, the periodic cell and any tube across it leave of a plane. Infinite if they leave it
 * open. */
static double plane_area(const Simulation *simulation, Walls walls, const Body *plane) {
    const Scene *scene = simulation->scene;
    const Domain *domain = &simulation->domain;
    ARRAY(HalfSpace) limits = {0};
    Vec3 normal = normal_of(scene, plane);
    double far = WIDEST_WALL * scene->grain_radius, area = INFINITY;
    for (const Body *other = walls.at; other < walls.at + walls.count; other++) {
        const Shape *shape = scene_shape(scene, other->entry);
        if (other == plane || scene->makes[other->entry].removed)
            continue;
        if (shape->type == SHAPE_PLANE)
            *array_push(&limits) = (HalfSpace){other->position, normal_of(scene, other)};
        if (shape->type == SHAPE_TUBE && shape->tube_radius[0] == shape->tube_radius[1] &&
            fabs(quat_unrotate(other->orientation, normal).z) > 0.999)
            area = lesser(area, PI * shape->tube_radius[0] * shape->tube_radius[0]);
    }
    for (int i = 0; i < 6; i++)
        if (domain->cell.periodic & 1U << i % 3 && fabs(vec3_component(normal, i % 3)) < 0.5)
            *array_push(&limits) =
                i < 3 ? (HalfSpace){cell_box(&domain->cell).low, vec3_axis(i)}
                      : (HalfSpace){cell_box(&domain->cell).high, vec3_negated(vec3_axis(i - 3))};
    Outline outline =
        outline_of_plane((HalfSpace){plane->position, normal}, bounds_around(plane->position, vec3_all(far)),
                         limits.at, limits.count);
    bool open = false;
    for (size_t i = 0; i < outline.points.count; i++)
        open |= vec3_length(vec3_sub(outline.points.at[i].position, plane->position)) > 0.99 * far;
    area = open ? area : lesser(area, polygon_area(&outline));
    outline_free(&outline);
    array_free(&limits);
    return area;
}

static bool find_area(const Simulation *simulation, Walls walls, const Body *body, double *area,
                      Error *error) {
    const BodyEntry *entry = &simulation->scene->bodies.at[body->entry];
    const Shape *shape = &entry->shape;
    *area = entry->area > 0              ? entry->area
            : shape->type == SHAPE_PLANE ? plane_area(simulation, walls, body)
            : shape->type == SHAPE_BOX   ? shape->size.x * shape->size.y
                                         : PI * shape->radius * shape->radius;
    return !isinf(*area) ||
           refuse(error, entry->name.place,
                  "nothing bounds the plane '%s', so its stress has no area; enclose it with planes or a "
                  "tube, or give it an 'area'",
                  entry->name.text);
}

/* From the scene alone, so that it needs no bodies in the domain. */
bool check_servos(const Simulation *simulation, Error *error) {
    const Scene *scene = simulation->scene;
    Bodies walls = {0};
    for (size_t i = 0; i < scene->bodies.count; i++)
        if (scene_entry_is_global(scene, i))
            *array_push(&walls) = scene_named_body(scene, i);
    for (size_t i = 0; i < walls.count; i++)
        if (scene->bodies.at[walls.at[i].entry].stress)
            find_area(simulation, (Walls){walls.at, walls.count}, &walls.at[i], &(double){0}, error);
    array_free(&walls);
    return error->status == TALUS_OK;
}

static bool push_servo(Simulation *simulation, Body *body, Error *error) {
    const Scene *scene = simulation->scene;
    const BodyEntry *entry = &scene->bodies.at[body->entry];
    double step = scene->time.step, coast = LONGEST_COAST * scene->grain_radius / step, area = 0;
    Walls walls = {simulation->domain.bodies.at, simulation->domain.global_end};
    if (!find_area(simulation, walls, body, &area, error))
        return false;
    Vec3 inward = entry->shape.type == SHAPE_PLANE ? normal_of(scene, body)
                                                   : quat_rotate(body->orientation, (Vec3){0, 0, -1});
    Vec3 push = vec3_add_scaled(
        vec3_scale(-step, scene->gravity),
        step * area * signal_mean(entry->stress, simulation_time(simulation), step) / body->mass, inward);
    simulation->machinery.named[body->entry].servo_kick = vec3_times(free_axes(entry->locked), push);
    body->velocity.linear = vec3_add_scaled(
        body->velocity.linear, lesser(coast - vec3_dot(body->velocity.linear, inward), 0), inward);
    return true;
}

bool push_servos(Simulation *simulation, Error *error) {
    for (size_t i = 0; i < simulation->domain.global_end; i++)
        if (simulation->scene->bodies.at[simulation->domain.bodies.at[i].entry].stress &&
            !push_servo(simulation, &simulation->domain.bodies.at[i], error))
            return false;
    return true;
}
