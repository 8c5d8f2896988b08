/* One time step. docs/method.md gives the reasons for its stages. */
#include <inttypes.h>

#include "base/text.h"
#include "io/fclib_export.h"
#include "mechanics/rigid_motion.h"
#include "parallel/balance.h"
#include "parallel/invariants.h"
#include "sim/stages.h"

/* Each round can pass an impact on to one more body that was out of reach. */
enum { MOST_ROUNDS = 24 };

static void move_named_body(Simulation *simulation, size_t index) {
    const Scene *scene = simulation->scene;
    Body *body = &simulation->domain.bodies.at[index];
    NamedState *state = &simulation->machinery.named[body->entry];
    state->index = (int32_t)index;
    state->before = body->velocity;
    body_move_freely(body, &scene->makes[body->entry], scene->gravity, scene->time.step);
    body_follow_signals(body, &scene->bodies.at[body->entry], &scene->makes[body->entry], state->least_moment,
                        simulation_time(simulation), scene->time.step);
}

/* From here until the bodies advance, their velocity is the free one, and their motion has the latest. */
static void move_freely(Simulation *simulation) {
    const Scene *scene = simulation->scene;
    Domain *domain = &simulation->domain;
    machinery_begin_step(&simulation->machinery, simulation_time(simulation));
    simulation->search.motions.count = 0;
    array_resize(&simulation->search.motions, domain->owned_end);
    for (size_t i = 0; i < domain->owned_end; i++) {
        Body *body = &domain->bodies.at[i];
        if (scene_entry_is_named(scene, body->entry))
            move_named_body(simulation, i);
        else
            body_move_freely(body, &scene->makes[body->entry], scene->gravity, scene->time.step);
        simulation->search.motions.at[i].next = body->velocity;
    }
}

static void count_iteration_traffic(Simulation *simulation, Traffic before) {
    const Traffic *now = &simulation->team->traffic;
    simulation->iteration_traffic.messages += now->messages - before.messages;
    simulation->iteration_traffic.bytes += now->bytes - before.bytes;
    simulation->iteration_traffic.reductions += now->reductions - before.reductions;
}

/* Returns the contacts' velocities. */
static const double *solve_contacts(Simulation *simulation) {
    ContactSystem *system = &simulation->system;
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    Traffic before = simulation->team->traffic;
    SolveReport solved =
        solver_run(&simulation->solver, &simulation->workspace, &problem, system->impulse.at);
    count_iteration_traffic(simulation, before);
    contact_system_keep_joint_impulses(system);

    StepReport *report = &simulation->report;
    simulation->iterations += solved.iterations;
    simulation->corrections += solved.corrections;
    simulation->corrections_accepted += solved.corrections_accepted;
    report->rounds++;
    report->iterations += solved.iterations;
    report->sweeps += solved.sweeps;
    report->residual = solved.residual;
    report->largest_error = solved.largest_error;
    report->converged = solved.converged;
    simulation->progress.contact_updates += solved.sweeps * (double)problem.contacts;
    return solved.velocity;
}

static void take_solved_velocities(Simulation *simulation) {
    Domain *domain = &simulation->domain;
    Motion *motions = simulation->search.motions.at;
    for (size_t i = 0; i < domain->owned_end; i++)
        motions[i].next =
            twist_add(domain->bodies.at[i].velocity, contact_system_response(&simulation->system, i));
    halo_update(&simulation->search.halo, domain, motions, sizeof(Motion));
}

static bool check_contacts(Simulation *simulation, Error *error) {
    keep_all_contacts(simulation);
    return invariants_of_halo(&simulation->search.halo, &simulation->domain, error) &&
           invariants_of_contacts(simulation->team, simulation->domain.loads.at,
                                  simulation->domain.loads.count, error);
}

/* Detects and solves, again and again if the solution takes bodies where they were not expected. */
static const double *resolve_contacts(Simulation *simulation, Error *error) {
    Timers *timers = &simulation->timers;
    for (Verdict verdict = SEARCH_OUTRUN;;) {
        timers_enter(timers, STAGE_SEARCH);
        if (verdict == SEARCH_OUTRUN && !search_pairs(simulation, error))
            return NULL;
        assemble_contacts(simulation);
        timers_enter(timers, STAGE_ITERATE);
        const double *velocity = solve_contacts(simulation);
        timers_enter(timers, STAGE_NARROW);
        take_solved_velocities(simulation);
        verdict = judge_envelope(simulation);
        if (simulation->check_invariants && !check_contacts(simulation, error))
            return NULL;
        simulation->report.outrun = verdict != ENVELOPE_HELD;
        if (verdict == ENVELOPE_HELD || verdict == TURNED_TOO_FAR || simulation->report.rounds == MOST_ROUNDS)
            return velocity;
        keep_all_contacts(simulation);
    }
}

