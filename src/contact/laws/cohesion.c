/* Adhesion as a constant pull between bodies that are within a range. */
#include "contact/laws/law.h"

enum { FORCE, RANGE };

static const LawKey keys[] = {
    {"cohesion", mix_least, "`0`", .meaning = "The force with which two bodies attract each other."},
    {"cohesion_range", mix_least_given, "1% of the smaller radius",
     .meaning = "The widest gap across which cohesion acts, and adhesion holds."}};

static bool declare(const double *own, Laws *laws) {
    laws->pull += own[FORCE];
    laws->cohesion_range = own[RANGE];
    return own[FORCE] > 0;
}

static double reach(const double *own, const Laws *laws, double size) {
    (void)laws;
    return law_range(own[RANGE], size);
}

static bool was_in_tension(const PairPoints *pair) {
    bool pulled = false;
    for (const CachedContact *cached = pair->cached.points; cached < pair->cached.end; cached++)
        pulled |= vec3_dot(cached->impulse, pair->at->point.normal) < 0;
    return pulled;
}

/* The stretch of a compliant pair that already clings does not count against the range. */
static void apply(const PairPoints *pair) {
    double stretch = law_stretch(pair->laws), range = law_range(pair->own[RANGE], pair->size);
    share_pull(pair, pair->own[FORCE], range + (stretch > 0 && was_in_tension(pair) ? stretch : 0));
    if (pair->table->has_elasticity)
        pair_stores(pair, -pair->own[FORCE] * (range - clamp(nearest_contact(pair)->point.gap, 0, range)));
}

const ContactLaw cohesion_law = {keys, COUNT_OF(keys), declare, reach, .apply = apply};
