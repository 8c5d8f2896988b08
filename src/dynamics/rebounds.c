#include "dynamics/rebounds.h"

#include "dynamics/nonconvergence.h"
#include "tiled/rows.h"

/* In fastest impacts: an offset that no contact can close. */
#define OUT_OF_REACH 1e3
/* Of the energy that passes through the impacts: a gain that is only the solver's error. */
#define NOISE 1e-5
/* Of the distance by which a contact parts in a step. */
#define SPENT_SQUEEZE 0.1

typedef struct Rebounds {
    Solving *solving;
    ContactSystem *system;
    const ContactTable *table;
    StepReport *report;
    const Step *step;
    Vec3 *travel;   /* the rows of the impulses that the bodies travel by */
    Vec3 *reversed; /* what tangential restitution has added to the offsets */
} Rebounds;

static double closed_gap(const Rebounds *self, size_t contact) {
    return CLOSED * contact_size(&self->table->contacts.at[contact], self->system->domain->bodies.at);
}

static bool has_closed(const Rebounds *self, size_t contact) {
    return self->table->contacts.at[contact].presses ||
           self->table->outcomes.at[contact].end_gap < closed_gap(self, contact);
}

/* The speed of a contact's impact, or of the blow that others have passed on to it. 0 if it is too slow. */
static double speed_of_blow(const Rebounds *self, size_t contact) {
    const Closing *closing = &self->table->closings.at[contact];
    if (closing->restitution == 0 || !has_closed(self, contact))
        return 0;
    double passed_on =
        closing->gap > closed_gap(self, contact) || closing_rate_before(closing) > closing->threshold
            ? rows_impulse(self->system, contact).x * rows_mobility(self->system, contact)
            : 0;
    return greater(closing_impact_speed(closing, self->step->length),
                   passed_on > closing->threshold ? passed_on : 0);
}

/* Whether it is a spring that has energy to give. One that parts by far more than its squeeze in a step has
   given it, and must hold no more than a rigid contact does: the impulses that pass a rebound through a
   locked network brake a dense flow by their friction. */
static bool is_squeezed(const Closing *closing, double step) {
    return closing->give > 0 &&
           -closing->gap > SPENT_SQUEEZE * step * greater(closing_rate_before(closing), 0);
}

/* Gives the rate that a contact must leave with, and forgets the restitution of one that does not bounce.
   Only those that were approaching or loaded take part. The others meet in the next step, so that a blow runs
   down a row of balls. One that was parting may come back as fast, so that no row adds energy. */
static double aimed_offset(const Rebounds *self, size_t contact, double far, bool was_loaded) {
    Closing *closing = &self->table->closings.at[contact];
    const ContactOutcome *outcome = &self->table->outcomes.at[contact];
    double step = self->step->length, before = closing_rate_before(closing),
           offset = rows_offset(self->system, contact).x;
    if (self->table->contacts.at[contact].welded)
        return offset;
    bool closed = has_closed(self, contact), holds = (closing->give > 0 && closed) || outcome->pull > 0;
    if (closed && closing_impact_speed(closing, step) > 0)
        return closing->free_rate - closing_rebound(closing, greater(outcome->end_gap, 0), step);
    closing->restitution = 0;
    if (!holds && (!closed || !(was_loaded || before < 0)))
        return fabs(closing->free_rate) + far;
    if (before >= closing->threshold && !is_squeezed(closing, step))
        return greater(closing->free_rate + before, holds ? offset : -INFINITY);
    return offset;
}

static void reverse_slip(const Rebounds *self, size_t contact) {
    const Contact *pair = &self->table->contacts.at[contact];
    const Closing *closing = &self->table->closings.at[contact];
    const Body *bodies = self->system->domain->bodies.at;
    double share = controls_laws(self->step->controls, bodies[pair->host].entry, bodies[pair->guest].entry)
                       ->tangential_restitution;
    Vec3 slip = vec3_sub(rows_offset(self->system, contact), closing->kick);
    self->reversed[contact] = (Vec3){0, share * slip.y, share * slip.z};
    rows_add_offset(self->system, contact, self->reversed[contact]);
}

