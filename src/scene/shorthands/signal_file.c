/* {file, column} stands for a signal's table. */
#include "scene/shorthands/shorthands.h"

static bool read_names(const SceneIo *io, const Node *column, const char **names) {
    bool is_vector = column->kind == NODE_LIST && column->count == 3;
    const Node *name = is_vector ? column->first : column;
    for (int i = 0; i < (is_vector ? 3 : 1); i++, name = name->next) {
        if (name->kind != NODE_SCALAR || !name->text[0])
            return refuse_value(io, column, "the name of a column, or three for a vector");
        names[i] = name->text;
    }
    return true;
}

bool write_out_signal_file(const SceneIo *io, Node *map) {
    const Node *path = node_child(map, "file"), *column = node_child(map, "column"),
               *factor = node_child(map, "scale");
    if (!column)
        return true;
    if (!path)
        return refuse(io->error, column->key_place, "'column' has no meaning without 'file'; give one");
    const char *names[4] = {0};
    double scale = 1;
    ColumnFile file = {names, .needed = column->kind == NODE_LIST ? 3 : 1};
    bool read = read_names(io, column, names) && (!factor || number_type.read(io, factor, &scale)) &&
                shorthand_read_columns(io, path, &file);
    Node *table = node_new(io->arena, NODE_LIST);
    for (size_t first = 0; read && first < file.numbers.count; first += file.width) {
        for (size_t i = 1; i < file.width; i++)
            file.numbers.at[first + i] *= scale;
        node_append(table, NULL, node_of_numbers(io->arena, file.numbers.at + first, file.width));
    }
    array_free(&file.numbers);
    node_append(node_without(map, KEYS("file", "column", "scale")), "table", table);
    node_settle(table, path->place);
    return read;
}
