#include "formats/csv_log.h"

#include <unistd.h>

#include "base/text.h"
#include "formats/durable.h"

static const char *skip_fields(const char *line, int count) {
    for (; count > 0 && line; count--)
        line = strchr(line, ',') ? strchr(line, ',') + 1 : NULL;
    return line;
}

/* Whether a file's first line is the header, or its first columns. */
static bool take_header(CsvLog *log, const char *line, const char *header) {
    size_t length = strlen(line) - 1;
    if (strncmp(line, header, length) != 0 || !strchr(",\n", header[length]))
        return false;
    for (const char *rest = header + length; *rest; rest++)
        log->columns_left_out += *rest == ',';
    return true;
}

/* The bytes to keep; -1 if the file has other columns. */
static off_t length_until(CsvLog *log, const char *header, double time) {
    FILE *file = log->file;
    int column = 0;
    while (strncmp(skip_fields(header, column), "time,", strlen("time,")) != 0)
        column++;
    char *line = NULL;
    size_t capacity = 0;
    off_t kept = 0;
    for (ssize_t length = 0; (length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n';
         kept += length) {
        if (kept == 0 && !take_header(log, line, header)) {
            kept = -1;
            break;
        }
        const char *field = skip_fields(line, column);
        if (kept > 0 && (!field || strtod(field, NULL) > time))
            break;
    }
    free(line);
    return kept;
}

bool csv_log_open(CsvLog *log, const char *path, const char *header, double time, Error *error) {
    *log = (CsvLog){fopen(path, "a+"), path, 0};
    if (!log->file)
        return fail_to_write(error, path);
    rewind(log->file);
    off_t kept = length_until(log, header, time);
    if (kept < 0)
        return refuse(error, ((Place){path, 1}),
                      "this log has other columns than the run's; move it away to resume");
    if (ftruncate(fileno(log->file), kept) != 0 || fseeko(log->file, 0, SEEK_END) != 0)
        return fail_to_write(error, path);
    if (kept == 0)
        fputs(header, log->file);
    return csv_log_flush(log, false, error);
}

void csv_log_finish_row(CsvLog *log, const double *numbers, size_t count) {
    for (size_t i = 0; i + log->columns_left_out < count; i++) {
        fputc(',', log->file);
        fputs(text_of_number(numbers[i]).text, log->file);
    }
    fputc('\n', log->file);
}

void csv_log_write_row(CsvLog *log, double time, const char *name, const double *numbers, size_t count) {
    fprintf(log->file, TIME_FORMAT "%s", time, name ? "," : "");
    if (name)
        text_write_csv(log->file, name);
    csv_log_finish_row(log, numbers, count);
}

bool csv_log_flush(CsvLog *log, bool durably, Error *error) {
    if (!log->file)
        return true;
    return (fflush(log->file) == 0 && !ferror(log->file) && (!durably || fsync(fileno(log->file)) == 0)) ||
           fail_to_write(error, log->path);
}

void csv_log_close(CsvLog *log) {
    if (log->file)
        fclose(log->file);
    log->file = NULL;
}
