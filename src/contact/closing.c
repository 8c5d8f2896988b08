#include "contact/closing.h"

/* The speed of the slowest bounce, in what gravity or the bodies' forces add in a step. */
#define THRESHOLD_FALLS 3

/* In radii: an overlap that is no squeeze. */
#define ROUNDING 1e-12

/* Whether contacts held it up in the last step, and did no more than that, to within a half. */
static bool body_is_supported(const Body *body, Vec3 kick) {
    double square = vec3_dot(kick, kick), doubled = 4 * body->jolt * body->jolt;
    return doubled > square && doubled < 9 * square;
}

static double rate_at_start(const Closing *closing) {
    return closing_rate_before(closing) + closing->fallen;
}

double closing_impact_speed(const Closing *closing, double step) {
    double rate = rate_at_start(closing), square = rate * rate - 2 * closing->fall * closing->gap / step;
    return closing->restitution > 0 && rate < 0 && square > closing->threshold * closing->threshold
               ? sqrt(square)
               : 0;
}

double closing_rebound(const Closing *closing, double end_gap, double step) {
    double leaving = closing->restitution * closing_impact_speed(closing, step);
    return sqrt(greater(leaving * leaving + 2 * closing->fall * end_gap / step, 0)) - closing->fall / 2;
}

/* How far the bodies would have parted again by the end of the step. */
static double gap_after_bounce(const Closing *closing, double step) {
    double speed = closing_impact_speed(closing, step),
           left = 1 - 2 * closing->gap / (step * (speed - rate_at_start(closing)));
    return speed > 0 && left > 0
               ? greater(step * left * (closing->restitution * speed + closing->fall * left / 2), 0)
               : 0;
}

/* One that flew freely has room to bounce back into. Of bodies that are hemmed in, that could be too much to
   ask, so they end the step in touch. */
static bool has_room(const Machinery *machinery, const Body *body) {
    return !body_is_held(body) && body->jolt == 0 && machinery->step.time > 0;
}

Closing closing_of(const Machinery *machinery, const Cell *cell, const NewContact *contact,
                   const Vec3 axes[3], double free_rate) {
    const Body *bodies = machinery->bodies->at;
    const Laws *laws =
        controls_laws(machinery->controls, bodies[contact->host].entry, bodies[contact->guest].entry);
    Vec3 kick = {0}, fall = {0};
    for (int side = 0; side < 2; side++) {
        const Body *body = &bodies[side ? contact->guest : contact->host];
        Vec3 own = machinery_kick(machinery, body),
             carried =
                 cell->periodic ? cell_image(cell, cell_shift_of(cell, body->tile), cell->kick) : vec3_all(0);
        if (side && cell->walled)
            carried = vec3_add(carried, guest_wall_velocity(machinery->scene, machinery->controls, cell, body,
                                                            contact->point.arm_b, cell->kick));
        kick = vec3_add_scaled(kick, side ? -1 : 1, vec3_add(own, carried));
        fall = vec3_add_scaled(fall, side ? -1 : 1,
                               body_is_supported(body, own) ? carried : vec3_add(own, carried));
    }
    const Step *step = &machinery->step;
    double falling = vec3_dot(axes[0], fall);
    Closing closing = {.gap = greater(contact->point.gap, 0),
                       .free_rate = free_rate,
                       .kick = {vec3_dot(axes[0], kick), vec3_dot(axes[1], kick), vec3_dot(axes[2], kick)},
                       .fall = falling * (step->length / step->span),
                       .fallen = falling * (step->previous_length / step->span) / 2,
                       .restitution = laws->restitution,
                       .threshold = laws->restitution_threshold};
    if (closing.threshold == 0)
        closing.threshold = THRESHOLD_FALLS * greater(step->span * vec3_length(machinery->controls->gravity),
                                                      fabs(closing.kick.x));
    return closing;
}

/* The spring's force is taken between its squeeze a step ago and its squeeze a step from now. Halfway, that
   keeps the energy of a closed contact, and can only lose some as it opens or closes, which is not so of
   SPOOK's rule. A spring too stiff for the step to follow leans towards the later squeeze, which stills it.
   An open contact is not damped, or it would brake a body steps before it lands. */
static NormalRow spring_row(const NewContact *contact, const Closing *closing, double damping_time,
                            double mobility, double step, double span) {
    double slack = -contact->give * contact->pull / span, squeeze = -closing->gap;
    bool closed = squeeze >= slack;
    double earlier = closed ? greater(squeeze + step * closing_rate_before(closing), slack) : slack;
    double later_share = spring_later_share(step * step * mobility / contact->give, contact->liveliness);
    double time = later_share * step + (closed ? damping_time : 0);
    return (NormalRow){-(later_share * squeeze + (1 - later_share) * earlier) / time,
                       contact->give / (span * time)};
}

static double damping_time_of(const Laws *laws, const NewContact *contact, double mobility) {
    return laws->damping_time + laws->damping_ratio * sqrt(contact->give / mobility);
}

/* The spring's force is taken at the end of the step. It then bears `shear` without any slip. */
TangentRows tangent_rows(const Closing *closing, const Machinery *machinery, const NewContact *contact,
                         double mobility) {
    const Step *step = &machinery->step;
    if (contact->shear_give == 0 || (closing->give == 0 && closing_impact_speed(closing, step->length) > 0))
        return (TangentRows){0};
    const Body *bodies = machinery->bodies->at;
    const Laws *laws =
        controls_laws(machinery->controls, bodies[contact->host].entry, bodies[contact->guest].entry);
    double time = step->length + damping_time_of(laws, contact, mobility);
    return (TangentRows){vec3_scale(-contact->shear_give / time, contact->shear),
                         contact->shear_give / (step->span * time), step->length / time};
}

/* A contact that is about to bounce is rigid, so that its coefficient alone decides the rebound. */
NormalRow closing_row(Closing *closing, const Machinery *machinery, const NewContact *contact,
                      double mobility) {
    const Body *host = &machinery->bodies->at[contact->host], *guest = &machinery->bodies->at[contact->guest];
    const Laws *laws = controls_laws(machinery->controls, host->entry, guest->entry);
    double step = machinery->step.length, span = machinery->step.span,
           gap = contact->point.gap + contact->sunk + contact->slack;
    bool stretched =
        gap < contact->give * contact->pull / span - ROUNDING * lesser(host->radius, guest->radius);
    if (contact->give > 0 && (contact->resolves_impact || (stretched && !contact->is_brief) ||
                              closing_impact_speed(closing, step) == 0)) {
        Closing spring = *closing;
        spring.gap = gap;
        spring.restitution = 0;
        spring.give = contact->give;
        if (!contact->is_brief)
            *closing = spring;
        return spring_row(contact, &spring, damping_time_of(laws, contact, mobility), mobility, step, span);
    }
    double parted = contact->pull == 0 && (has_room(machinery, host) || has_room(machinery, guest))
                        ? gap_after_bounce(closing, step)
                        : 0;
    return (NormalRow){gap_speed(&machinery->step, contact->point.gap + contact->sunk) - parted / step, 0};
}
