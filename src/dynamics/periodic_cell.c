#include "dynamics/periodic_cell.h"

#include "base/angle.h"
#include "model/cell_hold.h"
#include "parallel/joint_states.h"

unsigned stressed_freedoms(const Step *step) {
    unsigned stressed = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        stressed |= (unsigned)(step->controls->cell.stress[k] != NULL) << k;
    return stressed;
}

/* A mechanism is wrapped as a whole, so its bodies can lie many cells out. Images are counted only so far. */
static bool check_overhang(const Domain *domain, const Step *step, Error *error) {
    enum { MOST_CELLS_OUT = MOST_SHIFT - 10 };
    const Scene *scene = step->scene;
    double entry = -1;
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        if (step->controls->types[body->entry].mechanism == NO_MECHANISM ||
            step->controls->types[body->entry].removed)
            continue;
        Shift shift = cell_nearest(&domain->cell, vec3_sub(body->position, domain->cell.centre));
        for (int axis = 0; axis < 3; axis++)
            entry = abs(shift.along[axis]) > MOST_CELLS_OUT ? greater(entry, body->entry) : entry;
    }
    entry = comm_max(domain->comm, entry);
    if (entry >= 0)
        error_set(error, step->number ? TALUS_FAILED : TALUS_BAD_INPUT, scene->domain.place,
                  "joints hold the body '%s' over %d periodic cells away, where its contacts cannot be "
                  "found; widen the cell, or shorten the mechanism",
                  scene_entry_name(scene, (int32_t)entry).text, MOST_CELLS_OUT);
    return entry < 0;
}

bool check_cell(const Domain *domain, const Step *step, Error *error) {
    const Scene *scene = step->scene;
    for (int axis = 0; axis < 3; axis++)
        if (domain->cell.walled >> axis & 1 && !(domain->cell.state->length[axis] > 0))
            return fail(error, scene->path,
                        "at time %g the domain's walls have met along %c; put a sample between them",
                        step->time, "xyz"[axis]);
    if (!domain->cell.periodic)
        return true;
    double radius = 0;
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        radius = greater(radius, domain->bodies.at[i].radius);
    radius = comm_max(domain->comm, radius);
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].source == PARTICLES_PLACED)
            radius =
                greater(radius, scene->particles.at[i].shape.enclosing * scene->particles.at[i].scale.max);
    Bounds box = cell_box(&domain->cell);
    if (!(vec3_largest(vec3_max(vec3_abs(box.low), vec3_abs(box.high))) <
          scene->tiles.size * IMAGE_STRIDE / 4))
        error_set(error, step->number ? TALUS_FAILED : TALUS_BAD_INPUT, scene->domain.place,
                  "the periodic domain reaches over a million tiles from the origin; make it smaller, or "
                  "lower its stress");
    for (int axis = 0; axis < 3; axis++)
        if (domain->cell.periodic & 1U << axis && domain->cell.state->length[axis] <= 4 * radius)
            error_set(error, step->number ? TALUS_FAILED : TALUS_BAD_INPUT, scene->domain.place,
                      "the periodic cell is %g wide along %c, which is too small; it must be wider than two "
                      "of the largest grains, %g",
                      domain->cell.state->length[axis], "xyz"[axis], 4 * radius);
    return error->status == TALUS_OK && (scene->joints.count == 0 || check_overhang(domain, step, error));
}

/* A change of the strain rate is given to all bodies at once, or it would reach them as a shock from the
 * faces. */
static void strain_cell(Domain *domain, const Step *step) {
    const CellControls *settings = &step->controls->cell;
    CellState *state = domain->cell.state;
    double rates[CELL_FREEDOMS], changes[CELL_FREEDOMS], any = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        rates[k] = settings->stress[k] ? state->rate[k]
                   : settings->strain_rate[k]
                       ? signal_mean(settings->strain_rate[k], step->time, step->length) *
                             state->length[k == CELL_SHEAR ? domain->cell.gradient : k]
                       : 0;
    if (domain->cell.is_round)
        rates[0] = rates[1] = (rates[0] + rates[1]) / 2;
    cell_keep_volume(&domain->cell, rates);
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        any += fabs(changes[k] = rates[k] - state->rate[k]);
        state->rate[k] = rates[k];
    }
    for (size_t i = domain->global_end; i < domain->owned_end && any > 0; i++) {
        Body *body = &domain->bodies.at[i];
        body->velocity.linear =
            vec3_add(body->velocity.linear, cell_flow(&domain->cell, body->position, changes));
    }
}

/* A round cell has smaller faces than its box. Those that hold a mean stress answer for the others' too. */
static double load_factor(const Cell *cell, int freedom) {
    const CellHold *hold = &cell->hold;
    bool holds_mean = hold->kind == HOLD_MEAN_STRESS && hold->axes >> freedom & 1;
    return (cell->is_round ? PI / 4 : 1) *
           (holds_mean ? count_axes(hold->axes | hold->others) / count_axes(hold->axes) : 1);
}

static void press_cell(Domain *domain, const Step *step) {
    const Signal *const *stress = step->controls->cell.stress;
    Cell *cell = &domain->cell;
    double mass = cell->stressed ? domain_mass(domain, domain->global_end) : 0;
    const double *length = cell->state->length;
    cell->inverse_mass = mass > 0 ? 1 / mass : 0;
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        cell->kick[k] = stress[k] ? (k == CELL_SHEAR ? 1 : -1) * step->span * cell->inverse_mass *
                                        signal_mean(stress[k], step->force_time, step->span) * length[0] *
                                        length[1] * length[2] / length[k == CELL_SHEAR ? cell->gradient : k]
                                  : 0;
        cell->kick[k] *= load_factor(cell, k);
    }
    cell_constrain_load(cell, cell->kick);
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        cell->state->rate[k] += cell->kick[k];
        cell->next_rate[k] = cell->state->rate[k];
    }
}

