/* A YAML document as a tree that can be edited, and in which every value knows where it came from. */
#pragma once

#include "base/text.h"

typedef enum NodeKind { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node {
    NodeKind kind;
    Place place;
    const char *text; /* of a scalar */
    const char *key;  /* in its map; an item of a list has the list's */
    Place key_place;
    struct Node *first, *last, *next;
    size_t count;
    bool edited; /* whether document_put has changed it, or something in it */
    bool quoted; /* so that a name like `no` or `12` reads back as a name in any program */
    bool absent; /* a section with nothing in it, which node_child passes over */
} Node;

Node *node_new(Arena *arena, NodeKind kind);
Node *node_of_word(Arena *arena, const char *word);
Node *node_of_name(Arena *arena, const char *name);
Node *node_of_number(Arena *arena, double number);
Node *node_of_numbers(Arena *arena, const double *numbers, size_t count);
void node_append(Node *parent, const char *key, Node *child);

/* Gives it the key, and so too the items of a list. */
void node_name_after(Node *node, const char *key);

/* Gives nodes that were not parsed what the parser would: a place, and each item its list's key. */
void node_settle(Node *node, Place place);

/* Makes it forget its places, so that it can settle anew. */
void node_unsettle(Node *node);

Node *node_copy(Arena *arena, const Node *node);

void node_remove(Node *parent, const Node *child);

/* Takes `keys`, which may be null, out of the map. */
Node *node_without(Node *map, const char *const *keys);

/* The value takes the place of any that the key has, at the end of the map. */
void node_put(Node *map, const char *key, Node *value);

static inline Node *node_unless_empty(Node *node) {
    return node->count > 0 ? node : NULL;
}

/* Null if there is none, or if `map` is null or no map. */
Node *node_child(const Node *map, const char *key);

/* Null if there is none, or if `list` is null or no list. */
const Node *node_item(const Node *list, size_t index);

/* Whether it is YAML's null, as a key with nothing after it is. */
bool node_is_null(const Node *node);

/* Makes a null an empty list or map, to add to. Other nodes, and no node, are left as they are. */
void node_open(Node *node, NodeKind kind);

/* Not a number if the node is null, or holds something else. */
double node_number(const Node *node);

/* What a dotted key calls a child: its key in a map, and its `name` in a list. It may be null. */
const char *node_label(const Node *parent, const Node *child);

/* Null on error. A `source` with line 0 has no lines to cite. */
Node *document_parse(Arena *arena, const char *text, size_t length, Place source, Error *error);

/* The same, with the words in an arena of their own, so that they can outlast the tree. */
Node *document_parse_apart(Arena *nodes, Arena *words, const char *text, size_t length, Place source,
                           Error *error);

/* Applies one KEY=VALUE of the command line. */
bool document_set(Arena *arena, Node *root, const char *assignment, Error *error);

/* A node as it was before a change. */
typedef struct Edit {
    Node *node, was;
    const struct Edit *earlier;
} Edit;

/* Puts `value` at a dotted path. Unless `edits` is null, it adds what it takes to undo that. */
bool document_put(Arena *arena, Node *root, const char *path, Node *value, Place place, const Edit **edits,
                  Error *error);

/* Goes back to when `last_kept` was the latest edit. */
void document_undo(const Edit **edits, const Edit *last_kept);

/* Continues a root's long lists, so that they need never be whole in memory. `items` gives a list of some
   that follow the `given` ones, or null. */
typedef struct Sequel {
    const Node *(*items)(const void *context, Arena *arena, const char *key, size_t given);
    const void *context;
} Sequel;

/* `sequel` may be null. */
const char *document_text(Arena *arena, const Node *root, const Sequel *sequel);
