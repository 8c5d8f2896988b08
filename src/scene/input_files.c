/* Reads the files that a scene names, or the copies that a run has of them. */
#include "scene/fields.h"
#include "scene/scene_file.h"

/* How many folders, and the name, two paths have in common at their ends. */
static size_t common_end(const char *path, const char *other) {
    size_t parts = 0;
    for (size_t i = strlen(path), k = strlen(other); i > 0 && k > 0 && path[--i] == other[--k];)
        parts += path[i] == '/';
    return parts;
}

typedef struct Match {
    const char *hash;
    size_t parts;
} Match;

static void match_file(const Node *node, const char *path, Match *best) {
    const Node *file = node_child(node, "file"), *hash = node_child(node, "hash");
    if (file && hash && file->text && hash->text && common_end(file->text, path) > best->parts)
        *best = (Match){hash->text, common_end(file->text, path)};
    for (const Node *child = node->first; child; child = child->next)
        match_file(child, path, best);
}

/* The hash that the last job found for this file, which may have moved with the scene since; or null. */
static const char *earlier_hash(const SceneIo *io, const char *folder, const char *path) {
    Arena arena = {0};
    Match best = {0};
    const Node *earlier = scene_document_read(&arena, &arena, io->comm,
                                              text_format(&arena, "%s/" RESOLVED_SCENE, folder), &(Error){0});
    if (earlier)
        match_file(earlier, path, &best);
    const char *hash = best.hash ? text_format(io->arena, "%s", best.hash) : NULL;
    arena_free(&arena);
    return hash;
}

static bool take_copy(const SceneIo *io, const char *folder, const char *path, const char *hash,
                      WholeFile *whole) {
    WholeFile copy = input_copy_read(io->comm, folder, path, hash);
    free(copy.problem ? copy.bytes : whole->bytes);
    if (!copy.problem)
        *whole = copy;
    return !copy.problem;
}

/* A run's copy stands in for a file that is gone and, on resume, for one that has another hash now. */
static WholeFile read_file_or_copy(const SceneIo *io, const char *path, const char *hash) {
    const char *resumed = io->copies ? io->copies->resumed_folder : NULL;
    WholeFile whole = whole_file_read(io->comm, path);
    if (whole.problem && resumed && !hash)
        hash = earlier_hash(io, resumed, path);
    if (hash && !(resumed && take_copy(io, resumed, path, hash, &whole)) && whole.problem)
        take_copy(io, io->scene->folder, path, hash, &whole);
    if (hash && whole.problem && io->scene->from.path.text)
        take_copy(io, io->scene->from.path.text, path, hash, &whole);
    return whole;
}

bool input_read(const SceneIo *io, Word path, const char **hash, WholeFile *whole) {
    *whole = read_file_or_copy(io, path.text, *hash);
    if (whole->problem)
        return refuse(io->error, path.place, "cannot read %s: %s; paths are relative to the scene file",
                      path.text, whole_file_problem(whole));
    const char *found = input_hash(io->arena, whole);
    if (*hash && strcmp(*hash, found) != 0)
        return refuse(io->error, path.place,
                      "%s has changed: its hash is %s, not %s; restore it, or remove 'hash'", path.text,
                      found, *hash);
    *hash = found;
    if (io->copies && io->comm->rank == 0)
        input_copies_add(io->copies, path.text, whole);
    return true;
}
