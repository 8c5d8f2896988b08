/* The numbers of a ContactSystem, one at a time and in the scene's units, whatever their precision. */
#pragma once

#include "tiled/layout.h"

/* The storage of a vector, or of a number for each lane. It is counted in doubles, and a lean system keeps
   two floats in the room of each. */
typedef Doubles LaneArray;

/* Floats count in a unit, which is a power of two. */
typedef struct Entries {
    void *at;
    bool are_single;
    double unit, per_unit;
} Entries;

static inline double entries_get(Entries entries, size_t index) {
    return entries.are_single ? entries.unit * ((const float *)entries.at)[index]
                              : ((const double *)entries.at)[index];
}

static inline void entries_set(Entries entries, size_t index, double value) {
    if (entries.are_single)
        ((float *)entries.at)[index] = (float)(entries.per_unit * value);
    else
        ((double *)entries.at)[index] = value;
}

static inline void entries_add(Entries entries, size_t index, double value) {
    entries_set(entries, index, entries_get(entries, index) + value);
}

/* A contact's rows, from its normal entry on. Those that the vector lacks are 0. */
static inline Vec3 entries_get_rows(Entries entries, size_t normal, int rows) {
    return rows == 1 ? (Vec3){entries_get(entries, normal), 0, 0}
                     : (Vec3){entries_get(entries, normal), entries_get(entries, normal + LANES),
                              entries_get(entries, normal + LANES + LANES)};
}

static inline void entries_set_rows(Entries entries, size_t normal, int rows, Vec3 value) {
    entries_set(entries, normal, value.x);
    if (rows == 1)
        return;
    entries_set(entries, normal + LANES, value.y);
    entries_set(entries, normal + LANES + LANES, value.z);
}

static inline void entries_fetch(Entries entries, size_t first, size_t count) {
    size_t size = entries.are_single ? sizeof(float) : sizeof(double);
    fetch_bytes((const char *)entries.at + first * size, count * size);
}

static inline size_t lane_array_count(size_t entries, bool are_single) {
    return are_single ? entries / 2 : entries;
}

/* Lengthens the array to so many entries, with `value` in the new ones. */
static inline void lane_array_extend(LaneArray *array, size_t entries, bool are_single, float value) {
    size_t first = array->count, end = lane_array_count(entries, are_single);
    if (!are_single) {
        doubles_extend(array, end, value);
        return;
    }
    array_resize(array, end);
    for (size_t i = 2 * first; i < entries; i++)
        ((float *)array->at)[i] = value;
}
