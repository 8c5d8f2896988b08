/* The small overlaps that a solve's errors leave between flowing grains are opened by velocity, and not by
   the shift. One rough, frictionless shift in every step would make the flow several per cent too strong. A
   pair's leeway follows its own relative speed, so a bed at rest has none, and gains no energy. */
#pragma once

#include "contact/closing.h"

/* In the pair's size. */
#define WIDEST_LEEWAY 5e-3
enum { LEEWAY_PARTS = UINT8_MAX };

/* In sizes a step. Slower grains that nothing drives are coming to rest, and leeway would keep them
 * trembling. */
#define SETTLING_TRAVEL 2e-3

#define LEEWAY_OF_TRAVEL 0.5
#define LEEWAY_REPAID 0.25 /* in a step */

/* Given tolerances keep their own meaning, and the other stabilisations need none. */
static inline bool step_gives_leeway(const Step *step) {
    return step->controls->solver.stabilisation == STABILISE_POST &&
           step->controls->solver.load_tolerance > 0;
}

/* In LEEWAY_PARTS of the widest. Beside a body that is held, the fall in a free velocity would pass for flow.
 */
static inline uint8_t leeway_between(const Body *host, const Body *guest, const Step *step) {
    if (body_is_held(host) || body_is_held(guest))
        return 0;
    double travel = step->length * vec3_length(vec3_sub(host->velocity.linear, guest->velocity.linear)) /
                    lesser(host->radius, guest->radius);
    travel -= step->is_left_alone ? SETTLING_TRAVEL : 0;
    return (uint8_t)(LEEWAY_PARTS * clamp(LEEWAY_OF_TRAVEL * travel / WIDEST_LEEWAY, 0, 1));
}

static inline double leeway_length(double parts, double size) {
    return parts * (WIDEST_LEEWAY / LEEWAY_PARTS) * size;
}

/* How far the gap is to open in the step. The contact stays closed. */
static inline double leeway_repaid(double parts, double gap, double size) {
    return LEEWAY_REPAID * clamp(-gap - CLOSED * size, 0, leeway_length(parts, size));
}
