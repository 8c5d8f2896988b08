#include "contact/laws/clinging.h"

#include "collision/curvature.h"

/* A later round has the impulses of an earlier one, which tell of a touch that is still to come. */
static bool has_touched(const PairPoints *pair, const NewContact *nearest) {
    bool touched = nearest->point.gap <= (step_has_no_past(pair->step) ? CLOSED * pair->size : 0);
    for (const CachedContact *cached = pair->cached.points; cached < pair->cached.end; cached++)
        touched |= pair->step->rounds == 0 && vec3_dot(cached->impulse, nearest->point.normal) > 0;
    return touched;
}

bool clinging_of(const PairPoints *pair, int32_t feature, Clinging *clinging) {
    const NewContact *nearest = nearest_contact(pair);
    const Vec3 *history = cached_history(pair->cached, feature);
    if (!history && !has_touched(pair, nearest))
        return false;
    const Body *host = pair->host.body, *guest = pair->guest.body;
    Vec3 kick = vec3_sub(machinery_kick(pair->machinery, host), machinery_kick(pair->machinery, guest));
    *clinging = (Clinging){
        nearest, effective_radius(pair->host, pair->guest, &nearest->point), greater(nearest->point.gap, 0),
        free_opening_rate(host, guest, &nearest->point) - vec3_dot(kick, nearest->point.normal),
        !history || history->y != 0};
    return true;
}

double clinging_force(const PairPoints *pair, const Clinging *clinging, double force, double work) {
    if (!clinging_escapes(pair, clinging, work))
        return clinging_has_bounced(clinging) ? lesser((clinging->rate + clinging->gap / pair->step->length) /
                                                           (pair->mobility * pair->step->span),
                                                       force)
                                              : force;
    double left = sqrt(clinging->rate * clinging->rate - 2 * work * pair->mobility);
    return lesser(2 * work / ((clinging->rate + left) * pair->step->span), force);
}

/* Its x is 0 if it ends with the step, and its y is 1 in the step in which it began. */
void clinging_remember(const PairPoints *pair, int32_t feature, bool ends) {
    const Vec3 *history = cached_history(pair->cached, feature);
    pair_remember(pair, feature, (Vec3){!ends, !history || history->y != 0, 0}, HISTORY_ALONE);
}

void clinging_age(const SolvedPair *pair, PairHistory *history) {
    (void)pair;
    history->numbers.y = 0;
    history->lifetime = history->numbers.x == 0 ? HISTORY_ENDED : HISTORY_ALONE;
}
