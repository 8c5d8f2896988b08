/* Hertz's law along the normal (Hertz 1882), and Mindlin's stiffness without slip across it (Mindlin 1949).
   In each step the normal law becomes a linear spring that touches it, whose row contact/closing.c makes. The
   dashpot is that of Tsuji et al. (1992), under which the restitution does not depend on the speed. */
#include "base/cube_root.h"
#include "collision/curvature.h"
#include "contact/elasticity.h"
#include "contact/laws/law.h"
#include "contact/trapping.h"

enum { MODULUS, POISSON_RATIO };

/* Of a pair that has sunk in deeply for free: the overlap that is elastic. Its load could not keep the two
   apart as it grows, and the spring would then give back more than it took. */
enum { ELASTIC_OVERLAP_FEATURE = -4 };

/* No finite dashpot gives less. */
#define LEAST_RESTITUTION 0.02

/* In effective radii: the least overlap at which a new contact's stiffness is taken. */
#define LEAST_OVERLAP 1e-6

/* The swing of a new contact whose impact lasts about 16 steps. Shorter ones are left to Newton's law. */
#define BRIEF_IMPACT 0.027

/* In overlaps that its last load explains: the errors that a stiff contact may keep, of the tangent and of
   the solver. */
#define UNSURE_SHARE 0.35
#define MOST_WAITING 30

/* Of an error of the solver, what a stiff spring takes back in a step. All at once would keep a bed
 * trembling. */
#define REPAID_SHARE 0.3

/* In pull-off forces: the least at which the law of adhesion is fitted, since its stiffness falls to 0. */
#define LEAST_PRESSURE 0.02

static double give_of(const double *own) {
    return own[MODULUS] > 0 ? (1 - own[POISSON_RATIO] * own[POISSON_RATIO]) / own[MODULUS] : 0;
}

static double shear_give_of(const double *own) {
    return own[MODULUS] > 0 ? 2 * (1 + own[POISSON_RATIO]) * (2 - own[POISSON_RATIO]) / own[MODULUS] : 0;
}

/* The one material that, on both sides, has the same E* and G* as these two. */
static double mix(const double *a, const double *b, int key) {
    double give = give_of(a) + give_of(b), shear_give = shear_give_of(a) + shear_give_of(b);
    if (give == 0)
        return (a[key] + b[key]) / 2;
    double ratio = (shear_give - 4 * give) / (shear_give - 2 * give);
    return key == POISSON_RATIO ? ratio : 2 * (1 - ratio * ratio) / give;
}

static const LawKey keys[] = {
    {"youngs_modulus", mix, "rigid", .meaning = "Makes contacts elastic, by the laws of Hertz and Mindlin."},
    {"poisson_ratio", mix, "`0.25`", "Goes with `youngs_modulus`.", .range = RANGE_POISSON,
     .unless_given = 0.25}};

/* Of a dashpot that cannot pull (Schwager and Poeschel 2007). Antypov and Elliott (2011) show that Tsuji's
   is a linear one in other variables. */
static double restitution_at(double ratio) {
    double angle = ratio < 1 ? acos(ratio) / sqrt(1 - ratio * ratio) : acosh(ratio) / sqrt(ratio * ratio - 1);
    return exp(-2 * ratio * angle);
}

/* Bisection ends on a coarse grid, so the C library's last bits do not reach the result. */
static double damping_ratio_for(double restitution) {
    double ratio = 0;
    for (int halving = 0; halving < 24; halving++) {
        double tried = ratio + ldexp(3, -halving);
        ratio = restitution_at(tried) >= restitution ? tried : ratio;
    }
    return ratio;
}

static bool declare(const double *own, Laws *laws) {
    laws->poisson_ratio = own[POISSON_RATIO];
    if (own[MODULUS] == 0)
        return false;
    laws->modulus = 1 / (2 * give_of(own));
    laws->shear_modulus = 1 / (2 * shear_give_of(own));
    if (laws->restitution > 0 || laws->damping_time == 0)
        laws->damping_ratio =
            sqrt(10.0 / 3) * damping_ratio_for(greater(laws->restitution, LEAST_RESTITUTION));
    return true;
}

static double pressure_of(const PairPoints *pair, const NewContact *contact) {
    return greater(contact->pull > 0 ? contact->load + contact->pull / pair->step->span : contact->load, 0);
}

/* The points of a patch share one stiffness. They count by their loads, so that none makes it jump as it
   lifts off; before there is a load, all count that are about to close. */
