/* The command line, with a word on each line of the input. */
#include "cli/arguments.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    char **words = arena_zeroed(&arena, size + 3, sizeof(char *));
    int count = 0;
    words[count++] = text_format(&arena, "talus");
    /* Each word has a block of its own, so that reading past its end is noticed. */
    for (const char *rest = harness_text(&arena, data, size); *rest; rest += *rest == '\n') {
        size_t length = strcspn(rest, "\n");
        words[count++] = text_format(&arena, "%.*s", (int)length, rest);
        rest += length;
    }
    Arguments arguments;
    TalusError error = {0};
    bool read = arguments_read(&arguments, count, words, &error);
    REQUIRE(read == (error.status == TALUS_OK));
    arguments_free(&arguments);
    arena_free(&arena);
    return 0;
}
