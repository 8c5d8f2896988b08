/* Linear springs and dampers, along the normal and across it; contact/closing.c makes their rows. Where a
   pair's overlap is not exactly foreseen, its history is the mean square of the squeeze that forces have paid
   for, over its patches. */
#include "contact/laws/law.h"

#define MOST_HEALING 0.05
#define LEVEL 1e-9 /* in radii: a gap that is only rounding */

enum { COMPLIANCE, DAMPING_TIME, TANGENTIAL };
enum { SPRING_FEATURE = -3 };

/* Each material gives half of the contact's spring, and the halves lie in series. */
static double mix(const double *a, const double *b, int key) {
    double give = a[COMPLIANCE] + b[COMPLIANCE];
    return key == DAMPING_TIME && give > 0 ? (a[COMPLIANCE] * a[key] + b[COMPLIANCE] * b[key]) / give
                                           : (a[key] + b[key]) / 2;
}

static const LawKey keys[] = {
    {"compliance", mix, "`0`", .meaning = "Overlap over normal force."},
    {"damping_time", mix, "`0`", .meaning = "A compliant contact's damping over its stiffness."},
    {"tangential_compliance", mix, "`0`",
     .meaning = "Elastic displacement along the surfaces over tangential force."}};

static bool declare(const double *own, Laws *laws) {
    laws->compliance = own[COMPLIANCE];
    laws->damping_time = own[DAMPING_TIME];
    laws->tangential_compliance = own[TANGENTIAL];
    return laws->compliance + laws->tangential_compliance > 0;
}

static bool is_sprung(const PairPoints *pair, const NewContact *contact) {
    return contact->point.gap <= LEVEL * pair->size + (contact->pull > 0 ? law_stretch(pair->laws) : 0);
}

/* The points of its patch that are closed or, if none is, those that are about to close. */
static double spring_sharers(const PairPoints *pair, const NewContact *contact) {
    double closed = 0, closing = 0;
    for (const NewContact *other = pair->at; other < pair->at + pair->count && pair->count > 1; other++) {
        if (!share_patch(contact, other))
            continue;
        closed += is_sprung(pair, other);
        closing +=
            other->point.gap + contact_opening(pair->host, pair->guest, &other->point, pair->step->length) <=
            LEVEL * pair->size;
    }
    return greater(closed > 0 ? closed : closing, 1);
}

static double squeeze_squared(double gap, double give, const Laws *laws) {
    return gap < 0 ? gap * gap * laws->compliance / give : 0;
}

/* The share by which a spring's energy may grow in a step, because its damping takes more from any motion.
   So a pair at rest comes to yield by just its load. */
static double healing(const PairPoints *pair) {
    double swing = pair->step->length * pair->step->length * pair->mobility / pair->laws->compliance;
    return MOST_HEALING *
           lesser(swing * (pair->laws->damping_time / pair->step->length + swing / (4 + swing)), 1);
}

/* A spring must not hold more energy than was put into it. It would if the bodies have turned into each other
   unforeseen, or if fewer points now share its stiffness. That part of the overlap is a rigid one. An overlap
   at time 0, or of a pair that was loaded before it became compliant, is taken as it is. */
static void limit_squeeze(const PairPoints *pair) {
    const Vec3 *spring = cached_history(pair->cached, SPRING_FEATURE);
    bool taken_as_is = !spring && (step_has_no_past(pair->step) || pair->cached.points < pair->cached.end);
    double paid = spring ? fabs(spring->x) : 0, squeezed = 0;
    pair_remember(pair, SPRING_FEATURE, (Vec3){paid, 0, 0}, taken_as_is ? HISTORY_ENDED : HISTORY_WITH_LOAD);
    if (taken_as_is)
        return;
    paid *= 1 + healing(pair);
    for (size_t i = 0; i < pair->count; i++)
        squeezed += squeeze_squared(pair->at[i].point.gap, pair->at[i].give, pair->laws);
    for (size_t i = 0; i < pair->count && squeezed > paid; i++)
        pair->at[i].sunk = greater(-pair->at[i].point.gap, 0) * (1 - sqrt(paid / squeezed));
}

static void apply(const PairPoints *pair) {
    for (NewContact *contact = pair->at; contact < pair->at + pair->count; contact++) {
        double sharers = spring_sharers(pair, contact);
        contact->give = pair->laws->compliance * sharers;
        contact->shear_give = pair->laws->tangential_compliance * sharers;
        Elasticity *own = contact->give > 0 ? pair_elasticity(pair, contact) : NULL;
        if (own) {
            own->give = contact->give;
            own->pressure_before =
                greater(contact->pull / pair->step->span - contact->point.gap / contact->give, 0);
        }
    }
    /* The fragments of a crushed grain begin in each other. */
    bool foreseen = pair->host.shape->type == SHAPE_SPHERE && !pair->step->controls->uses.crushing &&
                    (pair->guest.shape->type == SHAPE_SPHERE || collider_is_steady_plane(pair->guest));
    /* Hertz's law has a limit of its own. */
    if (!foreseen && pair->laws->compliance > 0 && pair->laws->modulus == 0)
        limit_squeeze(pair);
}

static void age(const SolvedPair *pair, PairHistory *spring) {
    const ContactTable *table = pair->table;
    double paid = 0;
    for (size_t i = pair->first; i < pair->end; i++)
        if (table->closings.at[i].give > 0)
            paid += squeeze_squared(table->outcomes.at[i].end_gap, table->closings.at[i].give, pair->laws);
    spring->numbers.x = paid;
    spring->lifetime = paid > 0 ? HISTORY_ALONE : HISTORY_WITH_LOAD;
}

const ContactLaw compliance_law = {keys, COUNT_OF(keys), declare, .apply = apply, .age = age};
