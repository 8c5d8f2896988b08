/* Reads columns of numbers, by name, from a table whose time is the column `time`, or else its first. */
#pragma once

#include "formats/lines.h"

enum { MOST_WANTED_COLUMNS = 8 };

typedef struct ColumnFile {
    const char *const *wanted; /* ending with a null. The first `needed` must be there */
    size_t needed;
    size_t width;    /* of a row: the time, and then the wanted columns up to the first that is not there */
    Doubles numbers; /* the caller frees them */
} ColumnFile;

/* Its rows are in order of time, and there is at least one. */
bool column_file_read(ColumnFile *file, Lines *lines, Error *error);
