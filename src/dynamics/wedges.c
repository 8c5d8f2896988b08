#include "dynamics/wedges.h"

#include "tiled/rows.h"

/* On the impulse that would stop a contact's own two bodies. A rebound takes at most a few times that. */
#define WEDGED_IMPULSE 12

/* Of the normal impulse. A heavy body's blow through a light one takes as much, but needs no friction. */
#define LEAST_FRICTION_USED 0.05

/* Of the speed of the impact: a rebound that is only the rounding of its row. */
#define NO_REBOUND 1e-4

static bool is_wedged(const ContactSystem *system, Entries start, size_t contact, double speed) {
    const Contact *own = &system->table->contacts.at[contact];
    Vec3 added = vec3_sub(rows_impulse(system, contact), rows_of(system, start, contact));
    return !own->is_uneven && added.x * rows_mobility(system, contact) > WEDGED_IMPULSE * speed &&
           rows_tangential_length(added) > LEAST_FRICTION_USED * added.x;
}

bool lock_wedged_contacts(ContactSystem *system, const void *start, bool may_close) {
    const ContactTable *table = system->table;
    Entries before = contact_system_entries(system, start, OF_IMPULSE);
    double step = system->step->length;
    bool any = false;
    for (size_t i = 0; i < table->contacts.count; i++) {
        Closing *closing = &table->closings.at[i];
        double speed = closing_impact_speed(closing, step),
               inelastic = closing->free_rate + (may_close ? closing->gap / step : 0);
        if (speed == 0 || table->contacts.at[i].welded ||
            inelastic - rows_offset(system, i).x <= NO_REBOUND * speed ||
            !is_wedged(system, before, i, speed))
            continue;
        rows_set_normal_offset(system, i, inelastic);
        closing->restitution = 0;
        any = true;
    }
    return comm_any(system->comm, any);
}
