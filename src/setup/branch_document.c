/* The scene of a branch: that of the earlier run as its events left it, under the branch's own keys. */
#include "scene/fields.h"
#include "scene/scene_file.h"
#include "setup/branch.h"
#include "setup/earlier_run.h"

static void remove_key(Node *map, const char *key) {
    if (map)
        node_without(map, KEYS(key));
}

static void keep_keys(Node *map, const char *const *keys) {
    for (Node *child = map ? map->first : NULL, *next; child; child = next) {
        next = child->next;
        if (text_find(keys, child->key) < 0)
            node_remove(map, child);
    }
}

static bool has_key_within(const Node *node, const char *key) {
    for (const Node *child = node ? node->first : NULL; child; child = child->next)
        if ((node->kind == NODE_MAP && strcmp(child->key, key) == 0) || has_key_within(child, key))
            return true;
    return false;
}

static bool has_law(const Node *scene, const char *key) {
    return has_key_within(node_child(scene, "materials"), key) ||
           has_key_within(node_child(scene, "pairs"), key);
}

static bool is_poured(const Node *entry) {
    return node_child(entry, "rate") || node_child(entry, "mass_rate");
}

/* Leaves a pour with what it has still to do, or without a rate if that is nothing. */
static void advance_pour(Arena *arena, Node *entry, double time, double poured, double mass_poured) {
    const Node *start = node_child(entry, "start"), *stop = node_child(entry, "stop"),
               *count = node_child(entry, "count"), *mass = node_child(entry, "mass"),
               *share = node_child(entry, "share");
    double mass_left = node_number(mass) - mass_poured / (share ? node_number(share) : 1);
    if ((stop && node_number(stop) <= time) || (count && node_number(count) <= poured) || mass_left <= 0) {
        node_without(entry, KEYS("rate", "mass_rate", "start", "stop", "count", "mass", "share"));
        return;
    }
    if (mass)
        node_put(entry, "mass", node_of_number(arena, mass_left));
    if (start)
        node_put(entry, "start", node_of_number(arena, greater(node_number(start) - time, 0)));
    if (stop)
        node_put(entry, "stop", node_of_number(arena, node_number(stop) - time));
    if (count)
        node_put(entry, "count", node_of_number(arena, node_number(count) - poured));
}

/* Drops what belongs to the earlier run's course, and not to its state. */
static void start_anew(Arena *arena, Node *scene, const Checkpoint *checkpoint, const Ledger *ledger) {
    node_without(scene, KEYS("output", "checkpoint"));
    remove_key(node_child(scene, "time"), "end");
    /* The other defaults of the solver depend on the step. */
    keep_keys(node_child(scene, "solver"), KEYS("friction", "stabilisation"));
    for (Node *body = (Node *)node_item(node_child(scene, "bodies"), 0); body; body = body->next)
        node_without(body, KEYS("from", "hash"));
    size_t index = 0;
    for (Node *entry = (Node *)node_item(node_child(scene, "particles"), 0); entry;
         entry = entry->next, index++)
        if (is_poured(entry))
            advance_pour(arena, entry, checkpoint->header.time, ledger->poured[index],
                         node_child(entry, "mass_rate") && index < ledger->shape.kept ? ledger->kept[index]
                                                                                      : 0);
    const double *edges = ledger->cell->length;
    if (node_child(scene, "domain") && edges[0] > 0)
        node_put(node_child(scene, "domain"), "unstrained", node_of_numbers(arena, edges, 3));
}

static Node *namesake(const Node *list, const Node *item) {
    const Node *name = node_child(item, "name");
    for (Node *other = list->first; name && name->text && other; other = other->next)
        if (node_child(other, "name") && strcmp(node_child(other, "name")->text, name->text) == 0)
            return other;
    return NULL;
}

/* Entries are matched by key or by name, down to `depth`. Below that, a value replaces the earlier one. */
static void overlay(Arena *arena, Node *earlier, const Node *own, int depth) {
    earlier->place = own->place;
    for (const Node *child = own->first; child; child = child->next) {
        Node *match = own->kind == NODE_MAP ? node_child(earlier, child->key) : namesake(earlier, child);
        bool has_parts = match && match->kind == child->kind &&
                         (child->kind == NODE_MAP || (depth == 2 && child->kind == NODE_LIST &&
                                                      match->first && match->first->kind == NODE_MAP));
        bool has_entries = depth == 2 && (child->kind == NODE_LIST || strcmp(child->key, "materials") == 0);
        if (has_parts && depth > 0) {
            overlay(arena, match, child, has_entries ? 1 : 0);
            continue;
        }

        if (match)
            node_remove(earlier, match);
        if (!match || !node_is_null(child))
            node_append(earlier, child->key, node_copy(arena, child));
    }
}

