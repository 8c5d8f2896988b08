/* One time step. docs/method.md gives the reasons for its stages. */
#include <inttypes.h>

#include "base/text.h"
#include "contact/dormant.h"
#include "contact/laws/registry.h"
#include "dynamics/advance.h"
#include "dynamics/drift.h"
#include "dynamics/joints.h"
#include "dynamics/named_states.h"
#include "dynamics/nonconvergence.h"
#include "dynamics/pinch.h"
#include "dynamics/pivots.h"
#include "dynamics/rebounds.h"
#include "dynamics/separation.h"
#include "measure/monitor.h"
#include "measure/state.h"
#include "measure/wrenches.h"
#include "model/body_columns.h"
#include "parallel/invariants.h"
#include "protocol/servos.h"
#include "sim/idle_memory.h"
#include "sim/rounds.h"
#include "sim/simulation.h"
#include "stepping/choice.h"
#include "stepping/rescaling.h"
#include "stepping/squeezing.h"
#include "stored/fclib_export.h"
#include "tiled/results.h"

static StepView view_of(const Simulation *sim, const Step *step) {
    return (StepView){step,          &sim->domain,           &sim->search,   &sim->contacts,
                      &sim->joints,  &sim->machinery,        &sim->movement, &sim->ledger,
                      &sim->dormant, sim->matter.heat_flows, NULL,           NULL};
}

static RoundParts round_parts_of(Simulation *sim) {
    return (RoundParts){&sim->timers,         &sim->domain,        &sim->machinery, &sim->sleeping,
                        &sim->pushes,         &sim->joints,        &sim->search,    &sim->narrow,
                        &sim->contacts,       &sim->past,          &sim->system,    &sim->solving,
                        &sim->shift,          &sim->matter.breaks, &sim->report,    simulation_particles(sim),
                        sim->check_invariants};
}

static bool begin_step(Simulation *sim, Step *step, Error *error) {
    timers_enter(&sim->timers, STAGE_MOVE);
    sim->report = (StepReport){0};
    sim->shows_contacts = samples_schedule(&sim->samples, sim->ledger.events, step) || sim->draws_chains;
    sim->contacts.has_elasticity = sim->dormant.table.has_elasticity =
        sim->energy.book || sim->controls.uses.heat || sim->controls.uses.crushing;
    sim->contacts.has_geometry = sim->shows_contacts || sim->contacts.has_elasticity;
    sim->matter.breaks.count = 0;
    rescale_last_impulses(&sim->domain, sim->machinery.joints, step,
                          last_span(sim->scene, sim->ledger.clock));
    begin_named_bodies(&sim->machinery, &sim->domain, step);
    energy_charge(&sim->energy, NULL, &sim->domain, step);
    if (fluid_is_given(&sim->scene->fluid))
        immerse_bodies(&sim->matter.baths, &sim->pushes, &sim->domain, step);
    step->is_left_alone = wake_by_controls(&sim->sleeping, &sim->domain, &sim->pushes,
                                           ledger_events_fired(&sim->ledger, sim->scene, step->number), step);
    drive_cell(&sim->domain, step);
    if (!push_servos(&sim->domain, sim->machinery.named, step, error))
        return false;
    energy_charge(&sim->energy, &sim->ledger.energy->work, &sim->domain, step);
    move_freely(&sim->movement, &sim->domain, &sim->search.motions, &sim->machinery, step);
    apply_pushes(&sim->pushes, &sim->domain, &sim->search.motions, &sim->machinery);
    timers_enter(&sim->timers, STAGE_ASSEMBLE);
    write_joint_rows(&sim->joints, &sim->machinery, &sim->domain, step);
    return true;
}

static void explain_solve(Simulation *sim, const Step *step) {
    explain_nonconvergence(&sim->system, &sim->solving.solver, &sim->report, step);
    if (!sim->report.converged && step->controls->solver.tolerance > 0 && !sim->told_of_pinch)
        sim->told_of_pinch = explain_pinch(&sim->contacts, &sim->domain, step);
}

static void look_at_sleep(Simulation *sim, const Step *step) {
    timers_enter(&sim->timers, STAGE_NARROW);
    sim->report.sleepers = sleeper_count(&sim->sleeping);
    if (sim->sleeping.allowed)
        take_bearings(&sim->sleeping.bearings, &sim->system, &sim->search, step);
    survey_dormant(&sim->dormant, &sim->search, sleeper_count(&sim->sleeping) > 0,
                   sim->shows_contacts || step->controls->uses.heat, step);
}

