#include "tiled/lane_answers.h"

#include "base/wide.h"

#define FOR_BLOCK(lane) LANES_APART for (size_t lane = 0; (lane) < LANES; (lane)++)

static inline void read_row(double row[LANES], Entries entries, size_t first) {
    if (entries.are_single)
        FOR_BLOCK (lane)
            row[lane] = entries.unit * ((const float *)entries.at)[first + lane];
    else
        memcpy(row, (const double *)entries.at + first, LANES * sizeof *row);
}

static inline void read_pulls(double row[LANES], const ContactSystem *system, size_t first) {
    if (system->uses.pull)
        memcpy(row, system->pull.at + first, LANES * sizeof *row);
}

static inline Entries normals_of(const ContactSystem *system, size_t block) {
    return contact_system_entries(system,
                                  system->is_lean ? (const void *)system->single.batches.at[block].normal
                                                  : system->batches.at[block].normal,
                                  OF_RATIO);
}

static inline void find_impulse(LaneImpulse *impulse, Vec3 normal, Vec3 rows, double pull) {
    Vec3 on_host = impulse_of_rows(normal, (Vec3){rows.x - pull, rows.y, rows.z});
    impulse->on_host.x = on_host.x;
    impulse->on_host.y = on_host.y;
    impulse->on_host.z = on_host.z;
    impulse->normal = rows.x;
}

WIDE void lanes_find_impulses(const ContactSystem *system, Span blocks, LaneImpulse *impulses) {
    int count = law_rows(system->law);
    double normal[3][LANES], rows[3][LANES] = {0}, pull[LANES] = {0};
    for (size_t block = blocks.first; block < blocks.end; block++, impulses += LANES) {
        size_t first = vector_index(block * LANES, count);
        for (size_t axis = 0; axis < 3; axis++)
            read_row(normal[axis], normals_of(system, block), axis * LANES);
        for (size_t row = 0; row < (size_t)count; row++)
            read_row(rows[row], contact_system_impulses(system), first + row * LANES);
        read_pulls(pull, system, first);
        FOR_BLOCK (i)
            find_impulse(&impulses[i], (Vec3){normal[0][i], normal[1][i], normal[2][i]},
                         (Vec3){rows[0][i], rows[1][i], rows[2][i]}, pull[i]);
    }
}

WIDE void lanes_find_rate_changes(const ContactSystem *system, Span blocks, double *changes) {
    double velocity[LANES], offset[LANES], impulse[LANES] = {0}, compliance[LANES] = {0}, pull[LANES] = {0};
    for (size_t block = blocks.first; block < blocks.end; block++, changes += LANES) {
        size_t first = vector_index(block * LANES, law_rows(system->law));
        read_row(velocity, contact_system_velocities(system), first);
        read_row(offset, contact_system_offsets(system), first);
        if (system->uses.compliance) {
            read_row(compliance, contact_system_mobilities(system, &system->compliance), block * LANES);
            read_row(impulse, contact_system_impulses(system), first);
            read_pulls(pull, system, first);
        }
        FOR_BLOCK (i)
            changes[i] = velocity[i] - offset[i] - compliance[i] * (impulse[i] - pull[i]);
    }
}
