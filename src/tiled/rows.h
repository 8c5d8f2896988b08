/* One contact's rows of the step's problem, for the stages that change it between solves. The rows are the
   normal and the tangents of vec3_tangents; without friction the last two are 0. An impulse includes its
   pull. */
#pragma once

#include "base/prefetch.h"
#include "tiled/system_entries.h"

static inline Vec3 rows_of(const ContactSystem *system, Entries vector, size_t contact) {
    return entries_get_rows(vector, contact_system_index(system, contact), law_rows(system->law));
}

static inline double rows_tangential_length(Vec3 rows) {
    return vec3_length((Vec3){rows.y, rows.z, 0});
}

/* The contacts of a tile lie all over its lanes, so a pass over them does well to fetch those first. */
static inline void rows_fetch_normals(const ContactSystem *system, Entries vector, int rows, size_t tile) {
    for (size_t block = system->spans.at[tile].first; block < system->spans.at[tile].end; block++)
        entries_fetch(vector, vector_index(block * LANES, rows), LANES);
}

static inline Vec3 rows_impulse(const ContactSystem *system, size_t contact) {
    return rows_of(system, contact_system_impulses(system), contact);
}

static inline Vec3 rows_offset(const ContactSystem *system, size_t contact) {
    return rows_of(system, contact_system_offsets(system), contact);
}

static inline Vec3 rows_velocity(const ContactSystem *system, size_t contact) {
    return rows_of(system, contact_system_velocities(system), contact);
}

/* The normal row's entry on the diagonal of N. */
static inline double rows_mobility(const ContactSystem *system, size_t contact) {
    return entries_get(contact_system_mobilities(system, &system->mobility),
                       (size_t)system->lanes.at[contact]);
}

static inline void rows_set_normal_offset(ContactSystem *system, size_t contact, double offset) {
    entries_set(contact_system_offsets(system), contact_system_index(system, contact), offset);
}

static inline void rows_add(const ContactSystem *system, Entries vector, size_t contact, Vec3 added) {
    entries_set_rows(vector, contact_system_index(system, contact), law_rows(system->law),
                     vec3_add(rows_of(system, vector, contact), added));
}

static inline void rows_add_offset(ContactSystem *system, size_t contact, Vec3 offset) {
    rows_add(system, contact_system_offsets(system), contact, offset);
}

static inline void rows_add_impulse(ContactSystem *system, size_t contact, Vec3 impulse) {
    rows_add(system, contact_system_impulses(system), contact, impulse);
}

/* The entries of a vector, with those of spare lanes, twins and joints. */
static inline size_t rows_count(const ContactSystem *system) {
    return system->blocks * LANES * (size_t)law_rows(system->law);
}

/* The velocity of a joint's row. */
static inline double rows_joint_velocity(const ContactSystem *system, size_t row) {
    return entries_get(contact_system_velocities(system),
                       vector_index((size_t)system->joints.lane_of.at[row], law_rows(system->law)));
}

/* The energy that the resisting torques add. */
static inline void rows_tally_resisting_work(const ContactSystem *system, Tally *work) {
    Entries impulses = contact_system_impulses(system), offsets = contact_system_offsets(system),
            velocities = contact_system_velocities(system);
    for (size_t at = vector_index(system->resistances.blocks.first * LANES, 3);
         at < vector_index(system->resistances.blocks.end * LANES, 3); at++)
        if (entries_get(impulses, at) != 0)
            tally_add(work, entries_get(impulses, at) *
                                (entries_get(offsets, at) + entries_get(velocities, at)) / 2);
}
