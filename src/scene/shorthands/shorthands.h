/* A shorthand stands for keys that the scene could have itself. It is written out before the scene is read,
   so a run's own scene needs none of the files that it names. */
#pragma once

#include "formats/column_file.h"
#include "scene/fields.h"

/* Collective. */
bool write_out_shorthands(const SceneIo *io, Node *root);

/* Each takes any map, and leaves it alone unless it is its own. The last takes the whole scene. */
bool write_out_signal_file(const SceneIo *io, Node *map);
bool write_out_poses(const SceneIo *io, Node *map);
bool write_out_clump(const SceneIo *io, Node *map);
bool write_out_libraries(const SceneIo *io, Node *root);

/* Collective. Gives `read` the lines of the file that `path` names. */
typedef bool LineReader(void *context, Lines *lines, Error *error);
bool shorthand_read_file(const SceneIo *io, const Node *path, LineReader *read, void *context);
bool shorthand_read_columns(const SceneIo *io, const Node *path, ColumnFile *file);
