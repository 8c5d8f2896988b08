/* STRUCTURED_POINTS in VTK's legacy format, as text or as big-endian bytes. */
#include <glib.h>

#include "formats/images/image_reader.h"

typedef struct Reader {
    Image *image;
    const char *next, *end;
    bool is_binary, of_cells;
} Reader;

static const char *take_line(Reader *self) {
    const char *line = self->next, *end = memchr(line, '\n', (size_t)(self->end - line));
    self->next = end ? end + 1 : self->end;
    return g_strstrip(text_format(&self->image->scratch, "%.*s", (int)(self->next - line), line));
}

/* The words of a line that begins a part. */
typedef struct Heading {
    const char *line;
    char words[4][128];
} Heading;

static Heading take_heading(Reader *self) {
    Heading heading = {.line = ""};
    while (!*heading.line && self->next < self->end)
        heading.line = take_line(self);
    (void)sscanf(heading.line, "%127s %127s %127s %127s", heading.words[0], heading.words[1],
                 heading.words[2], heading.words[3]);
    return heading;
}

static bool is_word(const char *word, const char *wanted) {
    return g_ascii_strcasecmp(word, wanted) == 0;
}

static size_t width_of(const char *type) {
    return strstr(type, "char")                                                   ? 1
           : strstr(type, "short")                                                ? 2
           : strstr(type, "double") || strstr(type, "long") || strstr(type, "64") ? 8
                                                                                  : 4;
}

/* Notes an array if it has three components, and passes over its numbers. */
static bool take_array(Reader *self, const char *name, const char *type, double components, double tuples,
                       bool is_active) {
    double count = components * tuples, bytes = count * (double)width_of(type);
    if (!(count >= 0 && (self->is_binary ? bytes : count) <= (double)(self->end - self->next)))
        return false;
    if (components == 3 && tuples == (double)image_count(self->image, self->of_cells))
        *array_push(&self->image->arrays) = (ImageArray){
            text_format(&self->image->scratch, "%s", name), self->of_cells, is_active,
            is_word(type, "float") || is_word(type, "double") ? width_of(type) : 0, .text = self->next};
    self->next =
        self->is_binary ? self->next + (size_t)bytes : image_read_text(self->next, NULL, (size_t)count);
    return self->next;
}

static double number_in(const char *word, double otherwise) {
    return *word ? g_ascii_strtod(word, NULL) : otherwise;
}

/* The arrays of a FIELD each have a line of their own, which begins with their name. */
static bool take_data(Reader *self, const Heading *heading) {
    const char(*words)[128] = heading->words;
    double tuples = (double)image_count(self->image, self->of_cells);
    if (is_word(words[0], "METADATA")) {
        while (*take_line(self)) {
        }
        return true;
    }
    if (is_word(words[0], "SCALARS"))
        return is_word(take_heading(self).words[0], "LOOKUP_TABLE") &&
               take_array(self, words[1], words[2], number_in(words[3], 1), tuples, false);
    if (is_word(words[0], "VECTORS") || is_word(words[0], "NORMALS") || is_word(words[0], "TENSORS"))
        return take_array(self, words[1], words[2], is_word(words[0], "TENSORS") ? 9 : 3, tuples,
                          is_word(words[0], "VECTORS") && self->image->arrays.count == 0);
    return is_word(words[0], "FIELD") ||
           (*words[3] &&
            take_array(self, words[0], words[3], number_in(words[1], 0), number_in(words[2], 0), false));
}

static bool take_part(Reader *self, const Heading *heading) {
    Image *image = self->image;
    const char *word = heading->words[0], *rest = heading->line + strlen(word);
    double counts[3];
    if (is_word(word, "ORIGIN"))
        return image_read_text(rest, &image->origin.x, 3);
    if (is_word(word, "SPACING") || is_word(word, "ASPECT_RATIO"))
        return image_read_text(rest, &image->spacing.x, 3);
    if (is_word(word, "DIMENSIONS") && image->arrays.count == 0 && image_read_text(rest, counts, 3)) {
        memcpy(image->extent, (double[]){0, counts[0] - 1, 0, counts[1] - 1, 0, counts[2] - 1},
               sizeof image->extent);
        return image_check_grid(image);
    }
    if (!is_word(word, "POINT_DATA") && !is_word(word, "CELL_DATA"))
        return take_data(self, heading);
    self->of_cells = is_word(word, "CELL_DATA");
    return number_in(heading->words[1], 0) == (double)image_count(image, self->of_cells);
}

bool image_parse_legacy(Image *image, VectorField *field) {
    const ImageRequest *request = image->request;
    Reader self = {image, request->bytes, .end = request->bytes + request->length};
    take_heading(&self);
    take_line(&self);
    self.is_binary = is_word(take_heading(&self).words[0], "BINARY");
    if (!is_word(take_heading(&self).words[1], "STRUCTURED_POINTS"))
        return refuse_image(image, "this VTK file is no image; resample it to one, and save that as .vti");
    for (Heading heading = take_heading(&self); *heading.line; heading = take_heading(&self))
        if (!take_part(&self, &heading))
            return refuse_image(image, "the part '%.60s' is damaged or truncated; save the image again",
                                heading.line);
    const ImageArray *array = image_choose_array(image, field);
    if (array && self.is_binary)
        image_read_binary(array->text, array->width, true, &field->values->x,
                          3 * image_count(image, array->of_cells));
    else if (array)
        image_read_text(array->text, &field->values->x, 3 * image_count(image, array->of_cells));
    return array;
}
