#include "formats/document.h"

#include <math.h>

Node *node_new(Arena *arena, NodeKind kind) {
    Node *node = arena_zeroed(arena, 1, sizeof(Node));
    node->kind = kind;
    return node;
}

Node *node_of_word(Arena *arena, const char *word) {
    Node *node = node_new(arena, NODE_SCALAR);
    node->text = word;
    return node;
}

Node *node_of_name(Arena *arena, const char *name) {
    Node *node = node_of_word(arena, name);
    node->quoted = true;
    return node;
}

Node *node_of_number(Arena *arena, double number) {
    /* Most numbers of a resolved scene are these defaults. */
    if (number == 1 || (number == 0 && !signbit(number)))
        return node_of_word(arena, number == 1 ? "1" : "0");
    NumberText shortest = text_of_number(number);
    /* YAML 1.1 takes 1e-05 for a word, and 1.0e-05 for a number. */
    int mantissa = (int)strcspn(shortest.text, "e");
    bool needs_point = shortest.text[mantissa] && !strchr(shortest.text, '.');
    return node_of_word(
        arena, needs_point ? text_format(arena, "%.*s.0%s", mantissa, shortest.text, shortest.text + mantissa)
                           : arena_copy(arena, shortest.text, strlen(shortest.text) + 1, 1));
}

Node *node_of_numbers(Arena *arena, const double *numbers, size_t count) {
    Node *list = node_new(arena, NODE_LIST);
    for (size_t i = 0; i < count; i++)
        node_append(list, NULL, node_of_number(arena, numbers[i]));
    return list;
}

