#include <glib.h>

#include "formats/images/image_reader.h"

/* No compression that VTK offers packs a byte of the file with more vectors. */
#define MOST_VECTORS_IN_BYTE 100

static double count_along(const Image *image, size_t axis, bool of_cells) {
    return greater(image->extent[2 * axis + 1] - image->extent[2 * axis] + !of_cells, 1);
}

size_t image_count(const Image *image, bool of_cells) {
    return (size_t)(count_along(image, 0, of_cells) * count_along(image, 1, of_cells) *
                    count_along(image, 2, of_cells));
}

bool image_check_grid(const Image *image) {
    double points = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        double first = image->extent[2 * axis], last = image->extent[2 * axis + 1],
               spacing = vec3_component(image->spacing, (int)axis);
        if (!(first <= last && first == floor(first) && last == floor(last) &&
              (spacing > 0 || first == last) &&
              isfinite(vec3_component(image->origin, (int)axis) + spacing * (fabs(first) + fabs(last)))))
            return refuse_image(image, "this image has no proper grid; check its extent, origin and spacing");
        points *= last - first + 1;
    }
    return points <= MOST_VECTORS_IN_BYTE * (double)image->request->length ||
           refuse_image(image, "this file is too short for its %g points; it may be truncated", points);
}

static void lay_out(const Image *image, bool of_cells, VectorField *field) {
    const double *extent = image->extent;
    Vec3 spacing = image->spacing,
         low = vec3_add(image->origin, vec3_times(spacing, (Vec3){extent[0], extent[2], extent[4]})),
         high = vec3_add(image->origin, vec3_times(spacing, (Vec3){extent[1], extent[3], extent[5]}));
    *field = (VectorField){
        {low, high},
        vec3_add_scaled(low, of_cells ? 0.5 : 0, spacing),
        {spacing.x > 0 ? spacing.x : 1, spacing.y > 0 ? spacing.y : 1, spacing.z > 0 ? spacing.z : 1},
        .values = arena_zeroed(image->request->arena, image_count(image, of_cells), sizeof(Vec3))};
    for (size_t axis = 0; axis < 3; axis++)
        field->counts[axis] = (int64_t)count_along(image, axis, of_cells);
}

static const ImageArray *find_array(const Image *image) {
    const char *wanted = image->request->array;
    for (const ImageArray *array = image->arrays.at; array < image->arrays.at + image->arrays.count; array++)
        if (wanted ? strcmp(array->name, wanted) == 0 : array->is_active || image->arrays.count == 1)
            return array;
    return NULL;
}

const ImageArray *image_choose_array(Image *image, VectorField *field) {
    const ImageArray *array = find_array(image);
    const char **names = arena_zeroed(&image->scratch, image->arrays.count + 1, sizeof(char *)),
               *wanted = image->request->array;
    for (size_t i = 0; i < image->arrays.count; i++)
        names[i] = image->arrays.at[i].name;
    if (image->arrays.count == 0)
        (void)refuse_image(image,
                           "this image has no array of three components; give it the fluid's velocity");
    else if (!array)
        (void)refuse_image(image, "name the velocity with the key 'array'; %s",
                           text_advise(&image->scratch, names, wanted ? wanted : ""));
    else if (array->width == 0)
        (void)refuse_image(image, "the array '%s' is not of floats or doubles; convert it", array->name);
    else if (image_check_grid(image))
        lay_out(image, array->of_cells, field);
    return field->values ? array : NULL;
}

const char *image_read_text(const char *text, double *numbers, size_t count) {
    for (size_t i = 0; i < count && text; i++) {
        char *end = NULL;
        double number = g_ascii_strtod(text, &end);
        if (numbers)
            numbers[i] = number;
        text = end > text && (*end == '\0' || g_ascii_isspace(*end)) ? end : NULL;
    }
    return text;
}

void image_read_binary(const void *bytes, size_t width, bool is_big_endian, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        union {
            guint32 word;
            guint64 long_word;
            float single;
            double exact;
        } number;
        memcpy(&number, (const char *)bytes + i * width, width);
        if (width == sizeof(float))
            number.word = is_big_endian ? GUINT32_FROM_BE(number.word) : GUINT32_FROM_LE(number.word);
        else
            number.long_word =
                is_big_endian ? GUINT64_FROM_BE(number.long_word) : GUINT64_FROM_LE(number.long_word);
        numbers[i] = width == sizeof(float) ? (double)number.single : number.exact;
    }
}
