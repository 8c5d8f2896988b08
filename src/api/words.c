#include "base/text.h"

void talus_advise(const char *const *words, const char *wrong, char *advice, size_t size) {
    Arena arena = {0};
    snprintf(advice, size, "%s", text_advise(&arena, words, wrong));
    arena_free(&arena);
}