static double sharers_of(const PairPoints *pair, const NewContact *contact) {
    if (pair->count == 1)
        return 1;
    double total = 0, most = 0, closing = 0;
    for (const NewContact *other = pair->at; other < pair->at + pair->count; other++) {
        if (!share_patch(contact, other))
            continue;
        total += pressure_of(pair, other);
        most = greater(pressure_of(pair, other), most);
        closing += other->point.clearance <= CLOSED * pair->size;
    }
    return most > 0 ? total / most : greater(closing, 1);
}

/* One point's law is force = stiffness * root^3, where root^2 is the overlap. */
typedef struct Point {
    double size, shear_modulus; /* of its pair */
    double radius, width;       /* the second is the first's root, over the sharers of its patch */
    double stiffness;
    double swing; /* times the root: the square of the step, in radians of the contact's own vibration */
    double overlap, rate;
    double fastest;               /* that it may be struck */
    double ceiling;               /* of the elastic overlap */
    double pressure, loaded_root; /* the last load, and the root that explains it */
    double neck, true_root;       /* of a contact that adheres */
} Point;

/* In series with any compliance. A pull presses the surfaces together, as in the model of Derjaguin, Muller
   and Toporov (1975), and does not stretch them. */
static void add_spring(NewContact *contact, double give, double slack, const Step *step) {
    contact->give += give;
    contact->slack = contact->pull > 0 ? slack + give * contact->pull / step->span : slack;
}

/* A step's travel bounds the overlap that it can cause, so this spring errs on the stiff side. A softer one
   would let bodies sink in for free, and then throw them out. Returns the root. */
static double first_touch(const Point *self, NewContact *contact, const Step *step) {
    double root =
        sqrt(greater(greater(self->overlap, step->length * self->fastest), LEAST_OVERLAP * self->radius));
    add_spring(contact, 1 / (self->stiffness * root), 0, step);
    return root;
}

static bool has_sunk(const NewContact *contact, double size) {
    return contact->sunk > DEFAULT_CONTACT_DRIFT * size;
}

/* The tangent to the law. Where the step follows the contact, its overlap tells where on the law it is. In a
   stiff one the solver's errors blur that, and its last load tells better. */
static double bear_load(const Point *self, NewContact *contact, const Step *step) {
    double loaded_root = self->loaded_root, swing = self->swing * loaded_root,
           doubt = lesser(swing / (1 + swing), 1 - 0.9 * contact->liveliness),
           root = sqrt((1 - doubt) * greater(self->overlap, 0) + doubt * loaded_root * loaded_root);
    /* One that has sunk for free was too soft for its load's growth, and errs on the stiff side from now on.
     */
    double stiff_root = has_sunk(contact, self->size) ? sqrt(root * root + contact->sunk) : root;
    add_spring(contact, 2 / (3 * self->stiffness * stiff_root),
               root * root * (1 - 2 * root / (3 * stiff_root)), step);
    return root;
}

/* Damping a stiff spring also damps the slow vibration of a heavy body that it bears. It is spared where the
   overlap is so far above the solver's errors that these cannot feed that vibration. */
static double liveliness_at(const Point *self, double overlap) {
    return clamp(overlap / (DEFAULT_CONTACT_DRIFT * self->size) / 2 - 1, 0, 1);
}

/* The last load is a mean over two steps, unless the spring was damped, and so lags behind the overlap. */
static double paid_overlap(const Point *self, double explained, double swing, const Step *step) {
    double travel = -step->previous_length * self->rate,
           later_share =
               spring_later_share(swing, liveliness_at(self, lesser(self->overlap - travel, explained)));
    return greater(explained + 2 * (1 - later_share) * travel, 0);
}

/* A stiff spring that was squeezed for free would throw its bodies apart, or wedge them. So a deep overlap
   that its load does not explain is left to the shift. An error that is small beside the true overlap is
   taken back slowly, and a larger one hardly at all. Returns what waits. */
static double set_aside_errors(Point *self, NewContact *contact, const Step *step) {
    double loaded_root = self->loaded_root;
    if (loaded_root == 0 && self->overlap <= 0 && self->ceiling >= 0)
        return 0;
    double explained = loaded_root * loaded_root,
           swing = self->swing * greater(loaded_root, sqrt(greater(self->overlap, 0))),
           paid = paid_overlap(self, explained, swing, step), harmless = 1 / (self->swing * self->swing),
           doubt = UNSURE_SHARE * explained +
                   lesser(DEFAULT_CONTACT_DRIFT * self->size, MOST_WAITING * explained);
    /* None of the doubt is granted then, or each step would let more of that overlap into the spring. */
    if (self->overlap > greater(paid + doubt, harmless))
        contact->sunk = self->overlap - greater(paid, harmless);
    contact->sunk = greater(self->overlap - self->ceiling, contact->sunk);
    self->overlap -= contact->sunk;
    if (swing <= 1 || loaded_root == 0)
        return 0;
    double error = self->overlap - explained, size = error / (2 * explained),
           waiting =
               (1 - contact->liveliness) * (1 - REPAID_SHARE / (1 + size * size)) * (1 - 1 / swing) * error;
    self->overlap -= waiting;
    return waiting;
}

