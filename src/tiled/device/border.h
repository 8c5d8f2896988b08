/* The copies that ranks fetch from each other. Within a crew they never leave the device. Those of other
   crews pass between the leaders, and arrive behind all the slots of the crew's own. */
#pragma once

#include "device/crew.h"
#include "tiled/copies.h"
#include "tiled/device/job.h"

typedef struct Border {
    ARRAY(Address) roots, leaves; /* scratch space, for this rank's slots by crews and their numbers */

    /* The rest is the leader's, and empty if there is one crew. */
    StarForest forest;
    Indices offered;                /* by the crew's numbers, in the order in which they travel */
    ARRAY(Slot) outgoing, incoming; /* with room for either precision */
} Border;

/* Collective. Fills in the `sources` of a part whose slots follow `slots_before` of the crew's `all_slots`.
 */
void border_connect(Border *border, Crew *crew, Copies *copies, uint64_t slots_before, uint64_t all_slots,
                    int32_t *sources);

void border_free(Border *border);

static inline bool border_is_crossed(const Border *border) {
    return border->outgoing.count + border->incoming.count > 0;
}
