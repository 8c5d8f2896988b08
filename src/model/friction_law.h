/* The friction laws. Each allows tangential impulses within a section, whose size either follows the normal
   impulse or is fixed beforehand. */
#pragma once

#include <stdbool.h>

typedef enum FrictionLaw {
    LAW_COULOMB,
    LAW_RELAXED,
    LAW_NONE,
    LAW_PYRAMID,
    LAW_POLYGON,
    LAW_BOX,
    LAW_PRISM,
    LAW_CYLINDER,
    LAW_COUNT
} FrictionLaw;

/* The square holds the disc, with its sides across the tangents. The octagon lies in the disc, with corners
   on them. */
typedef enum Section { SECTION_DISC, SECTION_SQUARE, SECTION_OCTAGON } Section;

/* Of half the angle between the octagon's corners. */
#define OCTAGON_COSINE 0.92387953251128674
#define OCTAGON_SINE 0.38268343236508978

static inline Section law_section(FrictionLaw law) {
    return law == LAW_PYRAMID || law == LAW_BOX     ? SECTION_SQUARE
           : law == LAW_POLYGON || law == LAW_PRISM ? SECTION_OCTAGON
                                                    : SECTION_DISC;
}

static inline int law_rows(FrictionLaw law) {
    return law == LAW_NONE ? 1 : 3;
}

static inline bool law_has_fixed_bounds(FrictionLaw law) {
    return law == LAW_BOX || law == LAW_PRISM || law == LAW_CYLINDER;
}

/* The law of the same section with fixed bounds, for an exact law. Any other law is its own. */
static inline FrictionLaw law_with_fixed_bounds(FrictionLaw law) {
    return law == LAW_COULOMB   ? LAW_CYLINDER
           : law == LAW_PYRAMID ? LAW_BOX
           : law == LAW_POLYGON ? LAW_PRISM
                                : law;
}

/* Whether its solutions are the minima of x . (N x / 2 + r). */
static inline bool law_is_convex(FrictionLaw law) {
    return law_with_fixed_bounds(law) == law;
}

/* The share of its bound from which a tangential impulse counts as sliding. */
#define NEARLY_SLIDING 0.999
