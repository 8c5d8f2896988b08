/* The periodic cell, and the walls that hold a stress. */
#include "geometry/outline.h"
#include "sim/stages.h"

/* In grain radii: how far a servo wall is followed in search of its edges, and coasts in a step. */
#define WIDEST_WALL 1e4
#define LONGEST_COAST 0.02

static bool moves_with_cell(const Body *body) {
    return !tile_is_global(body->tile);
}

bool check_cell(Simulation *simulation, Error *error) {
    const Domain *domain = &simulation->domain;
    const Scene *scene = simulation->scene;
    if (!domain->cell.periodic)
        return true;
    double radius = 0;
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        radius = greater(radius, domain->bodies.at[i].radius);
    radius = team_max(simulation->team, radius);
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].source == PARTICLES_PLACED)
            radius =
                greater(radius, scene->particles.at[i].shape.enclosing * scene->particles.at[i].scale.max);
    Bounds box = cell_box(&domain->cell);
    if (!(vec3_largest(vec3_max(vec3_abs(box.low), vec3_abs(box.high))) <
          scene->tiles.size * IMAGE_STRIDE / 4))
        error_set(error, simulation->progress.step ? TALUS_FAILED : TALUS_BAD_INPUT, scene->domain_place,
                  "the periodic domain reaches over a million tiles from the origin; make it smaller, or "
                  "lower its stress");
    for (int axis = 0; axis < 3; axis++)
        if (domain->cell.periodic & 1U << axis && domain->cell.state->length[axis] <= 4 * radius)
            error_set(error, simulation->progress.step ? TALUS_FAILED : TALUS_BAD_INPUT, scene->domain_place,
                      "the periodic cell is %g wide along %c, which is too small; it must be wider than two "
                      "of the largest grains, %g",
                      domain->cell.state->length[axis], "xyz"[axis], 4 * radius);
    return error->status == TALUS_OK;
}

static double mass_in_cell(Simulation *simulation) {
    const Domain *domain = &simulation->domain;
    Tally mass = {0};
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        tally_add(&mass, domain->bodies.at[i].mass);
    team_tally(simulation->team, &mass, 1);
    return tally_sum(&mass);
}

/* A change of the strain rate is given to all bodies at once, or it would reach them as a shock from the
 * faces. */
void strain_cell(Simulation *simulation) {
    const DomainSettings *settings = &simulation->scene->domain;
    Domain *domain = &simulation->domain;
    CellState *state = domain->cell.state;
    double changes[CELL_FREEDOMS] = {0}, any = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        if (settings->stress[k])
            continue;
        double rate = settings->strain_rate[k]
                          ? signal_mean(settings->strain_rate[k], simulation_time(simulation),
                                        simulation->scene->time.step) *
                                state->length[k == CELL_SHEAR ? domain->cell.gradient : k]
                          : 0;
        any += fabs(changes[k] = rate - state->rate[k]);
        state->rate[k] = rate;
    }
    for (size_t i = domain->global_end; i < domain->owned_end && any > 0; i++) {
        Body *body = &domain->bodies.at[i];
        body->velocity.linear =
            vec3_add(body->velocity.linear, cell_flow(&domain->cell, body->position, changes));
    }
}

void press_cell(Simulation *simulation) {
    const Signal *const *stress = simulation->scene->domain.stress;
    Cell *cell = &simulation->domain.cell;
    CellCoupling *coupling = &simulation->system.coupling;
    double mass = stress[0] || stress[1] || stress[2] || stress[CELL_SHEAR] ? mass_in_cell(simulation) : 0,
           step = simulation->scene->time.step;
    const double *length = cell->state->length;
    coupling->inverse_mass = mass > 0 ? 1 / mass : 0;
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        coupling->free[k] = stress[k];
        if (stress[k])
            cell->state->rate[k] += (k == CELL_SHEAR ? 1 : -1) * step * coupling->inverse_mass *
                                    signal_mean(stress[k], simulation_time(simulation), step) * length[0] *
                                    length[1] * length[2] / length[k == CELL_SHEAR ? cell->gradient : k];
        cell->next_rate[k] = cell->state->rate[k];
    }
}

