/* Between the tree and YAML text, through libyaml. */
#include <ctype.h>
#include <yaml.h>

#include "formats/document.h"

/* A map is searched key by key, and the laws of `materials` are tabulated for every pair. */
enum {
    DEEPEST = 32,
    MOST_KEYS = 1000,
    MOST_ANCHORS = 10000,
    LONGEST_WORD = 10000,
    MOST_WRITTEN_VALUES = 20000000,
    MOST_REPEATED_VALUES = 4000000
};

/* What a value comes to, once its aliases are written out. */
typedef struct Extent {
    long values;
    int depth;
} Extent;

typedef struct Anchor {
    const char *name;
    Extent extent; /* without values until the anchored one has ended */
} Anchor;

typedef struct Gauge {
    yaml_parser_t parser;
    yaml_event_t event;
    Place source;
    Error *error;
    ARRAY(Anchor) anchors;
    long written, repeated;
    Arena arena;
} Gauge;

/* Of a line as libyaml counts them, from 0. */
static Place document_place(Place source, size_t line) {
    return (Place){source.source, source.line ? (long)line + 1 : 0};
}

static Place here(const Gauge *gauge) {
    return document_place(gauge->source, gauge->event.start_mark.line);
}

/* False at the end of the text, and at a fault in its syntax, which the loader explains. */
static bool next_event(Gauge *gauge) {
    yaml_event_delete(&gauge->event);
    return yaml_parser_parse(&gauge->parser, &gauge->event) && gauge->event.type != YAML_STREAM_END_EVENT;
}

static bool refuse_depth(const Gauge *gauge) {
    return refuse(gauge->error, here(gauge),
                  "this is nested too deeply; a scene has at most %d levels, and no alias may hold itself",
                  DEEPEST);
}

static bool check_keys(size_t count, Place place, Error *error) {
    return count <= MOST_KEYS || refuse(error, place, "a map has at most %d keys; use fewer", MOST_KEYS);
}

static bool measure_alias(Gauge *gauge, int level, Extent *extent) {
    const char *name = (const char *)gauge->event.data.alias.anchor;
    size_t after = gauge->anchors.count;
    while (after > 0 && strcmp(gauge->anchors.at[after - 1].name, name) != 0)
        after--;
    if (after == 0)
        return refuse(gauge->error, here(gauge),
                      "the alias *%.60s has no anchor above it; add one, or quote a name that begins with *",
                      name);
    *extent = gauge->anchors.at[after - 1].extent;
    if (extent->values == 0 || level + extent->depth > DEEPEST)
        return refuse_depth(gauge);
    gauge->repeated += extent->values;
    return gauge->repeated <= MOST_REPEATED_VALUES ||
           refuse(gauge->error, here(gauge),
                  "this is too large: the aliases up to here repeat over %d values; use 'copies' or a file",
                  MOST_REPEATED_VALUES);
}

static bool measure_value(Gauge *gauge, int level, Extent *extent);

