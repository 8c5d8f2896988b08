#include "contact/trapping.h"

#include "contact/elasticity.h"

/* On the impulse that would bring a free grain up to the heavy body's speed. */
#define HEMMED_IN 10

/* The square of the step, in radians of a vibration whose half takes ten steps. */
#define FOLLOWED_SWING 0.1

/* A grain's spring can turn rigid again in a round that something else has asked for, so this must end. */
enum { LAST_ROUND_FOR_TRAPS = 8 };

bool is_trapped(Collider host, Collider guest, Vec3 impulse, double modulus, double step) {
    if (host.body->mass > guest.body->mass)
        return is_trapped(guest, host, impulse, modulus, step);
    const Body *light = host.body, *heavy = guest.body;
    if (modulus == 0 || !outweighs(heavy, light))
        return false;
    double blow = vec3_length(impulse),
           speed = vec3_length(vec3_sub(heavy->velocity.linear, light->velocity.linear));
    /* Where many grains bear the heavy body, each has only its share of that mass to turn. */
    double slowing = vec3_length(vec3_sub(guest.next->linear, heavy->velocity.linear)),
           stiffness = hertz_stiffness(modulus, sqrt(pair_size(host, guest) * step * speed));
    return blow > HEMMED_IN * light->mass * speed &&
           step * step * stiffness * slowing < FOLLOWED_SWING * blow;
}

bool tile_has_trap(const Search *search, const ContactTable *table, size_t tile, const Step *step) {
    if (!step->controls->uses.compliance || !step->controls->uses.restitution ||
        step->rounds > LAST_ROUND_FOR_TRAPS)
        return false;
    for (size_t i = table->tile_start.at[tile]; i < table->tile_start.at[tile + 1]; i++) {
        const Contact *contact = &table->contacts.at[i];
        if (!contact->is_uneven || !contact->presses ||
            closing_impact_speed(&table->closings.at[i], step->length) == 0)
            continue;
        Collider host = search_collider(search, contact->host),
                 guest = search_collider(search, contact->guest);
        if (is_trapped(host, guest, table->impulses.at[i],
                       controls_laws(step->controls, host.body->entry, guest.body->entry)->modulus,
                       step->length))
            return true;
    }
    return false;
}
