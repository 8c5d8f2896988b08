/* From the tree to YAML text, through libyaml. */
#include <ctype.h>
#include <yaml.h>

#include "formats/document.h"

static void emit_scalar(yaml_emitter_t *emitter, const char *text, bool quoted) {
    yaml_event_t event;
    /* YAML cannot hold a path that is not UTF-8. A run can still resume, as it knows files by their hash. */
    if (yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                     quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE))
        yaml_emitter_emit(emitter, &event);
    else
        emit_scalar(emitter, "(not UTF-8)", true);
}

static void emit_node(yaml_emitter_t *emitter, const Node *node, const Sequel *sequel);

static void emit_sequel(yaml_emitter_t *emitter, const Node *list, const Sequel *sequel) {
    for (size_t given = list->count, before = 0; given > before;) {
        Arena arena = {0};
        const Node *more = sequel->items(sequel->context, &arena, list->key, given);
        before = given;
        for (const Node *item = more ? more->first : NULL; item; item = item->next, given++)
            emit_node(emitter, item, NULL);
        arena_free(&arena);
    }
}

static void emit_node(yaml_emitter_t *emitter, const Node *node, const Sequel *sequel) {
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
        emit_node(emitter, child, !is_list && child->kind == NODE_LIST ? sequel : NULL);
    }
    if (is_list && sequel)
        emit_sequel(emitter, node, sequel);
    (is_list ? yaml_sequence_end_event_initialize : yaml_mapping_end_event_initialize)(&event);
    yaml_emitter_emit(emitter, &event);
}

static void emit_document(yaml_emitter_t *emitter, const Node *root, const Sequel *sequel) {
    yaml_event_t event;
    yaml_emitter_open(emitter);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1);
    yaml_emitter_emit(emitter, &event);
    emit_node(emitter, root, sequel);
    yaml_document_end_event_initialize(&event, 1);
    yaml_emitter_emit(emitter, &event);
    yaml_emitter_close(emitter);
}

const char *document_text(Arena *arena, const Node *root, const Sequel *sequel) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    emit_document(&emitter, root, sequel);
    yaml_emitter_delete(&emitter);
    fclose(stream);
    *array_push(arena) = text;
    return text;
}
