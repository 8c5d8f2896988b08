/* Projections on the sets of impulses that the friction laws allow. */
#pragma once

#include "tiled/kernels/lanes.h"

/* The given normal impulse, with the tangential rows of `wish` cut back to a disc. */
TEMPLATE Triple clamp_to_disc(Real normal, Triple wish, Real radius) {
    /* 0 / 0 loses the comparison, and so gives 1. */
    Real scale = real_min(radius / tangent_length(wish), real_of(1));
    return (Triple){{normal, scale * wish.at[1], scale * wish.at[2]}};
}

TEMPLATE Real clamp_around_zero(Real value, Real bound) {
    return real_max(real_min(value, bound), -bound);
}

/* Folds the point into the octagon's first edge, clamps it across and along that, and unfolds it. */
TEMPLATE Triple clamp_to_octagon(Real normal, Triple wish, Real radius) {
    const Real cosine = real_of(OCTAGON_COSINE), sine = real_of(OCTAGON_SINE);
    Real signs[] = {real_sign(wish.at[1]), real_sign(wish.at[2])}, x = signs[0] * wish.at[1],
         y = signs[1] * wish.at[2];
    Real major = real_max(x, y), minor = real_min(x, y),
         x_leads = real_of(0.5) + real_of(0.5) * real_sign(x - y), y_leads = real_of(1) - x_leads;
    Real across = real_min(cosine * major + sine * minor, cosine * radius);
    Real along = clamp_around_zero(cosine * minor - sine * major, sine * radius);
    major = cosine * across - sine * along;
    minor = sine * across + cosine * along;
    return (Triple){{normal, signs[0] * (x_leads * major + y_leads * minor),
                     signs[1] * (x_leads * minor + y_leads * major)}};
}

/* The given normal impulse, with the tangential rows cut back to the law's section at that impulse. */
TEMPLATE Triple clamp_to_section(FrictionLaw law, Real normal, Triple wish, Real friction) {
    Real bound = friction;
    if (!law_has_fixed_bounds(law))
        bound *= normal;
    if (law_section(law) == SECTION_SQUARE)
        return (Triple){{normal, clamp_around_zero(wish.at[1], bound), clamp_around_zero(wish.at[2], bound)}};
    return law_section(law) == SECTION_OCTAGON ? clamp_to_octagon(normal, wish, bound)
                                               : clamp_to_disc(normal, wish, bound);
}

/* Takes `wish` to the friction cone along a line whose slope is `tilt` times `weight`. Inside the cone `edge`
   is below the normal impulse, and outside it is above. */
TEMPLATE Triple slide_onto_cone(Triple wish, Real friction, Real tilt, Real weight) {
    Real slope = tilt * weight, length = tangent_length(wish);
    /* With reciprocals, neither division waits for the other. */
    Real edge = real_fma(slope, length, wish.at[0]) * (real_of(1) / real_fma(slope, friction, real_of(1)));
    Real normal = real_max(real_max(wish.at[0], real_of(0)), edge);
    Real scale = real_min(friction * (real_of(1) / length) * normal, real_of(1));
    return (Triple){{normal, scale * wish.at[1], scale * wish.at[2]}};
}

/* The nearest point of the friction cone, when tangential distances count `weight` times. */
TEMPLATE Triple project_on_cone(Triple wish, Real friction, Real weight) {
    return slide_onto_cone(wish, friction, friction, weight);
}
