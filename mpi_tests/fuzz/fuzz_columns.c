/* The tables of signals and poses. */
#include "formats/column_file.h"
#include "harness.h"
#include "scene/fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    ColumnFile file = {KEYS("x", "y", "z", "qw"), .needed = 3};
    Lines lines = lines_open((Word){.text = harness_file(&arena, "columns", data, size)}, &error);
    bool read = column_file_read(&file, &lines, &error);
    lines_close(&lines, &error);
    require_outcome(read, &error);
    array_free(&file.numbers);
    arena_free(&arena);
    return 0;
}
