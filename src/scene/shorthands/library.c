/* An entry of particles with `shapes` stands for one entry for each, NAME.0, NAME.1 and so on. They have its
   name as their `library`, and the events that set its keys set theirs. */
#include "scene/shorthands/shorthands.h"

static bool read_share(const SceneIo *io, const Node *map, double *share) {
    const Node *given = node_child(map, "share");
    *share = 1;
    return !given || positive_type.read(io, given, share);
}

/* `below` and `above` are the shares of the shapes before it, and of those up to it. So the counts add up. */
static Node *member_of(const SceneIo *io, const Node *entry, const Node *item, double below, double above,
                       double whole) {
    Arena *arena = io->arena;
    Node *member = node_without(node_copy(arena, entry), KEYS("shapes")),
         *shape = node_without(node_copy(arena, item), KEYS("share"));
    double count = node_number(node_child(entry, "count"));
    node_append(member, "shape", shape);
    if (count == floor(count))
        node_put(member, "count", node_of_number(arena, rint(count * above) - rint(count * below)));
    double rate = node_number(node_child(entry, "rate"));
    if (rate > 0)
        node_put(member, "rate", node_of_number(arena, rate * (above - below)));
    if (node_child(entry, "mass_rate") || node_child(entry, "mass") || node_child(entry, "packing"))
        node_put(member, "share", node_of_number(arena, whole * (above - below)));
    if (node_child(shape, "radius") && node_child(shape, "type") && node_child(shape, "type")->text &&
        strcmp(node_child(shape, "type")->text, "sphere") == 0)
        node_without(member, KEYS("scale"));
    node_append(member, "library", node_copy(arena, node_child(entry, "name")));
    if (!node_child(entry, "group"))
        node_append(member, "group", node_copy(arena, node_child(entry, "name")));
    return member;
}

static void repeat_settings(Arena *arena, const Node *events, const char *name, size_t members) {
    const char *start = text_format(arena, "particles.%s.", name);
    for (const Node *event = node_item(events, 0); event; event = event->next) {
        Node *set = node_child(event, "set"), *value = set && set->kind == NODE_MAP ? set->first : NULL;
        for (size_t left = value ? set->count : 0; left > 0 && value; left--) {
            Node *next = value->next;
            const char *key = text_after(value->key, start);
            bool is_own = key && strspn(key, "0123456789") == 0;
            for (size_t i = 0; is_own && i < members; i++)
                node_append(set, text_format(arena, "%s%zu.%s", start, i, key), node_copy(arena, value));
            if (is_own)
                node_remove(set, value);
            value = next;
        }
    }
}

static bool append_members(const SceneIo *io, Node *list, const Node *entry, const Node *events) {
    const Node *shapes = node_child(entry, "shapes"), *name = node_child(entry, "name");
    double total = 0, below = 0, share = 0, whole = 0;
    if (shapes->kind != NODE_LIST || shapes->count == 0)
        return refuse_value(io, shapes, "a list of shapes, each of which may have a 'share'");
    if (!name)
        return refuse(io->error, entry->place, "the key 'name' is missing from particles; add it");
    if (!name_type.read(io, name, &(Word){0}) || !read_share(io, entry, &whole) ||
        !check_absent(io, entry, KEYS("shape", "library", "file", "from", "given"), "beside 'shapes'"))
        return false;
    for (const Node *item = shapes->first; item; item = item->next) {
        if (!read_share(io, item, &share))
            return false;
        total += share;
    }
    size_t number = 0;
    for (const Node *item = shapes->first; item; item = item->next) {
        read_share(io, item, &share);
        Node *member = member_of(io, entry, item, below / total, (below + share) / total, whole);
        if (node_child(member, "rate") && node_number(node_child(member, "count")) == 0)
            node_without(member, KEYS("rate", "start", "stop"));
        node_child(member, "name")->text = text_format(io->arena, "%s.%zu", name->text, number++);
        node_append(list, NULL, member);
        below += share;
    }
    repeat_settings(io->arena, events, name->text, number);
    return true;
}

bool write_out_libraries(const SceneIo *io, Node *root) {
    Node *list = node_child(root, "particles");
    if (!list || list->kind != NODE_LIST)
        return true;
    Node *entry = list->first;
    list->first = list->last = NULL;
    list->count = 0;
    for (Node *next = NULL; entry; entry = next) {
        next = entry->next;
        entry->next = NULL;
        if (!node_child(entry, "shapes"))
            node_append(list, NULL, entry);
        else if (!append_members(io, list, entry, node_child(root, "events")))
            return false;
    }
    node_settle(list, list->place);
    return true;
}
