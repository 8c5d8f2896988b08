#include "base/text.h"

#include <math.h>
#include <stdarg.h>

char *text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_zeroed(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool text_to_number(const char *text, double *number) {
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

NumberText text_of_number(double number) {
    NumberText result;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (digits == 17 || strtod(result.text, NULL) == number)
            break;
    }
    return result;
}

char *text_after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? (char *)text + strlen(start) : NULL;
}

char *text_after_mark(const char *text) {
    char *rest = text_after(text, "\xef\xbb\xbf");
    return rest ? rest : (char *)text;
}

int text_find(const char *const *words, const char *word) {
    for (int i = 0; words && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

static bool within_edits(const char *a, const char *b, int edits) {
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a && !*b)
        return true;
    if (edits > 0 && *a && *b && a[0] == b[1] && a[1] == b[0] && within_edits(a + 2, b + 2, edits - 1))
        return true;
    return edits > 0 &&
           ((*a && within_edits(a + 1, b, edits - 1)) || (*b && within_edits(a, b + 1, edits - 1)) ||
            (*a && *b && within_edits(a + 1, b + 1, edits - 1)));
}

static const char *closest_word(const char *const *words, const char *wrong) {
    for (int edits = 1; edits <= 2 && (size_t)edits + 1 < strlen(wrong); edits++)
        for (int i = 0; words[i]; i++)
            if (within_edits(words[i], wrong, edits))
                return words[i];
    return NULL;
}

const char *text_advise(Arena *arena, const char *const *words, const char *wrong) {
    const char *closest = closest_word(words, wrong);
    const char *advice =
        closest ? text_format(arena, "did you mean '%s'? Use one of:", closest) : "use one of:";
    for (int i = 0; words[i] && i < 40; i++)
        advice = text_format(arena, "%s%s %s", advice, i ? "," : "", words[i]);
    return advice;
}

void text_write_csv(FILE *file, const char *text) {
    /* Spreadsheets may be set to split at semicolons and tabs too. */
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    char first = text[strspn(text, " ")];
    fprintf(file, "%s%s", quote, first && strchr("=+-@'\t", first) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputs(quote, file);
}
