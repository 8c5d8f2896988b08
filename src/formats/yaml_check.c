#include "formats/yaml_check.h"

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
    const char *text;
    Place source;
    Error *error;
    ARRAY(Anchor) anchors;
    long written, repeated;
    Arena arena;
} Gauge;

static Place here(const Gauge *gauge) {
    return document_place(gauge->source, gauge->event.start_mark.line);
}

static bool refuse_syntax(const Gauge *gauge) {
    const yaml_parser_t *parser = &gauge->parser;
    bool is_encoding = parser->error == YAML_READER_ERROR;
    size_t line = is_encoding ? 0 : parser->problem_mark.line;
    for (size_t i = 0; is_encoding && i < parser->problem_offset; i++)
        line += gauge->text[i] == '\n';
    return refuse(gauge->error, document_place(gauge->source, line), "this is not valid YAML: %s %s; %s",
                  parser->problem, parser->context ? parser->context : "here",
                  is_encoding ? "save the file as UTF-8 text" : "check the brackets, and indent with spaces");
}

static bool next_event(Gauge *gauge) {
    yaml_event_delete(&gauge->event);
    return yaml_parser_parse(&gauge->parser, &gauge->event) || refuse_syntax(gauge);
}

static bool refuse_depth(const Gauge *gauge) {
    return refuse(gauge->error, here(gauge),
                  "this is nested too deeply; a scene has at most %d levels, and no alias may hold itself",
                  DEEPEST);
}

bool check_key_count(size_t count, Place place, Error *error) {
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
        if (is_map && !check_key_count(count / 2 + 1, here(gauge), gauge->error))
            return false;
        Extent child = {0};
        if (!measure_value(gauge, level + 1, &child))
            return false;
        extent->values += child.values;
        extent->depth = child.depth < extent->depth ? extent->depth : child.depth + 1;
    }
    return false;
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

/* A file may end in a line of dashes, which begins an empty one. */
static bool measure_document(Gauge *gauge, bool is_first) {
    if (!next_event(gauge))
        return false;
    Place start = here(gauge);
    bool is_empty = gauge->event.type == YAML_SCALAR_EVENT && gauge->event.data.scalar.length == 0;
    return measure_value(gauge, 0, &(Extent){0}) &&
           (is_first || is_empty ||
            refuse(gauge->error, start, "a second YAML document starts here; a scene is one document"));
}

static bool measure_stream(Gauge *gauge) {
    for (long documents = 0; next_event(gauge);) {
        if (gauge->event.type == YAML_STREAM_END_EVENT)
            return documents > 0 || refuse(gauge->error, gauge->source, "this is empty; it should hold YAML");
        if (gauge->event.type == YAML_DOCUMENT_START_EVENT && !measure_document(gauge, documents++ == 0))
            break;
    }
    return false;
}

bool check_yaml(const char *text, size_t length, Place source, Error *error) {
    Gauge gauge = {.text = text, .source = source, .error = error};
    yaml_parser_initialize(&gauge.parser);
    yaml_parser_set_input_string(&gauge.parser, (const unsigned char *)text, length);
    bool is_sound = measure_stream(&gauge);
    yaml_event_delete(&gauge.event);
    yaml_parser_delete(&gauge.parser);
    array_free(&gauge.anchors);
    arena_free(&gauge.arena);
    return is_sound;
}
