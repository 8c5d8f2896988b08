#include "io/csv_log.h"

#include <unistd.h>

#include "base/text.h"
#include "io/durable.h"

static const char *skip_fields(const char *line, int count) {
    for (; count > 0 && line; count--)
        line = strchr(line, ',') ? strchr(line, ',') + 1 : NULL;
    return line;
}

/* The bytes to keep; -1 if the file has other columns. */
static off_t length_until(FILE *file, const char *header, double time) {
    int column = 0;
    while (strncmp(skip_fields(header, column), "time,", strlen("time,")) != 0)
        column++;
    char *line = NULL;
    size_t capacity = 0;
    off_t kept = 0;
    for (ssize_t length = 0; (length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n';
         kept += length) {
        if (kept == 0 && strcmp(line, header) != 0) {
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
    *log = (CsvLog){fopen(path, "a+"), path};
    if (!log->file)
        return fail_to_write(error, path);
    rewind(log->file);
    off_t kept = length_until(log->file, header, time);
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
    for (size_t i = 0; i < count; i++)
        fprintf(log->file, ",%s", text_of_number(numbers[i]).text);
    fputc('\n', log->file);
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
