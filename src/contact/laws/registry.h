/* All contact laws together. Nothing here is collective. */
#pragma once

#include "contact/laws/law.h"

/* They act on a pair in this order. The springs follow the pulls, on which they depend. */
// clang-format off
#define CONTACT_LAWS(LAW) \
    LAW(friction) \
    LAW(restitution) \
    LAW(rolling) \
    LAW(cohesion) \
    LAW(bond) \
    LAW(cement) \
    LAW(adhesion) \
    LAW(liquid) \
    LAW(compliance) \
    LAW(hertz) \
    LAW(conduction)
// clang-format on

#define LAW_NUMBER(name) LAW_OF_##name,
enum { CONTACT_LAWS(LAW_NUMBER) LISTED_LAWS };

extern const ContactLaw *const contact_laws[LISTED_LAWS];

/* Where a law's numbers begin in LawNumbers. */
int law_first_key(int law);

/* Mixes the laws of each two materials, and notes which the scene uses. */
void scene_derive_laws(Scene *scene);

/* The gap within which a pair can pull. */
double laws_reach(const Laws *laws, double size);

/* If a law welds the pair, this adds that weld to the table, and gives its point. */
bool laws_join(PairPoints *pair, ContactPoint *point);

/* Follows the choice of a pair's contacts. */
void laws_apply(PairPoints *pair);

/* Returns false, with nothing done, unless one law with a way for batches applies to them all, and takes
   them. */
bool laws_apply_to_grains(GrainPairs *grains, const Step *step);

/* Follows a step's last round. */
void laws_age(ContactTable *table, const Body *bodies, const Motion *motions, const Step *step);
