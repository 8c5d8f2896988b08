/* What happens at a contact between two materials. */
#pragma once

#include <stdint.h>

#include "base/vec3.h"

enum { MOST_LAW_KEYS = 40 };

/* A number for each key of the laws in contact/laws, in their order. */
typedef struct LawNumbers {
    double at[MOST_LAW_KEYS];
} LawNumbers;

/* The laws between two materials. A contact's rows are made from the members before `in_force`. */
typedef struct Laws {
    double friction;
    double restitution, restitution_threshold;        /* a threshold of 0 stands for its default */
    double rolling_friction, spinning_friction;       /* lengths */
    double rolling_coefficient, spinning_coefficient; /* more of those, in the pair's effective radius */
    double tangential_restitution;
    double compliance, tangential_compliance, damping_time;
    double modulus, shear_modulus; /* E* and G*, or 0 */
    double poisson_ratio;
    double damping_ratio;              /* a further damping time, in radians of a contact's own vibration */
    double pull;                       /* the most force with which the two can hold on to each other */
    double cohesion_range, bond_range; /* 0 for their defaults */
    double surface_energy;
    double capillarity; /* the pull of a liquid bridge between equal spheres, over their radius */
    double conductivity, conduction_modulus; /* the second is an E* */
    double stretch;    /* in its own radii: how far from the other a body may be while they are joined */
    bool bonds, welds; /* whether the two can be bonded at all, and by a weld */
    uint32_t in_force, applied; /* a bit for each law; the second if it also looks at each pair's points */
    uint8_t first_key[32];      /* of each law, among the numbers */
    LawNumbers numbers;
} Laws;

/* Whether the bodies sink into each other under a load. */
static inline bool laws_yield(const Laws *laws) {
    return laws->compliance > 0 || laws->modulus > 0;
}

static inline bool laws_resist(const Laws *laws) {
    return laws->rolling_friction + laws->spinning_friction + laws->rolling_coefficient +
               laws->spinning_coefficient >
           0;
}

/* The default range of a pull, in radii of the smaller body. */
#define DEFAULT_RANGE 0.01

static inline double law_range(double given, double size) {
    return given > 0 ? given : DEFAULT_RANGE * size;
}

/* Of two surfaces that adhere, whose effective radius is given. */
static inline double pull_off_force(const Laws *laws, double radius) {
    return 3 * PI * laws->surface_energy * radius;
}

/* How far a compliant pair can be drawn apart before its pulls give way. */
static inline double law_stretch(const Laws *laws) {
    return laws->compliance * laws->pull;
}

/* The compliant row of Lacoursiere's SPOOK, for a joint's coordinate whose value is `value` and whose rate
   was `rate`: the new rate, plus compliance * impulse, is to be `wanted`. At rest it yields by `give` times
   the force. */
typedef struct Yield {
    double compliance, wanted;
} Yield;

static inline Yield law_yield(double give, double damping_time, double value, double rate, double step,
                              double span) {
    double share = 1 / (1 + 4 * damping_time / step);
    return (Yield){4 * give * share / (step * span), share * (rate - 4 * value / step)};
}
