#include "formats/particle_rows.h"

#include <strings.h>

#include "base/text.h"
#include "geometry/shape.h"

const char *const particle_column_names[] = {"x",  "y",  "z",       "radius", "diameter", "mass", "vx",
                                             "vy", "vz", "wx",      "wy",     "wz",       "qw",   "qx",
                                             "qy", "qz", "density", "id",     "type",     NULL};

RowLayout row_layout_start(char separator) {
    RowLayout layout = {.separator = separator};
    memset(layout.position, -1, sizeof layout.position);
    return layout;
}

int row_layout_count(const RowLayout *layout, ParticleColumn first, int count) {
    int given = 0;
    for (int i = 0; i < count; i++)
        given += layout->position[(int)first + i] >= 0;
    return given;
}

void row_layout_pass_over(RowLayout *layout, const char *name) {
    size_t used = strlen(layout->unused);
    snprintf(layout->unused + used, sizeof layout->unused - used, "%s%s", used ? ", " : "", name);
}

static int column_at(const RowLayout *layout, int position) {
    for (int column = 0; column < PARTICLE_COLUMNS; column++)
        if (layout->position[column] == position)
            return column;
    return -1;
}

static bool refuse_cell_count(const RowLayout *layout, int cells, Place place, Error *error) {
    const char *separators = layout->separator == ','    ? "commas"
                             : layout->separator == ';'  ? "semicolons"
                             : layout->separator == '\t' ? "tabs"
                                                         : "spaces";
    return refuse(error, place, "this row has %d field%s; it must have %d, separated by %s%s", cells,
                  cells == 1 ? "" : "s", layout->named_cells, separators,
                  cells > layout->cells && layout->separator == ','
                      ? ". With decimal commas, separate the fields by semicolons"
                      : "");
}

/* Such a row is all numbers but for its label, and would pass for one more particle. */
static bool labels_summary(const char *cell) {
    static const char *const labels[] = {"total", "totals", "total:", "grand total",
                                         "sum",   "mean",   "average"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcasecmp(cell, labels[i]) == 0)
            return true;
    return false;
}

bool row_read_values(const RowLayout *layout, char *line, Place place, DecimalMarks *marks, double *values,
                     Error *error) {
    Cells cells = {.separator = layout->separator};
    cells.rest = line;
    int count = 0, filled = 0, bad_column = -1;
    const char *bad_cell = NULL;
    for (;; count++) {
        /* Before the last column, a '#' may be part of a label. */
        if (count == layout->named_cells - 1)
            cells_drop_comment(&cells);
        char *cell = cells_next(&cells);
        if (!cell)
            break;
        if (count == 0 && labels_summary(cell))
            return refuse(error, place, "the row '%s' looks like a summary of the others; remove it", cell);
        filled = *cell ? count + 1 : filled;
        int column = column_at(layout, count);
        if (column >= 0 && !bad_cell && !cell_to_number(cell, place.line, marks, &values[column])) {
            bad_cell = cell;
            bad_column = column;
        }
    }
    if (cells.unclosed)
        return refuse(error, place, "a quote is not closed on this line; a field cannot span lines");
    if (count < layout->named_cells || filled > layout->cells)
        return refuse_cell_count(layout, count, place, error);
    return !bad_cell ||
           refuse(error, place,
                  "%s is '%.40s'; it must be a plain, finite number, with no unit or thousands separator",
                  particle_column_names[bad_column], bad_cell);
}

static Vec3 vector_at(const double *values, ParticleColumn first) {
    return (Vec3){values[first], values[first + 1], values[first + 2]};
}

Twist row_velocity(const double *values) {
    return (Twist){vector_at(values, COLUMN_VELOCITY), vector_at(values, COLUMN_SPIN)};
}

bool row_check_velocity(const double *values, Place place, Error *error) {
    Twist velocity = row_velocity(values);
    return isfinite(twist_dot(velocity, velocity)) ||
           refuse(error, place, "this velocity is too large to compute with; check the units");
}

Vec3 row_position(const RowLayout *layout, const double *values) {
    Vec3 position = layout->origin;
    for (int axis = 0; axis < 3 && layout->scaled; axis++)
        position = vec3_add_scaled(position, values[COLUMN_POSITION + axis], layout->edges[axis]);
    return layout->scaled ? position : vector_at(values, COLUMN_POSITION);
}

static double value_or(const RowLayout *layout, const double *values, ParticleColumn column, double absent) {
    return layout->position[column] >= 0 ? values[column] : absent;
}

bool row_make_body(const RowLayout *layout, const double *values, ParticleDefaults defaults, Place place,
                   Body *body, Error *error) {
    const double *turn = values + COLUMN_ORIENTATION;
    Quat orientation = layout->position[COLUMN_ORIENTATION] >= 0 ? (Quat){turn[0], turn[1], turn[2], turn[3]}
                                                                 : QUAT_IDENTITY;
    body->position = row_position(layout, values);
    body->orientation = quat_normalised(orientation);
    body->velocity = row_velocity(values);
    body->radius = value_or(layout, values, COLUMN_RADIUS,
                            value_or(layout, values, COLUMN_DIAMETER, 2 * defaults.radius) / 2);
    double density = value_or(layout, values, COLUMN_DENSITY, defaults.density) * defaults.fill;
    body->mass = value_or(layout, values, COLUMN_MASS, density * sphere_volume(body->radius));
    if (!vec3_is_finite(body->position))
        return refuse(error, place, "this position is too large to compute with; check the box's bounds");
    if (!row_check_velocity(values, place, error))
        return false;
    if (body->radius <= 0)
        return refuse(error, place, "the radius is %g; it must be above 0", body->radius);
    if (!defaults.fixed && !mass_is_usable(body->mass))
        return refuse(error, place, "the mass is %g; it must be " USABLE_MASSES, body->mass);
    return isnormal(quat_length(orientation)) ||
           refuse(error, place, "qw, qx, qy and qz are no rotation; 1, 0, 0, 0 leaves a body unturned");
}
