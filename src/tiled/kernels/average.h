/* The mean of a body's copies. Here the lanes are the eight numbers of one slot. */
#pragma once

#include "tiled/kernels/lanes.h"

static const Number is_velocity[SLOT_NUMBERS] = {1, 1, 1, 0, 1, 1, 1, 0};

/* Taken as a change to the first copy, so that copies that agree stay exactly as they are. */
TEMPLATE void average_group(const int32_t *members, int32_t count, Number *slots) {
    UNROLLED
    for (size_t lane = 0; lane < SLOT_NUMBERS; lane += WIDTH) {
        Real first = real_load(slots + (size_t)members[0] * SLOT_NUMBERS + lane), mean = first;
        for (int32_t i = 1; i < count; i++) {
            const Number *copy = slots + (size_t)members[i] * SLOT_NUMBERS;
            mean = real_fma(real_all(copy[SHARE]), real_load(copy + lane) - first, mean);
        }
        Real taken = real_load(is_velocity + lane), kept = real_of(1) - taken;
        for (int32_t i = 0; i < count; i++) {
            Number *copy = slots + (size_t)members[i] * SLOT_NUMBERS + lane;
            real_store(copy, real_fma(kept, real_load(copy), taken * mean));
        }
    }
}

static void average(const int32_t *groups, size_t length, void *slots) {
    size_t at = 0;
    /* Most bodies that are split at all are split in two. */
    for (; at < length && groups[at] == 2; at += 3)
        average_group(groups + at + 1, 2, slots);
    for (; at < length; at += (size_t)groups[at] + 1)
        average_group(groups + at + 1, groups[at], slots);
}
