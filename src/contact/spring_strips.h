/* The springs that a law gives a batch of contacts. */
#pragma once

#include "base/wide.h"
#include "contact/new_contact.h"

/* As in a NewContact. */
typedef struct SpringStrips {
    Strip give, shear_give, sunk, slack, liveliness;
    WholeStrip resolves_impact, is_brief;
} SpringStrips;

static inline void springs_get(const SpringStrips *springs, size_t i, NewContact *contact) {
    contact->give = springs->give[i];
    contact->shear_give = springs->shear_give[i];
    contact->sunk = springs->sunk[i];
    contact->slack = springs->slack[i];
    contact->liveliness = springs->liveliness[i];
    contact->resolves_impact = springs->resolves_impact[i] != 0;
    contact->is_brief = springs->is_brief[i] != 0;
}

static inline void springs_set(SpringStrips *springs, size_t i, const NewContact *contact) {
    springs->give[i] = contact->give;
    springs->shear_give[i] = contact->shear_give;
    springs->sunk[i] = contact->sunk;
    springs->slack[i] = contact->slack;
    springs->liveliness[i] = contact->liveliness;
    springs->resolves_impact[i] = contact->resolves_impact;
    springs->is_brief[i] = contact->is_brief;
}
