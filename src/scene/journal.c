#include "scene/journal.h"

#include "base/text.h"

void journal_add(Node **journal, Arena *arena, double moment, const char *key, const Node *value) {
    *journal = *journal ? *journal : node_new(arena, NODE_LIST);
    for (const Node *earlier = (*journal)->first; earlier; earlier = earlier->next) {
        if (strcmp(journal_key(earlier), key) == 0) {
            node_remove(*journal, earlier);
            break;
        }
    }
    Node *entry = node_new(arena, NODE_MAP);
    node_append(entry, "moment", node_of_number(arena, moment));
    node_append(entry, "key", node_of_name(arena, text_format(arena, "%s", key)));
    node_append(entry, "value", node_copy(arena, value));
    node_append(*journal, NULL, entry);
}

const char *journal_text(Arena *arena, const Node *journal) {
    if (!journal)
        return "";
    Node *root = node_new(arena, NODE_MAP);
    node_append(root, JOURNAL_KEY, node_copy(arena, journal));
    return document_text(arena, root, NULL);
}

Node *journal_read(Arena *arena, const char *scene_text) {
    /* Most have none, and their tree need not be kept. */
    if (!strstr(scene_text, JOURNAL_KEY))
        return NULL;
    return node_child(document_parse(arena, scene_text, strlen(scene_text),
                                     (Place){"the checkpoint's scene", 1}, &(Error){0}),
                      JOURNAL_KEY);
}
