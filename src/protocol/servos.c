#include "protocol/servos.h"

#include "base/angle.h"
#include "geometry/outline.h"

/* In grain radii: how far a servo wall is followed in search of its edges, and coasts in a step. */
#define WIDEST_WALL 1e4
#define LONGEST_COAST 0.02

/* The global bodies, among which are all planes, tubes and servo walls. */
typedef LIST(const Body) Walls;
typedef ARRAY(HalfSpace) HalfSpaces;

/* Of the polygon that stands for a disc that the cell cuts. Its area is larger by 2e-4. */
enum { DISC_SIDES = 128 };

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

/* The cell's faces across a wall that is wider than it. A wall that does not span the cell is met through its
   nearest image, so the cell is then taken about its middle. */
static void limit_by_cell(const Cell *cell, Bounds wall, Vec3 normal, HalfSpaces *limits) {
    Bounds box = cell_box(cell);
    for (int axis = 0; axis < 3; axis++) {
        if (!(cell->periodic & 1U << axis) || fabs(vec3_component(normal, axis)) >= 0.5)
            continue;
        bool spans = vec3_component(wall.low, axis) <= vec3_component(box.low, axis) &&
                     vec3_component(wall.high, axis) >= vec3_component(box.high, axis);
        Bounds window = spans ? box : bounds_around(bounds_centre(wall), vec3_scale(0.5, cell_size(cell)));
        *array_push(limits) = (HalfSpace){window.low, vec3_axis(axis)};
        *array_push(limits) = (HalfSpace){window.high, vec3_negated(vec3_axis(axis))};
    }
}

/* One that follows the cell has changed its size. */
static double tube_section(const Body *tube, const Shape *shape) {
    double radius = tube->radius / shape->enclosing * shape->tube_radius[0];
    return PI * radius * radius;
}

/* What the other planes, the periodic cell and any tube across it leave of a plane. Infinite if it is open.
 */
static double plane_area(const Step *step, const Cell *cell, Walls walls, const Body *plane) {
    const Scene *scene = step->scene;
    HalfSpaces limits = {0};
    Vec3 normal = normal_of(scene, plane);
    double far = WIDEST_WALL * scene->grain_radius, area = INFINITY;
    for (const Body *other = walls.at; other < walls.at + walls.count; other++) {
        const Shape *shape = scene_shape(scene, other->entry);
        if (other == plane || step->controls->types[other->entry].removed)
            continue;
        if (shape->type == SHAPE_PLANE)
            *array_push(&limits) = (HalfSpace){other->position, normal_of(scene, other)};
        if (shape->type == SHAPE_TUBE && shape->tube_radius[0] == shape->tube_radius[1] &&
            fabs(quat_unrotate(other->orientation, normal).z) > 0.999)
            area = lesser(area, tube_section(other, shape));
    }
    limit_by_cell(cell, cell_box(cell), normal, &limits);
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

static double area_within(const Body *body, Vec3 normal, const HalfSpaces *limits) {
    Outline outline = outline_of_plane((HalfSpace){body->position, normal},
                                       bounds_around(body->position, vec3_all(2 * body->radius)), limits->at,
                                       limits->count);
    double area = polygon_area(&outline);
    outline_free(&outline);
    return area;
}

/* What a periodic cell leaves of the face of a box or a cylinder. */
static double face_area(const Scene *scene, const Cell *cell, const Body *body) {
    const Shape *shape = scene_shape(scene, body->entry);
    bool box = shape->type == SHAPE_BOX;
    double whole = box ? shape->size.x * shape->size.y : PI * shape->radius * shape->radius;
    if (!cell->periodic)
        return whole;
    HalfSpaces limits = {0};
    for (int side = 0, sides = box ? 4 : DISC_SIDES; side < sides; side++) {
        Vec3 outward = angle_direction((double)side / sides);
        double reach = box ? vec3_dot(vec3_abs(outward), shape->size) / 2 : shape->radius;
        outward = quat_rotate(body->orientation, outward);
        *array_push(&limits) =
            (HalfSpace){vec3_add_scaled(body->position, reach, outward), vec3_negated(outward)};
    }
    Vec3 normal = quat_rotate(body->orientation, vec3_axis(2));
    double polygon = area_within(body, normal, &limits);
    limit_by_cell(cell, scene_body_bounds(scene, body), normal, &limits);
    double inside = area_within(body, normal, &limits);
    array_free(&limits);
    return inside < (1 - 1e-12) * polygon ? lesser(inside, whole) : whole;
}

static bool find_area(const Step *step, const Cell *cell, Walls walls, const Body *body, double *area,
                      Error *error) {
    const BodyEntry *entry = &step->scene->bodies.at[body->entry];
    const Shape *shape = &entry->shape;
    *area = entry->area > 0              ? entry->area
            : shape->type == SHAPE_PLANE ? plane_area(step, cell, walls, body)
                                         : face_area(step->scene, cell, body);
    return !isinf(*area) ||
           refuse(error, entry->name.place,
                  "nothing bounds the plane '%s', so its stress has no area; enclose it with planes or a "
                  "tube, or give it an 'area'",
                  entry->name.text);
}

bool check_servos(const Cell *cell, const Step *step, Error *error) {
    const Scene *scene = step->scene;
    Bodies walls = {0};
    for (size_t i = 0; i < scene->bodies.count; i++)
        if (scene_entry_is_global(scene, i))
            *array_push(&walls) = scene_named_body(scene, i);
    for (size_t i = 0; i < walls.count; i++)
        if (step->controls->bodies[walls.at[i].entry].stress)
            find_area(step, cell, (Walls){walls.at, walls.count}, &walls.at[i], &(double){0}, error);
    array_free(&walls);
    return error->status == TALUS_OK;
}

static bool push_servo(const Domain *domain, Body *body, NamedState *named, const Step *step, Error *error) {
    const Scene *scene = step->scene;
    const BodyEntry *entry = &scene->bodies.at[body->entry];
    double coast = LONGEST_COAST * scene->grain_radius / step->length, area = 0;
    Walls walls = {domain->bodies.at, domain->global_end};
    if (!find_area(step, &domain->cell, walls, body, &area, error))
        return false;
    Vec3 inward = entry->shape.type == SHAPE_PLANE ? normal_of(scene, body)
                                                   : quat_rotate(body->orientation, (Vec3){0, 0, -1});
    Vec3 push = vec3_add_scaled(
        vec3_scale(-step->span, step->controls->gravity),
        step->span * area *
            signal_mean(step->controls->bodies[body->entry].stress, step->force_time, step->span) /
            body->mass,
        inward);
    named[body->entry].servo_kick = vec3_times(free_axes(entry->locked), push);
    body->velocity.linear = vec3_add_scaled(
        body->velocity.linear, lesser(coast - vec3_dot(body->velocity.linear, inward), 0), inward);
    return true;
}

bool push_servos(Domain *domain, NamedState *named, const Step *step, Error *error) {
    for (size_t i = 0; i < domain->global_end; i++)
        if (step->controls->bodies[domain->bodies.at[i].entry].stress &&
            !push_servo(domain, &domain->bodies.at[i], named, step, error))
            return false;
    return true;
}
