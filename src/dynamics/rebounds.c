#include "dynamics/rebounds.h"

#include "dynamics/inelastic_collapse.h"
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
    const Motion *motions;
    double *kicked; /* the impulses that the bodies travel by, along their contacts' kicks */
    Vec3 *reversed; /* what tangential restitution has added to the offsets; null for nothing */

    /* Few of a tile's contacts need a close look, and it cannot be foreseen which. So each pass first lists
       them, without a branch. */
    Indices listed, apart;
} Rebounds;

typedef bool Criterion(const Rebounds *self, size_t contact);

static inline void list_contacts(const Rebounds *self, size_t tile, Criterion *is_listed, Indices *list) {
    size_t first = self->table->tile_start.at[tile], end = self->table->tile_start.at[tile + 1];
    array_reserve(list, end - first);
    int32_t *next = list->at;
    for (size_t i = first; i < end; i++) {
        *next = (int32_t)i;
        next += is_listed(self, i);
    }
    list->count = (size_t)(next - list->at);
}

static double closed_gap(const Rebounds *self, size_t contact) {
    return CLOSED * self->table->contacts.at[contact].size;
}

static bool has_closed(const Rebounds *self, size_t contact) {
    return self->table->contacts.at[contact].presses |
           (self->table->outcomes.at[contact].end_gap < closed_gap(self, contact));
}

static bool may_be_struck(const Rebounds *self, size_t contact) {
    return (self->table->closings.at[contact].restitution != 0) & has_closed(self, contact);
}

/* The speed of a contact's impact, or of the blow that others have passed on to it. 0 if it is too slow. */
static double speed_of_blow(const Rebounds *self, size_t contact) {
    const Closing *closing = &self->table->closings.at[contact];
    double passed_on =
        closing->gap > closed_gap(self, contact) || closing_rate_before(closing) > closing->threshold
            ? rows_impulse(self->system, contact).x * rows_mobility(self->system, contact)
            : 0;
    return greater(closing_impact_speed(closing, self->step->length),
                   passed_on > closing->threshold ? passed_on : 0);
}

static double fastest_blow(Rebounds *self, size_t tile) {
    list_contacts(self, tile, may_be_struck, &self->listed);
    double fastest = 0;
    for (size_t k = 0; k < self->listed.count; k++)
        fastest = greater(speed_of_blow(self, (size_t)self->listed.at[k]), fastest);
    return fastest;
}

/* Whether it is a spring that has energy to give. One that parts by far more than its squeeze in a step has
   given it, and must hold no more than a rigid contact does: the impulses that pass a rebound through a
   locked network brake a dense flow by their friction. */
static bool is_squeezed(const Closing *closing, double step) {
    return (closing->give > 0) &
           (-closing->gap > SPENT_SQUEEZE * step * greater(closing_rate_before(closing), 0));
}

static bool is_parting(const Closing *closing, double step) {
    bool opens = closing_rate_before(closing) >= closing->threshold, squeezed = is_squeezed(closing, step);
    return opens & !squeezed;
}

static double offset_out_of_reach(const Closing *closing, double far) {
    return fabs(closing->free_rate) + far;
}

/* For a contact that does not bounce. Only those that were approaching or loaded take part. The others meet
   in the next step, so that a blow runs down a row of balls. One that was parting may come back as fast, so
   that no row adds energy. */
static double bystander_offset(Rebounds *self, size_t contact, double offset, double far) {
    const Closing *closing = &self->table->closings.at[contact];
    double before = closing_rate_before(closing);
    bool closed = has_closed(self, contact),
         holds = (closing->give > 0 && closed) || self->table->outcomes.at[contact].pull > 0;
    if (!holds && (!closed || !(before < 0 || self->table->contacts.at[contact].is_old)))
        return offset_out_of_reach(closing, far);
    if (is_parting(closing, self->step->length))
        return greater(closing->free_rate + before, holds ? offset : -INFINITY);
    return offset;
}

/* Gives the rate that a contact must leave with, and forgets the restitution of one that does not bounce. */
static double aimed_offset(Rebounds *self, size_t contact, double far) {
    Closing *closing = &self->table->closings.at[contact];
    double step = self->step->length, offset = rows_offset(self->system, contact).x;
    if (self->table->contacts.at[contact].welded)
        return offset;
    bool is_struck = has_closed(self, contact) && closing_impact_speed(closing, step) > 0;
    if (is_struck && !collapses_inelastically(self->system, self->motions, contact))
        return closing->free_rate -
               closing_rebound(closing, greater(self->table->outcomes.at[contact].end_gap, 0), step);
    closing->restitution = 0;
    if (is_struck)
        return closing->free_rate;
    double aimed = bystander_offset(self, contact, offset, far);
    return aimed != offset && collapses_inelastically(self->system, self->motions, contact) ? offset : aimed;
}

