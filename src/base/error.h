/* A function that can fail returns false and fills in an Error, which its callers pass up unchanged. */
#pragma once

#include <stdbool.h>

#include "talus/status.h"

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Where a piece of input came from. Line 0 means the file, or the command-line option, as a whole. */
typedef struct Place {
    const char *source;
    long line;
} Place;

typedef TalusError Error;

#define COMMAND_LINE ((Place){"talus", 0})

/* The first error stands, because later ones are usually its consequences. */
void error_set(Error *error, TalusStatus status, Place place, const char *format, ...) PRINTF_LIKE(4, 5);

/* Both are false, for `return refuse(...)`. Bad input is refused; a run that cannot go on fails. */
#define refuse(error, place, ...) (error_set(error, TALUS_BAD_INPUT, place, __VA_ARGS__), false)
#define fail(error, source, ...) (error_set(error, TALUS_FAILED, (Place){source, 0}, __VA_ARGS__), false)
