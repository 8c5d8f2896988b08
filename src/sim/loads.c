#include "sim/stages.h"

static Load load_of(const Simulation *simulation, const Contact *contact) {
    const Body *host = &simulation->domain.bodies.at[contact->host],
               *guest = &simulation->domain.bodies.at[contact->guest];
    return (Load){host->tile, contact->feature, host->id, guest->id,
                  contact_system_impulse(&simulation->system, contact)};
}

void keep_all_contacts(Simulation *simulation) {
    Loads *loads = &simulation->domain.loads;
    loads->count = 0;
    array_resize(loads, simulation->system.contacts.count);
    for (size_t i = 0; i < loads->count; i++)
        loads->at[i] = load_of(simulation, &simulation->system.contacts.at[i]);
}

static void keep_loaded_contact(Simulation *simulation, const Contact *contact, TileKey old_tile) {
    Domain *domain = &simulation->domain;
    const ContactSystem *system = &simulation->system;
    if (system->impulse.at[vector_index((size_t)contact->lane, law_rows(system->law))] == 0)
        return;
    Load load = load_of(simulation, contact);
    const Body *guest = &domain->bodies.at[contact->guest];
    if (body_hosts(guest, &domain->bodies.at[contact->host]))
        *array_push(&domain->loose_loads) =
            (Load){guest->tile, load.feature, load.guest, load.host, vec3_scale(-1, load.impulse)};
    else if (!tile_equal(load.tile, old_tile))
        *array_push(&domain->loose_loads) = load;
    else
        *array_push(&domain->loads) = load;
}

void keep_loaded_contacts(Simulation *simulation) {
    const ContactSystem *system = &simulation->system;
    simulation->domain.loads.count = 0;
    for (size_t t = 0; t < system->tiles.count; t++)
        for (size_t i = system->tiles.at[t].first_contact; i < system->tiles.at[t].end_contact; i++)
            keep_loaded_contact(simulation, &system->contacts.at[i], simulation->domain.tiles.at[t].key);
}
