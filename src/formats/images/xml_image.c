/* ImageData in VTK's XML format: as text, in base64 or raw, inline or appended, and plain or packed by zlib.
 */
#include <glib.h>
#include <zlib.h>

#include "formats/images/image_reader.h"

enum { ENCODING_TEXT, ENCODING_INLINE, ENCODING_APPENDED };

typedef struct XmlImage {
    Image *image;
    bool is_big_endian, is_packed;
    size_t header_width;
    int pieces;
    const char *active; /* the name of the vectors in the section in hand */
    bool takes_text;    /* whether the latest array's own text is due */
    const char *problem;
} XmlImage;

typedef struct Attributes {
    const char **names, **values;
} Attributes;

static const char *attribute(Attributes all, const char *name, const char *otherwise) {
    int found = text_find(all.names, name);
    return found >= 0 ? all.values[found] : otherwise;
}

static void read_file_element(XmlImage *self, Attributes all) {
    const char *compressor = attribute(all, "compressor", "");
    self->is_big_endian = strcmp(attribute(all, "byte_order", ""), "BigEndian") == 0;
    self->header_width = strcmp(attribute(all, "header_type", ""), "UInt64") == 0 ? 8 : 4;
    self->is_packed = *compressor;
    if (strcmp(attribute(all, "type", ""), "ImageData") != 0)
        self->problem = "this VTK file is no image; resample it to one, and save that as .vti";
    else if (self->is_packed && strcmp(compressor, "vtkZLibDataCompressor") != 0)
        self->problem =
            "this image is compressed by another method than zlib; save it with zlib, or with none";
}

static void read_grid_element(XmlImage *self, Attributes all) {
    double turn[9];
    if (!image_read_text(attribute(all, "Origin", "0 0 0"), &self->image->origin.x, 3) ||
        !image_read_text(attribute(all, "Spacing", "1 1 1"), &self->image->spacing.x, 3) ||
        !image_read_text(attribute(all, "Direction", "1 0 0 0 1 0 0 0 1"), turn, 9)) {
        self->problem = "this image's origin, spacing or direction cannot be read; save it again";
        return;
    }
    for (int i = 0; i < 9; i++)
        if (turn[i] != (i % 4 == 0))
            self->problem = "this image is turned; resample it along the axes";
}

static void read_array_element(XmlImage *self, Attributes all, const char *section) {
    bool of_cells = strcmp(section, "CellData") == 0;
    if ((!of_cells && strcmp(section, "PointData") != 0) ||
        strcmp(attribute(all, "NumberOfComponents", ""), "3") != 0)
        return;
    const char *name = attribute(all, "Name", ""), *type = attribute(all, "type", ""),
               *format = attribute(all, "format", "ascii");
    *array_push(&self->image->arrays) =
        (ImageArray){text_format(&self->image->scratch, "%s", name),
                     of_cells,
                     self->active && strcmp(name, self->active) == 0,
                     strcmp(type, "Float32") == 0   ? 4
                     : strcmp(type, "Float64") == 0 ? 8
                                                    : 0,
                     "",
                     g_ascii_strtoull(attribute(all, "offset", "0"), NULL, 10),
                     strcmp(format, "ascii") == 0    ? ENCODING_TEXT
                     : strcmp(format, "binary") == 0 ? ENCODING_INLINE
                                                     : ENCODING_APPENDED};
    self->takes_text = true;
}

static void begin_element(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, gpointer own, GError **error) {
    (void)error;
    XmlImage *self = own;
    Attributes all = {names, values};
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    if (strcmp(element, "VTKFile") == 0)
        read_file_element(self, all);
    else if (strcmp(element, "ImageData") == 0)
        read_grid_element(self, all);
    else if (strcmp(element, "Piece") == 0 &&
             (self->pieces++ > 0 || !image_read_text(attribute(all, "Extent", ""), self->image->extent, 6)))
        self->problem = self->problem
                            ? self->problem
                            : "this image must be one piece with an extent; merge it, and save it again";
    else if (strcmp(element, "PointData") == 0 || strcmp(element, "CellData") == 0)
        self->active = text_find(names, "Vectors") >= 0
                           ? text_format(&self->image->scratch, "%s", attribute(all, "Vectors", ""))
                           : NULL;
    else if (strcmp(element, "DataArray") == 0 && parent)
        read_array_element(self, all, parent->data);
}

static void end_element(GMarkupParseContext *context, const char *element, gpointer own, GError **error) {
    (void)context;
    (void)error;
    ((XmlImage *)own)->takes_text &= strcmp(element, "DataArray") != 0;
}