static bool measure_children(Gauge *gauge, int level, Extent *extent) {
    bool is_map = gauge->event.type == YAML_MAPPING_START_EVENT;
    for (size_t count = 0; next_event(gauge); count++) {
        if (gauge->event.type == (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            return true;
        if (is_map && !check_keys(count / 2 + 1, here(gauge), gauge->error))
            return false;
        Extent child = {0};
        if (!measure_value(gauge, level + 1, &child))
            return false;
        extent->values += child.values;
        extent->depth = child.depth < extent->depth ? extent->depth : child.depth + 1;
    }
    return false;
}

static const char *anchor_of(const yaml_event_t *event) {
    return (const char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                          : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                     : event->data.mapping_start.anchor);
}

static bool check_written(Gauge *gauge, int level) {
    if (level > DEEPEST)
        return refuse_depth(gauge);
    if (++gauge->written > MOST_WRITTEN_VALUES)
        return refuse(gauge->error, here(gauge),
                      "this is too large: a scene has at most %d values; give particles and points in files",
                      MOST_WRITTEN_VALUES);
    if (anchor_of(&gauge->event) && gauge->anchors.count == MOST_ANCHORS)
        return refuse(gauge->error, here(gauge), "a scene has at most %d anchors; use fewer", MOST_ANCHORS);
    return gauge->event.type != YAML_SCALAR_EVENT || gauge->event.data.scalar.length <= LONGEST_WORD ||
           refuse(gauge->error, here(gauge), "this value has over %d bytes; is the file a scene, in YAML?",
                  LONGEST_WORD);
}

static bool measure_value(Gauge *gauge, int level, Extent *extent) {
    if (gauge->event.type == YAML_ALIAS_EVENT)
        return measure_alias(gauge, level, extent);
    if (!check_written(gauge, level))
        return false;
    const char *name = anchor_of(&gauge->event);
    size_t anchor = gauge->anchors.count;
    if (name)
        *array_push(&gauge->anchors) = (Anchor){.name = text_format(&gauge->arena, "%s", name)};
    bool anchored = anchor < gauge->anchors.count;
    *extent = (Extent){.values = 1};
    if (gauge->event.type != YAML_SCALAR_EVENT && !measure_children(gauge, level, extent))
        return false;
    if (anchored)
        gauge->anchors.at[anchor].extent = *extent;
    return true;
}

/* Measures a text before any of it is built, in little memory. Aliases can make a cycle, or a tree that
   doubles at each level, and libyaml's own time grows with the square of the depth and of the anchors.
   Invalid YAML passes. */
static bool check_limits(const char *text, size_t length, Place source, Error *error) {
    Error found = {0};
    Gauge gauge = {.source = source, .error = &found};
    yaml_parser_initialize(&gauge.parser);
    yaml_parser_set_input_string(&gauge.parser, (const unsigned char *)text, length);
    for (bool goes_on = true; goes_on && next_event(&gauge);)
        if (gauge.event.type == YAML_DOCUMENT_START_EVENT)
            goes_on = next_event(&gauge) && measure_value(&gauge, 0, &(Extent){0});
    yaml_event_delete(&gauge.event);
    yaml_parser_delete(&gauge.parser);
    array_free(&gauge.anchors);
    arena_free(&gauge.arena);
    if (error->status == TALUS_OK)
        *error = found;
    return found.status == TALUS_OK;
}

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

typedef struct Loader {
    Slabs nodes, words;
    Place source;
    Error *error;
    yaml_document_t document;
} Loader;

static Node *convert(Loader *loader, int index, const char *key);

/* YAML's merge key, as in {<<: *glass, friction: 0.3}. */
static bool is_merge(Loader *loader, const yaml_node_pair_t *pair) {
    const yaml_node_t *key = yaml_document_get_node(&loader->document, pair->key);
    return key->type == YAML_SCALAR_NODE && key->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           strcmp((const char *)key->data.scalar.value, "<<") == 0;
}

/* A map's own keys win over merged ones, and so do those that were merged earlier. */
static bool merge_into(Loader *loader, Node *map, Node *others) {
    for (Node *other = others->kind == NODE_LIST ? others->first : others; other; other = other->next) {
        if (other->kind != NODE_MAP)
            return refuse(loader->error, other->place,
                          "<< merges maps; give it an alias of one, such as *glass");
        for (Node *child = other->first, *next = NULL; child; child = next) {
            next = child->next;
            child->next = NULL;
            if (!node_child(map, child->key))
                node_append(map, child->key, child);
            if (!check_keys(map->count, map->place, loader->error))
                return false;
        }
    }
    return true;
}

static const char *word_of(Loader *loader, const yaml_node_t *scalar) {
    size_t bytes = scalar->data.scalar.length + 1;
    return memcpy(slabs_take(&loader->words, bytes), scalar->data.scalar.value, bytes);
}

static bool convert_pair(Loader *loader, Node *map, const yaml_node_pair_t *pair) {
    const yaml_node_t *from = yaml_document_get_node(&loader->document, pair->key);
    Place place = document_place(loader->source, from->start_mark.line);
    if (from->type != YAML_SCALAR_NODE)
        return refuse(loader->error, place, "a key must be a word, not a list or a map");
    const char *key = word_of(loader, from);
    if (node_child(map, key))
        return refuse(loader->error, place, "the key '%s' is repeated; give it once", key);
    Node *value = convert(loader, pair->value, key);
    if (!value)
        return false;
    value->key_place = place;
    node_append(map, key, value);
    return true;
}

static bool convert_map(Loader *loader, const yaml_node_t *from, Node *map) {
    const yaml_node_pair_t *first = from->data.mapping.pairs.start, *end = from->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = first; pair < end; pair++)
        if (!is_merge(loader, pair) && !convert_pair(loader, map, pair))
            return false;
    for (const yaml_node_pair_t *pair = first; pair < end; pair++) {
        if (!is_merge(loader, pair))
            continue;
        Node *others = convert(loader, pair->value, map->key);
        if (!others || !merge_into(loader, map, others))
            return false;
    }
    return true;
}

static bool convert_list(Loader *loader, const yaml_node_t *from, Node *list) {
    for (const int *item = from->data.sequence.items.start; item < from->data.sequence.items.top; item++) {
        Node *child = convert(loader, *item, list->key);
        if (!child)
            return false;
        node_append(list, list->key, child);
    }
    return true;
}

static Node *convert(Loader *loader, int index, const char *key) {
    const yaml_node_t *from = yaml_document_get_node(&loader->document, index);
    Node *node = slabs_take(&loader->nodes, sizeof(Node));
    node->kind = from->type == YAML_SCALAR_NODE     ? NODE_SCALAR
                 : from->type == YAML_SEQUENCE_NODE ? NODE_LIST
                                                    : NODE_MAP;
    node->key = key;
    node->place = node->key_place = document_place(loader->source, from->start_mark.line);
    if (node->kind != NODE_SCALAR)
        return (node->kind == NODE_MAP ? convert_map : convert_list)(loader, from, node) ? node : NULL;
    node->text = word_of(loader, from);
    return node;
}

static bool load(Loader *loader, yaml_parser_t *parser, const char *text) {
    if (yaml_parser_load(parser, &loader->document))
        return true;
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR) {
        line = 0;
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += text[i] == '\n';
    }
    return refuse(loader->error, document_place(loader->source, line), "this is not valid YAML: %s %s; %s",
                  parser->problem, parser->context ? parser->context : "here",
                  parser->error == YAML_READER_ERROR ? "save the file as UTF-8 text"
                                                     : "check the brackets, and indent with spaces");
}

