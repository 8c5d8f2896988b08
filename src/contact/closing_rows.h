/* The rows of a contact: what its gap, its restitution and its compliance add to the problem. Most of this is
   inline, since the contacts of grains go through it in vectors. */
#pragma once

#include "contact/closing.h"

/* The speed of the slowest bounce, in what gravity or the bodies' forces add in a step. */
#define THRESHOLD_FALLS 3

/* In radii: an overlap that is no squeeze. */
#define SQUEEZE_ROUNDING 1e-12

/* What a contact adds to the offset, and to the diagonal of N. */
typedef struct NormalRow {
    double offset, compliance;
} NormalRow;

/* What a tangential spring adds to the two other rows. */
typedef struct TangentRows {
    Vec3 offset; /* in the world frame */
    double compliance;
    double share; /* as in SpringHistory; 0 if the contact has no such spring in this step */
} TangentRows;

typedef struct ClosingRows {
    NormalRow normal;
    TangentRows tangents;
} ClosingRows;

/* The share of an overlap that a step is to open, and the least offset that this may give. */
typedef struct Recovery {
    double share, least_offset;
} Recovery;

/* What all the closings of a step share. */
typedef struct Closings {
    const Machinery *machinery;
    const Cell *cell;
    Step step;
    Recovery recovery;
    Vec3 fall; /* what gravity adds in the step */
    double fall_speed;
    double of_step, of_last_half; /* the shares of that which belong to this step, and to half of the last */
    bool grains_fall_alike;
    bool is_crowded; /* the tile in hand */
} Closings;

Closings closings_begin(const Machinery *machinery, const Cell *cell);
void closings_enter_tile(Closings *all, size_t bodies, size_t contacts);

/* A gap may close. By default an overlap is not pushed open here, which would throw the bodies apart. */
static inline double gap_speed(const Closings *all, double gap) {
    return greater((gap >= 0 ? greater(gap, 0) : all->recovery.share * gap) / all->step.length,
                   all->recovery.least_offset);
}

/* Whether contacts held a body up in the last step, and did no more than that, to within a half. */
static inline bool is_supported(double jolt, Vec3 kick) {
    double square = vec3_dot(kick, kick), doubled = 4 * jolt * jolt;
    return (doubled > square) & (doubled < 9 * square);
}

/* What a step's forces add to the host's velocity beside the guest's, and what they would in free flight. */
typedef struct Kicks {
    Vec3 all, in_flight;
} Kicks;

Kicks closing_kicks(const Closings *all, const NewContact *contact);

/* The same for two free grains that fall alike. */
static inline Kicks kicks_of_grains(const Closings *all, double host_jolt, double guest_jolt) {
    double flying =
        (is_supported(guest_jolt, all->fall) ? 1.0 : 0.0) - (is_supported(host_jolt, all->fall) ? 1.0 : 0.0);
    return (Kicks){vec3_all(0), vec3_scale(flying, all->fall)};
}

/* Whether a body may bounce back within the step. The second is for grains without a jolt. */
bool closing_has_room(const Closings *all, const Body *body);

static inline bool grains_have_room(const Closings *all) {
    return all->step.time > 0 && !all->is_crowded;
}

/* A contact, with what its assembly has found out about it. */
typedef struct PlacedContact {
    const NewContact *contact;
    const Laws *laws;
    const Vec3 *axes; /* the normal and its tangents */
    double free_rate, mobility;
    Kicks kicks;
    bool has_room; /* whether either body has */
} PlacedContact;

/* How far the bodies would have parted again by the end of the step. */
static inline double gap_after_bounce(const Closing *closing, double step) {
    double speed = closing_impact_speed(closing, step),
           left = 1 - 2 * closing->gap / (step * (speed - closing_rate_at_start(closing)));
    return speed > 0 && left > 0
               ? greater(step * left * (closing->restitution * speed + closing->fall * left / 2), 0)
               : 0;
}

