/* A pendular bridge of constant volume, with the force of Willett et al. (2000) and the rupture of Lian,
   Thornton and Adams (1993). */
#include "base/angle.h"
#include "base/cube_root.h"
#include "contact/laws/clinging.h"

enum { TENSION, ANGLE, VOLUME };
enum { BRIDGE_FEATURE = -11 };

/* The force falls as 1 / (1 + LINEAR s + SQUARE s^2), where s is the gap over the bridge's own length. */
#define LINEAR 1.05
#define SQUARE 2.5

/* In radii: a step over a shorter path follows the force. */
#define SHORT_PATH 1e-3

static const LawKey keys[] = {{"surface_tension", mix_least, .meaning = "Of the liquid."},
                              {"contact_angle", mix_mean, "`0`", "In radians.", .range = RANGE_ACUTE},
                              {"bridge_volume", mix_least, .meaning = "Of the liquid in one bridge."}};

static bool declare(const double *own, Laws *laws) {
    laws->capillarity =
        own[VOLUME] > 0 ? 2 * PI * own[TENSION] * angle_direction(own[ANGLE] / (2 * PI)).x : 0;
    return own[TENSION] > 0 && own[VOLUME] > 0;
}

static double rupture_gap(const double *own) {
    return (1 + own[ANGLE] / 2) * cube_root(own[VOLUME]);
}

static double reach(const double *own, const Laws *laws, double size) {
    (void)laws;
    (void)size;
    return rupture_gap(own);
}

typedef struct Bridge {
    double force; /* at no gap */
    double length;
} Bridge;

static double force_at(Bridge bridge, double gap) {
    double scaled = gap / bridge.length;
    return bridge.force / (1 + scaled * (LINEAR + SQUARE * scaled));
}

/* The work of stretching it that far. */
static double work_at(Bridge bridge, double gap) {
    double root = sqrt(4 * SQUARE - LINEAR * LINEAR), scaled = gap / bridge.length;
    return bridge.force * bridge.length * 2 / root * angle_of(2 + LINEAR * scaled, root * scaled);
}

static void apply(const PairPoints *pair) {
    Clinging self;
    double rupture = rupture_gap(pair->own);
    if (!clinging_of(pair, BRIDGE_FEATURE, &self) || (self.gap > rupture && !self.is_new))
        return;
    /* Unequal bodies pull as two of their harmonic mean radius do. */
    double radius = 2 * self.radius;
    Bridge bridge = {radius * pair->laws->capillarity, sqrt(pair->own[VOLUME] / radius)};
    /* A new bridge that has a gap was made in a bounce, and has yet to take its work. */
    double from = self.is_new ? 0 : self.gap, to = self.gap + self.rate * pair->step->length,
           force = force_at(bridge, from), work = 0;
    if (self.rate > 0 && to - from > SHORT_PATH * pair->size) {
        work = work_at(bridge, lesser(to, rupture)) - work_at(bridge, from);
        force = clinging_force(pair, &self, force, work);
    }
    clinging_remember(pair, BRIDGE_FEATURE, self.gap > rupture && clinging_escapes(pair, &self, work));
    share_pull(pair, force, greater(rupture, self.gap));
    if (pair->table->has_elasticity)
        pair_stores(pair, work_at(bridge, lesser(self.gap, rupture)));
}

const ContactLaw liquid_law = {keys,
                               COUNT_OF(keys),
                               declare,
                               reach,
                               apply,
                               clinging_age,
                               .group = "liquid",
                               .meaning =
                                   "Bridges that form where bodies touch, and pull until they rupture."};