void drive_cell(Domain *domain, const Step *step) {
    if (!cell_deforms(&domain->cell))
        return;
    domain->cell.hold = step->controls->cell.hold;
    domain->cell.stressed = stressed_freedoms(step);
    strain_cell(domain, step);
    press_cell(domain, step);
}

/* Rates that keep the volume do so only to first order in the step. */
static void restore_volume(Cell *cell, double volume) {
    double factor = 1 + (volume / cell_volume(cell) - 1) / count_axes(cell->hold.axes);
    for (int k = 0; k < 3; k++)
        cell->state->length[k] *= cell->hold.axes >> k & 1 ? factor : 1;
}

/* A tube grows about its own centre. The jolt lets the next search foresee the wall's travel. */
static void move_walls(Domain *domain, Vec3 earlier_size, const Step *step) {
    const Cell *cell = &domain->cell;
    Vec3 growth = vec3_sub(cell_size(cell), earlier_size);
    growth = (Vec3){growth.x / earlier_size.x, growth.y / earlier_size.y, growth.z / earlier_size.z};
    for (Body *wall = domain->bodies.at; wall < domain->bodies.at + domain->global_end; wall++) {
        unsigned axes = body_cell_axes(step->scene, step->controls, wall);
        if (!axes)
            continue;
        Vec3 along = free_axes(~axes);
        wall->position = vec3_add(
            wall->position, vec3_times(vec3_times(along, growth), vec3_sub(wall->position, cell->centre)));
        wall->radius *= 1 + (count_axes(axes) > 1 ? growth.x : 0);
        wall->jolt = vec3_length(
            vec3_times(along, (Vec3){cell->next_rate[0], cell->next_rate[1], cell->next_rate[2]}));
    }
}

void advance_cell(Domain *domain, const double travel_rates[CELL_FREEDOMS], const Step *step) {
    Cell *cell = &domain->cell;
    CellState *state = cell->state;
    if (!cell_deforms(cell))
        return;
    Vec3 size = cell_size(cell);
    double volume = cell_volume(cell);
    state->shear_strain += step->length * travel_rates[CELL_SHEAR] / state->length[cell->gradient];
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        state->length[k] += step->length * travel_rates[k];
        state->rate[k] = cell->next_rate[k];
    }
    if (cell->hold.kind == HOLD_VOLUME)
        restore_volume(cell, volume);
    state->length[CELL_SHEAR] -=
        state->length[cell->flow] * rint(state->length[CELL_SHEAR] / state->length[cell->flow]);
    if (cell->walled)
        move_walls(domain, size, step);
}

static bool is_anchored(const Scene *scene, const Mechanism *mechanism) {
    for (size_t i = 0; i < 2 * mechanism->joints.count; i++) {
        int32_t body = scene->joints.at[mechanism->joints.at[i / 2]].body[i % 2];
        if (body == WORLD || scene_entry_is_global(scene, (size_t)body))
            return true;
    }
    return false;
}

/* A mechanism goes as a whole, with its lead, which comes first in their tile. */
static void wrap_mechanism(Domain *domain, const Scene *scene, Body *lead, Body *end) {
    const Mechanism *mechanism = mechanism_of(scene, lead->entry);
    Shift shift = is_anchored(scene, mechanism)
                      ? (Shift){0}
                      : cell_nearest(&domain->cell, vec3_sub(lead->position, domain->cell.centre));
    for (size_t i = 0; i < mechanism->bodies.count; i++) {
        Body *body = bodies_find(lead, (size_t)(end - lead), mechanism->bodies.at[i]);
        if (!body)
            continue;
        cell_move(&domain->cell, body, shift);
        body->tile = tile_at(lead->position, domain->tile_size);
    }
}

void wrap_bodies(Domain *domain, const Step *step) {
    if (!domain->cell.periodic)
        return;
    for (const Tile *tile = domain->tiles.at; tile < domain->tiles.at + domain->tiles.count; tile++) {
        Body *end = domain->bodies.at + tile->end;
        for (Body *body = domain->bodies.at + tile->first; body < end && !tile_is_global(tile->key); body++) {
            if (step->controls->types[body->entry].mechanism == NO_MECHANISM) {
                cell_move(&domain->cell, body,
                          cell_nearest(&domain->cell, vec3_sub(body->position, domain->cell.centre)));
                body->tile = tile_at(body->position, domain->tile_size);
            } else if (mechanism_of(step->scene, body->entry)->lead == body->entry) {
                wrap_mechanism(domain, step->scene, body, end);
            }
        }
    }
}

bool cell_may_move(const Cell *cell, const Step *step) {
    const CellControls *controls = &step->controls->cell;
    bool moves = false;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        moves |= controls->stress[k] || cell->state->rate[k] != 0 ||
                 (controls->strain_rate[k] &&
                  signal_mean(controls->strain_rate[k], step->time, step->length) != 0);
    return moves;
}

bool cell_volume_is_given(const Step *step) {
    const CellControls *cell = &step->controls->cell;
    return (step->scene->domain.periodic | step->scene->domain.walled) == SLIDING_AXES &&
           (cell->hold.kind == HOLD_VOLUME || !(cell->stress[0] || cell->stress[1] || cell->stress[2]));
}
