#include "tiled/colouring.h"

#include <assert.h>

/* A body with more contacts in one tile gets another copy, rather than a colour for each contact. Two slots
   then use up fewer than COLOURS between them. */
enum { CONTACTS_ON_SLOT = 24 };
static_assert(2 * CONTACTS_ON_SLOT <= COLOURS, "a contact must find a colour that neither slot has");
static_assert(COLOURS <= 64, "the colours of a slot are the bits of one word");

static inline int32_t slot_for(ContactSystem *system, int32_t body, size_t first_slot) {
    BodyTraits *traits = &system->traits.at[body];
    if (traits->fixed)
        return 0;
    if ((size_t)traits->latest_slot < first_slot || traits->contacts_on_slot == CONTACTS_ON_SLOT) {
        traits->latest_slot = (int32_t)system->origins.count;
        traits->contacts_on_slot = 0;
        system->colours_used.at[system->origins.count - first_slot] = 0;
        system->origins.at[system->origins.count++] = (SlotOrigin){
            body, (int32_t)system->tiles.count, traits->jointed ? COPY_BESIDE_JOINTS : COPY_PLAIN};
    }
    traits->contacts_on_slot++;
    return traits->latest_slot;
}

size_t colour_tile(ContactSystem *system, size_t sizes[ALL_GROUPS]) {
    size_t first_slot = system->origins.count, count = system->placings.count, colours = 0;
    assert(first_slot + 2 * count <= INT32_MAX);
    array_reserve(&system->origins, first_slot + 2 * count);
    array_reserve(&system->colours_used, 2 * count);
    for (size_t i = 0; i < count; i++) {
        Placing *placing = &system->placings.at[i];
        int host_kind = system->traits.at[placing->slot[0]].kind,
            guest_kind = system->traits.at[placing->slot[1]].kind;
        host_kind = host_kind > placing->least_kind ? host_kind : placing->least_kind;
        uint64_t of_fixed_body = 0, *used[2];
        for (int side = 0; side < 2; side++) {
            int32_t slot = placing->slot[side] = slot_for(system, placing->slot[side], first_slot);
            used[side] = slot ? &system->colours_used.at[(size_t)slot - first_slot] : &of_fixed_body;
        }
        size_t colour = (size_t)__builtin_ctzll(~(*used[0] | *used[1]));
        assert(colour <= colours && colour < 2 * (size_t)CONTACTS_ON_SLOT);
        if (colour == colours)
            memset(sizes + first_group(colours++, 0), 0, GROUPS_IN_COLOUR * sizeof *sizes);
        *used[0] |= UINT64_C(1) << colour;
        *used[1] |= UINT64_C(1) << colour;
        placing->lane =
            (int32_t)(first_group(colour, (size_t)(host_kind > guest_kind ? host_kind : guest_kind)) +
                      placing->warmth);
        sizes[placing->lane]++;
    }
    return colours;
}
