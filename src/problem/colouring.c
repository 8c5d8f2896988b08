#include "problem/colouring.h"

/* A body with more contacts in one tile gets another copy, rather than a colour for each contact. Two slots
   then use up fewer than COLOURS between them. */
enum { CONTACTS_ON_SLOT = 24 };

static const Make *make_of(const ContactSystem *system, int32_t body) {
    return &system->scene->makes[system->domain->bodies.at[body].entry];
}

static int32_t slot_for(ContactSystem *system, int32_t body, size_t first_slot) {
    if (body_is_fixed(&system->domain->bodies.at[body]))
        return 0;
    int32_t *slot = &system->latest_slot.at[body];
    if ((size_t)*slot < first_slot || system->origins.at[*slot].contacts == CONTACTS_ON_SLOT) {
        *slot = (int32_t)system->origins.count;
        *array_push(&system->origins) =
            (SlotOrigin){body, (int32_t)system->tiles.count, 0,
                         make_of(system, body)->mechanism == NO_MECHANISM ? COPY_PLAIN : COPY_BESIDE_JOINTS};
        *array_push(&system->colours_used) = 0;
    }
    system->origins.at[*slot].contacts++;
    return *slot;
}

static BatchKind kind_of(const Make *make) {
    return make->round ? BATCH_ROUND : make->locked & SLIDING_AXES ? BATCH_RESTRAINED : BATCH_GENERAL;
}

void colour_tile(ContactSystem *system, const NewContact *contacts, size_t count, size_t sizes[ALL_COLOURS]) {
    size_t first_slot = system->origins.count;
    array_resize(&system->placings, count);
    system->colours_used.count = 0;
    for (size_t i = 0; i < count; i++) {
        Placing *placing = &system->placings.at[i];
        placing->slot[0] = slot_for(system, contacts[i].host, first_slot);
        placing->slot[1] = slot_for(system, contacts[i].guest, first_slot);
        uint64_t of_fixed_body = 0, *used[2];
        for (int side = 0; side < 2; side++)
            used[side] = placing->slot[side]
                             ? &system->colours_used.at[(size_t)placing->slot[side] - first_slot]
                             : &of_fixed_body;
        int colour = __builtin_ctzll(~(*used[0] | *used[1]));
        *used[0] |= UINT64_C(1) << colour;
        *used[1] |= UINT64_C(1) << colour;
        int host_kind = (int)kind_of(make_of(system, contacts[i].host)),
            guest_kind = (int)kind_of(make_of(system, contacts[i].guest));
        placing->colour = COLOURS * (host_kind > guest_kind ? host_kind : guest_kind) + colour;
        sizes[placing->colour]++;
    }
}
