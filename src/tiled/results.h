/* Poses a step's problem, and brings its answer back to the tables of contacts and joints. What works with a
   ContactSystem from outside goes by contact and by row, and needs to know nothing of its layout. */
#pragma once

#include "tiled/contact_system.h"

/* Collective, as are the next two. The system's `impulse` is where to start from, and takes the answer. */
Problem contact_system_pose(ContactSystem *system);

/* Both fill in the tables, the cell's next rates and the bodies' response. The first follows a solve of that
   problem, and the second a change of the impulses by other means, which leaves the outcomes as they were. */
void contact_system_take_solution(ContactSystem *system, Problem *problem, const Vector *velocity);
void contact_system_take_impulses(ContactSystem *system);

/* Once the step's impulses are final: gives each tangential spring the force that it ends with. */
void contact_system_finish_springs(const ContactSystem *system);

/* The change of an owned or global body's velocity, for the impulses that a problem saw last. The first gives
   its angular part as a rim velocity, which the second turns into a spin if the body is not round. */
static inline Twist contact_system_rim_response(const ContactSystem *system, size_t body) {
    const Indices *slots = &system->copies.slot_of_body;
    bool lean = system->is_lean;
    const char *all = lean ? (const void *)system->single.slots.at : system->slots.at;
    if (body + LOOK_AHEAD < slots->count)
        prefetch_line(all +
                      (size_t)slots->at[body + LOOK_AHEAD] * (lean ? sizeof(SingleSlot) : sizeof(Slot)));
    Slot slot = slots_get(all, lean, (size_t)slots->at[body]);
    return twist_scale(lean ? system->single.units.speed : 1, slot_velocity(&slot));
}

Vec3 contact_system_spin(const ContactSystem *system, const Body *body, Vec3 rim);

static inline Vec3 round_spin(Vec3 rim, double radius) {
    return (Vec3){rim.x / radius, rim.y / radius, rim.z / radius};
}

static inline Twist contact_system_response(const ContactSystem *system, size_t body) {
    const Body *self = &system->domain->bodies.at[body];
    Twist change = contact_system_rim_response(system, body);
    return (Twist){change.linear, system->controls->types[self->entry].round
                                      ? round_spin(change.angular, self->radius)
                                      : contact_system_spin(system, self, change.angular)};
}

/* On a contact's host, in the world frame. The table has the same, unless the rows have been changed since.
 */
Vec3 contact_system_impulse(const ContactSystem *system, size_t contact);

/* Collective. For each contact, and then for each row of a joint: how far one projected step would still move
   its impulse, as a speed. In a lean system it is at least the rounding of its load. The caller frees the
   result. */
double *contact_system_errors(ContactSystem *system);