static void reverse_slip(Rebounds *self, size_t contact) {
    const Contact *pair = &self->table->contacts.at[contact];
    const Closing *closing = &self->table->closings.at[contact];
    const Body *bodies = self->system->domain->bodies.at;
    double share = controls_laws(self->step->controls, bodies[pair->host].entry, bodies[pair->guest].entry)
                       ->tangential_restitution;
    if (share == 0)
        return;
    if (!self->reversed)
        self->reversed = memory_zeroed(self->table->contacts.count, sizeof(Vec3));
    Vec3 slip = vec3_sub(rows_offset(self->system, contact), closing->kick);
    self->reversed[contact] = (Vec3){0, share * slip.y, share * slip.z};
    rows_add_offset(self->system, contact, self->reversed[contact]);
}

static Vec3 reversed_at(const Rebounds *self, size_t contact) {
    return self->reversed ? self->reversed[contact] : vec3_all(0);
}

static bool has_kick(const Closing *closing) {
    return vec3_dot(closing->kick, closing->kick) > 0;
}

/* It takes no part. */
static bool is_apart(const Rebounds *self, size_t contact) {
    bool closed = has_closed(self, contact), kicked = has_kick(&self->table->closings.at[contact]);
    return !closed & !kicked & (self->table->outcomes.at[contact].pull == 0) &
           !self->table->contacts.at[contact].welded;
}

/* Of one that takes part. A closed spring keeps its row, unless it is parting. */
static bool needs_aim(const Rebounds *self, size_t contact) {
    const Closing *closing = &self->table->closings.at[contact];
    bool closed = has_closed(self, contact), parting = is_parting(closing, self->step->length),
         kicked = has_kick(closing);
    bool keeps_row = closed & (closing->give > 0) & !parting;
    return kicked | !keeps_row;
}

static void list_apart_and_aimed(Rebounds *self, size_t tile) {
    size_t first = self->table->tile_start.at[tile], end = self->table->tile_start.at[tile + 1];
    array_reserve(&self->apart, end - first);
    array_reserve(&self->listed, end - first);
    int32_t *next_apart = self->apart.at, *next_aimed = self->listed.at;
    for (size_t i = first; i < end; i++) {
        bool apart = is_apart(self, i), aimed = needs_aim(self, i);
        *next_apart = *next_aimed = (int32_t)i;
        next_apart += apart;
        next_aimed += aimed & !apart;
    }
    self->apart.count = (size_t)(next_apart - self->apart.at);
    self->listed.count = (size_t)(next_aimed - self->listed.at);
}

static void prefetch_bodies(const Rebounds *self, const Contact *contact) {
    const int32_t both[] = {contact->host, contact->guest};
    for (int side = 0; side < 2; side++) {
        prefetch_body(&self->system->domain->bodies.at[both[side]]);
        prefetch_line(&self->motions[both[side]].next);
    }
}

static void aim_rebounds(Rebounds *self, size_t tile, double far) {
    ContactSystem *system = self->system;
    rows_fetch_normals(system, contact_system_offsets(system), law_rows(system->law), tile);
    list_apart_and_aimed(self, tile);
    for (size_t k = 0; k < self->apart.count; k++) {
        Closing *closing = &self->table->closings.at[self->apart.at[k]];
        rows_set_normal_offset(system, (size_t)self->apart.at[k], offset_out_of_reach(closing, far));
        closing->restitution = 0;
    }
    for (size_t k = 0; k < self->listed.count; k++) {
        if (k + LOOK_AHEAD / 2 < self->listed.count)
            prefetch_bodies(self, &self->table->contacts.at[self->listed.at[k + LOOK_AHEAD / 2]]);
        size_t i = (size_t)self->listed.at[k];
        const Closing *closing = &self->table->closings.at[i];
        if (has_kick(closing))
            self->kicked[i] = vec3_dot(rows_impulse(system, i), closing->kick);
        rows_set_normal_offset(system, i, aimed_offset(self, i, far));
        if (closing->restitution > 0)
            reverse_slip(self, i);
    }
}

