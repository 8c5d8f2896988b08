/* How the host fills and reads the blocks of lanes. */
#pragma once

#include "base/memory.h"
#include "model/body.h"
#include "model/solver_settings.h"
#include "tiled/blocks.h"

/* A vector in double precision is just an array of doubles. Of any other, only the joints' entries are. */
#define as_vector(doubles) \
    _Generic(doubles, double * : (Vector *)(doubles), const double * : (const Vector *)(doubles))
#define as_doubles(vector) \
    _Generic(vector, Vector * : (double *)(vector), const Vector * : (const double *)(vector))

/* Lengthens the array to `count`, with `value` in the new places. */
static inline void doubles_extend(Doubles *array, size_t count, double value) {
    size_t first = array->count;
    array_resize(array, count);
    for (size_t i = first; i < count; i++)
        array->at[i] = value;
}

/* One lane's vector, from three rows of a block. */
static inline Vec3 lane_vector(const double rows[3][LANES], size_t lane) {
    return (Vec3){rows[0][lane % LANES], rows[1][lane % LANES], rows[2][lane % LANES]};
}

static inline void put_lane_vector(double rows[3][LANES], size_t lane, Vec3 vector) {
    rows[0][lane % LANES] = vector.x;
    rows[1][lane % LANES] = vector.y;
    rows[2][lane % LANES] = vector.z;
}

static inline Twist slot_velocity(const Slot *slot) {
    return (Twist){{slot->linear[0], slot->linear[1], slot->linear[2]},
                   {slot->rim[0], slot->rim[1], slot->rim[2]}};
}

/* From an array of slots in either precision. */
static inline Slot slots_get(const void *slots, bool single, size_t index) {
    if (!single)
        return ((const Slot *)slots)[index];
    const SingleSlot *slot = (const SingleSlot *)slots + index;
    return (Slot){{slot->linear[0], slot->linear[1], slot->linear[2]},
                  slot->inverse_mass,
                  {slot->rim[0], slot->rim[1], slot->rim[2]},
                  slot->share};
}

static inline void slots_set_velocity(void *slots, bool single, size_t index, Twist velocity) {
    for (int axis = 0; axis < 3; axis++) {
        double linear = vec3_component(velocity.linear, axis), rim = vec3_component(velocity.angular, axis);
        if (single) {
            ((SingleSlot *)slots)[index].linear[axis] = (float)linear;
            ((SingleSlot *)slots)[index].rim[axis] = (float)rim;
        } else {
            ((Slot *)slots)[index].linear[axis] = linear;
            ((Slot *)slots)[index].rim[axis] = rim;
        }
    }
}
