/* Between the tree and YAML text, through libyaml. */
#include <yaml.h>

#include "io/scene/document.h"

/* Aliases can make a cycle, or a tree that doubles at each level. */
enum { DEEPEST = 32, MOST_NODES = 4000000 };

typedef struct Loader {
    Arena *arena;
    Place source;
    Error *error;
    yaml_document_t document;
    size_t nodes;
} Loader;

static Place place_at(const Loader *loader, size_t line) {
    return (Place){loader->source.source, loader->source.line ? (long)line + 1 : 0};
}

static Node *convert(Loader *loader, int index, const char *key, int depth);

static bool convert_pair(Loader *loader, Node *map, const yaml_node_pair_t *pair, int depth) {
    const Node *key = convert(loader, pair->key, NULL, depth);
    if (!key)
        return false;
    if (key->kind != NODE_SCALAR)
        return refuse(loader->error, key->place, "a key must be a word, not a list or a map");
    const Node *earlier = node_child(map, key->text);
    if (earlier)
        return refuse(loader->error, key->place, "the key '%s' is repeated; give it once", key->text);
    Node *value = convert(loader, pair->value, key->text, depth);
    if (!value)
        return false;
    value->key_place = key->place;
    node_append(map, key->text, value);
    return true;
}

static bool convert_children(Loader *loader, const yaml_node_t *from, Node *node, int depth) {
    if (from->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = from->data.mapping.pairs.start;
             pair < from->data.mapping.pairs.top; pair++)
            if (!convert_pair(loader, node, pair, depth))
                return false;
        return true;
    }
    for (const int *item = from->data.sequence.items.start; item < from->data.sequence.items.top; item++) {
        Node *child = convert(loader, *item, node->key, depth);
        if (!child)
            return false;
        node_append(node, node->key, child);
    }
    return true;
}

static Node *convert(Loader *loader, int index, const char *key, int depth) {
    const yaml_node_t *from = yaml_document_get_node(&loader->document, index);
    Node *node = node_new(loader->arena, from->type == YAML_SCALAR_NODE     ? NODE_SCALAR
                                         : from->type == YAML_SEQUENCE_NODE ? NODE_LIST
                                                                            : NODE_MAP);
    node->key = key;
    node->place = node->key_place = place_at(loader, from->start_mark.line);
    if (depth > DEEPEST || ++loader->nodes > MOST_NODES) {
        (void)refuse(loader->error, node->place,
                     "this is nested too deeply or is too large; does an alias hold itself?");
        return NULL;
    }
    if (node->kind != NODE_SCALAR)
        return convert_children(loader, from, node, depth + 1) ? node : NULL;
    node->text = text_format(loader->arena, "%s", (const char *)from->data.scalar.value);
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
    return refuse(loader->error, place_at(loader, line), "this is not valid YAML: %s %s; %s", parser->problem,
                  parser->context ? parser->context : "here",
                  parser->error == YAML_READER_ERROR ? "save the file as UTF-8 text"
                                                     : "check the brackets, and indent with spaces");
}

static bool check_no_second_document(Loader *loader, yaml_parser_t *parser, const char *text) {
    if (!load(loader, parser, text))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&loader->document);
    bool alone = !root || (root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0) ||
                 refuse(loader->error, place_at(loader, root->start_mark.line),
                        "a second YAML document starts here; a scene is one document");
    yaml_document_delete(&loader->document);
    return alone;
}

Node *document_parse(Arena *arena, const char *text, size_t length, Place source, Error *error) {
    Loader loader = {.arena = arena, .source = source, .error = error};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    Node *root = NULL;
    if (load(&loader, &parser, text)) {
        if (yaml_document_get_root_node(&loader.document))
            root = convert(&loader, 1, NULL, 0);
        else
            (void)refuse(error, source, "this is empty; it should hold YAML");
        yaml_document_delete(&loader.document);
    }
    if (root && !check_no_second_document(&loader, &parser, text))
        root = NULL;
    yaml_parser_delete(&parser);
    return root;
}

static int add_scalar(yaml_document_t *document, const char *text, bool quoted) {
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static int add_node(yaml_document_t *document, const Node *node) {
    if (node->kind == NODE_SCALAR)
        return add_scalar(document, node->text, node->quoted);
    bool flat = true;
    for (const Node *child = node->first; child; child = child->next)
        flat &= child->kind == NODE_SCALAR;
    int id = node->kind == NODE_LIST
                 ? yaml_document_add_sequence(document, NULL,
                                              flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE)
                 : yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    for (const Node *child = node->first; child; child = child->next) {
        int value = add_node(document, child);
        if (node->kind == NODE_LIST)
            yaml_document_append_sequence_item(document, id, value);
        else
            yaml_document_append_mapping_pair(document, id, add_scalar(document, child->key, false), value);
    }
    return id;
}

const char *document_text(Arena *arena, const Node *root) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, root);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    fclose(stream);
    *array_push(arena) = text;
    return text;
}
