/* What a program changes for good: particles, and the keys that events can set. */
#include <inttypes.h>

#include "api/handles.h"
#include "base/hash.h"
#include "dynamics/drift.h"
#include "dynamics/periodic_cell.h"
#include "protocol/feeds.h"
#include "protocol/insertion.h"
#include "scene/journal.h"
#include "scene/scene_file.h"
#include "setup/idle_events.h"

enum { ALL_PARTS = TALUS_POSITION | TALUS_ORIENTATION | TALUS_VELOCITY | TALUS_ANGULAR_VELOCITY };

static bool check_editable(Call *call, TalusSimulation *handle, uint64_t hash) {
    Simulation *simulation = &handle->run.simulation;
    if (!call_check_same(call, &handle->comm, hash, "the change"))
        return false;
    if (handle->run.state == RUN_FAILED)
        return refuse(&call->error, call->place, "the run has failed; close it");
    return !simulation->pushes.expected ||
           refuse(&call->error, call->place,
                  "forces have been applied for the next step; make this change before them");
}

/* Any body may have lost its support, so all wake. */
static void begin_edit(Simulation *simulation) {
    Domain *domain = &simulation->domain;
    Step next = simulation_next_step(simulation);
    energy_charge(&simulation->energy, NULL, domain, &next);
    for (size_t i = 0; i < domain->owned_end; i++)
        domain->bodies.at[i].sleep = (Sleep){0};
    for (size_t t = 0; t < domain->tiles.count; t++)
        domain->tiles.at[t].idle = false;
    domain_list_busy(domain);
    simulation->sleeping.slept.count = 0;
}

/* The next step can only become shorter. It is chosen without the last step's report, which a checkpoint
   lacks. */
static void end_edit(TalusSimulation *handle, double *account, Error *error) {
    Simulation *simulation = &handle->run.simulation;
    Clock *clock = simulation->ledger.clock, before = *clock;
    domain_migrate(&simulation->domain);
    Step next = simulation_next_step(simulation);
    energy_charge(&simulation->energy, account, &simulation->domain, &next);
    run_note_edit(&handle->run);
    StepReport report = simulation->report;
    simulation->report = (StepReport){.converged = true};
    if (!check_cell(&simulation->domain, &next, error) || !simulation_choose_step(simulation, error))
        handle->run.state = RUN_FAILED;
    simulation->report = report;
    clock->slowdown = before.slowdown;
    if (next.number > 0 && simulation->controls.step == 0)
        clock->allowed = lesser(before.allowed, clock->allowed);
    simulation_plan_step(simulation);
}

bool check_particles(Call *call, const TalusParticle *particles, size_t count, bool needs_radius) {
    for (const TalusParticle *given = particles; given < particles + count; given++) {
        double turn = hypot(given->orientation[0], vec3_length(vec3_of(given->orientation + 1)));
        if (!isfinite(turn + vec3_length(vec3_of(given->position)) + vec3_length(vec3_of(given->velocity)) +
                      vec3_length(vec3_of(given->angular_velocity))))
            return refuse(&call->error, call->place,
                          "particle %td of those given has a number that is not finite", given - particles);
        if (needs_radius && !(given->radius > 0 && isnormal(sphere_volume(given->radius))))
            return refuse(&call->error, call->place,
                          "particle %td of those given has the radius %g; give one above 0",
                          given - particles, given->radius);
    }
    return true;
}

static void take_parts(Body *body, const TalusParticle *given, unsigned parts) {
    const double *q = given->orientation;
    bool is_turned = q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0;
    if (parts & TALUS_POSITION)
        body->position = vec3_of(given->position);
    if (parts & TALUS_ORIENTATION)
        body->orientation = is_turned ? quat_normalised((Quat){q[0], q[1], q[2], q[3]}) : QUAT_IDENTITY;
    if (parts & TALUS_VELOCITY)
        body->velocity.linear = vec3_of(given->velocity);
    if (parts & TALUS_ANGULAR_VELOCITY)
        body->velocity.angular = vec3_of(given->angular_velocity);
}

Body body_of_particle(const TalusParticle *given) {
    Body body = body_with_defaults((Body){.radius = given->radius});
    take_parts(&body, given, ALL_PARTS);
    return body;
}

static uint64_t hash_of_particles(uint64_t hash, const TalusParticle *particles, size_t count) {
    return hash_words(hash_word(hash, count), particles, count * sizeof *particles / sizeof(double));
}

TalusStatus talus_simulation_add_particles(TalusSimulation *simulation, const char *entry,
                                           const TalusParticle *particles, size_t count, int64_t *first_id,
                                           TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    const Scene *scene = state->scene;
    size_t index = 0;
    if (!FIND_ENTRY(&call, simulation, "entry of particles", entry, particles, &index) ||
        !check_editable(&call, simulation, hash_of_particles(0, particles, count)) ||
        !check_particles(&call, particles, count, true))
        return call_end(&call, error);
    int32_t number = (int32_t)(scene->bodies.count + index);
    if (state->controls.types[number].removed) {
        (void)refuse(&call.error, call.place, "an event has removed the entry '%s'; add to another", entry);
        return call_end(&call, error);
    }
    *first_id = state->progress.next_id;
    begin_edit(state);
    for (size_t i = 0; i < count; i++) {
        Body body = body_of_particle(&particles[i]);
        body.id = state->progress.next_id++;
        body.entry = number;
        body.mass = scene_particle_mass(scene, &scene->particles.at[index], body.radius);
        scene_outfit_particle(scene, &body);
        feed_body(&state->domain, body);
    }
    end_edit(simulation, &state->ledger.energy->exchanged, &call.error);
    return call_end(&call, error);
}