static inline void begin_closing(Closing *closing, const Closings *all, const PlacedContact *placed) {
    const Vec3 *axes = placed->axes;
    Vec3 kick = placed->kicks.all;
    double falling = vec3_dot(axes[0], placed->kicks.in_flight);
    closing->kick = (Vec3){vec3_dot(axes[0], kick), vec3_dot(axes[1], kick), vec3_dot(axes[2], kick)};
    closing->gap = greater(placed->contact->point.gap, 0);
    closing->free_rate = placed->free_rate;
    closing->fall = falling * all->of_step;
    closing->fallen = falling * all->of_last_half;
    closing->restitution = placed->laws->restitution;
    closing->threshold = placed->laws->restitution_threshold > 0
                             ? placed->laws->restitution_threshold
                             : THRESHOLD_FALLS * greater(all->fall_speed, fabs(closing->kick.x));
    closing->give = 0;
}

static inline double pulled_gap(const NewContact *contact, double span) {
    return contact->pull > 0 ? contact->give * contact->pull / span : 0;
}

/* The spring's force is taken between its squeeze a step ago and its squeeze a step from now. Halfway, that
   keeps the energy of a closed contact, and can only lose some as it opens or closes, which is not so of
   SPOOK's rule. A spring too stiff for the step to follow leans towards the later squeeze, which stills it.
   An open contact is not damped, or it would brake a body steps before it lands. */
static inline NormalRow spring_row(const NewContact *contact, double gap, double rate_before,
                                   double damping_time, double mobility, const Step *when) {
    double step = when->length, span = when->span, slack = -pulled_gap(contact, span), squeeze = -gap;
    bool closed = squeeze >= slack;
    double earlier = closed ? greater(squeeze + step * rate_before, slack) : slack;
    double later_share = spring_later_share(step * step * mobility / contact->give, contact->liveliness);
    double time = later_share * step + (closed ? damping_time : 0);
    return (NormalRow){-(later_share * squeeze + (1 - later_share) * earlier) / time,
                       contact->give / (span * time)};
}

static inline double damping_time_of(const Laws *laws, const NewContact *contact, double mobility) {
    return laws->damping_time +
           (contact->give > 0 ? laws->damping_ratio * sqrt(contact->give / mobility) : 0);
}

/* The spring's force is taken at the end of the step. It then bears `shear` without any slip. */
static inline TangentRows tangent_rows(const NewContact *contact, double damping_time, const Step *step) {
    double rate = 1 / (step->length + damping_time);
    return (TangentRows){vec3_scale(-contact->shear_give * rate, contact->shear),
                         contact->shear_give * rate / step->span, step->length * rate};
}

static inline bool is_stretched(const NewContact *contact, double gap, double span) {
    return gap < pulled_gap(contact, span) - SQUEEZE_ROUNDING * contact->size;
}

/* A contact that is about to bounce is rigid, so that its coefficient alone decides the rebound. Fills in the
 * closing too. */
static inline ClosingRows closing_rows(Closing *closing, const Closings *all, const PlacedContact *placed) {
    const NewContact *contact = placed->contact;
    const Step *step = &all->step;
    begin_closing(closing, all, placed);
    double gap = contact->point.gap + contact->sunk + contact->slack,
           damping_time = damping_time_of(placed->laws, contact, placed->mobility);
    bool is_resolved = (contact->give > 0) & contact->resolves_impact;
    double bounce = is_resolved ? 0 : closing_impact_speed(closing, step->length);
    ClosingRows rows = {0};
    if (contact->give > 0 &&
        (bounce == 0 || (!contact->is_brief && is_stretched(contact, gap, step->span)))) {
        rows.normal =
            spring_row(contact, gap, closing_rate_before(closing), damping_time, placed->mobility, step);
        if (!contact->is_brief) {
            closing->gap = gap;
            closing->restitution = 0;
            closing->give = contact->give;
        }
    } else {
        bool parts = (bounce > 0) & (contact->pull == 0) & placed->has_room;
        double parted = parts ? gap_after_bounce(closing, step->length) : 0;
        rows.normal.offset = gap_speed(all, contact->point.gap + contact->sunk) - parted / step->length;
    }
    if (contact->shear_give > 0 && !(closing->give == 0 && bounce > 0))
        rows.tangents = tangent_rows(contact, damping_time, step);
    return rows;
}
