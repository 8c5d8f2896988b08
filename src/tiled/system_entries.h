/* Reads a ContactSystem in the scene's units, whether it is lean or not. */
#pragma once

#include "tiled/contact_system.h"

/* For any of its vectors, or arrays by lane. */
static inline Entries contact_system_entries(const ContactSystem *system, const void *at, EntryUnit unit) {
    return (Entries){(void *)at, system->is_lean, system->lean_units[unit][0], system->lean_units[unit][1]};
}

static inline Entries contact_system_impulses(const ContactSystem *system) {
    return contact_system_entries(system, system->impulse.at, OF_IMPULSE);
}

static inline Entries contact_system_offsets(const ContactSystem *system) {
    return contact_system_entries(system, system->offset.at, OF_SPEED);
}

static inline Entries contact_system_velocities(const ContactSystem *system) {
    return contact_system_entries(system, system->velocity, OF_SPEED);
}

static inline Entries contact_system_mobilities(const ContactSystem *system, const LaneArray *array) {
    return contact_system_entries(system, array->at, OF_MOBILITY);
}

static inline Entries contact_system_frictions(const ContactSystem *system) {
    return contact_system_entries(system, system->friction.at, OF_RATIO);
}

static inline size_t contact_system_slot(const ContactSystem *system, size_t lane, int side) {
    return system->is_lean
               ? (size_t)system->single.batches.at[lane / LANES].slot[side][lane % LANES] / SINGLE_SLOT_STRIDE
               : (size_t)system->batches.at[lane / LANES].slot[side][lane % LANES];
}

/* Of the copy in a slot. */
static inline double contact_system_inverse_mass(const ContactSystem *system, size_t slot) {
    return system->is_lean ? system->single.slots.at[slot].inverse_mass * system->lean_units[OF_MOBILITY][0]
                           : system->slots.at[slot].inverse_mass;
}

static inline Vec3 contact_system_lane_normal(const ContactSystem *system, size_t lane) {
    if (!system->is_lean)
        return lane_vector(((const Batch *)system->batches.at)[lane / LANES].normal, lane);
    const SingleBatch *batch = &system->single.batches.at[lane / LANES];
    return (Vec3){batch->normal[0][lane % LANES], batch->normal[1][lane % LANES],
                  batch->normal[2][lane % LANES]};
}

static inline Vec3 contact_system_normal(const ContactSystem *system, size_t contact) {
    size_t lane = (size_t)system->lanes.at[contact];
    return contact_system_lane_normal(system, lane);
}

/* Where a contact's normal entry lies in a vector. */
static inline size_t contact_system_index(const ContactSystem *system, size_t contact) {
    return vector_index((size_t)system->lanes.at[contact], law_rows(system->law));
}
