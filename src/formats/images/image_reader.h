/* What the readers of the two kinds of file share. */
#pragma once

#include "base/text.h"
#include "formats/images/image_request.h"
#include "geometry/vector_field.h"

/* An array of three components, as it lies in the file. */
typedef struct ImageArray {
    const char *name;
    bool of_cells, is_active;
    size_t width;     /* of a number, in bytes; 0 unless it is a float or a double */
    const char *text; /* its numbers, if they are written out */
    size_t offset;
    int encoding;
} ImageArray;

typedef struct Image {
    const ImageRequest *request;
    Vec3 origin, spacing;
    double extent[6]; /* the first and the last point along each axis */
    ARRAY(ImageArray) arrays;
    Arena scratch;
} Image;

#define refuse_image(image, ...) \
    refuse((image)->request->error, ((Place){(image)->request->path, 0}), __VA_ARGS__)

/* How many vectors an array has. */
size_t image_count(const Image *image, bool of_cells);
bool image_check_grid(const Image *image);

/* Null after an error. The field then has room for that array's vectors. */
const ImageArray *image_choose_array(Image *image, VectorField *field);

/* Returns what follows the numbers, or null if there are too few. `numbers` may be null, to pass over them.
 */
const char *image_read_text(const char *text, double *numbers, size_t count);
void image_read_binary(const void *bytes, size_t width, bool is_big_endian, double *numbers, size_t count);

bool image_parse_xml(Image *image, VectorField *field);
bool image_parse_legacy(Image *image, VectorField *field);
