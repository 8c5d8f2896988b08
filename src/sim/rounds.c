#include "sim/rounds.h"

#include "contact/margins.h"
#include "dynamics/movement.h"
#include "dynamics/separation.h"
#include "parallel/invariants.h"
#include "sim/idle_memory.h"
#include "tiled/lean.h"

/* Each round can pass an impact on to one more body that was out of reach. */
enum { MOST_ROUNDS = 24 };

/* A tile's contacts are still in the processor's cache when they are assembled. */
static void assemble_tile(const RoundParts *parts, size_t tile, const Step *step) {
    timers_enter(parts->timers, STAGE_NARROW);
    narrow_add_tile(parts->narrow, parts->contacts, parts->search, tile, step);
    if (step->controls->uses.restitution)
        past_mark_old(parts->past, parts->domain, parts->contacts, parts->narrow->chosen.count);
    timers_enter(parts->timers, STAGE_ASSEMBLE);
    note_borders(parts->sleeping, parts->domain, parts->contacts, parts->narrow->chosen.at,
                 parts->narrow->chosen.count);
    contact_system_add_tile(parts->system, tile, parts->narrow->chosen.at, parts->narrow->chosen.count);
    parts->domain->tiles.at[tile].contacts =
        (int64_t)(parts->narrow->chosen.count + joint_rows_in_tile(parts->joints, tile));
}

static void assemble_tiles(const RoundParts *parts, bool search_is_new, bool is_lean, const Step *step) {
    narrow_begin_round(parts->narrow, parts->contacts, search_is_new, step);
    contact_system_begin(parts->system, parts->joints, is_lean);
    parts->sleeping->borders.count = 0;
    for (size_t t = 0; t < parts->domain->tiles.count; t++)
        assemble_tile(parts, t, step);
    contact_system_end(parts->system, &parts->search->halo);
}

/* Welds and the borders of sleep have lists that run through all tiles. */
static bool may_keep_other_tiles(const RoundParts *parts, const Step *step) {
    return parts->narrow->misses.are_few && !step->controls->uses.welds &&
           sleeper_count(parts->sleeping) == 0;
}

static void assemble_tiles_with_misses(const RoundParts *parts, const Step *step) {
    size_t tiles = parts->domain->tiles.count, *source = memory_zeroed(tiles, sizeof *source);
    Splicing plan = {tiles, 0, source};
    narrow_continue_round(parts->narrow);
    contact_system_reopen(parts->system);
    for (size_t t = 0; t < tiles; t++) {
        source[t] = parts->narrow->misses.in_tile.at[t] ? tiles + plan.appended++ : t;
        if (source[t] != t)
            assemble_tile(parts, t, step);
    }
    timers_enter(parts->timers, STAGE_ASSEMBLE);
    contact_table_splice(parts->contacts, plan);
    contact_system_splice(parts->system, plan);
    contact_system_end(parts->system, &parts->search->halo);
    free(source);
}

/* Whether a system that is `allowed` to be lean can be so shows only once it is assembled. The last one's
   verdict is the better guess, and has no other effect. */
static void assemble_contacts(const RoundParts *parts, bool search_is_new, bool allowed, const Step *step) {
    ContactSystem *system = parts->system;
    assemble_tiles(parts, search_is_new, allowed && !system->is_outgrown, step);
    if (system->is_lean != (allowed && !system->is_outgrown))
        assemble_tiles(parts, search_is_new, !system->is_lean, step);
}

static bool check_contacts(const RoundParts *parts, const Step *step, Error *error) {
    cache_all_contacts(parts->domain, parts->past, parts->contacts, parts->search, NULL, step);
    return invariants_of_halo(&parts->search->halo, parts->domain, error) &&
           invariants_of_contacts(parts->domain->comm, parts->domain->cache.at, parts->domain->cache.count,
                                  error);
}

/* Says too whether any rank's answer needs double precision, which rides on the same all-reduce. */
static EnvelopeCheck check_answer(const RoundParts *parts, bool *is_blurred, const Step *step) {
    Tally blurred = {.largest = lean_answer_is_blurred(parts->system)};
    comm_tally_later(parts->domain->comm, &blurred, 1);
    EnvelopeCheck check =
        check_envelope(parts->search, &parts->narrow->shaped, &parts->narrow->cuts, &parts->narrow->misses,
                       parts->contacts, parts->report->largest_error, step);
    *is_blurred = blurred.largest > 0;
    return check;
}

static bool search_anew(const RoundParts *parts, const Step *step, Error *error) {
    if (parts->solving->solver.settings.load_tolerance > 0)
        agitation_measure(&parts->solving->agitation, parts->domain, parts->machinery);
    return search_pairs(parts->search, step, error);
}

bool run_rounds(const RoundParts *parts, Step *step, Error *error) {
    bool is_local = false, is_blurred = false,
         may_be_lean =
             solver_takes_single(&parts->solving->solver) && lean_is_allowed(step, parts->particles);
    for (EnvelopeCheck check = SEARCH_OUTRUN;;) {
        timers_enter(parts->timers, STAGE_SEARCH);
        if (check == SEARCH_OUTRUN && !search_anew(parts, step, error))
            return false;
        share_pushes(parts->pushes, parts->machinery, &parts->search->halo, parts->domain);
        release_before_assembly(parts);
        if (is_local)
            assemble_tiles_with_misses(parts, step);
        else
            assemble_contacts(parts, check == SEARCH_OUTRUN, may_be_lean, step);
        release_before_solve(parts);
        timers_enter(parts->timers, STAGE_ITERATE);
        if (!solving_follow_assembly(parts->solving, error))
            return false;
        parts->report->converged =
            solve_impulses(parts->solving, parts->system, AIM_TRAVEL, parts->report, step);
        parts->report->rounds = ++step->rounds;
        timers_enter(parts->timers, STAGE_NARROW);
        if (wake_by_impulses(parts->sleeping, parts->search, parts->machinery, parts->contacts, step)) {
            parts->report->void_iterations = parts->report->iterations;
            check = SEARCH_OUTRUN;
            continue;
        }
        take_solved_velocities(parts->search, parts->system);
        timers_enter(parts->timers, STAGE_SEPARATE);
        plan_separation(parts->shift, parts->system, parts->joints, step);
        timers_enter(parts->timers, STAGE_NARROW);
        check = check_answer(parts, &is_blurred, step);
        if (parts->check_invariants && !check_contacts(parts, step, error))
            return false;
        parts->report->outrun = check != ENVELOPE_HELD;
        if (is_blurred) {
            may_be_lean = false;
            parts->report->void_iterations = parts->report->iterations;
            check = SEARCH_OUTRUN;
        } else if (check == ENVELOPE_HELD || check == TURNED_TOO_FAR || step->rounds >= MOST_ROUNDS) {
            if (!break_worst_welds(parts->breaks, parts->contacts, parts->domain, step))
                return true;
            check = SEARCH_OUTRUN;
        }
        is_local = check == CONTACT_MISSED && may_keep_other_tiles(parts, step);
        cache_all_contacts(parts->domain, parts->past, parts->contacts, parts->search,
                           is_local ? parts->narrow->misses.in_tile.at : NULL, step);
    }
}
