#include "formats/fclib/incidence.h"

#include "formats/fclib/rigid_bodies.h"

/* A group goes by its first place in the mass factor. */
static int32_t link_of_column(const Incidence *incidence, int32_t column) {
    const MassFactor *mass = &incidence->problem->mass;
    return !incidence->problem->global ? column / 3
           : incidence->rigid          ? column / BODY_FREEDOMS
                                       : mass->group_first[mass->place[column]];
}

void incidence_list_freedoms(const Incidence *incidence, int32_t link, Indices *freedoms) {
    const MassFactor *mass = &incidence->problem->mass;
    for (int32_t i = 0; incidence->rigid && i < BODY_FREEDOMS; i++)
        *array_push(freedoms) = BODY_FREEDOMS * link + i;
    for (int32_t place = link; !incidence->rigid && place < mass->group_end[link]; place++)
        *array_push(freedoms) = mass->order[place];
}

static Lists links_in_rows(const Incidence *incidence) {
    Lister lister = lister_open(incidence->links);
    for (int32_t contact = 0; contact < incidence->problem->contacts; contact++) {
        for (int32_t row = 3 * contact; row < 3 * contact + 3; row++)
            FOR_ROW (entry, &incidence->problem->contact_rows, row)
                lister_add(&lister, link_of_column(incidence, entry->column));
        lister_end_row(&lister);
    }
    return lister_close(&lister);
}

/* W's pattern need not be symmetric, so each contact gets those of its rows and those of its columns. */
static void link_both_ways(Incidence *incidence) {
    Lister own = lister_open(incidence->links), coupled = lister_open(incidence->links);
    for (int32_t contact = 0; contact < incidence->links; contact++) {
        lister_add(&own, contact);
        lister_add(&coupled, contact);
        FOR_LIST (other, &incidence->links_of_contact, contact)
            lister_add(&coupled, *other);
        FOR_LIST (other, &incidence->contacts_of_link, contact)
            lister_add(&coupled, *other);
        lister_end_row(&own);
        lister_end_row(&coupled);
    }
    incidence_free(incidence);
    incidence->links_of_contact = lister_close(&own);
    incidence->contacts_of_link = lister_close(&coupled);
}

Incidence incidence_find(const StoredProblem *problem, bool rigid) {
    int32_t links = !problem->global ? problem->contacts : problem->freedoms / (rigid ? BODY_FREEDOMS : 1);
    Incidence incidence = {problem, rigid, .links = links};
    incidence.links_of_contact = links_in_rows(&incidence);
    incidence.contacts_of_link = lists_inverted(&incidence.links_of_contact, links);
    if (!problem->global)
        link_both_ways(&incidence);
    return incidence;
}

void incidence_free(Incidence *incidence) {
    lists_free(&incidence->links_of_contact);
    lists_free(&incidence->contacts_of_link);
}

/* `passed` counts each link's contacts before this one. */
static void add_chain_neighbours(const Incidence *incidence, int32_t contact, size_t *passed, Lister *graph) {
    const Lists *chains = &incidence->contacts_of_link;
    FOR_LIST (link, &incidence->links_of_contact, contact) {
        size_t place = chains->start.at[*link] + passed[*link]++;
        if (place > chains->start.at[*link])
            lister_add(graph, chains->items.at[place - 1]);
        if (place + 1 < chains->start.at[*link + 1])
            lister_add(graph, chains->items.at[place + 1]);
    }
}

static void add_coupled(const Incidence *incidence, int32_t contact, Lister *graph) {
    FOR_LIST (other, &incidence->contacts_of_link, contact)
        if (*other != contact)
            lister_add(graph, *other);
}

Lists incidence_graph(const Incidence *incidence) {
    Lister graph = lister_open(incidence->problem->contacts);
    size_t *passed = memory_zeroed((size_t)incidence->links, sizeof(size_t));
    for (int32_t contact = 0; contact < incidence->problem->contacts; contact++) {
        if (incidence->problem->global)
            add_chain_neighbours(incidence, contact, passed, &graph);
        else
            add_coupled(incidence, contact, &graph);
        lister_end_row(&graph);
    }
    free(passed);
    return lister_close(&graph);
}

ContactColour *incidence_colours(const Incidence *incidence) {
    size_t count = (size_t)incidence->problem->contacts;
    ContactColour *colours = memory_zeroed(count, sizeof *colours);
    int32_t *barred_for = memory_zeroed(2 * count, sizeof(int32_t)), *counted_for = barred_for + count;
    for (int32_t contact = 0; (size_t)contact < count; contact++) {
        ContactColour *own = &colours[contact];
        own->couplings = 1;
        counted_for[contact] = contact + 1;
        FOR_LIST (link, &incidence->links_of_contact, contact) {
            FOR_LIST (other, &incidence->contacts_of_link, *link) {
                own->couplings += counted_for[*other] != contact + 1;
                counted_for[*other] = contact + 1;
                if (*other < contact)
                    barred_for[colours[*other].colour] = contact + 1;
            }
        }
        while (barred_for[own->colour] == contact + 1)
            own->colour++;
    }
    free(barred_for);
    return colours;
}
