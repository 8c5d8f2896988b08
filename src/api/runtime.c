#include "api/call.h"
#include "base/held_signals.h"
#include "base/memory.h"
#include "device/survey.h"

struct TalusRuntime {
    bool started_petsc;
    MPI_Comm petsc_world;
};

static void prepare_environment(void) {
    /* Open MPI's own I/O layer is second choice, as it hides the failure of a collective write. */
    setenv("OMPI_MCA_io_ompio_priority", "1", 0);
    /* Talus has no shared file pointers, and this component of them aborts on a long path. */
    setenv("OMPI_MCA_sharedfp", "^lockedfile", 0);
    /* MPI's survey of the node would load each OpenCL driver, whose LLVM takes 60 MB in every rank. */
    setenv("HWLOC_COMPONENTS", "-opencl", 0);
    /* The ranks already fill the cores. */
    setenv("OPENBLAS_NUM_THREADS", "1", 0);
}

static bool start_petsc(char **words, Error *error) {
    int count = 0;
    while (words && words[count])
        count++;
    /* Signals are the program's business. */
    PETSC_MUST(PetscOptionsSetValue(NULL, "-no_signal_handler", NULL));
    /* MPI's start loads whatever drivers the node has. */
    HeldSignals held = signals_hold_handled();
    bool started = PetscInitialize(&count, &words, NULL, NULL) == 0;
    signals_release(&held);
    return started || fail(error, "talus", "PETSc cannot start; check its options");
}

static bool start(TalusRuntime *runtime, const TalusRuntimeDef *def, Error *error) {
    int has_mpi = 0, had_mpi = 0;
    PetscBool has_petsc = PETSC_FALSE;
    MPI_Initialized(&has_mpi);
    MPI_Finalized(&had_mpi);
    if (had_mpi)
        return refuse(error, ((Place){"talus_start", 0}),
                      "MPI has ended, and cannot start again; to have one runtime after another, call "
                      "MPI_Init before the first");
    PETSC_MUST(PetscInitialized(&has_petsc));
    if (has_petsc)
        return true;
    if (!has_mpi) {
        prepare_environment();
    } else if (def->ranks == MPI_COMM_NULL) {
        return refuse(error, ((Place){"talus_start", 0}),
                      "the communicator is null; call this only on the ranks that use Talus");
    } else {
        /* A copy, because PETSc changes its error handler. */
        MPI_Comm_dup(def->ranks, &runtime->petsc_world);
        PETSC_COMM_WORLD = runtime->petsc_world;
    }
    runtime->started_petsc = start_petsc(def->petsc_words, error);
    return runtime->started_petsc;
}

TalusStatus talus_start(const TalusRuntimeDef *def, TalusRuntime **runtime, TalusError *error) {
    Error found = {0};
    *runtime = memory_zeroed(1, sizeof **runtime);
    (*runtime)->petsc_world = MPI_COMM_NULL;
    if (!start(*runtime, def, &found)) {
        talus_finish(*runtime);
        *runtime = NULL;
    }
    if (error)
        *error = found;
    return found.status;
}

void talus_finish(TalusRuntime *runtime) {
    /* PETSc ends MPI if it started it. */
    if (runtime && runtime->started_petsc)
        PETSC_MUST(PetscFinalize());
    if (runtime && runtime->petsc_world != MPI_COMM_NULL) {
        PETSC_COMM_WORLD = MPI_COMM_NULL;
        MPI_Comm_free(&runtime->petsc_world);
    }
    free(runtime);
}

const char *talus_version(void) {
    return TALUS_VERSION;
}

void talus_write_devices(FILE *out) {
    Call call = call_begin(__func__);
    devices_write(out);
    call_end(&call, NULL);
}
