#include "measure/state.h"

#include <inttypes.h>

#include "dynamics/nonconvergence.h"
#include "measure/overlap.h"
#include "measure/work.h"

static void warn_of_depth(const StepReport *report, double count, const Step *step) {
    fprintf(stderr,
            "warning: after step %" PRId64 ", at time %g, %" PRId64
            " pair%s overlap%s by more than %.0f%% of the smaller "
            "radius, or %.0f%% if compliant (%.0f step%s so far); the deepest overlap is %.3g. Look for "
            "bodies that start in each other or are crushed, or shorten %s\n",
            step->number + 1, step->end, report->deep_overlaps, report->deep_overlaps > 1 ? "s" : "",
            report->deep_overlaps > 1 ? "" : "s", 100 * DEEP_OVERLAP, 100 * DEEP_SQUEEZE, count,
            count > 1 ? "s" : "", report->max_overlap, step_key(step->scene));
}

void measure_state(StepReport *report, Monitor *monitor, ShapedContacts *shaped, const StepView *view) {
    enum { ENERGY, OVERLAP, DEEP, DORMANT, COUNT };
    Tally tallies[COUNT] = {0};
    const Domain *domain = view->domain;
    overlaps_follow_movement(view->search, shaped);
    for (size_t t = 0, next_record = 0; t < domain->tiles.count; t++) {
        double deep = 0;
        tally_add(&tallies[ENERGY], tile_kinetic_energy(view, &domain->tiles.at[t]));
        const ContactTable *table = view->contacts;
        ContactRun contacts = {table->contacts.at + table->tile_start.at[t],
                               table->contacts.at + table->tile_start.at[t + 1]};
        tally_raise(&tallies[OVERLAP],
                    deepest_overlap(view->search, shaped, t, &next_record, contacts, &deep));
        tally_add(&tallies[DEEP], deep);
    }
    for (size_t t = 0; t < view->dormant->totals.tiles.count; t++) {
        const DormantTile *tile = &view->dormant->totals.tiles.at[t];
        tally_add(&tallies[ENERGY], tile->energy);
        tally_raise(&tallies[OVERLAP], tile->deepest);
        tally_add(&tallies[DEEP], tile->deep);
        tally_add(&tallies[DORMANT], (double)tile->contacts);
    }
    comm_tally(view->domain->comm, tallies, COUNT);
    report->kinetic_energy = tally_sum(&tallies[ENERGY]);
    report->dormant_contacts = (int64_t)tally_sum(&tallies[DORMANT]);
    report->max_overlap = tallies[OVERLAP].largest;
    report->deep_overlaps = (int64_t)tally_sum(&tallies[DEEP]);
    if (report->deep_overlaps > 0 && is_power_of_ten((int64_t)++monitor->deep_overlap_steps) &&
        domain->comm->rank == 0)
        warn_of_depth(report, monitor->deep_overlap_steps, view->step);
}
