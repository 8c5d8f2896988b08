#include "dynamics/wedges.h"

#include "tiled/rows.h"

/* On the impulse that would stop a contact's own two bodies. A rebound takes at most a few times that. */
#define WEDGED_IMPULSE 12

/* Of the normal impulse. A heavy body's blow through a light one takes as much, but needs no friction. */
#define LEAST_FRICTION_USED 0.05

/* Of the speed of the impact: what a wedged contact still lacks of its rebound. */
#define LEAST_SHORTFALL 0.01

static bool is_wedged(const ContactSystem *system, size_t contact, Vec3 start, double shortfall,
                      double speed) {
    const Contact *own = &system->table->contacts.at[contact];
    Vec3 added = vec3_sub(rows_impulse(system, contact), start);
    return !own->welded && !own->is_uneven && shortfall > LEAST_SHORTFALL * speed &&
           added.x * rows_mobility(system, contact) > WEDGED_IMPULSE * speed &&
           rows_tangential_length(added) > LEAST_FRICTION_USED * added.x;
}

bool lock_wedged_contacts(ContactSystem *system, const double *start, const Vector *velocity,
                          bool may_close) {
    Entries before = contact_system_entries(system, start, OF_IMPULSE),
            errors = contact_system_entries(system, velocity, OF_SPEED);
    double step = system->step->length;
    bool any = false;
    for (size_t i = 0; i < system->table->contacts.count; i++) {
        Closing *closing = &system->table->closings.at[i];
        double speed = closing_impact_speed(closing, step);
        if (speed == 0)
            continue;
        double inelastic = closing->free_rate + (may_close ? closing->gap / step : 0),
               shortfall = lesser(-rows_of(system, errors, i).x, inelastic - rows_offset(system, i).x);
        if (!is_wedged(system, i, rows_of(system, before, i), shortfall, speed))
            continue;
        rows_set_normal_offset(system, i, inelastic);
        closing->restitution = 0;
        any = true;
    }
    return comm_any(system->comm, any);
}
