/* The settings that a program has made between steps, as a list of {moment, key, value} in their order. A
   moment counts as an event's firing does, and comes after the events that share it. A checkpoint has the
   list at the end of its scene. */
#pragma once

#include "formats/document.h"

#define JOURNAL_KEY "program_settings"

static inline double journal_moment(const Node *entry) {
    return node_number(node_child(entry, "moment"));
}

static inline const char *journal_key(const Node *entry) {
    return node_child(entry, "key")->text;
}

static inline const Node *journal_value(const Node *entry) {
    return entry->last;
}

/* It replaces an earlier setting of the same key, so a controller does not make the list grow. */
void journal_add(Node **journal, Arena *arena, double moment, const char *key, const Node *value);

/* From the scene of a checkpoint. Null if it has none. */
Node *journal_read(Arena *arena, const char *scene_text);

/* As lines for the end of a scene; empty without a journal. */
const char *journal_text(Arena *arena, const Node *journal);
