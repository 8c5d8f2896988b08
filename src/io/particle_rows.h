/* The lines of a particle file: CSV with a header, whose columns are read by name. */
#pragma once

#include "base/text.h"
#include "model/body.h"

enum { PARTICLE_COLUMNS = 16 };

typedef struct ParticleHeader {
    char separator;
    int fields;
    int position[PARTICLE_COLUMNS]; /* of each known column, or -1 */
    double radius;                  /* of a particle whose row gives none; 0 if it must */
    char ignored[200];              /* the names of the other columns */
} ParticleHeader;

/* Lines that are blank, hold only separators, or start with # carry no particle. */
bool particle_line_is_empty(const char *line);

/* Whether the line names the columns x, y and z. A title above the header does not. */
bool particle_line_is_header(const char *line);

bool particle_header_read(ParticleHeader *header, const char *line, double radius, Place place, Error *error);

/* Fills in the state, the radius and the mass, which `density` gives if the file does not. Changes `line`. */
bool particle_row_read(const ParticleHeader *header, char *line, double density, Place place, Body *body,
                       Error *error);
