#include "scene/shorthands/shorthands.h"

bool shorthand_read_file(const SceneIo *io, const Node *path, LineReader *read, void *context) {
    Word name = {0};
    if (!path_type.read(io, path, &name))
        return false;
    WholeFile whole = whole_file_read(io->comm, name.text);
    Error found = {0};
    if (whole.problem) {
        (void)refuse(io->error, name.place, "cannot read %s: %s; paths are relative to the scene file",
                     name.text, whole_file_problem(&whole));
    } else {
        Lines lines = lines_of_bytes(whole.bytes, whole.length, name.text);
        read(context, &lines, &found);
        lines_close(&lines, &found);
    }
    free(whole.bytes);
    return !whole.problem && (found.status == TALUS_OK || refuse(io->error, name.place, "%s", found.message));
}

static bool read_columns(void *file, Lines *lines, Error *error) {
    return column_file_read(file, lines, error);
}

bool shorthand_read_columns(const SceneIo *io, const Node *path, ColumnFile *file) {
    return shorthand_read_file(io, path, read_columns, file);
}

static bool write_out_within(const SceneIo *io, Node *node) {
    if (node->kind == NODE_MAP &&
        !(write_out_signal_file(io, node) && write_out_poses(io, node) && write_out_clump(io, node)))
        return false;
    for (Node *child = node->first; child; child = child->next)
        if (!write_out_within(io, child))
            return false;
    return true;
}

/* A material may have any name, and no shorthand. */
bool write_out_shorthands(const SceneIo *io, Node *root) {
    for (Node *section = root->kind == NODE_MAP ? root->first : NULL; section; section = section->next)
        if (strcmp(section->key, "materials") != 0 && !write_out_within(io, section))
            return false;
    return write_out_libraries(io, root);
}

static bool refuse_late(const SceneIo *io, const Node *node, void *value) {
    (void)value;
    return refuse(io->error, node->place,
                  "'%s' is taken only where a scene itself gives it; write out what it stands for",
                  node->key);
}

static Node *show_nothing(const SceneIo *io, const void *value) {
    (void)io;
    (void)value;
    return NULL;
}

const ValueType shorthand_text_type = {refuse_late, show_nothing, {.kind = FORM_TEXT}},
                shorthand_type = {refuse_late, show_nothing, {.kind = FORM_ANY}};