/* A contact that adheres follows Johnson, Kendall and Roberts (1971). Near its last pressure, that law has
   the value and the slope of Hertz's with another stiffness, which begins at a gap. Returns that gap, and in
   `root` the one that gives the contact's true radius. */
static double fit_adhesion(Point *self, double pressure, double pull_off, double *root) {
    pressure = greater(pressure, LEAST_PRESSURE * pull_off);
    double load = hertz_load_root(pressure, pull_off), share = sqrt(pull_off) / load;
    *root = cube_root(load * load / self->stiffness);
    double fitted = *root * *root * (1 - share) * (1 - share / 3),
           neck = fitted - *root * *root * (1 - 4 * share / 3);
    self->stiffness = pressure / (fitted * sqrt(fitted));
    self->overlap += neck;
    return neck;
}

static void note_elasticity(const PairPoints *pair, const NewContact *contact, double stiffness,
                            double pull_off, double pressure) {
    if (!pair->table->has_elasticity)
        return;
    Elasticity *own = pair_elasticity(pair, contact);
    own->stiffness = stiffness;
    own->pull_off = pull_off;
    own->pressure_before = pressure;
}

static double grains_radius(double host, double guest) {
    return host * guest / (host + guest);
}

static double radius_of(const PairPoints *pair, const NewContact *contact) {
    return contact->is_between_grains ? grains_radius(pair->host.body->radius, pair->guest.body->radius)
                                      : effective_radius(pair->host, pair->guest, &contact->point);
}

static double fall_in(const Step *step) {
    return step->length * vec3_length(step->controls->gravity);
}

/* A run's first overlaps are taken as they are. */
static void explain_load(Point *self, double mobility, bool has_no_past, const Step *step) {
    self->swing = 1.5 * self->stiffness * mobility * step->length * step->length;
    self->loaded_root = self->pressure > 0 ? cube_root(self->pressure / self->stiffness) : 0;
    if (has_no_past && self->loaded_root == 0)
        self->loaded_root = sqrt(greater(self->overlap, 0));
}

static double pressure_before(const Point *self) {
    return self->stiffness * self->loaded_root * self->loaded_root * self->loaded_root;
}

/* Returns the swing of a new contact, or 0. */
static double make_springs(Point *self, NewContact *contact, const Step *step) {
    contact->liveliness = liveliness_at(self, self->loaded_root * self->loaded_root);
    double waiting = set_aside_errors(self, contact, step), root = 0, swing = 0;
    if (self->loaded_root > 0 && self->overlap > -self->loaded_root * self->loaded_root) {
        root = bear_load(self, contact, step);
    } else {
        root = first_touch(self, contact, step);
        swing = self->swing * root;
    }
    contact->slack += waiting - self->neck;
    contact->shear_give += 1 / (8 * self->shear_modulus * self->width * greater(self->true_root, root));
    return swing;
}

static void judge_impact(NewContact *contact, double swing, bool is_trapped) {
    contact->resolves_impact = (swing < BRIEF_IMPACT) | is_trapped;
    contact->is_brief = !is_trapped & (swing > 1) & (contact->pull == 0);
}

/* The halves of a crushed grain begin in each other. Only what the last step's travel explains is elastic. */
static double ceiling_of_new(const PairPoints *pair, const NewContact *contact) {
    if (!pair->step->controls->uses.crushing || step_has_no_past(pair->step) ||
        pair->cached.points < pair->cached.end)
        return INFINITY;
    return pair->step->previous_length *
           fabs(free_opening_rate(pair->host.body, pair->guest.body, &contact->point));
}

static double ceiling_of(const PairPoints *pair, const NewContact *contact) {
    const Vec3 *history = cached_history(pair->cached, ELASTIC_OVERLAP_FEATURE);
    return history ? fabs(history->x) : ceiling_of_new(pair, contact);
}

