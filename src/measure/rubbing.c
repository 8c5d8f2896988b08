#include "measure/rubbing.h"

/* Of the speed that a contact's impulse gives: a slower slip may be an error of the solver. */
#define SURE_SLIP 0.05

/* `later` is the share of the next velocity. */
static Twist motion_of(const StepView *view, size_t contact, int side, double later) {
    const ContactGeometry *geometry = &view->contacts->geometry.at[contact];
    int32_t index =
        side ? view->contacts->contacts.at[contact].guest : view->contacts->contacts.at[contact].host;
    const Body *body = &view->domain->bodies.at[index];
    const Cell *cell = &view->domain->cell;
    Twist before = {vec3_sub(body->velocity.linear, machinery_kick(view->machinery, body)),
                    body->velocity.angular},
          motion = twist_add(twist_scale(1 - later, before),
                             twist_scale(later, view->search->motions.at[index].next));
    Vec3 arm = geometry->arm[side],
         velocity = vec3_add(velocity_at(&motion, arm),
                             vec3_across(surface_velocity(view->machinery, body, arm,
                                                          vec3_scale(side ? 1 : -1, geometry->normal)),
                                         geometry->normal));
    if (cell->walled)
        velocity = vec3_add(velocity, guest_wall_velocity(view->step->scene, view->step->controls, cell, body,
                                                          arm, cell->next_rate));
    return (Twist){velocity, motion.angular};
}

Vec3 approach_at(const StepView *view, size_t contact) {
    return vec3_sub(motion_of(view, contact, 0, 0).linear, motion_of(view, contact, 1, 0).linear);
}

Twist mean_motion_at(const StepView *view, size_t contact) {
    return twist_add(motion_of(view, contact, 0, 0.5), twist_scale(-1, motion_of(view, contact, 1, 0.5)));
}

Vec3 slip_at(const StepView *view, size_t contact) {
    const ContactTable *table = view->contacts;
    const Contact *own = &table->contacts.at[contact];
    const Body *bodies = view->domain->bodies.at;
    if (!own->presses || own->welded)
        return vec3_all(0);
    Vec3 slip = vec3_across(mean_motion_at(view, contact).linear, table->geometry.at[contact].normal);
    bool is_sprung = table->springs.count > 0 && table->springs.at[contact].share > 0,
         has_stopped = vec3_length(slip) > SURE_SLIP * vec3_length(table->impulses.at[contact]) *
                                               bodies_mobility(&bodies[own->host], &bodies[own->guest]);
    return own->slides || (has_stopped && !is_sprung) ? slip : vec3_all(0);
}
