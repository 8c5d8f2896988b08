/* From YAML text to the tree. It is built from libyaml's events, whose own tree would take twice its memory.
 */
#include "formats/document.h"
#include "formats/yaml_check.h"

/* Hands out small pieces of larger blocks, as a scene may have millions of values. */
typedef struct Slabs {
    Arena *arena;
    char *next;
    size_t left, total;
} Slabs;

static void *slabs_take(Slabs *slabs, size_t bytes) {
    enum { LARGEST_SLAB = 1 << 20 };
    if (bytes > slabs->left) {
        slabs->left = bytes + (slabs->total < LARGEST_SLAB ? slabs->total : LARGEST_SLAB);
        slabs->total += slabs->left;
        slabs->next = arena_zeroed(slabs->arena, slabs->left, 1);
    }
    slabs->left -= bytes;
    slabs->next += bytes;
    return slabs->next - bytes;
}

typedef struct Anchored {
    const char *name;
    const Node *node;
} Anchored;

typedef struct Loader {
    yaml_parser_t parser;
    yaml_event_t event;
    Slabs nodes, words;
    ARRAY(Anchored) anchors;
    Place source;
    Error *error;
} Loader;

/* The text has been checked, so only a lack of memory can fail this. */
static yaml_event_type_t next_event(Loader *loader) {
    yaml_event_delete(&loader->event);
    yaml_parser_parse(&loader->parser, &loader->event);
    return loader->event.type;
}

static const char *word_of(Loader *loader, const void *text, size_t length) {
    return memcpy(slabs_take(&loader->words, length + 1), text, length);
}

static Node *load_value(Loader *loader, Node *node, const char *key);

static Node *load_child(Loader *loader, const char *key) {
    return load_value(loader, slabs_take(&loader->nodes, sizeof(Node)), key);
}

static bool merge_into(Loader *loader, Node *map, const Node *other) {
    if (other->kind != NODE_MAP)
        return refuse(loader->error, other->place, "<< merges maps; give it an alias of one, such as *glass");
    for (Node *child = other->first, *next = NULL; child; child = next) {
        next = child->next;
        child->next = NULL;
        if (!node_child(map, child->key))
            node_append(map, child->key, child);
        if (!check_key_count(map->count, map->place, loader->error))
            return false;
    }
    return true;
}

/* A map's own keys win over merged ones, and so do those that were merged earlier. */
static bool merge_all(Loader *loader, Node *map, const Node *merges) {
    for (const Node *merge = merges->first; merge; merge = merge->next) {
        bool is_list = merge->kind == NODE_LIST;
        for (const Node *other = is_list ? merge->first : merge; other; other = is_list ? other->next : NULL)
            if (!merge_into(loader, map, other))
                return false;
    }
    return true;
}

/* YAML's merge key, as in {<<: *glass, friction: 0.3}. */
static bool is_merge(const yaml_event_t *key) {
    return key->type == YAML_SCALAR_EVENT && key->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           strcmp((const char *)key->data.scalar.value, "<<") == 0;
}

/* Merging takes it apart, so what an anchor names is copied. */
static bool load_merge(Loader *loader, const Node *map, Node *merges) {
    size_t anchors = loader->anchors.count;
    next_event(loader);
    Node *others = load_child(loader, map->key);
    if (others)
        node_append(merges, map->key,
                    loader->anchors.count > anchors ? node_copy(loader->nodes.arena, others) : others);
    return others;
}

static bool load_pair(Loader *loader, Node *map) {
    /* Only an anchor keeps a key's node. */
    Node passing = {0};
    bool is_plain = loader->event.type == YAML_SCALAR_EVENT && !anchor_of(&loader->event);
    const Node *key = is_plain ? load_value(loader, &passing, NULL) : load_child(loader, NULL);
    if (!key)
        return false;
    if (key->kind != NODE_SCALAR)
        return refuse(loader->error, key->place, "a key must be a word, not a list or a map");
    if (node_child(map, key->text))
        return refuse(loader->error, key->place, "the key '%s' is repeated; give it once", key->text);
    next_event(loader);
    Node *value = load_child(loader, key->text);
    if (!value)
        return false;
    value->key_place = key->place;
    node_append(map, key->text, value);
    return true;
}

static bool load_map(Loader *loader, Node *map) {
    Node merges = {.kind = NODE_LIST};
    while (next_event(loader) != YAML_MAPPING_END_EVENT)
        if (!(is_merge(&loader->event) ? load_merge(loader, map, &merges) : load_pair(loader, map)))
            return false;
    return merge_all(loader, map, &merges);
}

static bool load_list(Loader *loader, Node *list) {
    while (next_event(loader) != YAML_SEQUENCE_END_EVENT) {
        Node *item = load_child(loader, list->key);
        if (!item)
            return false;
        node_append(list, list->key, item);
    }
    return true;
}

static Node *load_alias(Loader *loader, Node *node, const char *key) {
    const Anchored *anchor = loader->anchors.at + loader->anchors.count - 1;
    while (strcmp(anchor->name, (const char *)loader->event.data.alias.anchor) != 0)
        anchor--;
    const Node *named = anchor->node;
    *node = named->first ? *node_copy(loader->nodes.arena, named)
                         : (Node){named->kind, named->place, .text = named->text};
    node->key_place = node->place;
    node_name_after(node, key);
    return node;
}

/* Fills a zeroed node with the value that the event in hand begins. Null on error. */
static Node *load_value(Loader *loader, Node *node, const char *key) {
    const yaml_event_t *event = &loader->event;
    node->key = key;
    node->place = node->key_place = document_place(loader->source, event->start_mark.line);
    if (event->type == YAML_NO_EVENT)
        return refuse(loader->error, loader->source, "there is no memory left to read this") ? node : NULL;
    if (event->type == YAML_ALIAS_EVENT)
        return load_alias(loader, node, key);
    const char *name = anchor_of(event);
    if (name)
        *array_push(&loader->anchors) = (Anchored){word_of(loader, name, strlen(name)), node};
    node->kind = event->type == YAML_SCALAR_EVENT           ? NODE_SCALAR
                 : event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST
                                                            : NODE_MAP;
    if (node->kind != NODE_SCALAR)
        return (node->kind == NODE_MAP ? load_map : load_list)(loader, node) ? node : NULL;
    node->text = word_of(loader, event->data.scalar.value, event->data.scalar.length);
    return node;
}

Node *document_parse_apart(Arena *nodes, Arena *words, const char *text, size_t length, Place source,
                           Error *error) {
    if (!check_yaml(text, length, source, error))
        return NULL;
    Loader loader = {.nodes.arena = nodes, .words.arena = words, .source = source, .error = error};
    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, length);
    while (next_event(&loader) == YAML_STREAM_START_EVENT || loader.event.type == YAML_DOCUMENT_START_EVENT)
        continue;
    Node *root = load_child(&loader, NULL);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    array_free(&loader.anchors);
    return root;
}

Node *document_parse(Arena *arena, const char *text, size_t length, Place source, Error *error) {
    return document_parse_apart(arena, arena, text, length, source, error);
}
