#include "dynamics/joints.h"

#include "base/text.h"
#include "parallel/joint_states.h"

enum { NAMES_IN_WARNING = 12 };

static int compare_mechanisms(const void *a, const void *b) {
    return COMPARE(((const MechanismRows *)a)->mechanism, ((const MechanismRows *)b)->mechanism);
}

static void list_own_mechanisms(JointTable *joints, const Domain *domain, const Step *step) {
    joints->mechanisms.count = 0;
    array_reset_zeroed(&joints->tile_start, domain->tiles.count + 1);
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        for (int32_t i = tile->first;
             i < tile->end && scene_entry_is_named(step->scene, domain->bodies.at[i].entry); i++) {
            int32_t entry = domain->bodies.at[i].entry, number = step->controls->types[entry].mechanism;
            if (number != NO_MECHANISM && step->controls->mechanisms.at[number].lead == entry)
                *array_push(&joints->mechanisms) =
                    (MechanismRows){.mechanism = &step->controls->mechanisms.at[number]};
        }
        size_t first = joints->tile_start.at[t],
               end = joints->tile_start.at[t + 1] = joints->mechanisms.count;
        if (end > first + 1)
            qsort(joints->mechanisms.at + first, end - first, sizeof(MechanismRows), compare_mechanisms);
    }
}

static void look_ahead(const Machinery *machinery, const JointTable *joints, size_t block) {
    if (prefetch_mechanism_lists(joints->mechanisms.at + block, joints->mechanisms.count - block))
        mechanism_prefetch(machinery, joints->mechanisms.at[block + 1].mechanism);
}

void write_joint_rows(JointTable *joints, Machinery *machinery, const Domain *domain, const Step *step) {
    list_own_mechanisms(joints, domain, step);
    joints->rows.count = 0;
    for (size_t b = 0; b < joints->mechanisms.count; b++) {
        look_ahead(machinery, joints, b);
        MechanismRows *block = &joints->mechanisms.at[b];
        block->first_row = joints->rows.count;
        array_resize(&joints->rows, block->first_row + block->mechanism->shape.rows);
        mechanism_write_rows(machinery, block->mechanism, joints->rows.at + block->first_row);
    }
    for (size_t i = 0; i < joints->rows.count && !step->controls->solver.warm_start; i++)
        joints->rows.at[i].impulse = clamp(0, joints->rows.at[i].low, joints->rows.at[i].high);
}

void record_joints(Machinery *machinery, const JointTable *joints, const Motion *motions) {
    for (size_t b = 0; b < joints->mechanisms.count; b++) {
        look_ahead(machinery, joints, b);
        mechanism_record(machinery, joints->mechanisms.at[b].mechanism,
                         joints->rows.at + joints->mechanisms.at[b].first_row, motions);
    }
}

/* Every rank has moved them, but only one has closed their joints. */
static void share_global_poses(const Machinery *machinery, Domain *domain, const JointTable *joints) {
    Indices joined = joined_global_bodies(domain, machinery->scene);
    if (joined.count == 0)
        return;
    Pose *poses = memory_zeroed(joined.count, sizeof(Pose));
    for (const MechanismRows *own = joints->mechanisms.at;
         own < joints->mechanisms.at + joints->mechanisms.count; own++) {
        for (size_t i = 0; i < own->mechanism->bodies.count; i++) {
            int32_t index = machinery->named[own->mechanism->bodies.at[i]].index;
            if ((size_t)index < domain->global_end)
                poses[count_before(&index, joined.at, joined.count, sizeof index, compare_numbers)] =
                    body_pose(&domain->bodies.at[index]);
        }
    }
    comm_merge(domain->comm, poses, joined.count * sizeof(Pose));
    for (size_t i = 0; i < joined.count; i++) {
        domain->bodies.at[joined.at[i]].position = poses[i].position;
        domain->bodies.at[joined.at[i]].orientation = poses[i].orientation;
    }
    free_all(poses, joined.at);
}

void close_joints(Machinery *machinery, Domain *domain, const JointTable *joints) {
    for (size_t b = 0; b < joints->mechanisms.count; b++) {
        const Mechanism *mechanism = joints->mechanisms.at[b].mechanism;
        look_ahead(machinery, joints, b);
        mechanism_close_joints(machinery, mechanism, joints->rows.at + joints->mechanisms.at[b].first_row);
        Body *lead = machinery_body(machinery, mechanism->lead);
        TileKey tile = tile_at(lead->position, domain->tile_size);
        for (size_t i = 0; i < mechanism->bodies.count; i++)
            if (!tile_is_global(machinery_body(machinery, mechanism->bodies.at[i])->tile))
                machinery_body(machinery, mechanism->bodies.at[i])->tile = tile;
    }
    share_global_poses(machinery, domain, joints);
}

Conflicts take_new_conflicts(Machinery *machinery, const JointTable *joints) {
    Conflicts conflicts = {0};
    for (size_t b = 0; b < joints->mechanisms.count; b++) {
        const Mechanism *mechanism = joints->mechanisms.at[b].mechanism;
        for (size_t i = 0; i < mechanism->joints.count; i++) {
            JointState *state = &machinery->joints[mechanism->joints.at[i]];
            if (state->conflict != CONFLICT_NEW)
                continue;
            state->conflict = CONFLICT_REPORTED;
            *array_push(&conflicts) = mechanism->joints.at[i];
        }
    }
    return conflicts;
}

void warn_of_conflicts(const Conflicts *own, Communicator *comm, const Step *step) {
    const JointEntry *joints = step->scene->joints.at;
    size_t count = own->count;
    int64_t *all = comm_gather(comm, own->at, &count, sizeof(int64_t));
    qsort(all, count, sizeof *all, compare_ids);
    Arena arena = {0};
    const char *names = "";
    for (size_t i = 0; i < count && i < NAMES_IN_WARNING; i++)
        names = text_format(&arena, "%s%s'%s'", names, i > 0 ? ", " : "", joints[all[i]].name.text);
    if (count > 0)
        fprintf(stderr,
                "%s:%ld: warning: at time %g the joint%s %s%s contradict%s; one motor, limit or joint gives "
                "way. Give the motors a max_force, or remove a joint\n",
                joints[all[0]].name.place.source, joints[all[0]].name.place.line, step->time,
                count > 1 ? "s" : "", names, count > NAMES_IN_WARNING ? " and more" : "",
                count > 1 ? " each other or a drive" : "s a drive or a locked axis");
    arena_free(&arena);
    free(all);
}
