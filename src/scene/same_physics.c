/* Compares a scene with the one that a checkpoint was made with. Both are compared as resolved, so spelling,
   order of keys and defaults do not matter. */
#include "scene/fields.h"
#include "scene/journal.h"
#include "scene/scene_file.h"

/* A value in the two resolved scenes, either of which may lack it, and what the user wrote nearest to it. */
typedef struct Site {
    const char *path;
    const Node *before, *now, *written;
} Site;

static bool may_change(const char *path, const char *key) {
    static const char *const paths[] = {
        "time.end", "from",       "fluid.file",          JOURNAL_KEY,
        "output",   "checkpoint", "tiles.max_imbalance", "tiles.rebalance_every",
        NULL};
    static const char *const solver_physics[] = {"friction",       "bounds",         "stabilisation",
                                                 "recovery_share", "recovery_speed", NULL};
    /* Files are known by their hash, so that they can move. */
    static const char *const entry_keys[] = {"log", "file", "from", NULL};
    if (text_after(path, "bodies.") || text_after(path, "particles.") || text_after(path, "joints.") ||
        text_after(path, "assemblies."))
        return text_find(entry_keys, key) >= 0;
    return text_find(paths, path) >= 0 || (text_after(path, "solver.") && text_find(solver_physics, key) < 0);
}

static const char *describe(const SceneIo *io, const Node *node) {
    if (!node)
        return "absent";
    return node->kind == NODE_SCALAR ? node->text : text_format(io->arena, "%zu entries", node->count);
}

static bool compare(const SceneIo *io, Site site);

static bool compare_key(const SceneIo *io, Site site, const char *key) {
    const char *path = site.path[0] ? text_format(io->arena, "%s.%s", site.path, key) : key;
    const Node *written = node_child(site.written, key);
    return may_change(path, key) ||
           compare(io, (Site){path, node_child(site.before, key), node_child(site.now, key),
                              written ? written : site.written});
}

static bool compare_maps(const SceneIo *io, Site site) {
    for (const Node *child = site.now->first; child; child = child->next)
        if (!compare_key(io, site, child->key))
            return false;
    for (const Node *child = site.before->first; child; child = child->next)
        if (!node_child(site.now, child->key) && !compare_key(io, site, child->key))
            return false;
    return true;
}

static bool compare_lists(const SceneIo *io, Site site) {
    const Node *before = site.before->first,
               *written = site.written->kind == NODE_LIST ? site.written->first : NULL;
    for (const Node *now = site.now->first; now && before; now = now->next, before = before->next) {
        const char *label = node_label(site.before, before);
        const char *path = label ? text_format(io->arena, "%s.%s", site.path, label) : site.path;
        if (!compare(io, (Site){path, before, now, written ? written : site.written}))
            return false;
        written = written ? written->next : NULL;
    }
    return true;
}

static bool compare(const SceneIo *io, Site site) {
    bool may_grow = strcmp(site.path, "events") == 0;
    if (may_grow && !site.before)
        return true;
    if (site.before && site.now && site.before->kind == site.now->kind) {
        if (site.now->kind == NODE_MAP)
            return compare_maps(io, site);
        if (site.now->kind == NODE_LIST &&
            (site.now->count == site.before->count || (may_grow && site.now->count > site.before->count)))
            return compare_lists(io, site);
        if (site.now->kind == NODE_SCALAR && strcmp(site.now->text, site.before->text) == 0)
            return true;
    }
    if (site.now && site.now->key && strcmp(site.now->key, "hash") == 0)
        return refuse(
            io->error, site.written->place,
            "the physics has changed since the checkpoint: %s was %s and is now %s; to go on with the input "
            "as it was, resume from the run's own scene.yaml",
            site.path, describe(io, site.before), describe(io, site.now));
    return refuse(
        io->error, site.written->place,
        "the physics has changed since the checkpoint: %s was %s and is now %s; change it back to resume, "
        "start again with --force, or start a new run with 'from'",
        site.path, describe(io, site.before), describe(io, site.now));
}

static void inherit_hash(Scene *scene, InputFile *file, const Node *earlier_entry) {
    const Node *hash = node_child(earlier_entry, "hash");
    if (file->path.text && !file->hash && hash)
        file->hash = hash->text ? text_format(&scene->arena, "%s", hash->text) : NULL;
}

static void inherit_hashes(Scene *scene, const Node *earlier) {
    const Node *entry = node_item(node_child(earlier, "bodies"), 0);
    for (size_t i = 0; entry && i < scene->bodies.count; i++, entry = entry->next)
        inherit_hash(scene, &scene->bodies.at[i].from, entry);
    entry = node_item(node_child(earlier, "particles"), 0);
    for (size_t i = 0; entry && i < scene->particles.count; i++, entry = entry->next)
        inherit_hash(scene, &scene->particles.at[i].file, entry);
}

void scene_keep_stopping_rule(Scene *scene, const char *earlier) {
    Arena scratch = {0};
    const Node *before = document_parse(&scratch, earlier, strlen(earlier), (Place){0}, &(Error){0});
    if (!node_child(node_child(before, "solver"), "load_tolerance") &&
        !node_child(node_child(scene->root, "solver"), "load_tolerance"))
        scene->initial.solver.load_tolerance = 0;
    if (!node_child(node_child(before, "solver"), "sleep") &&
        !node_child(node_child(scene->root, "solver"), "sleep"))
        scene->initial.solver.sleep = false;
    arena_free(&scratch);
}

bool scene_check_same_physics(Scene *scene, const char *earlier, Error *error) {
    Place source = {"the checkpoint's scene", 1};
    Arena scratch = {0};
    const Node *before = document_parse(&scratch, earlier, strlen(earlier), source, error), *now = NULL;
    if (before) {
        inherit_hashes(scene, before);
        const char *text = scene_resolved_text(scene, &scratch);
        now = document_parse(&scratch, text, strlen(text), source, error);
    }
    bool same =
        now && compare(&(SceneIo){.arena = &scratch, .error = error}, (Site){"", before, now, scene->root});
    arena_free(&scratch);
    return same;
}
