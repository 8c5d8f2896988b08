#include "io/mesh_file.h"

#include <ctype.h>
#include <strings.h>

#include "geometry/polygon.h"
#include "io/table_header.h"

#define BLANKS " \t\f\v"

enum { BINARY_HEADER = 84, BINARY_TRIANGLE = 50, MOST_POLYGON_CORNERS = 10000, MOST_TRIANGLES = 20000000 };

#define reject(reader, ...) refuse((reader)->error, (reader)->place, __VA_ARGS__)

typedef struct Reader {
    MeshFile *file;
    Place place;
    Error *error;
    char *rest, *words; /* of the file, and of the line */
    Soup polygon;
    bool in_solid, in_loop, is_stl, is_list;
    TableHeader header; /* of a list of points, once it has cells */
    DecimalMarks marks;
} Reader;

static uint32_t little_endian(const char *bytes) {
    const unsigned char *at = (const unsigned char *)bytes;
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static double single_at(const char *bytes) {
    uint32_t bits = little_endian(bytes);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static bool parse_binary(Reader *reader, const char *bytes, size_t length) {
    if (length < BINARY_HEADER)
        return reject(reader, "it is neither text nor a whole binary STL; export it again");
    size_t claimed = little_endian(bytes + BINARY_HEADER - 4),
           present = (length - BINARY_HEADER) / BINARY_TRIANGLE;
    /* Programs that write as they go leave the count at 0. */
    if (claimed != present && !(claimed == 0 && (length - BINARY_HEADER) % BINARY_TRIANGLE == 0))
        return reject(reader,
                      "as a binary STL it should hold %zu triangles, but has room for %zu; it is truncated, "
                      "or is not STL or UTF-8 text",
                      claimed, present);
    for (size_t i = 0; i < 3 * present; i++) {
        const char *at = bytes + BINARY_HEADER + i / 3 * BINARY_TRIANGLE + 12 * (1 + i % 3);
        Vec3 corner = {single_at(at), single_at(at + 4), single_at(at + 8)};
        if (!vec3_is_finite(corner))
            return reject(reader, "triangle %zu has a corner that is not finite; export it again", i / 3 + 1);
        *array_push(&reader->file->triangles) = corner;
    }
    return true;
}

/* Lines end in any of the three ways, and go on after a backslash. */
static bool next_line(Reader *reader) {
    char *end = reader->words = reader->rest;
    if (!*end)
        return false;
    for (bool goes_on = true; goes_on; reader->place.line++) {
        end += strcspn(end, "\r\n");
        size_t ending = end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0';
        goes_on = !reader->is_stl && ending > 0 && end > reader->words && end[-1] == '\\';
        memset(end - goes_on, goes_on ? ' ' : '\0', ending + goes_on);
        reader->rest = end += ending;
    }
    return true;
}

static char *next_word(Reader *reader, const char *separators) {
    char *word = reader->words + strspn(reader->words, separators);
    reader->words = word + strcspn(word, separators);
    if (*reader->words)
        *reader->words++ = '\0';
    return word;
}

static bool read_point(Reader *reader, const char *separators, Soup *points) {
    double numbers[3];
    for (int i = 0; i < 3; i++) {
        char *word = next_word(reader, separators);
        /* Some exporters follow the user's locale. */
        if (!cell_to_number(word, reader->place.line, &reader->marks, &numbers[i]))
            return reject(
                reader, "a vertex has '%.40s'; it needs three finite numbers. Is the file truncated?", word);
    }
    *array_push(points) = (Vec3){numbers[0], numbers[1], numbers[2]};
    return true;
}

static bool finish_polygon(Reader *reader) {
    size_t count = reader->polygon.count;
    if (count < 3 || count > MOST_POLYGON_CORNERS)
        return reject(reader, "a face has %zu corners; it needs from 3 to %d. Is the file truncated?", count,
                      MOST_POLYGON_CORNERS);
    if (reader->file->triangles.count / 3 + count - 2 > MOST_TRIANGLES)
        return reject(reader, "a mesh has at most %d triangles; simplify it", MOST_TRIANGLES);
    polygon_triangulate(reader->polygon.at, count, &reader->file->triangles);
    reader->polygon.count = 0;
    return true;
}

/* By words, because some programs put a whole facet on one line. */
static bool read_stl_line(Reader *reader) {
    for (const char *word = next_word(reader, BLANKS); *word; word = next_word(reader, BLANKS)) {
        bool opens = strcasecmp(word, "loop") == 0, closes = strcasecmp(word, "endloop") == 0,
             vertex = strcasecmp(word, "vertex") == 0;
        bool solid = strncasecmp(word, "solid", 5) == 0, end = strncasecmp(word, "endsolid", 8) == 0;
        if (reader->in_loop != (closes || vertex))
            return reject(reader,
                          "'%.40s' is out of place; a facet is 'outer loop', its vertices, and 'endloop'",
                          word);
        if (solid || end) {
            reader->in_solid = solid;
            return true;
        }
        reader->in_loop = opens || vertex;
        reader->in_solid |= opens;
        if ((vertex && !read_point(reader, BLANKS, &reader->polygon)) || (closes && !finish_polygon(reader)))
            return false;
    }
    return true;
}

static bool read_obj_face(Reader *reader) {
    const Soup *points = &reader->file->points;
    for (const char *word = next_word(reader, BLANKS); *word; word = next_word(reader, BLANKS)) {
        char *end = NULL;
        long long number = strtoll(word, &end, 10),
                  index = number < 0 ? (long long)points->count + number : number - 1;
        if ((*end && *end != '/') || index < 0 || (size_t)index >= points->count)
            return reject(reader,
                          "a face has the corner '%.40s'; it must be one of the %zu vertices above it", word,
                          points->count);
        *array_push(&reader->polygon) = points->at[index];
    }
    return finish_polygon(reader);
}

/* Commas separate the numbers, unless something else does. Then they are decimal marks. */
static const char *point_separators(const char *line) {
    int commas = 0;
    for (const char *at = strchr(line, ';') ? "" : line; *at; at++) {
        commas = strchr(BLANKS, *at) ? 0 : commas + (*at == ',');
        bool between_digits = at > line && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]);
        if (*at == ',' && (commas == 2 || !between_digits))
            return BLANKS "\",";
    }
    return BLANKS "\";";
}

