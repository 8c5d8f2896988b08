/* Takes a program's forces, which go by id, to the bodies. */
#include <inttypes.h>

#include "api/handles.h"
#include "base/hash.h"

typedef struct Seat {
    int64_t id;
    size_t index;
} Seat;

static int compare_seats(const void *a, const void *b) {
    return COMPARE(((const Seat *)a)->id, ((const Seat *)b)->id);
}

/* Of this rank's bodies, by id. */
static Seat *list_seats(Arena *arena, const Domain *domain) {
    Seat *seats = arena_zeroed(arena, domain->owned_end, sizeof(Seat));
    for (size_t i = 0; i < domain->owned_end; i++)
        seats[i] = (Seat){domain->bodies.at[i].id, i};
    qsort(seats, domain->owned_end, sizeof(Seat), compare_seats);
    return seats;
}

static Wrench wrench_of(const TalusForce *force) {
    return (Wrench){vec3_of(force->force), vec3_of(force->torque)};
}

static bool is_named(const Scene *scene, int64_t id) {
    return id >= 0 && (size_t)id < scene->bodies.count;
}

/* Fills in the index of each force's particle. */
static bool find_particles(Call *call, const Simulation *simulation, const TalusForce *forces, size_t count,
                           size_t *indices, Arena *arena) {
    const Seat *seats = NULL;
    for (size_t i = 0; i < count; i++) {
        Wrench wrench = wrench_of(&forces[i]);
        if (!isfinite(vec3_length(wrench.force) + vec3_length(wrench.torque)))
            return refuse(&call->error, call->place, "the force or torque on body %" PRId64 " is not finite",
                          forces[i].id);
        if (is_named(simulation->scene, forces[i].id))
            continue;
        seats = seats ? seats : list_seats(arena, &simulation->domain);
        const Seat *seat = bsearch(&(Seat){forces[i].id, 0}, seats, simulation->domain.owned_end,
                                   sizeof(Seat), compare_seats);
        if (!seat)
            return refuse(&call->error, call->place,
                          "rank %d has no particle %" PRId64
                          "; particles change ranks, so take the ids from talus_simulation_bodies after "
                          "each step",
                          simulation->comm->rank, forces[i].id);
        indices[i] = seat->index;
    }
    return true;
}

typedef struct NamedPush {
    int64_t id;
    Wrench wrench;
} NamedPush;

typedef ARRAY(NamedPush) NamedPushes;

/* Collective. By id, with all on this rank's named bodies. Only those that were given elsewhere travel. */
static NamedPushes collect_named_pushes(Simulation *simulation, const TalusForce *forces, size_t count) {
    const Domain *domain = &simulation->domain;
    ARRAY(int64_t) tiled = {0};
    FOR_NAMED_BODIES (i, domain, simulation->scene->bodies.count)
        if ((size_t)i >= domain->global_end)
            *array_push(&tiled) = domain->bodies.at[i].id;
    array_sort(&tiled, compare_ids);
    NamedPushes own = {0}, foreign = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_named(simulation->scene, forces[i].id))
            continue;
        size_t place = count_before(&forces[i].id, tiled.at, tiled.count, sizeof(int64_t), compare_ids);
        NamedPushes *list = place < tiled.count && tiled.at[place] == forces[i].id ? &own : &foreign;
        *array_push(list) = (NamedPush){forces[i].id, wrench_of(&forces[i])};
    }
    NamedPush *all = comm_gather_all(simulation->comm, foreign.at, &foreign.count, sizeof(NamedPush));
    for (size_t i = 0; i < foreign.count; i++)
        *array_push(&own) = all[i];
    free_all(all, foreign.at, tiled.at);
    array_sort(&own, compare_ids);
    return own;
}

static void push_named_body(Simulation *simulation, size_t index, const NamedPushes *pushes) {
    int64_t id = simulation->domain.bodies.at[index].id;
    Tally force[3] = {0}, torque[3] = {0};
    for (size_t i = count_before(&id, pushes->at, pushes->count, sizeof(NamedPush), compare_ids);
         i < pushes->count && pushes->at[i].id == id; i++) {
        tally_add_vector(force, pushes->at[i].wrench.force);
        tally_add_vector(torque, pushes->at[i].wrench.torque);
    }
    pushes_add(&simulation->pushes, index, (Wrench){tally_vector_sum(force), tally_vector_sum(torque)});
}

