#include "io/particle_rows.h"

#include <ctype.h>

#include "geometry/shape.h"

enum { X, Y, Z, RADIUS, DIAMETER, MASS, VX, VY, VZ, WX, WY, WZ, QW, QX, QY, QZ };

static const char *const column_names[] = {"x",  "y",  "z",  "radius", "diameter", "mass", "vx", "vy", "vz",
                                           "wx", "wy", "wz", "qw",     "qx",       "qy",   "qz", NULL};

/* `talus dump` writes these, and the scene decides them. */
static const char *const dump_columns[] = {"id", "group", "material", "", NULL};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"

bool particle_line_is_empty(const char *line) {
    const char *start = line + strspn(line, BLANKS);
    /* A spreadsheet's #N/A or #DIV/0! is a bad value, and its row must not vanish as a comment. */
    bool failed_cell = start[0] == '#' && isupper((unsigned char)start[1]) && strpbrk(start, ",;\t") &&
                       strcspn(start, " ") > strcspn(start, ",;\t");
    return (start[0] == '#' && !failed_cell) || line[strspn(line, BLANKS ",;")] == '\0';
}

/* Cuts the next field out of the line, without its quotes or the blanks around it. Null after the last. */
static char *next_field(char **rest, char separator) {
    char *field = *rest;
    if (!field)
        return NULL;
    char *in = field, *out = field;
    for (bool quoted = false; *in && (quoted || *in != separator); in++) {
        if (*in == '"')
            quoted = !quoted;
        else
            *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    while (out > field && strchr(BLANKS, out[-1]))
        out--;
    *out = '\0';
    return field + strspn(field, BLANKS);
}

/* Returns the name of a column that occurs twice, or null. */
static const char *name_columns(ParticleHeader *header, const char *line) {
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    const char *separator = strpbrk(line, ",;\t"), *repeated = NULL;
    *header = (ParticleHeader){.separator = *(separator ? separator : ",")};
    memset(header->position, -1, sizeof header->position);
    Arena arena = {0};
    char *rest = text_format(&arena, "%s", line + strspn(line, "# "));
    for (char *letter = rest; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (const char *name = NULL; (name = next_field(&rest, header->separator)); header->fields++) {
        int column = text_find(column_names, name);
        size_t used = strlen(header->ignored);
        if (column >= 0 && header->position[column] >= 0)
            repeated = column_names[column];
        if (column >= 0)
            header->position[column] = header->fields;
        else if (text_find(dump_columns, name) < 0)
            snprintf(header->ignored + used, sizeof header->ignored - used, "%s%s", used ? ", " : "", name);
    }
    arena_free(&arena);
    return repeated;
}

static int count_given(const ParticleHeader *header, int first, int last) {
    int count = 0;
    for (int column = first; column <= last; column++)
        count += header->position[column] >= 0;
    return count;
}

bool particle_line_is_header(const char *line) {
    ParticleHeader header;
    name_columns(&header, line);
    return count_given(&header, X, Z) == 3;
}

bool particle_header_read(ParticleHeader *header, const char *line, double radius, Place place,
                          Error *error) {
    const char *repeated = name_columns(header, line), *carriage_return = strchr(line, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, BLANKS)])
        return refuse(
            error, place,
            "the lines end in a bare carriage return; save the file with Unix or Windows line ends");
    if (repeated)
        return refuse(error, place, "the column '%s' is repeated; give it once", repeated);
    header->radius = count_given(header, RADIUS, DIAMETER) == 0 ? radius : 0;
    if (count_given(header, RADIUS, DIAMETER) != 1 && header->radius == 0)
        return refuse(error, place,
                      "the header must have exactly one of the columns 'radius' and 'diameter'");
    if (count_given(header, QW, QZ) % 4 != 0)
        return refuse(error, place, "an orientation needs all of the columns qw, qx, qy and qz");
    return true;
}

static bool read_values(const ParticleHeader *header, char *line, Place place, double *values, Error *error) {
    int fields = 0, filled = 0;
    for (char *field = NULL; (field = next_field(&line, header->separator)); fields++) {
        filled = *field ? fields + 1 : filled;
        int column = 0;
        while (column < PARTICLE_COLUMNS && header->position[column] != fields)
            column++;
        /* Semicolons separate the fields where the comma is the decimal mark. */
        char *comma = header->separator == ';' ? strchr(field, ',') : NULL;
        if (comma)
            *comma = '.';
        if (column < PARTICLE_COLUMNS && !text_to_number(field, &values[column]))
            return refuse(error, place, "%s is '%.40s'; it must be a plain, finite number",
                          column_names[column], field);
    }
    return (fields >= header->fields && filled <= header->fields) ||
           refuse(error, place, "this row has %d fields; it must have the header's %d", fields,
                  header->fields);
}

bool particle_row_read(const ParticleHeader *header, char *line, double density, Place place, Body *body,
                       Error *error) {
    double values[PARTICLE_COLUMNS] = {[RADIUS] = header->radius, [QW] = 1};
    if (!read_values(header, line, place, values, error))
        return false;
    Quat orientation = {values[QW], values[QX], values[QY], values[QZ]};
    body->position = (Vec3){values[X], values[Y], values[Z]};
    body->orientation = quat_normalised(orientation);
    body->velocity = (Twist){{values[VX], values[VY], values[VZ]}, {values[WX], values[WY], values[WZ]}};
    body->radius = values[RADIUS] + values[DIAMETER] / 2;
    body->mass = header->position[MASS] >= 0 ? values[MASS] : density * sphere_volume(body->radius);
    if (body->radius <= 0)
        return refuse(error, place, "the radius is %g; it must be above 0", body->radius);
    if (!mass_is_usable(body->mass))
        return refuse(error, place, "the mass is %g; it must be " USABLE_MASSES, body->mass);
    return isnormal(quat_length(orientation)) ||
           refuse(error, place, "qw, qx, qy and qz are no rotation; 1, 0, 0, 0 leaves a body unturned");
}