static void finish_impacts(Simulation *sim, const Step *step) {
    timers_enter(&sim->timers, STAGE_ITERATE);
    bool rebounded = solve_rebounds(&sim->solving, &sim->system, sim->search.motions.at, &sim->report, step);
    if (hand_over_pivots(&sim->system, &sim->past, &sim->machinery, step) || rebounded)
        take_leaving_velocities(&sim->movement, &sim->search, &sim->system);
}

/* The impulses are final, and the bodies have not yet moved. */
static void load_matter(Simulation *sim, const StepView *view) {
    Matter *matter = &sim->matter;
    break_overloaded_welds(&matter->breaks, &sim->contacts, &sim->domain, view->step);
    if (sim->controls.uses.crushing)
        find_largest_forces(&matter->largest_forces, view, &sim->search.halo);
    if (sim->controls.uses.heat)
        conduct_heat(matter->heat_flows, &sim->domain, &sim->search.halo, view);
    if (sim->energy.book && fluid_is_given(&sim->scene->fluid))
        energy_book_drag(&sim->energy, drag_loss(&matter->baths, view));
}

/* Afterwards the ghosts are the bodies themselves, and no longer their images. */
static void move_on(Simulation *sim, Audit *audit, const Step *step, Error *error) {
    StepView view = view_of(sim, step);
    double cell_rates[CELL_FREEDOMS];
    memcpy(cell_rates, sim->domain.cell.next_rate, sizeof cell_rates);
    bool separating = separation_is_due(&sim->shift);
    finish_impacts(sim, step);
    contact_system_finish_springs(&sim->system);
    timers_enter(&sim->timers, STAGE_SEARCH);
    sim->report.passing = look_at_passed(&sim->search, sim->contacts.total, step);
    timers_enter(&sim->timers, STAGE_SEPARATE);
    if (separating)
        sim->report.overlap_sweeps =
            solve_separation(&sim->shift, &sim->system, &sim->solving, cell_rates, step);
    timers_enter(&sim->timers, STAGE_MOVE);
    settle_drags(&sim->pushes, &sim->domain, &sim->search.motions, &sim->machinery, &sim->search.halo);
    load_matter(sim, &view);
    samples_observe(&view);
    record_joints(&sim->machinery, &sim->joints, sim->search.motions.at);
    energy_book_impulses(&sim->energy, &view);
    *audit = audit_impulses(&view);
    advance_bodies(&sim->movement, &sim->domain, &sim->search.motions, separating ? &sim->system : NULL, step,
                   error);
    end_drags(&sim->pushes, &sim->domain, step->span);
    audit_motion(audit, &view);
    advance_cell(&sim->domain, cell_rates, step);
    close_joints(&sim->machinery, &sim->domain, &sim->joints);
    body_columns_update(sim->domain.bodies.at, sim->domain.owned_end, step->scene, step);
    samples_accumulate(&sim->ledger, view);
    energy_book_lift(&sim->energy, &view);
    /* The velocities are now this step's. */
    Step after = *step;
    after.previous_length = step->length;
    energy_charge(&sim->energy, NULL, &sim->domain, &after);
    wrap_without_drift(&sim->domain, step);
    halo_update_originals(&sim->search.halo, &sim->domain);
}

static bool export_problem(Simulation *sim, Error *error) {
    if (!sim->export_folder)
        return true;
    timers_enter(&sim->timers, STAGE_OUTPUT);
    Arena arena = {0};
    const char *path =
        text_format(&arena, "%s/problem-%" PRId64 ".h5", sim->export_folder, sim->progress.step + 1);
    bool written = fclib_export(sim->export_folder, path, &sim->system, sim->progress.next_id, error);
    arena_free(&arena);
    return written;
}

static void record_progress(Simulation *sim) {
    Progress *progress = &sim->progress;
    const StepReport *report = &sim->report;
    progress->step++;
    clock_advance(sim->ledger.clock);
    progress->contacts = report->contacts + report->dormant_contacts;
    progress->unconverged_steps += !report->converged;
    progress->outrun_steps += report->outrun;
    progress->max_overlap = greater(report->max_overlap, progress->max_overlap);
    progress->contact_updates += report->updates;
    progress->sweeps += report->sweeps;
    progress->overlap_sweeps += report->overlap_sweeps;
    sim->ghost_steps += (int64_t)(sim->domain.bodies.count - sim->domain.owned_end);
}

