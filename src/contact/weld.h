/* A weld is a contact that holds all six freedoms of its pair, in tension as in compression. It is the pair's
   only contact. Its rows have no bounds, so whether it has borne too much is judged after the solve. */
#pragma once

#include "geometry/section.h"
#include "model/body.h"

typedef struct WeldStrength {
    double tensile, shear; /* stresses */
    double friction;       /* adds this share of a compressive stress to the second */
} WeldStrength;

typedef struct Weld {
    size_t contact, history; /* in the table; the second is the first of its pair's */

    /* Each row is rate + offset + compliance * impulse = 0, for the host's motion on the guest. */
    Twist offset; /* in the world frame */
    double normal_compliance, shear_compliance, turning_compliance;
    double weight; /* the share of its load that the solver's errors are set against */
    Twist error;   /* how far it is out of shape, for the shift to undo */

    PlacedSection place; /* z is the contact's normal */
    WeldStrength strength;
    Twist give;        /* over a force and a moment, in the section's frame */
    double reach_used; /* its stretch, over the most at which the search is sure to find the pair */
} Weld;

typedef enum BreakMode { BREAK_TENSION, BREAK_SHEAR, BREAK_CRUSHING } BreakMode;

/* The share of its strength that a load takes, and how that is nearest to breaking it. */
typedef struct Usage {
    double share;
    BreakMode mode;
} Usage;

Twist weld_in_section(const Weld *weld, Twist load);

/* Both take the force and the moment on the host, in the world frame. */
Usage weld_usage(const Weld *weld, Twist load);
double weld_energy(const Weld *weld, Twist load);
