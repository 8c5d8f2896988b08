#include "sim/rounds.h"

#include "contact/envelope.h"
#include "dynamics/separation.h"
#include "parallel/invariants.h"
#include "sim/idle_memory.h"
#include "tiled/lean.h"

/* Each round can pass an impact on to one more body that was out of reach. */
enum { MOST_ROUNDS = 24 };

/* A tile's contacts are still in the processor's cache when they are assembled. */
static void assemble_tile(Simulation *sim, size_t tile, const Step *step) {
    timers_enter(&sim->timers, STAGE_NARROW);
    narrow_add_tile(&sim->narrow, &sim->contacts, &sim->search, tile, step);
    timers_enter(&sim->timers, STAGE_ASSEMBLE);
    note_borders(&sim->sleeping, &sim->domain, &sim->contacts, sim->narrow.chosen.at,
                 sim->narrow.chosen.count);
    contact_system_add_tile(&sim->system, sim->narrow.chosen.at, sim->narrow.chosen.count);
    sim->domain.tiles.at[tile].contacts =
        (int64_t)(sim->narrow.chosen.count + joint_rows_in_tile(&sim->joints, tile));
}

static void assemble_tiles(Simulation *sim, bool search_is_new, bool is_lean, const Step *step) {
    narrow_begin_round(&sim->narrow, &sim->contacts, search_is_new, step);
    contact_system_begin(&sim->system, &sim->joints, is_lean);
    sim->sleeping.borders.count = 0;
    for (size_t t = 0; t < sim->domain.tiles.count; t++)
        assemble_tile(sim, t, step);
    contact_system_end(&sim->system, &sim->search.halo);
}

/* Joints, welds and the borders of sleep have lists that run through all tiles. */
static bool may_keep_other_tiles(const Simulation *sim) {
    return sim->narrow.misses.are_few && sim->system.total_joint_rows == 0 && !sim->controls.uses.welds &&
           sleeper_count(&sim->sleeping) == 0;
}

static void assemble_tiles_with_misses(Simulation *sim, const Step *step) {
    size_t tiles = sim->domain.tiles.count, *source = memory_zeroed(tiles, sizeof *source);
    Splicing plan = {tiles, 0, source};
    narrow_continue_round(&sim->narrow);
    contact_system_reopen(&sim->system);
    for (size_t t = 0; t < tiles; t++) {
        source[t] = sim->narrow.misses.in_tile.at[t] ? tiles + plan.appended++ : t;
        if (source[t] != t)
            assemble_tile(sim, t, step);
    }
    timers_enter(&sim->timers, STAGE_ASSEMBLE);
    contact_table_splice(&sim->contacts, plan);
    contact_system_splice(&sim->system, plan);
    contact_system_end(&sim->system, &sim->search.halo);
    free(source);
}

/* Whether a system may be lean shows only once it is assembled. The last one's verdict is the better guess,
   and has no other effect. */
static void assemble_contacts(Simulation *sim, bool search_is_new, const Step *step) {
    ContactSystem *system = &sim->system;
    bool allowed =
        solver_takes_single(&sim->solving.solver) && lean_is_allowed(step, simulation_particles(sim));
    assemble_tiles(sim, search_is_new, allowed && !system->is_outgrown, step);
    if (system->is_lean != (allowed && !system->is_outgrown))
        assemble_tiles(sim, search_is_new, !system->is_lean, step);
}

static bool check_contacts(Simulation *sim, const Step *step, Error *error) {
    cache_all_contacts(&sim->domain, &sim->past, &sim->contacts, &sim->search, NULL, step);
    return invariants_of_halo(&sim->search.halo, &sim->domain, error) &&
           invariants_of_contacts(sim->comm, sim->domain.cache.at, sim->domain.cache.count, error);
}

bool run_rounds(Simulation *sim, Step *step, Error *error) {
    bool is_local = false;
    for (EnvelopeCheck check = SEARCH_OUTRUN;;) {
        timers_enter(&sim->timers, STAGE_SEARCH);
        if (check == SEARCH_OUTRUN && !search_pairs(&sim->search, step, error))
            return false;
        share_pushes(&sim->pushes, &sim->machinery, &sim->search.halo, &sim->domain);
        release_before_assembly(sim);
        if (is_local)
            assemble_tiles_with_misses(sim, step);
        else
            assemble_contacts(sim, check == SEARCH_OUTRUN, step);
        release_before_solve(sim);
        timers_enter(&sim->timers, STAGE_ITERATE);
        if (!solving_follow_assembly(&sim->solving, error))
            return false;
        sim->report.converged = solve_impulses(&sim->solving, &sim->system, AIM_TRAVEL, &sim->report, step);
        sim->report.rounds = ++step->rounds;
        timers_enter(&sim->timers, STAGE_NARROW);
        if (wake_by_impulses(&sim->sleeping, &sim->search, &sim->machinery, &sim->contacts, step)) {
            sim->report.void_iterations = sim->report.iterations;
            check = SEARCH_OUTRUN;
            continue;
        }
        take_solved_velocities(&sim->search, &sim->system);
        timers_enter(&sim->timers, STAGE_SEPARATE);
        plan_separation(&sim->shift, &sim->system, &sim->joints, step);
        timers_enter(&sim->timers, STAGE_NARROW);
        check = check_envelope(&sim->search, &sim->narrow.shaped, &sim->narrow.cuts, &sim->narrow.misses,
                               &sim->contacts, sim->report.largest_error, step);
        if (sim->check_invariants && !check_contacts(sim, step, error))
            return false;
        sim->report.outrun = check != ENVELOPE_HELD;
        if (check == ENVELOPE_HELD || check == TURNED_TOO_FAR || step->rounds >= MOST_ROUNDS) {
            if (!break_worst_welds(&sim->matter.breaks, &sim->contacts, &sim->domain, step))
                return true;
            check = SEARCH_OUTRUN;
        }
        is_local = check == CONTACT_MISSED && may_keep_other_tiles(sim);
        cache_all_contacts(&sim->domain, &sim->past, &sim->contacts, &sim->search,
                           is_local ? sim->narrow.misses.in_tile.at : NULL, step);
    }
}
