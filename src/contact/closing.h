/* How a contact closes in a step, and how it would rebound. */
#pragma once

#include "contact/new_contact.h"
#include "mechanics/machinery.h"

/* In radii: a contact whose gap is this small has closed. */
#define CLOSED 1e-4

/* How a contact's bodies come together, for restitution and compliance. Rates are along the normal. */
typedef struct Closing {
    double gap;       /* that its row closes; of a spring, what is left when its overlap is elastic */
    double free_rate; /* at the end of a step without contacts */
    Vec3 kick;        /* what that step's forces have added to the velocity, by row */
    double fall;   /* what they add to the rate in a step of flight: nothing for a body that is supported */
    double fallen; /* likewise, in the second half of the last step */
    double restitution, threshold;
    double give; /* 0 if the contact is rigid in this step */
} Closing;

/* A stiff but lively spring leans this far beyond halfway. Its own ringing then halves in seven steps. */
#define LIVELY_LEAN 0.05

/* How much the squeeze a step from now counts in a spring's force, beside that of a step ago. `swing` is the
   square of the step, in radians of the contact's own vibration. */
static inline double spring_later_share(double swing, double liveliness) {
    double share = 1 - 2 / (4 + swing);
    return share - liveliness * greater(share - 0.5 - LIVELY_LEAN, 0);
}

/* A body's velocity is its mean over the last step. So its speed at an instant, and at the instant of an
   impact, follow from those of a flight under the closing's `fall`. */
static inline double closing_rate_before(const Closing *closing) {
    return closing->free_rate - closing->kick.x;
}

static inline double closing_rate_at_start(const Closing *closing) {
    return closing_rate_before(closing) + closing->fallen;
}

/* The speed at which it would close, or 0 if that is too slow for a bounce. */
static inline double closing_impact_speed(const Closing *closing, double step) {
    double rate = closing_rate_at_start(closing),
           square = rate * rate - 2 * closing->fall * closing->gap / step;
    bool bounces =
        (closing->restitution > 0) & (rate < 0) & (square > closing->threshold * closing->threshold);
    return bounces ? sqrt(square) : 0;
}

/* The rate with which it ends the step after that impact, if its gap is then `end_gap`. */
static inline double closing_rebound(const Closing *closing, double end_gap, double step) {
    double leaving = closing->restitution * closing_impact_speed(closing, step);
    return sqrt(greater(leaving * leaving + 2 * closing->fall * end_gap / step, 0)) - closing->fall / 2;
}
