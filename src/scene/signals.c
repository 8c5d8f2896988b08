/* The keys of quantities that change with time: a constant, {sine: ...} or {table: ...}. */
#include "scene/fields.h"

/* Which component of a vector is being read, where a number may be given as a list of three. */
enum { SCALAR = -1 };

static bool read_component(const SceneIo *io, const Node *node, int axis, double *value) {
    Vec3 vector = {0};
    if (axis == SCALAR)
        return number_type.read(io, node, value);
    bool valid = vector_type.read(io, node, &vector);
    *value = vec3_component(vector, axis);
    return valid;
}

/* read_sine reads it, once the axis is known. */
static const ValueType level_type = {read_nothing, show_number, {EITHER(&number_type, &vector_type)}};

static const Field sine_fields[] = {
    FIELD(Signal, amplitude, level_type, REQUIRED, "A number, or a vector where the signal is one."),
    FIELD(Signal, frequency, positive_type, REQUIRED, "Cycles in a unit of time."),
    FIELD(Signal, phase, number_type, PRESET(0), "In radians."),
    FIELD(Signal, offset, level_type, "0", "The mean value."), END_OF_FIELDS};

static const Field varying_fields[] = {
    {"sine", ONLY_FORM(MAP_OF("sine", sine_fields)), 0, OPTIONAL,
     "offset + amplitude * sin(2 pi frequency time + phase)."},
    {"table", ONLY_FORM(LIST_OF(ONLY_FORM(LIST_OF(&level_type)))), 0, OPTIONAL,
     "Rows [time, value], in order of time. It is linear between them, and level beyond them."},
    {"file", &shorthand_text_type, 0, OPTIONAL,
     "A CSV file with that table, whose first column is the time."},
    {"column", &shorthand_type, 0, OPTIONAL,
     "The name of the file's column with the values, or three names for a vector."},
    {"scale", &shorthand_type, 0, PRESET(1), "A factor for those values."},
    END_OF_FIELDS};

static const ValueType varying_type = {.form = {MAP_OF("signal", varying_fields)}};

static bool read_sine(const SceneIo *io, const Node *node, int axis, Signal *signal) {
    const Node *offset = node_child(node, "offset");
    return fields_read(io, node, sine_fields, signal) &&
           read_component(io, node_child(node, "amplitude"), axis, &signal->amplitude) &&
           (!offset || read_component(io, offset, axis, &signal->offset));
}

static bool read_knot(const SceneIo *io, const Node *row, int axis, Knot *knot) {
    double flat[4] = {0};
    if (axis != SCALAR && row->count == 4) {
        bool valid = read_numbers(io, row, flat, 4);
        *knot = (Knot){flat[0], flat[1 + axis]};
        return valid;
    }
    if (row->kind != NODE_LIST || row->count != 2)
        return refuse_value(io, row, "a list of rows [time, value]");
    return number_type.read(io, row->first, &knot->time) && read_component(io, row->last, axis, &knot->value);
}

static bool read_table(const SceneIo *io, const Node *node, int axis, Signal *signal) {
    if (node->kind != NODE_LIST || node->count == 0)
        return refuse_value(io, node, "a list of rows [time, value]");
    Knot *knot = signal->table.at = arena_zeroed(io->arena, signal->table.count = node->count, sizeof(Knot));
    for (const Node *row = node->first; row; row = row->next, knot++) {
        if (!read_knot(io, row, axis, knot))
            return false;
        if (row != node->first && knot->time < knot[-1].time)
            return refuse(io->error, row->place,
                          "this row's time is before the last one's; put the rows in order");
    }
    return true;
}

static bool read_any(const SceneIo *io, const Node *node, int axis, Signal *signal) {
    if (node->kind != NODE_MAP)
        return read_component(io, node, axis, &signal->offset);
    if (!fields_check_keys(io, node, varying_fields))
        return false;
    if (node_child(node, "file") && node_child(node, "column"))
        return shorthand_type.read(io, node_child(node, "file"), NULL);
    if (node->count != 1 || !(node_child(node, "sine") || node_child(node, "table")))
        return refuse(io->error, node->place,
                      "give exactly one of sine and table, or else a file and a column");
    return (node_child(node, "sine") ? read_sine : read_table)(io, node->first, axis, signal);
}

static bool read_signal(const SceneIo *io, const Node *node, void *value) {
    return read_any(io, node, SCALAR, *(Signal **)value = arena_zeroed(io->arena, 1, sizeof(Signal)));
}

/* Either each component is a signal, or one signal has vectors for its values. */
static bool read_signals(const SceneIo *io, const Node *node, void *value) {
    Signal *signals = *(Signal **)value = arena_zeroed(io->arena, 3, sizeof(Signal));
    const Node *item = node->kind == NODE_LIST && node->count == 3 ? node->first : NULL;
    for (int axis = 0; axis < 3; axis++, item = item ? item->next : NULL)
        if (!read_any(io, item ? item : node, item ? SCALAR : axis, &signals[axis]))
            return false;
    return true;
}

static Node *show_one(const SceneIo *io, const Signal *signal) {
    if (signal->table.count == 0 && signal->frequency == 0)
        return node_of_number(io->arena, signal->offset);
    Node *map = node_new(io->arena, NODE_MAP), *rows = node_new(io->arena, NODE_LIST);
    for (size_t i = 0; i < signal->table.count; i++)
        node_append(
            rows, NULL,
            node_of_numbers(io->arena, (double[]){signal->table.at[i].time, signal->table.at[i].value}, 2));
    node_append(map, rows->count ? "table" : "sine",
                rows->count ? rows : fields_show(io, sine_fields, signal));
    return map;
}

static Node *show_signal(const SceneIo *io, const void *value) {
    const Signal *signal = *(const Signal *const *)value;
    return signal ? show_one(io, signal) : NULL;
}

static Node *show_signals(const SceneIo *io, const void *value) {
    const Signal *signals = *(const Signal *const *)value;
    Node *list = signals ? node_new(io->arena, NODE_LIST) : NULL;
    for (int axis = 0; list && axis < 3; axis++)
        node_append(list, NULL, show_one(io, &signals[axis]));
    return list;
}

const ValueType signal_type = {read_signal, show_signal, {EITHER(&number_type, &varying_type)}},
                signals_type = {read_signals,
                                show_signals,
                                {EITHER(ONLY_FORM(TUPLE_OF(3, &signal_type)), &varying_type)}};