/* An array may also hold elements that tell of its range. */
static void take_text(GMarkupParseContext *context, const char *text, gsize length, gpointer own,
                      GError **error) {
    (void)error;
    XmlImage *self = own;
    if (!self->takes_text || strcmp(g_markup_parse_context_get_element(context), "DataArray") != 0)
        return;
    ImageArray *array = &self->image->arrays.at[self->image->arrays.count - 1];
    array->text = text_format(&self->image->scratch, "%s%.*s", array->text, (int)length, text);
}

/* What is left of an array's bytes. */
typedef struct Bytes {
    const unsigned char *at;
    size_t count;
} Bytes;

static const unsigned char *take(Bytes *bytes, size_t count) {
    if (count > bytes->count)
        return NULL;
    bytes->at += count;
    bytes->count -= count;
    return bytes->at - count;
}

/* SIZE_MAX if the bytes have run out. */
static size_t take_size(const XmlImage *self, Bytes *bytes) {
    const unsigned char *word = take(bytes, self->header_width);
    size_t size = 0;
    for (size_t i = 0; word && i < self->header_width; i++)
        size = size << 8 | word[self->is_big_endian ? i : self->header_width - 1 - i];
    return word ? size : SIZE_MAX;
}

/* The header has the count of blocks, two sizes when they are unpacked, and then each one's packed size. */
static const unsigned char *unpack(const XmlImage *self, Bytes bytes, size_t wanted) {
    size_t blocks = take_size(self, &bytes), done = 0;
    Bytes sizes = bytes;
    if (blocks > bytes.count || !take(&bytes, (2 + blocks) * self->header_width))
        return NULL;
    take(&sizes, 2 * self->header_width);
    unsigned char *plain = arena_zeroed(&self->image->scratch, wanted, 1);
    for (size_t block = 0; block < blocks; block++) {
        size_t size = take_size(self, &sizes);
        const unsigned char *packed = take(&bytes, size);
        uLongf room = wanted - done;
        if (!packed || uncompress(plain + done, &room, packed, size) != Z_OK)
            return NULL;
        done += room;
    }
    return done == wanted ? plain : NULL;
}

static Bytes decoded(Arena *arena, const char *text) {
    gsize count = 0;
    guchar *bytes = g_base64_decode(text, &count);
    Bytes kept = {arena_copy(arena, bytes, count, 1), count};
    g_free(bytes);
    return kept;
}

/* The appended data begin after an underscore. */
static Bytes appended_bytes(const XmlImage *self, const char *element, size_t offset) {
    const ImageRequest *request = self->image->request;
    const char *mark = element ? strchr(element, '_') : NULL, *end = request->bytes + request->length;
    if (!mark || offset >= (size_t)(end - mark))
        return (Bytes){0};
    const char *start = mark + 1 + offset;
    return g_strstr_len(element, mark - element, "base64")
               ? decoded(&self->image->scratch, start)
               : (Bytes){(const unsigned char *)start, (size_t)(end - start)};
}

static bool read_values(const XmlImage *self, const ImageArray *array, const char *appended,
                        double *numbers) {
    size_t count = 3 * image_count(self->image, array->of_cells), wanted = count * array->width;
    if (array->encoding == ENCODING_TEXT) {
        const char *rest = image_read_text(array->text, numbers, count);
        return rest && rest[strspn(rest, " \t\r\n")] == '\0';
    }
    Bytes bytes = array->encoding == ENCODING_INLINE ? decoded(&self->image->scratch, array->text)
                                                     : appended_bytes(self, appended, array->offset);
    const unsigned char *plain = self->is_packed                     ? unpack(self, bytes, wanted)
                                 : take_size(self, &bytes) == wanted ? take(&bytes, wanted)
                                                                     : NULL;
    if (plain)
        image_read_binary(plain, array->width, self->is_big_endian, numbers, count);
    return plain;
}

/* Raw appended data are not XML, so the parser stops before them. */
bool image_parse_xml(Image *image, VectorField *field) {
    const char *text = text_after_mark(image->request->bytes), *appended = strstr(text, "<AppendedData");
    XmlImage self = {image, .header_width = 4};
    GError *error = NULL;
    const GMarkupParser parser = {begin_element, end_element, .text = take_text};
    GMarkupParseContext *context = g_markup_parse_context_new(&parser, 0, &self, NULL);
    if (g_markup_parse_context_parse(context, text, appended ? appended - text : -1, &error) && !appended)
        g_markup_parse_context_end_parse(context, &error);
    g_markup_parse_context_free(context);
    if (error && !self.problem)
        self.problem = text_format(&image->scratch, "this XML is damaged or truncated: %s", error->message);
    g_clear_error(&error);
    if (self.problem)
        return refuse_image(image, "%s", self.problem);
    const ImageArray *array = image_choose_array(image, field);
    return array &&
           (read_values(&self, array, appended, &field->values->x) ||
            refuse_image(
                image, "the array '%s' does not have the %zu vectors of its grid; the file may be truncated",
                array->name, image_count(image, array->of_cells)));
}
