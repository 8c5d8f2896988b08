#include "contact/trapping.h"

/* On the impulse that would bring a free grain up to the heavy body's speed. */
#define HEMMED_IN 10

/* The square of the step, in radians of a vibration whose half takes ten steps. */
#define FOLLOWED_SWING 0.1

bool is_trapped(Collider host, Collider guest, Vec3 impulse, double modulus, double step) {
    if (host.body->mass > guest.body->mass)
        return is_trapped(guest, host, impulse, modulus, step);
    const Body *light = host.body, *heavy = guest.body;
    if (modulus == 0 || body_is_fixed(heavy) || !outweighs(heavy, light))
        return false;
    double blow = vec3_length(impulse),
           speed = vec3_length(vec3_sub(heavy->velocity.linear, light->velocity.linear));
    /* Where many grains bear the heavy body, each has only its share of that mass to turn. */
    double slowing = vec3_length(vec3_sub(guest.next->linear, heavy->velocity.linear)),
           stiffness = 4 * modulus * sqrt(pair_size(host, guest) * step * speed) / 3;
    return blow > HEMMED_IN * light->mass * speed &&
           step * step * stiffness * slowing < FOLLOWED_SWING * blow;
}
