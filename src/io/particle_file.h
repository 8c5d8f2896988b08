/* Reads a particle file in parallel. Each rank takes the lines that begin in its share of the bytes. */
#pragma once

#include "io/particle_rows.h"
#include "model/solver_settings.h"
#include "parallel/team.h"

typedef struct ParticleFile {
    Word path;
    double radius; /* for a file without that column, or 0 */
    ParticleHeader header;
    int64_t rows; /* in the whole file */
    char hash[32];
    /* This rank's share. */
    int64_t first_byte, end_byte, first_line, first_row;
} ParticleFile;

/* Both are collective. The survey counts and hashes, and allocates nothing. */
bool particle_file_survey(ParticleFile *file, Team *team, Word path, double radius, Error *error);

/* Appends this rank's rows. Their ids are the rows' numbers, from 0. */
bool particle_file_read(const ParticleFile *file, Team *team, double density, Bodies *bodies, Error *error);
