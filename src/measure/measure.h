/* What a type of measure declares. Its settings are a struct of its own, which begins with a MeasureEntry. */
#pragma once

#include "measure/registry.h"
#include "measure/view.h"
#include "scene/fields.h"

/* What a measure's own files are made from. */
typedef struct MeasureFiles {
    const void *settings;
    const double *values, *kept;
    const Step *next;
    const Cell *cell;
    const char *folder;
} MeasureFiles;

typedef struct MeasureType {
    const Field *keys; /* they begin with MEASURE_FIELDS */
    size_t settings_size;
    bool (*check)(const SceneIo *io, const Node *node, const void *settings); /* may be null */
    int64_t interval;                                                         /* the default, in steps */

    /* A sample is one row of numbers, unless `rows` gives more. Each is a line of the log, if it has one. */
    const char *log;
    const char *const *columns;
    size_t (*rows)(const void *settings);

    bool needs_contacts; /* their geometry, and the view's `coordination` */
    bool needs_energy;   /* the ledger's energy book */
    bool needs_ages;     /* the column `age` */
    bool after_exchange; /* whether it is sampled after events, pours and sinks, and so without contacts */

    /* How many numbers it keeps from step to step, beside its totals. It may be null. */
    size_t (*kept_words)(const Scene *scene, const void *settings);

    /* Collective, and optional. In every step, when the impulses are final and the bodies have not yet moved.
       The contacts have their geometry, and the view's `dormant` has a table of all the others. */
    void (*observe)(const void *settings, const StepView *view);

    /* Both are collective, and either may be null. The first is called in every step, when the bodies have
       moved and are not yet wrapped into the cell. Without the second, its totals are the sample. */
    void (*accumulate)(const void *settings, const StepView *view, double totals[MEASURE_TOTALS]);
    void (*sample)(const void *settings, const StepView *view, double *values);

    /* For files of its own: a shell's pattern for their names, and their writer, which rank 0 calls. */
    const char *files;
    bool (*write)(const MeasureFiles *files, Error *error);
} MeasureType;

#define MEASURE_FIELDS                                                                             \
    FIELD(MeasureEntry, name, name_type, REQUIRED, ENTRY_NAME), TYPE_FIELD,                        \
        FIELD(MeasureEntry, every, optional_positive_type, "10 steps, and 100 if it writes files", \
              "The simulated time between samples.")

extern const MeasureType *const measure_types[MEASURE_TYPES];

static inline const MeasureType *measure_type_of(const MeasureEntry *measure) {
    return measure_types[measure->type];
}

/* The first refuses a name that no body has. The second gives that body's index, or -1 without a name. */
bool measure_check_body(const SceneIo *io, Word name);
int64_t measure_body(const Scene *scene, Word name);

/* What `accumulate` has added up, and the measure's `kept_words`. Checkpoints have both. */
const double *measure_totals(const void *settings, const StepView *view);
double *measure_kept(const void *settings, const StepView *view);

/* Whether a sample is due at the end of the step, or was at its start. */
bool measure_is_due(const MeasureEntry *measure, const Step *step);
bool measure_was_due(const MeasureEntry *measure, const Step *step);

/* For files whose names are the measure's, a dot and `ending`. */
typedef void MeasurePrinter(FILE *out, const MeasureFiles *files);
bool measure_check_file_name(const SceneIo *io, const MeasureEntry *measure);
bool measure_write_file(const MeasureFiles *files, const char *ending, MeasurePrinter *print, Error *error);

/* As the field data of a VTK file. */
void measure_print_time(FILE *out, const MeasureFiles *files);

/* Among the scene's measures. */
size_t measure_index(const Scene *scene, const void *settings);

/* The named body whose heat it follows, or -1. */
int64_t measure_heated_body(const Scene *scene, const MeasureEntry *measure);