static inline void remember_sinking(const PairPoints *pair) {
    double elastic = 0;
    bool any_sunk = false;
    for (const NewContact *contact = pair->at; contact < pair->at + pair->count; contact++) {
        elastic = greater(-contact->point.gap - contact->sunk, elastic);
        any_sunk |= has_sunk(contact, pair->size);
    }
    if (any_sunk)
        pair_remember(pair, ELASTIC_OVERLAP_FEATURE, (Vec3){elastic, 0, 0}, HISTORY_WITH_LOAD);
}

static void apply_to_point(const PairPoints *pair, NewContact *contact) {
    const Step *step = pair->step;
    const Body *host = pair->host.body, *guest = pair->guest.body;
    double sharers = sharers_of(pair, contact), radius = radius_of(pair, contact),
           width = sqrt(radius) / sharers, stiffness = hertz_stiffness(pair->laws->modulus, width),
           rate = new_contact_rate(contact, host, guest),
           pull_off = contact->adheres ? pull_off_force(pair->laws, radius) / sharers : 0;
    Point self = {pair->size,
                  pair->laws->shear_modulus,
                  radius,
                  width,
                  stiffness,
                  .overlap = -contact->point.gap - contact->give * contact->load,
                  .rate = rate,
                  .fastest = fabs(rate) + host->jolt + guest->jolt + fall_in(step),
                  .ceiling = ceiling_of(pair, contact),
                  .pressure = pressure_of(pair, contact)};
    if (contact->adheres)
        self.neck = fit_adhesion(&self, self.pressure, pull_off, &self.true_root);
    explain_load(&self, pair->mobility, step_has_no_past(step), step);
    note_elasticity(pair, contact, stiffness, pull_off, pressure_before(&self));
    judge_impact(contact, make_springs(&self, contact, step),
                 step->rounds > 0 && is_trapped(pair->host, pair->guest, contact->impulse,
                                                pair->laws->modulus, step->length));
}

static void apply(const PairPoints *pair) {
    for (NewContact *contact = pair->at; contact < pair->at + pair->count; contact++)
        apply_to_point(pair, contact);
    remember_sinking(pair);
}

enum { NORMAL_MODULUS, SHEAR_MODULUS };

/* It declines those that have something to remember, or may be trapped. */
static inline void apply_in_lane(GrainPairs *grains, size_t i, double fall, const Step *step) {
    double radius = grains_radius(grains->radius[0][i], grains->radius[1][i]), width = sqrt(radius);
    Point self = {grains->size[i],
                  grains->scratch[SHEAR_MODULUS][i],
                  radius,
                  width,
                  hertz_stiffness(grains->scratch[NORMAL_MODULUS][i], width),
                  .overlap = -grains->gap[i],
                  .rate = grains->rate[i],
                  .fastest = fabs(grains->rate[i]) + grains->jolt[0][i] + grains->jolt[1][i] + fall,
                  .ceiling = INFINITY,
                  .pressure = greater(grains->load[i], 0)};
    NewContact contact = {0};
    explain_load(&self, grains->mobility[i], false, step);
    judge_impact(&contact, make_springs(&self, &contact, step), false);
    grains->stiffness[i] = self.stiffness;
    grains->pressure_before[i] = pressure_before(&self);
    springs_set(&grains->springs, i, &contact);
    bool sinks = has_sunk(&contact, grains->size[i]),
         is_uneven = masses_are_uneven(grains->mass[0][i], grains->mass[1][i]);
    grains->is_declined[i] = sinks | ((step->rounds > 0) & is_uneven);
}

WIDE static void apply_in_lanes(GrainPairs *grains, double fall, Step step) {
    FOR_STRIP (i, grains->count)
        apply_in_lane(grains, i, fall, &step);
}

static bool apply_to_grains(GrainPairs *grains, const Step *step) {
    if (step->controls->uses.crushing || step_has_no_past(step))
        return false;
    for (size_t i = 0; i < grains->count; i++) {
        grains->scratch[NORMAL_MODULUS][i] = grains->laws[i]->modulus;
        grains->scratch[SHEAR_MODULUS][i] = grains->laws[i]->shear_modulus;
    }
    apply_in_lanes(grains, fall_in(step), *step);
    return true;
}

static void age(const SolvedPair *pair, PairHistory *history) {
    double travel = -INFINITY;
    for (size_t i = pair->first; i < pair->end; i++)
        travel = greater(pair->table->closings.at[i].gap - pair->table->outcomes.at[i].end_gap, travel);
    history->numbers.x = greater(history->numbers.x + travel, 0);
}

const ContactLaw hertz_law = {
    keys, COUNT_OF(keys), declare, .apply = apply, .apply_to_grains = apply_to_grains, .age = age};