static bool check_no_second_document(Loader *loader, yaml_parser_t *parser, const char *text) {
    if (!load(loader, parser, text))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&loader->document);
    bool alone = !root || (root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0) ||
                 refuse(loader->error, document_place(loader->source, root->start_mark.line),
                        "a second YAML document starts here; a scene is one document");
    yaml_document_delete(&loader->document);
    return alone;
}

Node *document_parse_apart(Arena *nodes, Arena *words, const char *text, size_t length, Place source,
                           Error *error) {
    if (!check_limits(text, length, source, error))
        return NULL;
    Loader loader = {.nodes.arena = nodes, .words.arena = words, .source = source, .error = error};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    Node *root = NULL;
    if (load(&loader, &parser, text)) {
        if (yaml_document_get_root_node(&loader.document))
            root = convert(&loader, 1, NULL);
        else
            (void)refuse(error, source, "this is empty; it should hold YAML");
        yaml_document_delete(&loader.document);
    }
    if (root && !check_no_second_document(&loader, &parser, text))
        root = NULL;
    yaml_parser_delete(&parser);
    return root;
}

Node *document_parse(Arena *arena, const char *text, size_t length, Place source, Error *error) {
    return document_parse_apart(arena, arena, text, length, source, error);
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, bool quoted) {
    yaml_event_t event;
    /* YAML cannot hold a path that is not UTF-8. A run can still resume, as it knows files by their hash. */
    if (yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                     quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE))
        yaml_emitter_emit(emitter, &event);
    else
        emit_scalar(emitter, "(not UTF-8)", true);
}

static void emit_node(yaml_emitter_t *emitter, const Node *node) {
    if (node->kind == NODE_SCALAR) {
        emit_scalar(emitter, node->text, node->quoted);
        return;
    }
    bool flat = true, is_list = node->kind == NODE_LIST;
    for (const Node *child = node->first; child; child = child->next)
        flat &= child->kind == NODE_SCALAR;
    yaml_event_t event;
    if (is_list)
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                             flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
    else
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
    yaml_emitter_emit(emitter, &event);
    for (const Node *child = node->first; child; child = child->next) {
        if (!is_list)
            emit_scalar(emitter, child->key, !isalpha((unsigned char)*child->key));
        emit_node(emitter, child);
    }
    (is_list ? yaml_sequence_end_event_initialize : yaml_mapping_end_event_initialize)(&event);
    yaml_emitter_emit(emitter, &event);
}

static void emit_document(yaml_emitter_t *emitter, const Node *root) {
    yaml_event_t event;
    yaml_emitter_open(emitter);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1);
    yaml_emitter_emit(emitter, &event);
    emit_node(emitter, root);
    yaml_document_end_event_initialize(&event, 1);
    yaml_emitter_emit(emitter, &event);
    yaml_emitter_close(emitter);
}

const char *document_text(Arena *arena, const Node *root) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    emit_document(&emitter, root);
    yaml_emitter_delete(&emitter);
    fclose(stream);
    *array_push(arena) = text;
    return text;
}
