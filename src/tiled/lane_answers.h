/* What the table of contacts needs of a solve, found for whole blocks at once. Each contact then takes its
 * lane's. */
#pragma once

#include "tiled/system_entries.h"

typedef struct LaneImpulse {
    Vec3 on_host;  /* in the world frame, and less any pull */
    double normal; /* its row */
} LaneImpulse;

/* Both write for each lane of the blocks, from the first. */
void lanes_find_impulses(const ContactSystem *system, Span blocks, LaneImpulse *impulses);

/* By how much the solve has changed the rates along the normals. */
void lanes_find_rate_changes(const ContactSystem *system, Span blocks, double *changes);

/* From a contact's rows. */
static inline Vec3 impulse_of_rows(Vec3 normal, Vec3 rows) {
    Vec3 first, second;
    vec3_tangents(normal, &first, &second);
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(rows.x, normal), rows.y, first), rows.z, second);
}