typedef struct Chosen {
    const size_t *indices; /* of this rank's particles among them; SIZE_MAX for the others. Null on failure */
    const int64_t *sorted_ids;
} Chosen;

static Chosen find_each_once(Call *call, TalusSimulation *handle, const int64_t *ids, size_t count,
                             Arena *arena) {
    const size_t *indices = find_shared_bodies(call, &handle->run.simulation, ids, sizeof *ids, count, arena);
    int64_t *sorted = arena_copy(arena, ids, count, sizeof *ids);
    qsort(sorted, count, sizeof *ids, compare_ids);
    for (size_t i = 0; indices && i < count && call->error.status == TALUS_OK; i++) {
        if ((size_t)sorted[i] < handle->scene.bodies.count)
            (void)refuse(&call->error, call->place,
                         "%" PRId64 " is the body '%s', and no particle; set its keys", sorted[i],
                         handle->scene.bodies.at[sorted[i]].name.text);
        else if (i > 0 && sorted[i] == sorted[i - 1])
            (void)refuse(&call->error, call->place, "the id %" PRId64 " is given twice", sorted[i]);
    }
    return (Chosen){call->error.status == TALUS_OK ? indices : NULL, sorted};
}

TalusStatus talus_simulation_remove_particles(TalusSimulation *simulation, const int64_t *ids, size_t count,
                                              TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    Arena arena = {0};
    Chosen chosen = check_editable(&call, simulation, hash_words(count, ids, count))
                        ? find_each_once(&call, simulation, ids, count, &arena)
                        : (Chosen){0};
    if (chosen.indices) {
        begin_edit(state);
        for (size_t i = 0; i < count; i++)
            if (chosen.indices[i] != SIZE_MAX)
                state->domain.bodies.at[chosen.indices[i]].tile = NO_TILE;
        cache_forget_bodies(&state->domain.cache, chosen.sorted_ids, count);
        state->ledger.removals->removed += (double)count;
        end_edit(simulation, &state->ledger.energy->exchanged, &call.error);
    }
    arena_free(&arena);
    return call_end(&call, error);
}

static void put_in_place(const Domain *domain, Body *body, const TalusParticle *given, unsigned parts) {
    take_parts(body, given, parts);
    if (parts & TALUS_POSITION) {
        cell_move(&domain->cell, body,
                  cell_nearest(&domain->cell, vec3_sub(body->position, domain->cell.centre)));
        body->tile = tile_at(body->position, domain->tile_size);
    }
}

TalusStatus talus_simulation_set_particles(TalusSimulation *simulation, const int64_t *ids,
                                           const TalusParticle *states, size_t count, unsigned parts,
                                           TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    Arena arena = {0};
    Chosen chosen =
        check_editable(&call, simulation, hash_of_particles(hash_words(parts, ids, count), states, count)) &&
                check_particles(&call, states, count, false)
            ? find_each_once(&call, simulation, ids, count, &arena)
            : (Chosen){0};
    if (chosen.indices) {
        begin_edit(state);
        for (size_t i = 0; i < count; i++)
            if (chosen.indices[i] != SIZE_MAX)
                put_in_place(&state->domain, &state->domain.bodies.at[chosen.indices[i]], &states[i], parts);
        if (parts & (TALUS_POSITION | TALUS_ORIENTATION))
            cache_forget_bodies(&state->domain.cache, chosen.sorted_ids, count);
        end_edit(simulation, &state->ledger.energy->work, &call.error);
    }
    arena_free(&arena);
    return call_end(&call, error);
}

TalusStatus talus_simulation_set(TalusSimulation *simulation, const char *key, const char *value,
                                 TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    Scene *scene = &simulation->scene;
    Place place = {text_format(&scene->arena, "set %s", key), 0};
    if (!check_editable(&call, simulation, hash_text(hash_text(0, key), value)) ||
        !check_may_be_set(key, place, &call.error))
        return call_end(&call, error);
    const Node *node = document_parse(&scene->arena, value, strlen(value), place, &call.error);
    Step next = simulation_next_step(state);
    Controls before = state->controls;
    if (!node || !check_setting_acts(scene, &state->controls, key, place, &call.error) ||
        !apply_setting(&state->effects, &state->controls, &state->solving.solver, scene, key, node,
                       &call.error))
        return call_end(&call, error);
    journal_add(&scene->journal, &scene->arena, (double)next.number + 1, key, node);
    if (text_after(key, "time.") && !scene_has_auto_step(scene)) {
        scene->step_varies = true;
        ledger_start_clock(&state->ledger, next.number, scene->time.step);
    }
    Controls after = state->controls;
    /* The energy before the change is that under the earlier gravity. */
    state->controls = before;
    begin_edit(state);
    state->controls = after;
    next = simulation_next_step(state);
    follow_cell_control(&state->domain, &next);
    end_edit(simulation, &state->ledger.energy->work, &call.error);
    return call_end(&call, error);
}
