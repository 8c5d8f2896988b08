/* The slots of one contact at a time, as template.h asks for them. A work-group holds those of its tile in
   local memory, as far as they fit. The rest stay in the heap, so a tile may have any size. */

#ifdef SINGLE
typedef float4 Half;
#else
typedef double4 Half;
#endif

typedef struct SlotStore {
    __global Half *all; /* of the part */
    __local Half *held; /* all their linear halves, and then all the others */
    uint32_t first_held, held_count;
} SlotStore;

TEMPLATE Half half_get(const SlotStore *slots, uint32_t slot, uint32_t which) {
    uint32_t place = slot - slots->first_held;
    if (place < slots->held_count)
        return slots->held[which * slots->held_count + place];
    return slots->all[(size_t)slot * SLOT_HALVES + which];
}

TEMPLATE void half_set(const SlotStore *slots, uint32_t slot, uint32_t which, Half value) {
    uint32_t place = slot - slots->first_held;
    if (place < slots->held_count)
        slots->held[which * slots->held_count + place] = value;
    else
        slots->all[(size_t)slot * SLOT_HALVES + which] = value;
}

TEMPLATE uint32_t slot_in_batch(__global const int32_t *slot) {
    return (uint32_t)*slot / (IS_SINGLE ? SINGLE_SLOT_STRIDE : 1);
}

TEMPLATE void half_spread(Half value, Real numbers[4]) {
    numbers[0] = value.x;
    numbers[1] = value.y;
    numbers[2] = value.z;
    numbers[3] = value.w;
}

TEMPLATE void rims_of_slots(const SlotStore *slots, __global const int32_t *slot, Real rim[4]) {
    half_spread(half_get(slots, slot_in_batch(slot), 1), rim);
}

TEMPLATE void slots_load(const SlotStore *slots, __global const int32_t *slot, bool turning,
                         Real all[SLOT_NUMBERS]) {
    half_spread(half_get(slots, slot_in_batch(slot), 0), all);
    if (turning)
        rims_of_slots(slots, slot, all + RIM);
}

TEMPLATE void slots_load_both(const SlotStore *slots, __global const int32_t *host,
                              __global const int32_t *guest, bool turning, Real all[SLOT_NUMBERS]) {
    uint32_t one = slot_in_batch(host), other = slot_in_batch(guest);
    Half first = half_get(slots, one, 0), second = half_get(slots, other, 0);
    half_spread((Half)(first.xyz - second.xyz, first.w + second.w), all);
    if (turning)
        half_spread(half_get(slots, one, 1) + half_get(slots, other, 1), all + RIM);
}

TEMPLATE Half half_pushed(Half velocity, Number inverse_mass, Number sign, const Real push[3]) {
    return (Half)(fma(inverse_mass, sign * push[0], velocity.x),
                  fma(inverse_mass, sign * push[1], velocity.y),
                  fma(inverse_mass, sign * push[2], velocity.z), velocity.w);
}

TEMPLATE void slots_add(SlotStore *slots, __global const int32_t *slot, Number sign, const Real linear[3],
                        const Real *rim) {
    uint32_t own = slot_in_batch(slot);
    if (own == 0)
        return;
    Half moving = half_get(slots, own, 0);
    half_set(slots, own, 0, half_pushed(moving, moving.w, sign, linear));
    if (rim)
        half_set(slots, own, 1, half_pushed(half_get(slots, own, 1), moving.w, 1, rim));
}
