#include "output/dump.h"

#include <inttypes.h>

#include "base/text.h"
#include "output/lammps_write.h"

typedef struct Printer {
    FILE *out;
    const Checkpoint *file;
    ColumnSet shown;
} Printer;

/* Without a body, the headings. */
static void print_columns(const Printer *printer, const Body *body, int first, int end) {
    FILE *out = printer->out;
    for (int c = first; c < end; c++) {
        Column column = body_columns[c].column;
        const char *comma = c > 0 ? "," : "",
                   *headings = printer->shown >> c & 1 ? body_columns[c].headings : NULL;
        if (headings && !body)
            fprintf(out, "%s%s", comma, headings);
        for (size_t i = 0; headings && body && i < column.width; i++) {
            const void *value = (const char *)body + column.offset + i * sizeof(double);
            if (column.number == REAL)
                fprintf(out, "%s%.17g", comma, *(const double *)value);
            else
                fprintf(out, "%s%" PRId64, comma, *(const int64_t *)value);
        }
    }
}

/* The added columns come last, so that the released ones keep their places. */
static void print_row(const Printer *printer, const Body *body, const char *group, const char *material) {
    FILE *out = printer->out;
    print_columns(printer, body, 0, BASIC_COLUMNS);
    fputc(',', out);
    text_write_csv(out, group);
    fputc(',', out);
    text_write_csv(out, material);
    print_columns(printer, body, BASIC_COLUMNS, BODY_COLUMNS);
    fputc('\n', out);
}

static void print_particle(void *context, const Body *body) {
    const Printer *printer = context;
    const EntryNames *entries = &printer->file->entries;
    print_row(printer, body, entries->names[body->entry], entries->materials[body->entry]);
}

static bool print_particles(StoredState *state, FILE *out, Error *error) {
    Printer printer = {out, &state->checkpoint, stored_state_columns(state)};
    print_row(&printer, NULL, "group", "material");
    return stored_particles_visit(state, print_particle, &printer, error);
}

bool dump_state(const RunDirectory *run, int64_t frame, DumpKind kind, FILE *out, Error *error) {
    StoredState state;
    bool printed =
        stored_state_open(&state, run, frame, error) &&
        (kind == DUMP_PARTICLES ? print_particles(&state, out, error)
                                : lammps_write(&state, run->path[FILE_SCENE],
                                               kind == DUMP_LAMMPS ? LAMMPS_DUMP : LAMMPS_DATA, out, error));
    stored_state_close(&state);
    return printed;
}
