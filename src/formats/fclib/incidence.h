/* Which contacts of a stored problem move which. They do so through links: a rigid body, or else a group of
   freedoms that the mass matrix couples. In a local problem each contact is a link, to those that W couples
   it with. Unlike the pattern of N, this stays small when a body has very many contacts. */
#pragma once

#include "formats/fclib/lists.h"
#include "formats/fclib/stored_problem.h"

typedef struct Incidence {
    const StoredProblem *problem;
    bool rigid;
    int32_t links;
    Lists links_of_contact, contacts_of_link;
} Incidence;

Incidence incidence_find(const StoredProblem *problem, bool rigid);
void incidence_free(Incidence *incidence);

/* Appends the freedoms of a global problem's link. */
void incidence_list_freedoms(const Incidence *incidence, int32_t link, Indices *freedoms);

/* An undirected graph over the contacts, for cutting them into tiles. A body's contacts form a chain. */
Lists incidence_graph(const Incidence *incidence);

typedef struct ContactColour {
    int32_t colour;
    int32_t couplings; /* the contacts that it moves, with itself */
} ContactColour;

/* Greedily, in the file's order, so that no two contacts of a colour move each other. The caller frees it. */
ContactColour *incidence_colours(const Incidence *incidence);
