/* Whether a text is one YAML document, and of a size that can be built. */
#pragma once

#include <yaml.h>

#include "base/text.h"

/* It takes little memory. Aliases can make a cycle, or a tree that doubles at each level, and libyaml's own
   time grows with the square of the depth. */
bool check_yaml(const char *text, size_t length, Place source, Error *error);

bool check_key_count(size_t count, Place place, Error *error);

/* Of a line as libyaml counts them, from 0. */
static inline Place document_place(Place source, size_t line) {
    return (Place){source.source, source.line ? (long)line + 1 : 0};
}

/* Of an event that begins a value. It may be null. */
static inline const char *anchor_of(const yaml_event_t *event) {
    return (const char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                          : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                     : event->data.mapping_start.anchor);
}
