/* The files that measures write besides their logs. */
#include "formats/durable.h"
#include "measure/measure.h"

bool measure_check_file_name(const SceneIo *io, const MeasureEntry *measure) {
    return !strchr(measure->name.text, '/') ||
           refuse(io->error, measure->name.place,
                  "this measure's name begins its files' names, so it cannot hold a '/'");
}

bool measure_write_file(const MeasureFiles *files, const char *ending, MeasurePrinter *print, Error *error) {
    Arena arena = {0};
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    print(out, files);
    fclose(out);
    const char *path = text_format(&arena, "%s/%s.%s", files->folder,
                                   ((const MeasureEntry *)files->settings)->name.text, ending);
    bool written = durable_write_text(files->folder, path, text, error);
    free(text);
    arena_free(&arena);
    return written;
}

void measure_print_time(FILE *out, const MeasureFiles *files) {
    fprintf(out,
            "<FieldData>\n<DataArray type=\"Float64\" Name=\"TimeValue\" NumberOfTuples=\"1\" "
            "format=\"ascii\">\n%.17g\n</DataArray>\n</FieldData>\n",
            files->next->time);
}
