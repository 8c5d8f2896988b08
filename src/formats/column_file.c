#include "formats/column_file.h"

#include <strings.h>

#include "formats/table_header.h"

typedef struct Header {
    char separator;
    const char **names;
    int positions[MOST_WANTED_COLUMNS + 1]; /* of a row's numbers */
    size_t count, width;
} Header;

/* A name may be in another letter case, and have a unit after it, as in "Speed (m/s)". */
static int position_of(const Header *header, const char *wanted) {
    int found = text_find(header->names, wanted);
    for (size_t i = 0; found < 0 && i < header->count; i++) {
        if (strncasecmp(header->names[i], wanted, strlen(wanted)) != 0)
            continue;
        const char *rest = header->names[i] + strlen(wanted);
        found = strchr("([", rest[strspn(rest, " ")]) ? (int)i : -1;
    }
    return found;
}

static Header header_with(const ColumnFile *file, const char *line, char separator, Arena *arena) {
    Header header = {separator, arena_zeroed(arena, strlen(line) + 2, sizeof(char *)), .width = 1};
    Cells cells = {text_format(arena, "%s", line + strspn(line, "#% ")), separator, false};
    for (char *name = NULL; (name = cells_next(&cells));)
        header.names[header.count++] = name;
    int time = position_of(&header, "time");
    header.positions[0] = time < 0 ? 0 : time;
    while (file->wanted[header.width - 1] &&
           (header.positions[header.width] = position_of(&header, file->wanted[header.width - 1])) >= 0)
        header.width++;
    return header;
}

/* Under a header any number makes a row, so that a first row whose time is spoilt is not passed over. */
static bool is_row(const Header *cells, const char *line, bool has_header) {
    bool has_number = false;
    for (size_t i = 0; i < (has_header ? cells->count : 1) && cells->count > 1 && !line_is_empty(line); i++)
        has_number |= cell_to_number((char *)cells->names[i], 0, &(DecimalMarks){0}, &(double){0});
    return has_number;
}

/* It is the last line above the rows that names the columns, as a title may speak of them too. Without one,
   `header` is the line that comes nearest. */
static bool find_header(const ColumnFile *file, Lines *lines, Header *header, Arena *arena) {
    static const char separators[] = {',', ';', '\t', BLANKS_SEPARATE};
    bool found = false;
    while (lines->place.line <= MOST_LINES_ABOVE_HEADER && lines_next(lines)) {
        Header above = *header, best = {0};
        for (size_t i = 0; i < COUNT_OF(separators); i++) {
            Header tried = header_with(file, lines->text, separators[i], arena);
            best = tried.width > best.width || (tried.width == best.width && best.count < 2) ? tried : best;
        }
        Header as_row = found ? header_with(file, lines->text, above.separator, arena) : best;
        if (best.width <= file->needed && is_row(&as_row, lines->text, found)) {
            lines_seek(lines, lines->start, lines->end, lines->place.line - 1);
            break;
        }
        if (best.width > file->needed || (!found && !line_is_empty(lines->text)))
            *header = best;
        found |= best.width > file->needed;
    }
    return found;
}

static bool read_row(ColumnFile *file, const Header *header, Lines *lines, DecimalMarks *marks,
                     Error *error) {
    Cells cells = {lines->text, header->separator, false};
    cells_drop_comment(&cells);
    size_t first = file->numbers.count, read = 0, filled = 0;
    array_resize(&file->numbers, first + file->width);
    double *row = file->numbers.at + first;
    char *cell = NULL;
    for (int position = 0; (cell = cells_next(&cells)); position++) {
        filled = *cell ? (size_t)position + 1 : filled;
        for (size_t i = 0; i < file->width; i++) {
            if (header->positions[i] != position)
                continue;
            if (!cell_to_number(cell, lines->place.line, marks, &row[i]))
                return refuse(error, lines->place, "%s is '%.40s'; it must be a plain, finite number",
                              header->names[position], cell);
            read++;
        }
    }
    if (read < file->width || filled > header->count)
        return refuse(error, lines->place, "this row has %zu fields; it must have the %zu of the header",
                      filled, header->count);
    return first == 0 || row[0] >= *(row - file->width) ||
           refuse(error, lines->place, "this row's time is before the last one's; put the rows in order");
}

bool column_file_read(ColumnFile *file, Lines *lines, Error *error) {
    Arena arena = {0};
    Header header = {.names = (const char *[]){NULL}, .width = 1};
    DecimalMarks marks = {0};
    Place whole = {lines->place.source, 0};
    bool found = find_header(file, lines, &header, &arena);
    if (lines_check(lines, error) && !found)
        (void)refuse(error, whole, "no header names the column '%s'; %s", file->wanted[header.width - 1],
                     header.count > 0 ? text_advise(&arena, header.names, file->wanted[header.width - 1])
                                      : "add one");
    file->width = header.width;
    while (error->status == TALUS_OK && lines_next(lines))
        if (!line_is_empty(lines->text))
            read_row(file, &header, lines, &marks, error);
    bool read = error->status == TALUS_OK && lines_check(lines, error) &&
                decimal_marks_check(&marks, header.separator, whole.source, error) &&
                (file->numbers.count > 0 || refuse(error, whole, "this table has no rows; give it one"));
    arena_free(&arena);
    return read;
}
