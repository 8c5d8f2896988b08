/* The rows of a particle file, whichever its kind, once it is known which cell holds what. */
#pragma once

#include "formats/cells.h"
#include "model/body.h"

/* Only LAMMPS files have the columns from the density on. */
typedef enum ParticleColumn {
    COLUMN_POSITION,
    COLUMN_RADIUS = COLUMN_POSITION + 3,
    COLUMN_DIAMETER,
    COLUMN_MASS,
    COLUMN_VELOCITY,
    COLUMN_SPIN = COLUMN_VELOCITY + 3,
    COLUMN_ORIENTATION = COLUMN_SPIN + 3,
    COLUMN_DENSITY = COLUMN_ORIENTATION + 4,
    COLUMN_ATOM_ID,
    COLUMN_ATOM_TYPE,
    PARTICLE_COLUMNS
} ParticleColumn;

extern const char *const particle_column_names[];

typedef struct RowLayout {
    char separator;
    int cells, named_cells;         /* the first counts empty ones at the header's end too */
    int position[PARTICLE_COLUMNS]; /* of each column, or -1 */
    bool scaled;                    /* positions are fractions of the edges */
    Vec3 origin, edges[3];          /* of a LAMMPS file's box; otherwise zero */
    char unused[200];               /* the names of the other columns, for a warning */
} RowLayout;

/* One without any column. */
RowLayout row_layout_start(char separator);

/* How many of `count` columns, from `first` on, the rows have. */
int row_layout_count(const RowLayout *layout, ParticleColumn first, int count);

void row_layout_pass_over(RowLayout *layout, const char *name);

/* A run of a file's lines that are rows. */
typedef struct RowRange {
    RowLayout layout;
    int64_t first_byte, end_byte;
    long lines_before;
} RowRange;

/* What stands in for the columns that a file lacks. */
typedef struct ParticleDefaults {
    double radius, density;
    double fill; /* the share of its enclosing sphere that a particle fills */
    bool fixed;  /* whether its mass does not matter */
} ParticleDefaults;

/* Sets those of the PARTICLE_COLUMNS `values` that the layout has. Changes `line`. */
bool row_read_values(const RowLayout *layout, char *line, Place place, DecimalMarks *marks, double *values,
                     Error *error);

Vec3 row_position(const RowLayout *layout, const double *values);
Twist row_velocity(const double *values);
bool row_check_velocity(const double *values, Place place, Error *error);

/* Fills in the state, the radius and the mass. */
bool row_make_body(const RowLayout *layout, const double *values, ParticleDefaults defaults, Place place,
                   Body *body, Error *error);
