#include "formats/lines.h"

#include <errno.h>
#include <sys/stat.h>

Lines lines_open(Word path, Error *error) {
    Lines lines = {.place = {path.text, 0}};
    lines.text = memory_grow(NULL, 0, &lines.capacity, 1, 1);
    struct stat status = {0};
    /* Opening a pipe would wait for its writer. */
    if (stat(path.text, &status) == 0 && !S_ISREG(status.st_mode))
        (void)refuse(error, path.place, "%s is not a file; to start from a run's directory, use 'from'",
                     path.text);
    else
        lines.stream = fopen(path.text, "rb");
    if (!lines.stream)
        (void)refuse(error, path.place, "cannot read %s: %s; paths are relative to the scene file", path.text,
                     strerror(errno));
    lines.end = status.st_size;
    return lines;
}

void lines_seek(Lines *lines, int64_t offset, int64_t end, long lines_before) {
    if (lines->stream)
        fseeko(lines->stream, offset, SEEK_SET);
    lines->offset = offset;
    lines->end = end;
    lines->place.line = lines_before;
}

/* Returns the length of the ending that begins with `letter`. */
static int finish_ending(FILE *stream, int letter) {
    if (letter != '\r')
        return letter == '\n';
    int next = getc_unlocked(stream);
    if (next == '\n')
        return 2;
    ungetc(next, stream);
    return 1;
}

bool lines_next(Lines *lines) {
    if (!lines->stream || lines->fault || lines->offset >= lines->end)
        return false;
    int length = 0, letter = getc_unlocked(lines->stream);
    if (letter == EOF)
        return false;
    for (; letter > 0 && letter != '\n' && letter != '\r' && length < LONGEST_LINE;
         letter = getc_unlocked(lines->stream)) {
        lines->text[length++] = (char)letter;
        if ((size_t)length == lines->capacity)
            lines->text = memory_grow(lines->text, (size_t)length, &lines->capacity, (size_t)length + 1, 1);
    }
    lines->text[length] = '\0';
    int ending = finish_ending(lines->stream, letter);
    if (ending == 0 && letter != EOF)
        lines->fault = letter ? LINE_TOO_LONG : LINE_NOT_TEXT;
    if (lines->offset == 0) {
        const char *text = text_after_mark(lines->text);
        memmove(lines->text, text, strlen(text) + 1);
    }
    lines->start = lines->offset;
    lines->offset += length + ending;
    lines->place.line++;
    return !lines->fault;
}

bool lines_check(const Lines *lines, Error *error) {
    if (lines->fault == LINE_TOO_LONG)
        return refuse(error, lines->place,
                      "this line has over %d bytes; put each particle on a line of its own", LONGEST_LINE);
    if (lines->fault == LINE_NOT_TEXT)
        return refuse(error, lines->place,
                      "there is a zero byte here, as in UTF-16, a workbook or a compressed or binary file; "
                      "save it as UTF-8 text");
    return !lines->stream || !ferror(lines->stream) ||
           refuse(error, ((Place){lines->place.source, 0}), "cannot read all of it; check the file system");
}

void lines_close(Lines *lines, Error *error) {
    lines_check(lines, error);
    if (lines->stream)
        fclose(lines->stream);
    free(lines->text);
}

Lines lines_of_bytes(char *bytes, size_t length, const char *source) {
    Lines lines = {length > 0 ? fmemopen(bytes, length, "rb") : NULL, .place = {source, 0},
                   .end = (int64_t)length};
    lines.text = memory_grow(NULL, 0, &lines.capacity, 1, 1);
    return lines;
}