static void aim_rebounds(const Rebounds *self, const PastContacts *past, double fastest) {
    for (size_t first = 0, end = 0, next_cached = 0; first < self->table->contacts.count; first = end) {
        end = contact_pair_end(self->table, first);
        CachedPair last =
            past_pair(past, self->system->domain, &self->table->contacts.at[first], &next_cached);
        for (size_t i = first; i < end; i++) {
            self->travel[i] = rows_impulse(self->system, i);
            rows_set_normal_offset(self->system, i,
                                   aimed_offset(self, i, OUT_OF_REACH * fastest, last.points < last.end));
            if (self->table->closings.at[i].restitution > 0)
                reverse_slip(self, i);
        }
    }
}

/* The energy that the contacts and their resisting torques add, and that which passes through the bounces. */
typedef struct Balance {
    double gain, passed;
} Balance;

static Balance balance_of(const Rebounds *self) {
    const ContactSystem *system = self->system;
    Tally tallies[2] = {0}, *gain = &tallies[0], *passed = &tallies[1];
    for (size_t i = 0; i < self->table->contacts.count; i++) {
        const Closing *closing = &self->table->closings.at[i];
        Vec3 impulse = rows_impulse(system, i), travel = self->travel[i];
        if (is_squeezed(closing, self->step->length) || self->table->contacts.at[i].welded ||
            (impulse.x == 0 && travel.x == 0))
            continue;
        Vec3 before = vec3_sub(vec3_sub(rows_offset(system, i), self->reversed[i]), closing->kick),
             after = vec3_sub(rows_velocity(system, i), self->reversed[i]);
        before.x = closing_rate_before(closing);
        after.x = self->table->outcomes.at[i].rate;
        /* The second term is the potential energy of travelling by other impulses. */
        tally_add(gain, vec3_dot(impulse, vec3_add(before, after)) / 2 +
                            vec3_dot(vec3_sub(impulse, travel), closing->kick));
        if (closing->restitution > 0)
            tally_add(passed, impulse.x * fabs(before.x));
    }
    rows_tally_resisting_work(system, gain);
    comm_tally(system->comm, tallies, COUNT_OF(tallies));
    return (Balance){tally_sum(gain), tally_sum(passed)};
}

static Balance solve_for_balance(const Rebounds *self) {
    bool converged = solve_impulses(self->solving, self->system, AIM_LEAVING, self->report, self->step);
    if (self->report->converged) {
        self->report->converged = converged;
        explain_nonconvergence(self->system, &self->solving->solver, self->report, self->step);
    }
    return balance_of(self);
}

/* Friction in an eccentric impact can add energy under Newton's law (Kane's paradox), and so can impacts that
   share a body under gravity. The energy is convex along the way from the inelastic answer, so going only
   part of that way is safe. */
static void forbid_gain(const Rebounds *self, Balance elastic) {
    ContactSystem *system = self->system;
    if (!(elastic.gain > NOISE * elastic.passed && elastic.passed > 0))
        return;
    double *bounced = memory_zeroed(system->impulse.count, sizeof(double));
    memcpy(bounced, system->impulse.at, system->impulse.count * sizeof(double));
    for (size_t i = 0; i < self->table->contacts.count; i++) {
        if (self->table->closings.at[i].restitution == 0)
            continue;
        rows_set_normal_offset(system, i, self->table->closings.at[i].free_rate);
        rows_add_offset(system, i, vec3_negated(self->reversed[i]));
        self->reversed[i] = vec3_all(0);
    }
    double lost = greater(-solve_for_balance(self).gain, 0), share = lost / (lost + elastic.gain);
    for (size_t i = 0; i < system->impulse.count; i++)
        system->impulse.at[i] += share * (bounced[i] - system->impulse.at[i]);
    free(bounced);
    contact_system_take_impulses(system);
}

bool solve_rebounds(Solving *solving, ContactSystem *system, const PastContacts *past, StepReport *report,
                    const Step *step) {
    if (!step->controls->uses.restitution)
        return false;
    Rebounds self = {solving, system, system->table, report, step, NULL, NULL};
    double fastest = 0;
    for (size_t i = 0; i < self.table->contacts.count; i++)
        fastest = greater(speed_of_blow(&self, i), fastest);
    fastest = comm_max(system->comm, fastest);
    if (fastest == 0)
        return false;
    self.travel = memory_zeroed(self.table->contacts.count, sizeof(Vec3));
    self.reversed = memory_zeroed(self.table->contacts.count, sizeof(Vec3));
    aim_rebounds(&self, past, fastest);
    forbid_gain(&self, solve_for_balance(&self));
    free_all(self.travel, self.reversed);
    return true;
}
