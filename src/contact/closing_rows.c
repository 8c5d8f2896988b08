#include "contact/closing_rows.h"

Kicks closing_kicks(const Closings *all, const NewContact *contact) {
    const Machinery *machinery = all->machinery;
    const Cell *cell = all->cell;
    Kicks kicks = {0};
    for (int side = 0; side < 2; side++) {
        const Body *body = &machinery->bodies->at[side ? contact->guest : contact->host];
        Vec3 own = machinery_kick(machinery, body),
             carried =
                 cell->periodic ? cell_image(cell, cell_shift_of(cell, body->tile), cell->kick) : vec3_all(0);
        if (side && cell->walled)
            carried = vec3_add(carried, guest_wall_velocity(machinery->scene, machinery->controls, cell, body,
                                                            contact->point.arm_b, cell->kick));
        kicks.all = vec3_add_scaled(kicks.all, side ? -1 : 1, vec3_add(own, carried));
        kicks.in_flight = vec3_add_scaled(kicks.in_flight, side ? -1 : 1,
                                          is_supported(body->jolt, own) ? carried : vec3_add(own, carried));
    }
    return kicks;
}

/* The defaults: of an overlap, what a step recovers; and in grain radii, the most that it does. */
#define RECOVERY_SHARE 0.2
#define RECOVERY_DRIFT 0.01

static Recovery recovery_of(const Step *step) {
    const SolverSettings *given = &step->controls->solver;
    if (given->stabilisation == STABILISE_POST)
        return (Recovery){1, 0};
    if (given->stabilisation == STABILISE_SCALED)
        return (Recovery){given->recovery_share > 0 ? given->recovery_share : RECOVERY_SHARE, -INFINITY};
    return (Recovery){1, -(given->recovery_speed > 0
                               ? given->recovery_speed
                               : RECOVERY_DRIFT * step->scene->grain_radius / step->length)};
}

Closings closings_begin(const Machinery *machinery, const Cell *cell) {
    const Step *step = &machinery->step;
    Vec3 gravity = machinery->controls->gravity;
    return (Closings){machinery,
                      cell,
                      *step,
                      recovery_of(step),
                      vec3_scale(step->span, gravity),
                      step->span * vec3_length(gravity),
                      step->length / step->span,
                      step->previous_length / step->span / 2,
                      !machinery->pushes && !cell->periodic && !cell->walled,
                      false};
}

/* Contacts for each body, and the fewest in all. A packing jams at two or more for each. */
#define CROWDED 1.5
enum { LEAST_CROWD = 20 };

void closings_enter_tile(Closings *all, size_t bodies, size_t contacts) {
    all->is_crowded = contacts >= LEAST_CROWD && (double)contacts > CROWDED * (double)bodies;
}

/* One that flew freely has room to bounce back into. Of bodies that are hemmed in, that could be too much to
   ask, so they end the step in touch. So do grains in a crowd, which this very step may jam. */
bool closing_has_room(const Closings *all, const Body *body) {
    return !body_is_held(body) && body->jolt == 0 &&
           (grains_have_room(all) ||
            (all->step.time > 0 && scene_entry_is_named(all->step.scene, body->entry)));
}
