#include "dynamics/inelastic_collapse.h"

#include "tiled/rows.h"

/* A contact's impulse, over the momentum that its own bodies have taken, counts the grains behind it. This
   is that count times the share of a blow that each one loses. A lone impact never exceeds the root of 2. */
#define COLLAPSING_LOSS 2

/* In thresholds of a bounce: the least change of speed that is a blow. The weight of a deep bed has as long a
   chain behind it, and to lock that would brake a flow by its friction. */
#define LEAST_BLOW 4

static double speed_taken(const Body *body, const Motion *motion) {
    return body_is_held(body) ? 0 : vec3_length(vec3_sub(motion->next.linear, body->velocity.linear));
}

/* Its joints or guides may take the impulse, so that it would only seem to have a chain behind it. */
static bool is_free_named_body(const Scene *scene, const Body *body) {
    return scene_entry_is_named(scene, body->entry) && !body_is_fixed(body);
}

bool collapses_inelastically(const ContactSystem *system, const Motion *motions, size_t contact) {
    const Contact *pair = &system->table->contacts.at[contact];
    const Body *host = &system->domain->bodies.at[pair->host],
               *guest = &system->domain->bodies.at[pair->guest];
    if (!pair->presses || is_free_named_body(system->scene, host) || is_free_named_body(system->scene, guest))
        return false;
    double by_host = speed_taken(host, &motions[pair->host]),
           by_guest = speed_taken(guest, &motions[pair->guest]);
    if (greater(by_host, by_guest) <= LEAST_BLOW * system->table->closings.at[contact].threshold)
        return false;
    Vec3 impulse = rows_impulse(system, contact);
    double restitution = controls_laws(system->controls, host->entry, guest->entry)->restitution,
           lost = (1 - restitution) * impulse.x + rows_tangential_length(impulse);
    return lost > COLLAPSING_LOSS * greater(host->mass * by_host, guest->mass * by_guest);
}