/* One all-reduce serves them all, and tells whether any rank has failed in moving its bodies. */
static bool measure_step(Simulation *sim, const Audit *audit, const Step *step, Error *error) {
    enum { FAILED, CONFLICTS, SQUEEZING, NEWS };
    StepView view = view_of(sim, step);
    Conflicts conflicts = take_new_conflicts(&sim->machinery, &sim->joints);
    Tally news[NEWS] = {[FAILED].largest = error->status != TALUS_OK,
                        [CONFLICTS].largest = (double)conflicts.count,
                        [SQUEEZING].largest = fastest_squeezing(&sim->contacts, &sim->domain, step)};
    comm_tally_later(sim->comm, news, NEWS);
    WrenchTallies wrenches = tally_wrenches(&view);
    measure_state(&sim->report, sim->ledger.monitor, &sim->narrow.shaped, &view);
    record_wrenches(sim->loads, &sim->ledger, wrenches, step);
    if (news[CONFLICTS].largest > 0)
        warn_of_conflicts(&conflicts, sim->comm, step);
    array_free(&conflicts);
    if (news[FAILED].largest > 0)
        return comm_agree(sim->comm, error);
    monitor_energy(sim->ledger.monitor, audit, &view, sim->report.converged);
    sim->report.contacts = sim->contacts.total;
    sim->report.squeezing = news[SQUEEZING].largest;
    record_progress(sim);
    return true;
}

static void sample_step(Simulation *sim, const Step *step) {
    StepView view = view_of(sim, step);
    append_dormant(&sim->contacts, &sim->dormant);
    samples_take(&sim->samples, view, &sim->search.halo, false);
    if (sim->draws_chains)
        list_chains(&sim->chains, &view);
    remove_dormant(&sim->contacts, &sim->dormant);
}

static bool redistribute(Simulation *sim, const Step *step, Error *error) {
    const TileSettings *tiles = &sim->scene->tiles;
    timers_enter(&sim->timers, STAGE_MIGRATE);
    bool crushes = sim->controls.uses.crushing;
    if (!simulation_fire_events(sim, error))
        return false;
    Step next = simulation_next_step(sim);
    follow_cell_control(&sim->domain, &next);
    energy_charge(&sim->energy, &sim->ledger.energy->work, &sim->domain, &next);
    cache_loaded_contacts(&sim->domain, &sim->past, &sim->contacts, &sim->search, &next);
    if (ledger_events_fired(&sim->ledger, sim->scene, next.number))
        cache_forget_removed(&sim->domain, &next);
    settle_bodies(&sim->sleeping, &sim->search, &sim->contacts, step, &next);
    if (crushes && crush_grains(&sim->matter.largest_forces, &sim->matter.breaks, &sim->domain,
                                &sim->progress.next_id, &next))
        sim->sleeping.slept.count = 0;
    energy_charge_loss(&sim->energy, &sim->domain, &next);
    if (tiles->rebalance_every > 0 && (sim->progress.step - 1) % tiles->rebalance_every == 0)
        sim->rebalances += balance_if_needed(&sim->balancing, &sim->domain, tiles->max_imbalance);
    if (!simulation_exchange_particles(sim, error) || !check_cell(&sim->domain, &next, error))
        return false;
    energy_charge(&sim->energy, &sim->ledger.energy->exchanged, &sim->domain, &next);
    samples_take(&sim->samples, view_of(sim, &next), &sim->search.halo, true);
    return !sim->check_invariants ||
           invariants_of_domain(&sim->domain, sim->progress.next_id,
                                sim->progress.next_id - (int64_t)sim->ledger.removals->removed, error);
}

bool simulation_step(Simulation *sim, Error *error) {
    Step step = simulation_next_step(sim);
    step.unconverged = sim->progress.unconverged_steps;
    RoundParts parts = round_parts_of(sim);
    if (!begin_step(sim, &step, error) || !run_rounds(&parts, &step, error) || !export_problem(sim, error))
        return false;
    explain_solve(sim, &step);
    look_at_sleep(sim, &step);
    laws_age(&sim->contacts, sim->domain.bodies.at, sim->search.motions.at, &step);
    Audit audit;
    move_on(sim, &audit, &step, error);
    if (!measure_step(sim, &audit, &step, error))
        return false;
    sample_step(sim, &step);
    release_solver(&parts);
    if (!redistribute(sim, &step, error))
        return false;
    timers_enter(&sim->timers, STAGE_SEARCH);
    return simulation_choose_step(sim, error);
}
