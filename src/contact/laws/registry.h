/* All contact laws together. Nothing here is collective. */
#pragma once

#include "contact/laws/law.h"

/* In the order of LawNumbers. Null after the last. */
const LawKey *law_key(size_t number);

/* Mixes the laws of each two materials, and notes which the scene uses. */
void scene_derive_laws(Scene *scene);

/* The gap within which a pair can pull. */
double laws_reach(const Laws *laws, double size);

/* The first follows the choice of a pair's contacts, and the second a step's last round. */
void laws_apply(PairPoints *pair);
void laws_age(ContactTable *table, const Body *bodies, const Step *step);
