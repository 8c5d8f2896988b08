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

/* Any rank may push a named body, and the sum must not depend on which did. */
static void push_named_bodies(Simulation *simulation, const TalusForce *forces, size_t count, Arena *arena) {
    const Scene *scene = simulation->scene;
    Tally(*sums)[2][3] = arena_zeroed(arena, scene->bodies.count, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        if (is_named(scene, forces[i].id)) {
            tally_add_vector(sums[forces[i].id][0], wrench_of(&forces[i]).force);
            tally_add_vector(sums[forces[i].id][1], wrench_of(&forces[i]).torque);
        }
    }
    comm_tally(simulation->comm, (Tally *)sums, 6 * scene->bodies.count);
    for (size_t i = 0; i < simulation->domain.owned_end; i++) {
        int64_t id = simulation->domain.bodies.at[i].id;
        if (is_named(scene, id))
            pushes_add(&simulation->pushes, i,
                       (Wrench){tally_vector_sum(sums[id][0]), tally_vector_sum(sums[id][1])});
    }
}

TalusStatus talus_simulation_apply_forces(TalusSimulation *simulation, const TalusForce *forces, size_t count,
                                          TalusError *error) {
    Call call = call_begin(__func__);
    Simulation *state = &simulation->run.simulation;
    Arena arena = {0};
    size_t *indices = arena_zeroed(&arena, count, sizeof(size_t));
    find_particles(&call, state, forces, count, indices, &arena);
    if (comm_agree(state->comm, &call.error)) {
        simulation->run.is_steered = true;
        pushes_expect(&state->pushes, state->domain.owned_end);
        push_named_bodies(state, forces, count, &arena);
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
    simulation->run.is_steered |= indices != NULL;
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
