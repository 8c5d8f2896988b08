/* The adhesion of Johnson, Kendall and Roberts (1971). Its pull-off force does not depend on the modulus, so
   it serves rigid contacts too. hertz.c gives elastic ones the rest of that law. */
#include "base/cube_root.h"
#include "contact/laws/clinging.h"

enum { ADHESION_FEATURE = -10 };

/* In radii: the longest neck of a soft pair. */
#define LONGEST_NECK 0.05

/* Of the speed that the pull gives in a step: less may be an error of the solver. */
#define SURE_PARTING 0.1

/* Girifalco and Good's rule. */
static double mix(const double *a, const double *b, int key) {
    return a[key] == b[key] ? a[key] : sqrt(a[key] * b[key]);
}

static const LawKey keys[] = {
    {"surface_energy", mix, "`0`",
     .meaning = "Of one surface. It makes bodies that touch stick, by the JKR law."}};

static bool declare(const double *own, Laws *laws) {
    laws->surface_energy = own[0];
    laws->stretch = greater(own[0] > 0 ? LONGEST_NECK : 0, laws->stretch);
    return own[0] > 0;
}

/* The gap at which the neck of an elastic pair snaps. A rigid pair has the range of cohesion instead. */
static double neck_length(const Laws *laws, double radius, double size) {
    double ratio = 2 * PI * laws->surface_energy / laws->modulus;
    return laws->compliance * pull_off_force(laws, radius) +
           (laws->modulus > 0 ? lesser(0.75 * cube_root(ratio * ratio * radius), LONGEST_NECK * size)
                              : law_range(laws->cohesion_range, size));
}

/* A neck can be shorter than the solver's errors, which must not break it. */
static double hold_of(const Laws *laws, double radius, double size) {
    return greater(neck_length(laws, radius, size), law_range(laws->cohesion_range, size));
}

static double reach(const double *own, const Laws *laws, double size) {
    (void)own;
    return hold_of(laws, size, size);
}

static bool is_leaving(const PairPoints *pair, const Clinging *self, double force, double neck) {
    double travel = self->rate * pair->step->length;
    return self->nearest->point.gap + travel > neck &&
           (travel > law_range(pair->laws->cohesion_range, pair->size) ||
            self->rate > SURE_PARTING * force * pair->step->span * pair->mobility);
}

static void apply(const PairPoints *pair) {
    Clinging self;
    if (!clinging_of(pair, ADHESION_FEATURE, &self))
        return;
    double force = pull_off_force(pair->laws, self.radius),
           neck = neck_length(pair->laws, self.radius, pair->size),
           hold = hold_of(pair->laws, self.radius, pair->size),
           work = force * greater(neck - (self.is_new ? 0 : self.gap), 0);
    if (self.gap > hold && !self.is_new)
        return;
    bool escapes = is_leaving(pair, &self, force, neck) && clinging_escapes(pair, &self, work);
    bool is_apart = escapes || (clinging_has_bounced(&self) && self.gap > neck);
    clinging_remember(pair, ADHESION_FEATURE, escapes);
    hold = greater(hold, self.gap);
    share_pull(pair, is_apart ? clinging_force(pair, &self, force, work) : force, hold);
    for (NewContact *contact = pair->at; contact < pair->at + pair->count; contact++) {
        contact->adheres = !is_apart && contact->point.gap <= hold;
        /* The impulse of the bounce is no load on its spring. */
        contact->load = is_apart ? -contact->pull / pair->step->span : contact->load;
    }
    if (pair->laws->modulus == 0)
        pair_stores(pair, force * self.gap);
}

const ContactLaw adhesion_law = {keys, COUNT_OF(keys), declare, reach, apply, .age = clinging_age};
