#include "measure/work.h"

#include "measure/wrenches.h"

double tile_kinetic_energy(const StepView *view, const Tile *tile) {
    const Body *bodies = view->domain->bodies.at;
    double energy = 0;
    for (int32_t i = tile->first; i < tile->end && !tile->idle; i++)
        if (!body_sleeps(&bodies[i]))
            energy += body_kinetic_energy(&bodies[i], &view->step->controls->types[bodies[i].entry]);
    return energy;
}

/* A body's mean velocity over the step, split into what impulses can change and what is prescribed. */
typedef struct Share {
    Twist moved, driven;
} Share;

/* What an image has besides, from the cell. */
static Vec3 carried_velocity(const Cell *cell, const Body *body) {
    Shift shift = cell_shift_of(cell, body->tile);
    return vec3_scale(
        0.5, vec3_add(cell_image(cell, shift, cell->state->rate), cell_image(cell, shift, cell->next_rate)));
}

static Share share_of(const StepView *view, int32_t index) {
    const Body *body = &view->domain->bodies.at[index];
    Twist mean = twist_scale(0.5, twist_add(body->velocity, view->search->motions.at[index].next));
    mean.linear = vec3_add_scaled(mean.linear, -0.5, machinery_kick(view->machinery, body));
    if (view->domain->cell.periodic)
        mean.linear = vec3_sub(mean.linear, carried_velocity(&view->domain->cell, body));
    unsigned locked = view->step->controls->types[body->entry].locked;
    Twist driven = {vec3_times(mean.linear, free_axes(~locked)),
                    vec3_times(mean.angular, free_axes(~locked >> 3))};
    return (Share){twist_add(mean, twist_scale(-1, driven)), driven};
}

double work_gained(const StepView *view, int32_t body, Twist impulse) {
    return twist_dot(impulse, share_of(view, body).moved);
}

Transfer work_of_joint_row(const StepView *view, const JointRow *row) {
    Transfer transfer = {0};
    for (int side = 0; side < 2; side++) {
        int32_t entry = view->step->scene->joints.at[row->joint].body[side];
        if (entry == WORLD)
            continue;
        Share share = share_of(view, view->machinery->named[entry].index);
        transfer.gained += row->impulse * twist_dot(row->side[side], share.moved);
        transfer.supplied -= row->impulse * twist_dot(row->side[side], share.driven);
    }
    transfer.supplied = row->role == ROW_MOTOR ? transfer.gained : transfer.supplied;
    return transfer;
}

void prefetch_work_of_joint_row(const StepView *view, const JointRow *row) {
    prefetch_line(view->step->scene->joints.at[row->joint].body);
    for (int side = 0; side < 2; side++) {
        int32_t entry = row->entry[side];
        if (entry == WORLD)
            continue;
        prefetch_line(&view->step->controls->bodies[entry].force);
        prefetch_line(&view->step->controls->types[entry].locked);
        prefetch_line(&view->machinery->named[entry].servo_kick);
    }
}

static void tally_drive(const StepView *view, const NamedTouch *touch, Tally *work, Tally *impulses) {
    const ContactTable *table = view->contacts;
    Vec3 impulse = vec3_scale(touch->sign, table->impulses.at[touch->contact]);
    Twist on_body = {impulse, vec3_add_scaled(vec3_cross(touch->arm, impulse), touch->sign,
                                              contact_torque(table, touch->contact))};
    tally_add(work, -twist_dot(on_body, share_of(view, touch->body).driven) + surface_work_at(view, touch));
    tally_add(impulses, vec3_length(impulse));
    const Cell *cell = &view->domain->cell;
    const Body *wall = &view->domain->bodies.at[touch->body];
    for (int end = 0; end < 2 && cell->walled; end++)
        tally_add(work, -vec3_dot(impulse, guest_wall_velocity(view->step->scene, view->step->controls, cell,
                                                               wall, touch->arm,
                                                               end ? cell->next_rate : cell->state->rate)) /
                            2);
}

static void tally_cell(const StepView *view, Tally *work, Tally *impulses) {
    const ContactTable *table = view->contacts;
    const Domain *domain = view->domain;
    for (size_t i = 0; i < table->contacts.count; i++) {
        const Contact *contact = &table->contacts.at[i];
        if ((size_t)contact->guest < domain->owned_end)
            continue;
        Vec3 carried = carried_velocity(&domain->cell, &domain->bodies.at[contact->guest]);
        if (vec3_dot(carried, carried) == 0)
            continue;
        Vec3 impulse = table->impulses.at[i];
        tally_add(work, vec3_dot(impulse, carried));
        tally_add(impulses, vec3_length(impulse));
    }
}

static bool cell_moves(const Cell *cell) {
    bool moves = false;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        moves |= cell->state->rate[k] != 0 || cell->next_rate[k] != 0;
    return cell->periodic && moves;
}

void tally_work_at_contacts(const StepView *view, Tally *work, Tally *impulses) {
    for (size_t i = 0; i < view->contacts->named_touches.count; i++) {
        const NamedTouch *touch = &view->contacts->named_touches.at[i];
        if (body_is_driven(&view->step->controls->bodies[touch->entry]) &&
            view->contacts->contacts.at[touch->contact].bears)
            tally_drive(view, touch, work, impulses);
    }
    if (cell_moves(&view->domain->cell))
        tally_cell(view, work, impulses);
}
