/* VTK images of a flow. */
#include "formats/images/image_file.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    VectorField field;
    char *bytes = arena_zeroed(&arena, size + 1, 1);
    memcpy(bytes, data, size);
    require_outcome(image_file_parse(&(ImageRequest){bytes, size, "image", NULL, &arena, &error}, &field),
                    &error);
    arena_free(&arena);
    return 0;
}
