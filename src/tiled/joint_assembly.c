/* Gives the mechanisms their slots and their lanes. */
#include "tiled/assembly.h"

void assemble_joint_blocks(ContactSystem *system, JointTable *table) {
    JointSystem *joints = &system->joints;
    joints->rows.at = table->rows.at;
    joints->rows.count = table->rows.count;
    joints->mechanisms = table->mechanisms.at;
    joints->tile_start = table->tile_start.at;
    array_resize(&joints->lane_of, table->rows.count);
    array_resize(&joints->blocks, table->mechanisms.count);
    for (size_t b = 0; b < joints->blocks.count; b++) {
        MechanismRows own = table->mechanisms.at[b];
        joints->blocks.at[b] = (JointBlock){own.mechanism->shape.rows, .first_row = own.first_row};
    }
}

void assemble_joint_slots(ContactSystem *system, size_t tile) {
    JointSystem *joints = &system->joints;
    FOR_MECHANISMS (block, joints, tile) {
        const Mechanism *mechanism = joints->mechanisms[block - joints->blocks.at].mechanism;
        block->first_slot = system->origins.count;
        block->end_slot = block->first_slot + mechanism->bodies.count;
        for (const int32_t *entry = mechanism->bodies.at;
             entry < mechanism->bodies.at + mechanism->bodies.count; entry++) {
            joints->slot_of[*entry] = (int32_t)system->origins.count;
            *array_push(&system->origins) = (SlotOrigin){.body = joints->machinery->named[*entry].index,
                                                         .tile = (int32_t)tile,
                                                         .role = COPY_OF_JOINTS};
        }
    }
}

void assemble_joint_shift(ContactSystem *system, size_t tile, size_t slots) {
    JointSystem *joints = &system->joints;
    FOR_MECHANISMS (block, joints, tile) {
        const Mechanism *mechanism = joints->mechanisms[block - joints->blocks.at].mechanism;
        *block = (JointBlock){block->rows, .first_row = block->first_row,
                              .first_slot = block->first_slot + slots, .end_slot = block->end_slot + slots};
        for (size_t i = 0; i < mechanism->bodies.count; i++)
            joints->slot_of[mechanism->bodies.at[i]] = (int32_t)(block->first_slot + i);
    }
}

static void put_row(ContactSystem *system, const JointRow *row, size_t lane) {
    JointSystem *joints = &system->joints;
    size_t bound = lane - joints->lanes.first * LANES, index = vector_index(lane, law_rows(system->law));
    double mobility = row->compliance;
    joints->lane_of.at[row - joints->rows.at] = (int32_t)lane;
    for (int side = 0; side < 2; side++)
        if (row->entry[side] != WORLD)
            mobility += lever_coupling(row->lever[side], row->lever[side]) /
                        machinery_body(joints->machinery, row->entry[side])->mass;
    system->mobility.at[lane] = system->tangent_mobility.at[lane] = mobility > 0 ? mobility : 1;
    system->offset.at[index] = row->free_rate - row->wanted;
    system->impulse.at[index] = row->impulse;
    joints->low.at[bound] = row->low;
    joints->high.at[bound] = row->high;
    joints->compliance.at[bound] = row->compliance;
}

void assemble_joint_lanes(ContactSystem *system) {
    JointSystem *joints = &system->joints;
    joints->lanes = (Span){system->blocks, system->blocks};
    for (size_t b = 0; b < joints->blocks.count; b++) {
        Span span = {joints->lanes.end, joints->lanes.end + (joints->blocks.at[b].rows + LANES - 1) / LANES};
        joints->blocks.at[b].first_lane = span.first * LANES;
        joints->lanes.end = span.end;
        *array_push(&system->spans) = span;
    }
    assemble_spare_blocks(system, joints->lanes.end);
    Doubles *bounds[] = {&joints->low, &joints->high, &joints->compliance};
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        array_reset_zeroed(bounds[i], (joints->lanes.end - joints->lanes.first) * LANES);
    for (size_t b = 0; b < joints->blocks.count; b++) {
        const JointBlock *block = &joints->blocks.at[b];
        for (size_t i = 0; i < block->rows; i++)
            put_row(system, &joints->rows.at[block->first_row + i], block->first_lane + i);
    }
}