static bool export_problem(Simulation *simulation, Error *error) {
    if (!simulation->export_folder)
        return true;
    timers_enter(&simulation->timers, STAGE_OUTPUT);
    Arena arena = {0};
    const char *path = text_format(&arena, "%s/problem-%" PRId64 ".h5", simulation->export_folder,
                                   simulation->progress.step + 1);
    bool written = fclib_export(simulation->export_folder, path, &simulation->system,
                                simulation->progress.next_id, error);
    arena_free(&arena);
    return written;
}

static bool advance_bodies(Simulation *simulation, bool separating, Error *error) {
    const Scene *scene = simulation->scene;
    Domain *domain = &simulation->domain;
    for (size_t i = 0; i < domain->owned_end; i++) {
        Body *body = &domain->bodies.at[i];
        Twist next = simulation->search.motions.at[i].next;
        body_advance(body, separating ? twist_add(next, separation_velocity(simulation, i)) : next,
                     scene->time.step);
        body->jolt = vec3_length(vec3_sub(next.linear, body->velocity.linear));
        body->velocity = next;
        if (!body_is_finite(body))
            (void)fail(error, scene->path,
                       "the state of %s is no longer finite at time %g; check the scene's units",
                       scene_label(scene, body).text, simulation_time(simulation));
        else if (i >= domain->global_end)
            body->tile = tile_at(body->position, domain->tile_size);
    }
    if (!team_agree(simulation->team, error))
        return false;
    close_joints(simulation);
    halo_update(&simulation->search.halo, domain, domain->bodies.at, sizeof(Body));
    return true;
}

static void record_progress(Simulation *simulation) {
    Progress *progress = &simulation->progress;
    const StepReport *report = &simulation->report;
    progress->step++;
    progress->contacts = simulation->system.total_contacts;
    progress->unconverged_steps += !report->converged;
    progress->outrun_steps += report->outrun;
    progress->max_overlap = greater(report->max_overlap, progress->max_overlap);
    progress->sweeps += report->sweeps;
    progress->overlap_sweeps += report->overlap_sweeps;
    simulation->ghost_steps += (int64_t)(simulation->domain.bodies.count - simulation->domain.owned_end);
}

static bool redistribute(Simulation *simulation, Error *error) {
    const TileSettings *tiles = &simulation->scene->tiles;
    keep_loaded_contacts(simulation);
    if (tiles->rebalance_every > 0 && (simulation->progress.step - 1) % tiles->rebalance_every == 0)
        simulation->rebalances += balance_if_needed(&simulation->domain, tiles->max_imbalance);
    domain_migrate(&simulation->domain);
    return !simulation->check_invariants ||
           invariants_of_domain(&simulation->domain, simulation->progress.next_id, error);
}

bool simulation_step(Simulation *simulation, Error *error) {
    Timers *timers = &simulation->timers;
    simulation->report = (StepReport){0};
    simulation->cuts.count = simulation->sorted_cuts = 0;
    timers_enter(timers, STAGE_MOVE);
    move_freely(simulation);
    timers_enter(timers, STAGE_ASSEMBLE);
    write_joint_rows(simulation);
    const double *velocity = resolve_contacts(simulation, error);
    if (!velocity || !export_problem(simulation, error))
        return false;
    timers_enter(timers, STAGE_SEPARATE);
    bool separating = solve_separation(simulation, velocity);
    timers_enter(timers, STAGE_MOVE);
    record_joints(simulation);
    if (!advance_bodies(simulation, separating, error))
        return false;
    measure_state(simulation);
    record_progress(simulation);
    if (simulation_logs_step(simulation, simulation->progress.step))
        measure_wrenches(simulation);
    timers_enter(timers, STAGE_MIGRATE);
    return redistribute(simulation, error);
}
