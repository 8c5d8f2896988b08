/* A drive's `poses` stand for its body's pose at time 0, and for the velocities that lead from each to the
 * next. */
#include "base/angle.h"
#include "scene/shorthands/shorthands.h"

enum { PLACED_WIDTH = 4, TURNED_WIDTH = 8 };

static bool read_rows(const SceneIo *io, const Node *rows, ColumnFile *poses) {
    poses->width = rows->count > 0 && rows->first->count == TURNED_WIDTH ? TURNED_WIDTH : PLACED_WIDTH;
    array_reset_zeroed(&poses->numbers, rows->count * poses->width);
    double *numbers = poses->numbers.at;
    for (const Node *row = rows->first; row; row = row->next, numbers += poses->width)
        if (!read_numbers(io, row, numbers, poses->width))
            return false;
    return rows->count > 0 ||
           refuse_value(io, rows, "a file, or rows [time, x, y, z] with or without qw, qx, qy and qz");
}

static Pose pose_in(const ColumnFile *poses, const double *row) {
    return (Pose){{row[1], row[2], row[3]},
                  poses->width == TURNED_WIDTH ? quat_normalised((Quat){row[4], row[5], row[6], row[7]})
                                               : QUAT_IDENTITY};
}

static bool check_rows(const SceneIo *io, const Node *node, const ColumnFile *poses) {
    if (poses->width != PLACED_WIDTH && poses->width != TURNED_WIDTH)
        return refuse(io->error, node->place, "an orientation needs all of the columns qw, qx, qy and qz");
    for (const double *row = poses->numbers.at; row < poses->numbers.at + poses->numbers.count;
         row += poses->width) {
        if (row > poses->numbers.at && !(row[0] > *(row - poses->width)))
            return refuse(io->error, node->place,
                          "the pose at time %g is no later than the one before; a body cannot jump", row[0]);
        if (!isnormal(quat_length(pose_in(poses, row).orientation)))
            return refuse(io->error, node->place,
                          "the pose at time %g has no rotation; 1, 0, 0, 0 leaves a body unturned", row[0]);
    }
    return true;
}

static void append_knot(Arena *arena, Node *table, double time, Vec3 value) {
    node_append(table, NULL, node_of_numbers(arena, (double[]){time, value.x, value.y, value.z}, 4));
}

/* Each velocity is level between two poses, and 0 beyond them all. Returns the pose at time 0. */
static Pose write_velocities(Arena *arena, const ColumnFile *poses, Node *tables[2]) {
    const double *row = poses->numbers.at, *last = row + poses->numbers.count - poses->width;
    Pose start = pose_in(poses, last[0] <= 0 ? last : row);
    for (int i = 0; i < 2; i++)
        append_knot(arena, tables[i], row[0], vec3_all(0));
    for (; row < last; row += poses->width) {
        Pose from = pose_in(poses, row), to = pose_in(poses, row + poses->width);
        double until = row[poses->width], rate = 1 / (until - row[0]);
        Vec3 velocities[] = {
            vec3_scale(rate, vec3_sub(to.position, from.position)),
            vec3_scale(rate, turn_of_quat(quat_multiply(to.orientation, quat_inverse(from.orientation))))};
        for (int i = 0; i < 4; i++)
            append_knot(arena, tables[i / 2], i % 2 ? until : row[0], velocities[i / 2]);
        if (row[0] < 0 && until > 0)
            start =
                (Pose){vec3_add_scaled(from.position, -row[0], velocities[0]),
                       quat_multiply(quat_from_turn(vec3_scale(-row[0], velocities[1])), from.orientation)};
        else if (row[0] == 0)
            start = from;
    }
    for (int i = 0; i < 2; i++)
        append_knot(arena, tables[i], last[0], vec3_all(0));
    return start;
}

static void write_drive(Arena *arena, Node *body, Node *drive, const ColumnFile *poses) {
    Node *tables[] = {node_new(arena, NODE_LIST), node_new(arena, NODE_LIST)};
    Pose start = write_velocities(arena, poses, tables);
    for (int i = 0; i < (poses->width == TURNED_WIDTH ? 2 : 1); i++) {
        node_append(drive, i == 0 ? "velocity" : "angular_velocity", node_new(arena, NODE_MAP));
        node_append(drive->last, "table", tables[i]);
    }
    node_append(body, "position", vector_type.show(&(SceneIo){.arena = arena}, &start.position));
    if (poses->width == TURNED_WIDTH)
        node_append(body, "orientation",
                    orientation_type.show(&(SceneIo){.arena = arena}, &start.orientation));
}

bool write_out_poses(const SceneIo *io, Node *map) {
    Node *drive = node_child(map, "drive");
    const Node *given = node_child(drive, "poses");
    if (!given)
        return true;
    ColumnFile poses = {KEYS("x", "y", "z", "qw", "qx", "qy", "qz"), .needed = 3};
    bool read = (given->kind == NODE_LIST ? read_rows(io, given, &poses)
                                          : shorthand_read_columns(io, given, &poses)) &&
                check_rows(io, given, &poses);
    bool turns = poses.width == TURNED_WIDTH;
    read = read && check_absent(io, map, KEYS("position", turns ? "orientation" : NULL), "beside 'poses'") &&
           check_absent(io, drive, KEYS("velocity", turns ? "angular_velocity" : NULL), "beside 'poses'");
    if (read) {
        write_drive(io->arena, map, node_without(drive, KEYS("poses")), &poses);
        node_settle(map, given->place);
    }
    array_free(&poses.numbers);
    return read;
}
