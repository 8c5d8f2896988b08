#include "formats/images/image_file.h"

#include "formats/images/image_reader.h"

static bool measure_values(const Image *image, VectorField *field) {
    for (int64_t i = 0; i < field->counts[0] * field->counts[1] * field->counts[2]; i++) {
        if (!isfinite(vec3_length(field->values[i])))
            return refuse_image(image, "vector %lld of this image is not finite; fill it, as with 0",
                                (long long)i);
        field->longest = greater(vec3_length(field->values[i]), field->longest);
    }
    return true;
}

bool image_file_parse(const ImageRequest *request, VectorField *field) {
    Image image = {request, .spacing = vec3_all(1), .extent = {NAN}};
    const char *start = text_after_mark(request->bytes);
    start += strspn(start, " \t\r\n");
    *field = (VectorField){0};
    bool read =
        *start == '<' ? image_parse_xml(&image, field)
        : text_after(start, "# vtk DataFile")
            ? image_parse_legacy(&image, field)
            : refuse_image(&image,
                           "this is no VTK image; give a .vti file, or a .vtk file of structured points");
    read = read && measure_values(&image, field);
    array_free(&image.arrays);
    arena_free(&image.scratch);
    return read;
}
