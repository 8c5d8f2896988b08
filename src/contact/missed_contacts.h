/* Checks, with the solved velocities, that the solver was given every contact that matters. */
#pragma once

#include "contact/shaped_contacts.h"
#include "contact/table.h"
#include "model/step.h"

/* A plane that an earlier round of this step found to be needed, because a wall curves or a body turns. */
typedef struct Cut {
    CachedContact key; /* its feature only orders the cuts of a pair */
    ContactPoint point;
} Cut;

typedef struct Cuts {
    ARRAY(Cut) all;
    size_t sorted; /* those of the earlier rounds, which are in order of key */
} Cuts;

typedef LIST(Cut) PairCuts;

/* A pair's cuts from the earlier rounds. Adding a cut may move them. */
PairCuts cuts_of(const Cuts *cuts, Collider host, Collider guest);

typedef enum EnvelopeCheck { ENVELOPE_HELD, CONTACT_MISSED, SEARCH_OUTRUN, TURNED_TOO_FAR } EnvelopeCheck;

/* A pair that needs a close look. */
typedef struct Suspect {
    size_t pair;
    ShapedRecord *record; /* or null */
} Suspect;

/* Where contacts were missed. */
typedef struct Misses {
    ARRAY(bool) is_held; /* by pair: whether it has any contact */
    ARRAY(bool) in_tile;
    ARRAY(Suspect) suspects; /* of the tile in hand */
    bool are_few;            /* whether most tiles of all ranks have none */
} Misses;

/* Collective. It adds the cuts that the next round needs. `error` is the largest that the solve has left, as
   a speed. */
EnvelopeCheck check_envelope(Search *search, ShapedContacts *shaped, Cuts *cuts, Misses *misses,
                             const ContactTable *table, double error, const Step *step);
