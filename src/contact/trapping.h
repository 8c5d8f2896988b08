/* A heavy body can trap a light elastic grain against a wall. The impact then lasts as long as the heavy one
   takes to turn, though the pair alone would part within the step. Only a solve shows that, so it costs a
   round. */
#pragma once

#include "contact/search.h"
#include "contact/table.h"
#include "model/step.h"

/* Whether the last round's impulse tells of a trapped grain, whose spring the step can follow. `modulus` is
   the pair's, and 0 if that is rigid. */
bool is_trapped(Collider host, Collider guest, Vec3 impulse, double modulus, double step);

/* Whether a contact has bounced as a rigid one that the next round will leave to its spring. */
bool tile_has_trap(const Search *search, const ContactTable *table, size_t tile, const Step *step);
