#include "tiled/colouring.h"

#include <assert.h>

/* A body with more contacts in one tile gets another copy, rather than a colour for each contact. Two slots
   then use up fewer than COLOURS between them. */
enum { CONTACTS_ON_SLOT = 24 };
static_assert(2 * CONTACTS_ON_SLOT <= COLOURS, "a contact must find a colour that neither slot has");
static_assert(COLOURS <= 64, "the colours of a slot are the bits of one word");

/* Whether a body already has a slot in the tile cannot be foreseen, so the next one is written either way. */
static inline int32_t slot_for(BodyTraits *traits, SlotOrigin origin, SlotOrigin *origins, int32_t first, int32_t *end) {
    bool is_new = ((traits->latest_slot < first) | (traits->contacts_on_slot == CONTACTS_ON_SLOT)) & !traits->fixed;
    origin.role = traits->jointed ? COPY_BESIDE_JOINTS : COPY_PLAIN;
    origins[*end] = origin;
    int32_t kept = is_new - 1, slot = (traits->latest_slot & kept) | (*end & ~kept);
    *end += is_new;
    traits->latest_slot = slot;
    traits->contacts_on_slot = (uint8_t)((traits->contacts_on_slot & kept) + 1);
    return slot;
}

/* Leaves each placing's `lane` at its group in the first colour. */
static void give_slots(ContactSystem *system) {
    int32_t first = (int32_t)system->origins.count, end = first, tile = (int32_t)system->tiles.count;
    assert(system->origins.count + 2 * system->placings.count < INT32_MAX);
    array_reserve(&system->origins, system->origins.count + 2 * system->placings.count + 1);
    SlotOrigin *origins = system->origins.at;
    BodyTraits *traits = system->traits.at;
    for (Placing *placing = system->placings.at, *last = placing + system->placings.count; placing < last; placing++) {
        int kind = placing->least_kind;
        for (int side = 0; side < 2; side++) {
            int32_t body = placing->slot[side];
            kind = traits[body].kind > kind ? traits[body].kind : kind;
            placing->slot[side] = slot_for(&traits[body], (SlotOrigin){body, tile, COPY_PLAIN}, origins, first, &end);
        }
        placing->lane = (int32_t)first_group(0, (size_t)kind) + placing->warmth;
    }
    system->origins.count = (size_t)end;
}

size_t colour_tile(ContactSystem *system, size_t sizes[ALL_GROUPS]) {
    int32_t before = (int32_t)system->origins.count - 1;
    give_slots(system);
    /* The first stands for slot 0, and is never left with a colour. */
    array_reset_zeroed(&system->colours_used, system->origins.count - (size_t)before);
    uint64_t *used = system->colours_used.at;
    size_t colours = 0;
    for (Placing *placing = system->placings.at, *last = placing + system->placings.count; placing < last; placing++) {
        uint64_t *host = &used[placing->slot[0] > 0 ? placing->slot[0] - before : 0],
                 *guest = &used[placing->slot[1] > 0 ? placing->slot[1] - before : 0],
                 taken = *host | *guest, bit = ~taken & (taken + 1);
        size_t colour = (size_t)__builtin_ctzll(bit);
        assert(colour <= colours && colour < 2 * (size_t)CONTACTS_ON_SLOT);
        if (colour == colours)
            memset(sizes + first_group(colours++, 0), 0, GROUPS_IN_COLOUR * sizeof *sizes);
        *host |= bit;
        *guest |= bit;
        used[0] = 0;
        placing->lane += (int32_t)first_group(colour, 0);
        sizes[placing->lane]++;
    }
    return colours;
}
