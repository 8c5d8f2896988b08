/* MPI and PETSc. A process starts one runtime, and finishes it after it has freed all other handles. */
#ifndef TALUS_RUNTIME_H
#define TALUS_RUNTIME_H

/* MPI's withdrawn C++ bindings would need one more library. */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#include <mpi.h>
#include <stdio.h>

#include "talus/status.h"

typedef struct TalusRuntime TalusRuntime;

typedef struct TalusRuntimeDef {
    /* The ranks that call talus_start: MPI_COMM_WORLD. Only a program that has started MPI can give fewer. */
    MPI_Comm ranks;
    /* A command line for PETSc, if Talus starts it: a program's name, options, and a null. PETSc keeps it,
       so it must last until talus_finish. The default is none. */
    char **petsc_words;
} TalusRuntimeDef;

TALUS_API TalusRuntimeDef talus_runtime_def(void);

/* Collective. Starts MPI and PETSc, or whichever of them the program has not. */
TALUS_API TalusStatus talus_start(const TalusRuntimeDef *def, TalusRuntime **runtime, TalusError *error);

/* Collective. Ends what talus_start started, and nothing else. */
TALUS_API void talus_finish(TalusRuntime *runtime);

/* Lists the devices that a simulation can solve on. It needs no runtime. */
TALUS_API void talus_write_devices(FILE *out);

/* Of the library that was loaded; TALUS_VERSION is that of the headers. */
TALUS_API const char *talus_version(void);

#endif