/* The cell's controls exclude each other axis by axis, so they are kept or replaced together. Its corners
   stay, since the state counts from them. */
static void fit_domains(Node *earlier, Node *own) {
    if (!earlier || !own || own->kind != NODE_MAP)
        return;
    if (node_child(own, "stress") || node_child(own, "strain_rate") || node_child(own, "hold"))
        node_without(earlier, KEYS("stress", "strain_rate", "hold"));
    if (node_child(earlier, "unstrained"))
        node_without(own, KEYS("min", "max", "tilt"));
}

/* The earlier run's entries come first. Unless one still pours, nothing is placed in it or read again. */
static void refer_particles(Arena *arena, Node *scene, size_t count, const Node *from) {
    Node *entry = (Node *)node_item(node_child(scene, "particles"), 0);
    for (; entry && count > 0; entry = entry->next, count--) {
        if (is_poured(entry))
            continue;
        const Node *type = node_child(node_child(entry, "shape"), "type");
        bool is_sphere = !type || !type->text || strcmp(type->text, "sphere") == 0;
        keep_keys(entry, KEYS("name", "material", "fixed", "temperature", "library", "group", "ignore",
                              is_sphere ? NULL : "shape"));
        node_append(entry, "from", node_copy(arena, from));
        node_append(entry, "from_entry", node_copy(arena, node_child(entry, "name")));
    }
}

/* What the earlier run removed stays out, and a cement that it lacked sets at once. */
static void add_first_event(Arena *arena, Node *scene, Node *removed, bool bonds) {
    Node *event = node_new(arena, NODE_MAP), *events = node_new(arena, NODE_LIST);
    const Node *own = node_child(scene, "events");
    if ((removed->count == 0 && !bonds) || (own && own->kind != NODE_LIST))
        return;
    node_append(event, "at", node_of_number(arena, 0));
    if (removed->count > 0)
        node_append(event, "remove", removed);
    if (bonds)
        node_append(event, "bond", node_of_word(arena, "true"));
    for (const Node *item = node_item(own, 0); item; item = item->next)
        node_append(events, NULL, node_copy(arena, item));
    node_append(events, NULL, event);
    node_put(scene, "events", events);
}

static Node *complete(Arena *arena, Checkpoint *checkpoint, const Ledger *ledger, Node *own, Error *error) {
    Place place = node_child(own, "from")->place;
    Node *removed = node_new(arena, NODE_LIST),
         *scene = earlier_run_present_scene(checkpoint, ledger, arena, removed, error);
    if (!scene)
        return NULL;
    bool had_bonds = has_law(scene, "bond_strength"), had_cement = has_law(scene, "cement");
    start_anew(arena, scene, checkpoint, ledger);
    node_unsettle(scene);
    fit_domains(node_child(scene, "domain"), node_child(own, "domain"));
    overlay(arena, scene, own, 2);
    refer_particles(arena, scene, ledger->shape.particles, node_child(own, "from"));
    add_first_event(arena, scene, removed,
                    (!had_bonds && has_law(scene, "bond_strength")) ||
                        (!had_cement && has_law(scene, "cement")));
    node_append(scene, "from_hash", node_of_word(arena, earlier_run_hash(checkpoint, arena)));
    node_settle(scene, place);
    return scene;
}

const Node *branch_document(Arena *arena, Communicator *comm, const char *path, const Node *document,
                            Error *error) {
    const Node *from = node_child(document, "from");
    if (!from || from->kind != NODE_SCALAR || node_is_null(from) || node_child(document, "from_hash"))
        return document;
    const char *folder = from->text[0] == '/' ? "" : scene_folder_of(arena, path);
    Checkpoint checkpoint;
    Ledger ledger = {0};
    Node *scene = NULL;
    if (earlier_run_open(&checkpoint, comm,
                         (Word){text_format(arena, "%s%s", folder, from->text), from->place}, error) &&
        earlier_run_ledger(&checkpoint, &ledger, error))
        scene = complete(arena, &checkpoint, &ledger, node_copy(arena, document), error);
    free(ledger.words);
    checkpoint_close(&checkpoint);
    return comm_agree(comm, error) ? scene : NULL;
}
