#include "tiled/colouring.h"

#include <assert.h>

/* A body with more contacts in one tile gets another copy, rather than a colour for each contact. Two slots
   then use up fewer than COLOURS between them. */
enum { CONTACTS_ON_SLOT = 24 };
static_assert(2 * CONTACTS_ON_SLOT <= COLOURS, "a contact must find a colour that neither slot has");
static_assert(COLOURS <= 64, "the colours of a slot are the bits of one word");

/* Of the tile in hand, in a copy that need not be read again after each store. */
typedef struct Palette {
    SlotOrigin *origins;
    uint64_t *used; /* the colours of each of its slots, after a word for the fixed bodies */
    int32_t tile, first_slot, end_slot;
} Palette;

static inline int32_t slot_for(Palette *palette, BodyTraits *traits, int32_t body) {
    if (traits->fixed)
        return 0;
    if (traits->latest_slot < palette->first_slot || traits->contacts_on_slot == CONTACTS_ON_SLOT) {
        traits->latest_slot = palette->end_slot++;
        traits->contacts_on_slot = 0;
        palette->used[palette->end_slot - palette->first_slot] = 0;
        palette->origins[traits->latest_slot] =
            (SlotOrigin){body, palette->tile, traits->jointed ? COPY_BESIDE_JOINTS : COPY_PLAIN};
    }
    traits->contacts_on_slot++;
    return traits->latest_slot;
}

/* The first that neither slot has. */
static inline size_t take_colour(const Palette *palette, const int32_t slots[2]) {
    uint64_t *host = &palette->used[slots[0] ? slots[0] - palette->first_slot + 1 : 0],
             *guest = &palette->used[slots[1] ? slots[1] - palette->first_slot + 1 : 0];
    palette->used[0] = 0;
    uint64_t taken = *host | *guest, colour = ~taken & (taken + 1);
    *host |= colour;
    *guest |= colour;
    return (size_t)__builtin_ctzll(colour);
}

size_t colour_tile(ContactSystem *system, size_t sizes[ALL_GROUPS]) {
    size_t first_slot = system->origins.count, count = system->placings.count, colours = 0;
    assert(first_slot + 2 * count <= INT32_MAX);
    array_reserve(&system->origins, first_slot + 2 * count);
    array_reserve(&system->colours_used, 2 * count + 1);
    Palette palette = {system->origins.at, system->colours_used.at, (int32_t)system->tiles.count,
                       (int32_t)first_slot, (int32_t)first_slot};
    BodyTraits *traits = system->traits.at;
    for (Placing *placing = system->placings.at, *end = placing + count; placing < end; placing++) {
        int32_t host = placing->slot[0], guest = placing->slot[1];
        size_t kind = traits[host].kind > traits[guest].kind ? traits[host].kind : traits[guest].kind;
        kind = kind > placing->least_kind ? kind : placing->least_kind;
        int32_t slots[2];
        slots[0] = slot_for(&palette, &traits[host], host);
        slots[1] = slot_for(&palette, &traits[guest], guest);
        size_t colour = take_colour(&palette, slots), group = first_group(colour, kind) + placing->warmth;
        assert(colour <= colours && colour < 2 * (size_t)CONTACTS_ON_SLOT);
        if (colour == colours)
            memset(sizes + first_group(colours++, 0), 0, GROUPS_IN_COLOUR * sizeof *sizes);
        placing->slot[0] = slots[0];
        placing->slot[1] = slots[1];
        placing->lane = (int32_t)group;
        sizes[group]++;
    }
    system->origins.count = (size_t)palette.end_slot;
    return colours;
}
