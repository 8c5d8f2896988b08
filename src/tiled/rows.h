/* One contact's rows of the step's problem, for the stages that change it between solves. The rows are the
   normal and the tangents of vec3_tangents; without friction the last two are 0. An impulse includes its
   pull. */
#pragma once

#include "base/prefetch.h"
#include "tiled/contact_system.h"

static inline Vec3 rows_of(const ContactSystem *system, const double *vector, size_t contact) {
    const double *rows = vector + contact_system_index(system, contact);
    return system->law == LAW_NONE ? (Vec3){rows[0], 0, 0}
                                   : (Vec3){rows[0], rows[LANES], rows[LANES + LANES]};
}

/* The contacts of a tile lie all over its lanes, so a pass over them does well to fetch those first. */
static inline void rows_fetch(const ContactSystem *system, const double *vector, size_t tile) {
    Span span = system->spans.at[tile];
    size_t block = LANES * (size_t)law_rows(system->law);
    fetch_bytes(vector + span.first * block, (span.end - span.first) * block * sizeof(double));
}

static inline void rows_fetch_normals(const ContactSystem *system, const double *vector, int rows,
                                      size_t tile) {
    for (size_t block = system->spans.at[tile].first; block < system->spans.at[tile].end; block++)
        fetch_bytes(vector + vector_index(block * LANES, rows), LANES * sizeof(double));
}

static inline Vec3 rows_impulse(const ContactSystem *system, size_t contact) {
    return rows_of(system, system->impulse.at, contact);
}

static inline Vec3 rows_offset(const ContactSystem *system, size_t contact) {
    return rows_of(system, system->offset.at, contact);
}

static inline Vec3 rows_velocity(const ContactSystem *system, size_t contact) {
    return rows_of(system, system->velocity, contact);
}

/* The normal row's entry on the diagonal of N. */
static inline double rows_mobility(const ContactSystem *system, size_t contact) {
    return system->mobility.at[system->lanes.at[contact]];
}

static inline void rows_set_normal_offset(ContactSystem *system, size_t contact, double offset) {
    system->offset.at[contact_system_index(system, contact)] = offset;
}

static inline void rows_add_offset(ContactSystem *system, size_t contact, Vec3 offset) {
    for (int row = 0; row < law_rows(system->law); row++)
        system->offset.at[contact_system_index(system, contact) + (size_t)row * LANES] +=
            vec3_component(offset, row);
}

static inline void rows_add_impulse(ContactSystem *system, size_t contact, Vec3 impulse) {
    for (int row = 0; row < law_rows(system->law); row++)
        system->impulse.at[contact_system_index(system, contact) + (size_t)row * LANES] +=
            vec3_component(impulse, row);
}

/* The velocity of a joint's row. */
static inline double rows_joint_velocity(const ContactSystem *system, size_t row) {
    return system->velocity[vector_index((size_t)system->joints.lane_of.at[row], law_rows(system->law))];
}

/* The energy that the resisting torques add. */
static inline void rows_tally_resisting_work(const ContactSystem *system, Tally *work) {
    for (size_t at = vector_index(system->resistances.blocks.first * LANES, 3);
         at < vector_index(system->resistances.blocks.end * LANES, 3); at++)
        if (system->impulse.at[at] != 0)
            tally_add(work, system->impulse.at[at] * (system->offset.at[at] + system->velocity[at]) / 2);
}