void node_append(Node *parent, const char *key, Node *child) {
    child->key = key;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

void node_settle(Node *node, Place place) {
    if (!node->place.source)
        node->place = node->key_place = place;
    for (Node *child = node->first; child; child = child->next) {
        if (node->kind == NODE_LIST)
            child->key = node->key;
        node_settle(child, place);
    }
}

void node_unsettle(Node *node) {
    node->place = node->key_place = (Place){0};
    for (Node *child = node->first; child; child = child->next)
        node_unsettle(child);
}

static size_t count_nodes(const Node *node) {
    size_t count = 1;
    for (const Node *child = node->first; child; child = child->next)
        count += count_nodes(child);
    return count;
}

static Node *copy_into(Node **room, const Node *node) {
    Node *copy = (*room)++;
    *copy = (Node){node->kind, node->place, node->text, node->key, node->key_place, .quoted = node->quoted};
    for (const Node *child = node->first; child; child = child->next)
        node_append(copy, child->key, copy_into(room, child));
    return copy;
}

Node *node_copy(Arena *arena, const Node *node) {
    Node *room = arena_zeroed(arena, count_nodes(node), sizeof(Node));
    return copy_into(&room, node);
}

void node_remove(Node *parent, const Node *child) {
    Node *previous = NULL;
    for (Node *other = parent->first; other != child; other = other->next)
        previous = other;
    *(previous ? &previous->next : &parent->first) = child->next;
    if (parent->last == child)
        parent->last = previous;
    parent->count--;
}

Node *node_without(Node *map, const char *const *keys) {
    for (const Node *child = map->first; child; child = child->next)
        if (text_find(keys, child->key) >= 0)
            node_remove(map, child);
    return map;
}

void node_put(Node *map, const char *key, Node *value) {
    node_append(node_without(map, (const char *const[]){key, NULL}), key, value);
}

Node *node_child(const Node *map, const char *key) {
    for (Node *child = map && map->kind == NODE_MAP ? map->first : NULL; child; child = child->next)
        if (strcmp(child->key, key) == 0 && !child->absent)
            return child;
    return NULL;
}

const Node *node_item(const Node *list, size_t index) {
    const Node *item = list && list->kind == NODE_LIST ? list->first : NULL;
    for (; item && index > 0; index--)
        item = item->next;
    return item;
}

bool node_is_null(const Node *node) {
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->kind == NODE_SCALAR && text_find(spellings, node->text) >= 0;
}

void node_open(Node *node, NodeKind kind) {
    if (!node || !node_is_null(node))
        return;
    node->kind = kind;
    node->text = NULL;
    node->absent = false;
}

double node_number(const Node *node) {
    double number = 0;
    return node && node->kind == NODE_SCALAR && text_to_number(node->text, &number) ? number : NAN;
}

const char *node_label(const Node *parent, const Node *child) {
    if (parent->kind == NODE_MAP)
        return child->key;
    const Node *name = node_child(child, "name");
    return name ? name->text : NULL;
}

/* The child that the start of `path` names, up to a dot or to `end`. Names may hold both, so the longest
 * match wins. */
static Node *child_on_path(const Node *parent, const char *path, char end, size_t *matched) {
    Node *best = NULL;
    size_t index = 0;
    for (Node *child = parent->first; child; child = child->next, index++) {
        NumberText position;
        const char *label = node_label(parent, child);
        if (!label) {
            position = text_of_number((double)index);
            label = position.text;
        }
        size_t length = strlen(label);
        if (strncmp(path, label, length) == 0 && (path[length] == '.' || path[length] == end) &&
            (!best || length > *matched)) {
            best = child;
            *matched = length;
        }
    }
    return best;
}

void node_name_after(Node *node, const char *key) {
    node->key = key;
    for (Node *item = node->kind == NODE_LIST ? node->first : NULL; item; item = item->next)
        node_name_after(item, key);
}

/* The '=' that ends the key of KEY=VALUE, which is not one inside a name. */
static const char *find_equals(const Node *node, const char *rest) {
    size_t length = 0;
    while ((node = child_on_path(node, rest, '=', &length))) {
        if (rest[length] == '=')
            return rest + length;
        rest += length + 1;
    }
    return strchr(rest, '=');
}

bool document_set(Arena *arena, Node *root, const char *assignment, Error *error) {
    Place place = {text_format(arena, "--set %s", assignment), 0};
    const char *equals = find_equals(root, assignment);
    if (!equals || equals == assignment)
        return refuse(error, place, "write KEY=VALUE, as in time.end=5");
    Node *value = document_parse(arena, equals + 1, strlen(equals + 1), place, error);
    return value &&
           document_put(arena, root, text_format(arena, "%.*s", (int)(equals - assignment), assignment),
                        value, place, NULL, error);
}

static void note_edit(Arena *arena, Node *node, const Edit **edits) {
    if (edits && node)
        *edits = arena_copy(arena, &(Edit){node, *node, *edits}, 1, sizeof(Edit));
}

bool document_put(Arena *arena, Node *root, const char *path, Node *value, Place place, const Edit **edits,
                  Error *error) {
    Node *node = root;
    while (path) {
        note_edit(arena, node, edits);
        node->edited = true;
        node_open(node, NODE_MAP);
        size_t length = strcspn(path, ".");
        Node *child = child_on_path(node, path, '\0', &length);
        if (!child && node->kind != NODE_MAP)
            return refuse(error, place, "'%s' has no entry '%.*s'; list entries go by their name",
                          node->key ? node->key : "the scene", (int)length, path);
        if (!child) {
            child = node_new(arena, NODE_MAP);
            child->place = child->key_place = place;
            note_edit(arena, node->last, edits);
            node_append(node, text_format(arena, "%.*s", (int)length, path), child);
        }
        node = child;
        path = path[length] ? path + length + 1 : NULL;
    }
    note_edit(arena, node, edits);
    node_name_after(value, node->key);
    value->key_place = place;
    value->next = node->next;
    value->edited = true;
    *node = *value;
    return true;
}

void document_undo(const Edit **edits, const Edit *last_kept) {
    for (; *edits != last_kept; *edits = (*edits)->earlier)
        *(*edits)->node = (*edits)->was;
}
