/* The energy is reckoned from the bodies themselves, before and after they move, so it does not rest on what
   any law believes that it has done. */
#include "measure/monitor.h"

#include <inttypes.h>

#include "base/wide.h"
#include "contact/elasticity.h"
#include "dynamics/nonconvergence.h"
#include "measure/work.h"

/* Of the run's own scale of energy: the gain that is reported. */
#define GAIN_SHARE 0.02
/* In grain radii a step. It keeps that scale above the solver's noise where nothing moves or pushes. */
#define LEAST_KICK 1e-12

/* Free flight keeps the energy, with the step's forces as a potential that is taken half a step back. */
static void audit_tile(const StepView *view, const Tile *tile, Audit *audit) {
    double potential = 0, impulses = 0,
           least_kick = LEAST_KICK * view->step->scene->grain_radius / view->step->length;
    for (int32_t i = tile->first; i < tile->end && !tile->idle; i++) {
        const Body *body = &view->domain->bodies.at[i];
        if (body_is_held(body))
            continue;
        Vec3 kick = machinery_kick(view->machinery, body), next = view->search->motions.at[i].next.linear,
             travel = view->movement->travel.count ? view->movement->travel.at[i].linear : next;
        potential += body->mass * vec3_dot(kick, vec3_add_scaled(vec3_negated(travel), 0.5,
                                                                 vec3_add(next, body->velocity.linear)));
        impulses += body->mass * (vec3_length(kick) + least_kick);
    }
    tally_add(&audit->sums[AUDIT_GAIN], potential - tile_kinetic_energy(view, tile));
    tally_add(&audit->sums[AUDIT_IMPULSES], impulses);
}

static inline double squeezed_energy(const Closing *closing, double pull, const Step *step) {
    double earlier = closing->gap - step->length * closing_rate_before(closing),
           stretch = pull > 0 ? closing->give * pull / step->span : 0,
           squeeze = greater(fabs(lesser(closing->gap, stretch)), fabs(lesser(earlier, stretch)));
    return either((closing->give > 0) & (closing->gap <= stretch), squeeze * squeeze / (2 * closing->give),
                  0);
}

/* The most that a tile's springs may still give back, and its pulls. */
static void audit_laws(const StepView *view, size_t tile, Audit *audit) {
    const ContactTable *table = view->contacts;
    double stored = 0, pulls = 0;
    for (size_t i = table->tile_start.at[tile]; i < table->tile_start.at[tile + 1]; i++) {
        if (table->contacts.at[i].welded) {
            Twist load = contact_load(table, i, view->step->span);
            stored += weld_energy(weld_of(table, i), load);
            pulls += view->step->span *
                     (vec3_length(load.linear) + vec3_length(load.angular) / table->contacts.at[i].size);
        }
        double pull = table->outcomes.at[i].pull;
        pulls += pull;
        stored += table->springs.count > 0 ? table->springs.at[i].energy : 0;
        if (view->step->controls->uses.compliance)
            stored += squeezed_energy(&table->closings.at[i], pull, view->step);
    }
    tally_add(&audit->sums[AUDIT_STORED], stored);
    tally_add(&audit->sums[AUDIT_PULLS], pulls);
}

Audit audit_impulses(const StepView *view) {
    Audit audit = {0};
    for (size_t t = 0; t < view->domain->tiles.count; t++) {
        audit_tile(view, &view->domain->tiles.at[t], &audit);
        if (view->step->controls->uses.pull || view->step->controls->uses.compliance)
            audit_laws(view, t, &audit);
    }
    for (size_t t = 0; t < view->dormant->totals.tiles.count; t++)
        tally_add(&audit.sums[AUDIT_IMPULSES], view->dormant->totals.tiles.at[t].borne * view->step->span);
    tally_work_at_contacts(view, &audit.sums[AUDIT_WORK], &audit.sums[AUDIT_IMPULSES]);
    for (size_t i = 0; i < view->joints->rows.count; i++) {
        if (i + LOOK_AHEAD < view->joints->rows.count)
            prefetch_work_of_joint_row(view, &view->joints->rows.at[i + LOOK_AHEAD]);
        const JointRow *row = &view->joints->rows.at[i];
        Transfer transfer = work_of_joint_row(view, row);
        tally_add(&audit.sums[AUDIT_WORK], row->compliance > 0 ? transfer.gained : transfer.supplied);
        tally_add(&audit.sums[AUDIT_IMPULSES],
                  row->role == ROW_LOCK && row->compliance == 0 ? 0 : fabs(row->impulse));
    }
    return audit;
}

/* Then the springs hold what they were given from outside. */
static bool has_just_changed(const StepView *view) {
    return view->step->number == 0 ||
           ledger_events_fired(view->ledger, view->step->scene, view->step->number);
}

void audit_motion(Audit *audit, const StepView *view) {
    for (size_t t = 0; t < view->domain->tiles.count; t++)
        tally_add(&audit->sums[AUDIT_KINETIC], tile_kinetic_energy(view, &view->domain->tiles.at[t]));
    comm_tally_later(view->domain->comm, audit->sums, AUDIT_SUMS);
}

/* What was lost does not excuse a later gain, except as far as springs hold it. */
void monitor_energy(Monitor *monitor, const Audit *audit, const StepView *view, bool converged) {
    const Scene *scene = view->step->scene;
    double sums[AUDIT_SUMS], span = view->step->span;
    for (int k = 0; k < AUDIT_SUMS; k++)
        sums[k] = tally_sum(&audit->sums[k]);
    double *gain = &monitor->unexplained_energy;
    *gain = (has_just_changed(view) ? -sums[AUDIT_STORED] : greater(*gain, -sums[AUDIT_STORED])) +
            sums[AUDIT_KINETIC] + sums[AUDIT_GAIN] - sums[AUDIT_WORK];
    double scale = sums[AUDIT_KINETIC] + sums[AUDIT_STORED] +
                   scene->grain_radius * (sums[AUDIT_IMPULSES] + sums[AUDIT_PULLS]) / span;
    if (!(*gain > GAIN_SHARE * scale + view->step->controls->uses.longest_range * sums[AUDIT_PULLS] / span))
        return;
    if (is_power_of_ten((int64_t)++monitor->energy_gain_steps) && view->domain->comm->rank == 0)
        fprintf(stderr,
                "warning: by step %" PRId64
                ", at time %g, the bodies have gained an energy of %.3g that no work explains, "
                "which is %.0f%% of the run's scale (%.0f so far); %s\n",
                view->step->number + 1, view->step->end, *gain, 100 * *gain / scale,
                monitor->energy_gain_steps,
                view->step->controls->solver.stabilisation != STABILISE_POST
                    ? "choose the solver.stabilisation 'post', which adds none"
                : converged ? scene_has_auto_step(scene) ? "shorten time.max_step" : "shorten time.step"
                            : "let the solver converge");
    *gain = -sums[AUDIT_STORED];
}
