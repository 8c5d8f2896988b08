/* Reads a text file, or a run of its bytes, line by line, in bounded memory. */
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "model/solver_settings.h"

enum { LONGEST_LINE = 1000000 };

typedef enum LineFault { LINES_SOUND, LINE_TOO_LONG, LINE_NOT_TEXT } LineFault;

typedef struct Lines {
    FILE *stream;
    char *text; /* without its ending, which may be LF, CRLF or CR; the caller may change it */
    size_t capacity;
    Place place;           /* of this line */
    int64_t start, offset; /* of this line, and of the next */
    int64_t end;           /* lines that begin here or later are not read */
    LineFault fault;
} Lines;

/* `end` is then the file's size. After a failure there are no lines. */
Lines lines_open(Word path, Error *error);

Lines lines_of_bytes(char *bytes, size_t length, const char *source);

void lines_seek(Lines *lines, int64_t offset, int64_t end, long lines_before);

/* False at the end, and at a fault. */
bool lines_next(Lines *lines);

/* Refuses the line with a fault, if there was one. */
bool lines_check(const Lines *lines, Error *error);

/* Checks too. */
void lines_close(Lines *lines, Error *error);
