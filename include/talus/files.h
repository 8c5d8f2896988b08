/* Reading a run's directory. None of this needs MPI or a runtime. */
#ifndef TALUS_FILES_H
#define TALUS_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "talus/status.h"

typedef enum TalusRunState {
    TALUS_RUN_RUNNING,
    TALUS_RUN_STOPPED, /* before its end, with a checkpoint */
    TALUS_RUN_FINISHED,
    TALUS_RUN_FAILED /* or killed */
} TalusRunState;

/* "running", "stopped", "finished" or "failed". */
TALUS_API const char *talus_run_state_name(TalusRunState state);

/* For another process's run: asking about one's own would release its lock. */
TALUS_API TalusStatus talus_run_state(const char *directory, TalusRunState *state, TalusError *error);

typedef enum TalusDumpFormat { TALUS_DUMP_CSV, TALUS_DUMP_LAMMPS, TALUS_DUMP_LAMMPS_DATA } TalusDumpFormat;

/* By default the particles of the last checkpoint, as CSV. */
typedef struct TalusDumpDef {
    int64_t frame; /* from 0; -1 for the checkpoint */
    bool contacts; /* instead of particles; only as CSV */
    TalusDumpFormat format;
    bool stress; /* each particle's stress and coordination instead; likewise */
} TalusDumpDef;

TALUS_API TalusDumpDef talus_dump_def(void);

/* As with any output, the program looks at the stream for errors in writing. */
TALUS_API TalusStatus talus_dump(const char *directory, const TalusDumpDef *def, FILE *out,
                                 TalusError *error);

/* The JSON Schema of a scene file. */
TALUS_API void talus_write_schema(FILE *out);

#endif