void advance_cell(Simulation *simulation, const double travel_rates[CELL_FREEDOMS]) {
    Cell *cell = &simulation->domain.cell;
    CellState *state = cell->state;
    if (!cell->periodic)
        return;
    double step = simulation->scene->time.step;
    state->shear_strain += step * travel_rates[CELL_SHEAR] / state->length[cell->gradient];
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        state->length[k] += step * travel_rates[k];
        state->rate[k] = cell->next_rate[k];
    }
    state->length[CELL_SHEAR] -=
        state->length[cell->flow] * rint(state->length[CELL_SHEAR] / state->length[cell->flow]);
}

static bool is_anchored(const Simulation *simulation, const Mechanism *mechanism) {
    const Scene *scene = simulation->scene;
    for (size_t i = 0; i < 2 * mechanism->joints.count; i++) {
        int32_t body = scene->joints.at[mechanism->joints.at[i / 2]].body[i % 2];
        if (body == WORLD || scene_entry_is_global(scene, (size_t)body))
            return true;
    }
    return false;
}

/* A mechanism goes as a whole, with its lead, which comes first in their tile. */
void wrap_bodies(Simulation *simulation) {
    Domain *domain = &simulation->domain;
    const Scene *scene = simulation->scene;
    if (!domain->cell.periodic)
        return;
    Shift *of_mechanism = memory_zeroed(scene->mechanisms.count, sizeof(Shift));
    TileKey *homes = memory_zeroed(scene->mechanisms.count, sizeof(TileKey));
    for (Body *body = domain->bodies.at; body < domain->bodies.at + domain->owned_end; body++) {
        if (!moves_with_cell(body))
            continue;
        int32_t number = scene->makes[body->entry].mechanism;
        Shift shift = cell_nearest(&domain->cell, vec3_sub(body->position, domain->cell.centre));
        bool leads = number != NO_MECHANISM && scene->mechanisms.at[number].lead == body->entry;
        if (leads && !is_anchored(simulation, &scene->mechanisms.at[number]))
            of_mechanism[number] = shift;
        cell_move(&domain->cell, body, number == NO_MECHANISM ? shift : of_mechanism[number]);
        body->tile = tile_at(body->position, domain->tile_size);
        if (leads)
            homes[number] = body->tile;
        else if (number != NO_MECHANISM)
            body->tile = homes[number];
    }
    free(of_mechanism);
    free(homes);
}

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
static double plane_area(const Simulation *simulation, const Body *plane) {
    const Scene *scene = simulation->scene;
    const Domain *domain = &simulation->domain;
    ARRAY(HalfSpace) limits = {0};
    Vec3 normal = normal_of(scene, plane);
    double far = WIDEST_WALL * scene->grain_radius, area = INFINITY;
    for (const Body *other = domain->bodies.at; other < domain->bodies.at + domain->global_end; other++) {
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

static bool push_servo(Simulation *simulation, Body *body, Error *error) {
    const Scene *scene = simulation->scene;
    const BodyEntry *entry = &scene->bodies.at[body->entry];
    const Shape *shape = &entry->shape;
    double step = scene->time.step, coast = LONGEST_COAST * scene->grain_radius / step;
    double area = entry->area > 0              ? entry->area
                  : shape->type == SHAPE_PLANE ? plane_area(simulation, body)
                  : shape->type == SHAPE_BOX   ? shape->size.x * shape->size.y
                                               : PI * shape->radius * shape->radius;
    if (isinf(area))
        return refuse(error, entry->name.place,
                      "nothing bounds the plane '%s', so its stress has no area; enclose it with planes or a "
                      "tube, or give it an 'area'",
                      entry->name.text);
    Vec3 inward = shape->type == SHAPE_PLANE ? normal_of(scene, body)
                                             : quat_rotate(body->orientation, (Vec3){0, 0, -1});
    Vec3 push = vec3_add_scaled(
        vec3_scale(-step, scene->gravity),
        step * area * signal_mean(entry->stress, simulation_time(simulation), step) / body->mass, inward);
    simulation->machinery.named[body->entry].servo_kick = vec3_times(free_axes(entry->locked), push);
    body->velocity.linear = vec3_add_scaled(
        body->velocity.linear, lesser(coast - vec3_dot(body->velocity.linear, inward), 0), inward);
    return true;
}

/* A servo wall is always a global body. */
bool push_servos(Simulation *simulation, Error *error) {
    for (size_t i = 0; i < simulation->domain.global_end; i++)
        if (simulation->scene->bodies.at[simulation->domain.bodies.at[i].entry].stress &&
            !push_servo(simulation, &simulation->domain.bodies.at[i], error))
            return false;
    return true;
}
