/* The narrow phase. It chooses the contacts that the solver sees: those that bore load, and those within the
   envelope. Nothing here is collective. */
#pragma once

#include "contact/narrow_phase.h"

/* A round empties the table, and then adds each of the domain's tiles in order. Or it goes on with the last
   round's, and adds some tiles again. */
void narrow_continue_round(NarrowPhase *narrow);
void narrow_begin_round(NarrowPhase *narrow, ContactTable *table, bool search_is_new, const Step *step);
void narrow_add_tile(NarrowPhase *narrow, ContactTable *table, const Search *search, size_t tile,
                     const Step *step);

void narrow_free(NarrowPhase *narrow);