static bool read_table_line(Reader *reader) {
    double values[PARTICLE_COLUMNS];
    if (!row_read_values(&reader->header.layout, reader->words, reader->place, &reader->marks, values,
                         reader->error))
        return false;
    *array_push(&reader->file->points) = row_position(&reader->header.layout, values);
    return true;
}

static bool read_obj_line(Reader *reader) {
    if (line_is_empty(reader->words))
        return true;
    if (reader->file->points.count == 0 && table_header_read(&reader->header, reader->words))
        return table_header_check(&reader->header, reader->place, reader->error);
    if (reader->header.layout.cells > 0)
        return read_table_line(reader);
    /* In a list of points, a line that is no point must not be passed over, as an unknown one of OBJ is. */
    const char *start = reader->words + strspn(reader->words, BLANKS "\"");
    reader->is_list |= (*start && strchr("+-.0123456789", *start)) || text_after(start, MINUS_SIGN);
    reader->words[strcspn(reader->words, "#")] = '\0';
    if (reader->is_list)
        return read_point(reader, point_separators(reader->words), &reader->file->points);
    const char *word = next_word(reader, BLANKS);
    if (strcmp(word, "surf") == 0)
        return reject(reader, "this is a curved surface; export the model as polygons");
    if (strcasecmp(word, "v") == 0)
        return read_point(reader, BLANKS, &reader->file->points);
    return strcasecmp(word, "f") != 0 || read_obj_face(reader);
}

static bool parse_text(Reader *reader, char *text) {
    reader->rest = text_after_mark(text);
    const char *start = reader->rest + strspn(reader->rest, BLANKS "\r\n");
    reader->is_stl = strncasecmp(start, "solid", 5) == 0 || strncasecmp(start, "facet", 5) == 0;
    bool sound = true;
    while (sound && next_line(reader))
        sound = reader->is_stl ? read_stl_line(reader) : read_obj_line(reader);
    array_free(&reader->polygon);
    if (!sound)
        return false;
    if (reader->in_solid)
        return reject(reader, "it ends without 'endsolid', so it is truncated; export it again");
    /* Only a spreadsheet sets off thousands. */
    return reader->header.layout.cells == 0 ||
           decimal_marks_check(&reader->marks, reader->header.layout.separator, reader->place.source,
                               reader->error);
}

bool mesh_file_parse(MeshFile *file, char *bytes, size_t length, const char *path, Error *error) {
    *file = (MeshFile){0};
    Reader reader = {.file = file, .place = {path, 0}, .error = error};
    /* A binary header may begin with "solid" too, but the count after it has a zero byte, or else fits the
     * length. */
    bool binary =
        strlen(bytes) < length ||
        (length > BINARY_HEADER &&
         length == BINARY_HEADER + BINARY_TRIANGLE * (size_t)little_endian(bytes + BINARY_HEADER - 4));
    return binary ? parse_binary(&reader, bytes, length) : parse_text(&reader, bytes);
}

void mesh_file_free(MeshFile *file) {
    array_free(&file->triangles);
    array_free(&file->points);
}