/* The energy that the contacts and their resisting torques add, and that which passes through the bounces. */
typedef struct Balance {
    double gain, passed;
} Balance;

/* Under fixed bounds, an open contact has friction. */
static bool may_work(const Rebounds *self, size_t contact) {
    const Closing *closing = &self->table->closings.at[contact];
    const Contact *own = &self->table->contacts.at[contact];
    bool kicked = has_kick(closing), rubs_when_open = law_has_fixed_bounds(self->system->law),
         squeezed = is_squeezed(closing, self->step->length);
    return (own->bears | kicked | rubs_when_open) & !own->welded & !squeezed;
}

static Balance tile_balance(Rebounds *self, size_t tile) {
    const ContactSystem *system = self->system;
    list_contacts(self, tile, may_work, &self->listed);
    Balance balance = {0};
    for (size_t k = 0; k < self->listed.count; k++) {
        size_t i = (size_t)self->listed.at[k];
        const Closing *closing = &self->table->closings.at[i];
        Vec3 impulse = rows_impulse(system, i), reversed = reversed_at(self, i),
             before = vec3_sub(vec3_sub(rows_offset(system, i), reversed), closing->kick),
             after = vec3_sub(rows_velocity(system, i), reversed);
        before.x = closing_rate_before(closing);
        after.x = self->table->outcomes.at[i].rate;
        balance.gain += vec3_dot(impulse, vec3_add(before, after)) / 2;
        /* The potential energy of travelling by other impulses. */
        if (has_kick(closing))
            balance.gain += vec3_dot(impulse, closing->kick) - self->kicked[i];
        balance.passed += closing->restitution > 0 ? impulse.x * fabs(before.x) : 0;
    }
    return balance;
}

static Balance balance_of(Rebounds *self) {
    Tally tallies[2] = {0}, *gain = &tallies[0], *passed = &tallies[1];
    for (size_t tile = 0; tile < self->system->domain->tiles.count; tile++) {
        Balance own = tile_balance(self, tile);
        tally_add(gain, own.gain);
        tally_add(passed, own.passed);
    }
    rows_tally_resisting_work(self->system, gain);
    comm_tally(self->system->comm, tallies, COUNT_OF(tallies));
    return (Balance){tally_sum(gain), tally_sum(passed)};
}

static Balance solve_for_balance(Rebounds *self) {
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
static void forbid_gain(Rebounds *self, Balance elastic) {
    ContactSystem *system = self->system;
    if (!(elastic.gain > NOISE * elastic.passed && elastic.passed > 0))
        return;
    Entries impulses = contact_system_impulses(system), bounced = impulses;
    bounced.at = memcpy(memory_zeroed(system->impulse.count, sizeof(double)), impulses.at,
                        system->impulse.count * sizeof(double));
    for (size_t i = 0; i < self->table->contacts.count; i++) {
        if (self->table->closings.at[i].restitution != 0)
            rows_set_normal_offset(system, i, self->table->closings.at[i].free_rate);
        if (self->reversed)
            rows_add_offset(system, i, vec3_negated(reversed_at(self, i)));
    }
    free(self->reversed);
    self->reversed = NULL;
    double lost = greater(-solve_for_balance(self).gain, 0), share = lost / (lost + elastic.gain);
    for (size_t i = 0; i < rows_count(system); i++)
        entries_add(impulses, i, share * (entries_get(bounced, i) - entries_get(impulses, i)));
    free(bounced.at);
    contact_system_take_impulses(system);
}

bool solve_rebounds(Solving *solving, ContactSystem *system, const Motion *motions, StepReport *report,
                    const Step *step) {
    if (!step->controls->uses.restitution)
        return false;
    Rebounds self = {solving, system, system->table, report, step, .motions = motions};
    double fastest = 0;
    for (size_t tile = 0; tile < system->domain->tiles.count; tile++)
        fastest = greater(fastest_blow(&self, tile), fastest);
    fastest = comm_max(system->comm, fastest);
    if (fastest != 0) {
        self.kicked = memory_zeroed(self.table->contacts.count, sizeof(double));
        for (size_t tile = 0; tile < system->domain->tiles.count; tile++)
            aim_rebounds(&self, tile, OUT_OF_REACH * fastest);
        forbid_gain(&self, solve_for_balance(&self));
    }
    free_all(self.kicked, self.reversed, self.listed.at, self.apart.at);
    return fastest != 0;
}
