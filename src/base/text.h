/* Numbers and words, to and from text. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* The whole of `text` as a finite decimal number: no unit, no hexadecimal, no NaN. */
bool text_to_number(const char *text, double *number);

/* With the fewest digits, from 15, that read back as the same double. */
typedef struct NumberText {
    char text[32];
} NumberText;
NumberText text_of_number(double number);

/* What follows `start`, or null if `text` begins otherwise. */
char *text_after(const char *text, const char *start);

/* Without the byte-order mark that Windows programs put before UTF-8. */
char *text_after_mark(const char *text);

/* The position of `word` in a null-terminated list, or -1. */
int text_find(const char *const *words, const char *word);

/* For a message about a wrong word: "did you mean 'x'? " if one is close, then "use one of: a, b, c". */
const char *text_advise(Arena *arena, const char *const *words, const char *wrong);

/* One CSV field, quoted if it has to be. What a spreadsheet would take for a formula gets an apostrophe in
   front, and so does an apostrophe, so that a reader can always drop the first. */
void text_write_csv(FILE *file, const char *text);
