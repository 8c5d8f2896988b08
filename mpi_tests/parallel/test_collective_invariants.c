/* The checker that the other tests rely on must itself notice each kind of damage. */
#include "bed.h"
#include "contact/margins.h"
#include "parallel/invariants.h"
#include "sim/simulation.h"

static bool domain_holds(Simulation *simulation) {
    return invariants_of_domain(&simulation->domain, simulation->progress.next_id,
                                simulation->progress.next_id, &(Error){0});
}

static void damage_to_bodies_is_found(Simulation *simulation) {
    Domain *domain = &simulation->domain;
    CHECK(domain_holds(simulation));
    Body *body = &domain->bodies.at[domain->owned_end - 1], sound = *body;
    body->id = body[-1].id;
    CHECK(!domain_holds(simulation));
    *body = sound;
    body->position.x += simulation->comm->rank == 0 ? 5 : 0;
    CHECK(!domain_holds(simulation));
    *body = sound;
}

static void a_repeated_contact_is_found(Simulation *simulation) {
    Communicator *comm = simulation->comm;
    CachedContact contacts[] = {{.host = 7, .guest = 9}, {.host = 9, .guest = 7}};
    bool first = comm->rank == 0, last = comm->rank == comm->size - 1;
    CHECK(invariants_of_contacts(comm, contacts, first, &(Error){0}));
    CHECK(!invariants_of_contacts(comm, contacts + !first, (size_t)first + (size_t)last, &(Error){0}));
}

static void a_stale_ghost_is_found(Simulation *simulation) {
    Domain *domain = &simulation->domain;
    array_reset_zeroed(&simulation->search.motions, domain->owned_end);
    Step step = simulation_next_step(simulation);
    CHECK(search_pairs(&simulation->search, &step, &(Error){0}));
    CHECK(invariants_of_halo(&simulation->search.halo, domain, &(Error){0}));
    if (domain->bodies.count > domain->owned_end)
        domain->bodies.at[domain->owned_end].velocity.linear.x += 1e-9;
    CHECK(invariants_of_halo(&simulation->search.halo, domain, &(Error){0}) == (simulation->comm->size == 1));
}

static void all_tests(Simulation *simulation) {
    damage_to_bodies_is_found(simulation);
    a_repeated_contact_is_found(simulation);
    a_stale_ghost_is_found(simulation);
}

int main(int count, char **words) {
    return with_bed(count, words, all_tests);
}