/* Any rank may push a named body, and the sum must not depend on which did. */
static void push_named_bodies(Simulation *simulation, const TalusForce *forces, size_t count) {
    NamedPushes pushes = collect_named_pushes(simulation, forces, count);
    for (size_t i = 0; i < simulation->domain.owned_end && pushes.count > 0; i++)
        if (is_named(simulation->scene, simulation->domain.bodies.at[i].id))
            push_named_body(simulation, i, &pushes);
    array_free(&pushes);
}

TalusStatus talus_simulation_apply_forces(TalusSimulation *simulation, const TalusForce *forces, size_t count,
                                          TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    Arena arena = {0};
    size_t *indices = arena_zeroed(&arena, count, sizeof(size_t));
    find_particles(&call, state, forces, count, indices, &arena);
    if (comm_agree(state->comm, &call.error)) {
        run_note_steering(&simulation->run);
        pushes_expect(&state->pushes, state->domain.owned_end);
        push_named_bodies(state, forces, count);
        for (size_t i = 0; i < count; i++)
            if (!is_named(state->scene, forces[i].id))
                pushes_add(&state->pushes, indices[i], wrench_of(&forces[i]));
    }
    arena_free(&arena);
    return call_end(&call, error);
}

const size_t *find_shared_bodies(Call *call, const Simulation *simulation, const int64_t *ids, size_t stride,
                                 size_t count, Arena *arena) {
    const Seat *seats = list_seats(arena, &simulation->domain);
    size_t *indices = arena_zeroed(arena, count + 1, sizeof(size_t));
    int64_t *holders = arena_zeroed(arena, count, sizeof(int64_t));
    for (size_t i = 0; i < count; i++) {
        const Seat *seat = bsearch(&(Seat){ids[i * stride / sizeof *ids], 0}, seats,
                                   simulation->domain.owned_end, sizeof(Seat), compare_seats);
        indices[i] = seat ? seat->index : SIZE_MAX;
        holders[i] = seat != NULL;
    }
    comm_sum_each(simulation->comm, holders, count);
    for (size_t i = 0; i < count; i++) {
        if (holders[i] == 0) {
            (void)refuse(&call->error, call->place, "there is no body with the id %" PRId64,
                         ids[i * stride / sizeof *ids]);
            return NULL;
        }
    }
    return indices;
}

static Wrench wrench_of_load(const TalusLoad *load) {
    return (Wrench){vec3_of(load->force), vec3_of(load->torque)};
}

static bool check_loads(Call *call, const Scene *scene, const TalusLoad *loads, size_t count) {
    for (const TalusLoad *load = loads; load < loads + count; load++) {
        Wrench wrench = wrench_of_load(load);
        if (!isfinite(vec3_length(wrench.force) + vec3_length(wrench.torque) +
                      vec3_length(vec3_of(load->flow)) + load->drag))
            return refuse(&call->error, call->place, "the load on body %" PRId64 " is not finite", load->id);
        if (load->drag < 0 || (load->drag > 0 && is_named(scene, load->id)))
            return refuse(&call->error, call->place,
                          "body %" PRId64 " cannot take a drag of %g; give particles one of 0 or more",
                          load->id, load->drag);
    }
    return true;
}

TalusStatus talus_simulation_apply_loads(TalusSimulation *simulation, const TalusLoad *loads, size_t count,
                                         TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    Arena arena = {0};
    uint64_t hash = hash_words(count, loads, count * sizeof *loads / sizeof(double));
    const size_t *indices =
        call_check_same(&call, state->comm, hash, "the list of loads") &&
                check_loads(&call, state->scene, loads, count)
            ? find_shared_bodies(&call, state, (const int64_t *)loads, sizeof *loads, count, &arena)
            : NULL;
    if (indices)
        run_note_steering(&simulation->run);
    for (size_t i = 0; indices && i < count; i++) {
        pushes_expect(&state->pushes, state->domain.owned_end);
        if (loads[i].drag > 0)
            pushes_expect_drag(&state->pushes, state->domain.owned_end);
        if (indices[i] != SIZE_MAX)
            pushes_add(&state->pushes, indices[i], wrench_of_load(&loads[i]));
        if (indices[i] != SIZE_MAX && loads[i].drag > 0)
            pushes_add_drag(&state->pushes, indices[i], loads[i].drag, vec3_of(loads[i].flow));
    }
    arena_free(&arena);
    return call_end(&call, error);
}
