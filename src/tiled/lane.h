/* The numbers of one contact's lane. They are all found before any is stored, since a lean system rounds
 * them.
 */
#pragma once

#include <float.h>

#include "tiled/system_entries.h"

typedef struct Lane {
    size_t number;
    Vec3 axis[3];
    Levers *levers;
    Slides *slides;
    Vec3 offset, impulse;
    double friction, mobility, tangent_mobility, compliance, tangent_compliance;
} Lane;

static inline Vec3 rows_along(const Lane *lane, Vec3 vector) {
    return (Vec3){vec3_dot(lane->axis[0], vector), vec3_dot(lane->axis[1], vector),
                  vec3_dot(lane->axis[2], vector)};
}

static inline void lane_add_normal(Lane *lane, NormalRow row) {
    lane->offset.x += row.offset;
    lane->mobility += lane->compliance = row.compliance;
}

static inline void lane_add_tangents(Lane *lane, TangentRows rows) {
    lane->tangent_mobility += lane->tangent_compliance = rows.compliance;
    lane->offset.y += vec3_dot(lane->axis[1], rows.offset);
    lane->offset.z += vec3_dot(lane->axis[2], rows.offset);
}

static inline void note_extremes(LaneExtremes *seen, const Lane *lane) {
    *seen = (LaneExtremes){greater(lane->impulse.x * (lane->mobility - lane->compliance), seen->load),
                           lesser(lane->mobility, seen->least_mobility),
                           greater(lane->mobility, seen->most_mobility)};
}

/* Where lanes are stored. A loop's own copy stays in registers, which the system's members would not. */
typedef struct LaneArrays {
    bool is_lean, is_compliant;
    int rows;
    SingleBatch *single_batches;
    Batch *batches;
    Entries offsets, impulses, frictions, mobilities, tangent_mobilities, compliances, tangent_compliances;
} LaneArrays;

static inline LaneArrays lane_arrays_of(const ContactSystem *system) {
    return (LaneArrays){system->is_lean,
                        system->uses.compliance,
                        law_rows(system->law),
                        system->single.batches.at,
                        system->batches.at,
                        contact_system_offsets(system),
                        contact_system_impulses(system),
                        contact_system_frictions(system),
                        contact_system_mobilities(system, &system->mobility),
                        contact_system_mobilities(system, &system->tangent_mobility),
                        contact_system_mobilities(system, &system->compliance),
                        contact_system_mobilities(system, &system->tangent_compliance)};
}

static inline void store_in_batch(const LaneArrays *arrays, size_t number, Vec3 normal,
                                  const int32_t slots[2]) {
    size_t block = number / LANES, place = number % LANES;
    if (arrays->is_lean) {
        SingleBatch *batch = &arrays->single_batches[block];
        for (int side = 0; side < 2; side++)
            batch->slot[side][place] = SINGLE_SLOT_STRIDE * slots[side];
        for (int axis = 0; axis < 3; axis++)
            batch->normal[axis][place] = (float)vec3_component(normal, axis);
        /* The tangents turn over with its sign, which a zero does not have. */
        if (batch->normal[2][place] == 0 && normal.z < 0)
            batch->normal[2][place] = -FLT_MIN;
    } else {
        for (int side = 0; side < 2; side++)
            arrays->batches[block].slot[side][place] = slots[side];
        put_lane_vector(arrays->batches[block].normal, number, normal);
    }
}

static inline void store_lane(const LaneArrays *arrays, const Lane *lane, const int32_t slots[2]) {
    size_t number = lane->number, at = vector_index(number, arrays->rows);
    store_in_batch(arrays, number, lane->axis[0], slots);
    entries_set_rows(arrays->offsets, at, arrays->rows, lane->offset);
    entries_set_rows(arrays->impulses, at, arrays->rows, lane->impulse);
    entries_set(arrays->frictions, number, lane->friction);
    entries_set(arrays->mobilities, number, lane->mobility);
    entries_set(arrays->tangent_mobilities, number, lane->tangent_mobility);
    if (!arrays->is_compliant)
        return;
    entries_set(arrays->compliances, number, lane->compliance);
    entries_set(arrays->tangent_compliances, number, lane->tangent_compliance);
}
