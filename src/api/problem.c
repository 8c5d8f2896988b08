/* A contact problem from a program's arrays, or from a file. */
#include "api/call.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/fclib/fclib.h"
#include "run/solve_stored.h"

struct TalusProblem {
    Communicator comm;
    StoredProblem stored; /* other ranks than 0 keep only its sizes */
    const char *source;   /* for messages */
    Arena arena;
};

/* Copies a definition into a stored problem, and hashes it on the way. */
typedef struct Intake {
    Call *call;
    StoredProblem *stored;
    uint64_t hash;
} Intake;

static bool take_vector(Intake *intake, const char *name, const double *numbers, int32_t count, double least,
                        double **copy) {
    Call *call = intake->call;
    if (!numbers && count > 0)
        return refuse(&call->error, call->place, "%s is null; give it %d numbers", name, (int)count);
    for (int32_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]) || numbers[i] < least)
            return refuse(&call->error, call->place, "%s[%d] is %g; it must be finite%s", name, (int)i,
                          numbers[i], least == 0 ? ", and 0 or more" : "");
    *copy = arena_copy(&intake->stored->arena, numbers, (size_t)count, sizeof(double));
    intake->hash = hash_words(intake->hash, numbers, (size_t)count);
    return true;
}

/* `matrix` comes with its size. */
static bool take_matrix(Intake *intake, const char *name, TalusMatrix given, Sparse *matrix) {
    Call *call = intake->call;
    if (!given.entries && given.count > 0)
        return refuse(&call->error, call->place, "%s has no entries, but a count; give both", name);
    for (size_t i = 0; i < given.count; i++) {
        TalusEntry entry = given.entries[i];
        if (entry.row < 0 || entry.row >= matrix->rows || entry.column < 0 ||
            entry.column >= matrix->columns || !isfinite(entry.value))
            return refuse(&call->error, call->place,
                          "entry %zu of %s is %g at (%d, %d); it must be finite, and within %d rows and %d "
                          "columns",
                          i, name, entry.value, (int)entry.row, (int)entry.column, (int)matrix->rows,
                          (int)matrix->columns);
        if (entry.value != 0)
            *array_push(&matrix->entries) = (Entry){entry.row, entry.column, entry.value};
    }
    sparse_compress(matrix);
    intake->hash = hash_words(intake->hash, matrix->entries.at,
                              matrix->entries.count * sizeof(Entry) / sizeof(uint64_t));
    return true;
}

static bool take_local(Intake *intake, const TalusProblemDef *def) {
    StoredProblem *stored = intake->stored;
    stored->contact_rows = (Sparse){.rows = 3 * def->contacts, .columns = 3 * def->contacts};
    return take_matrix(intake, "delassus", def->delassus, &stored->contact_rows) &&
           stored_problem_finish_local(stored, intake->call->place, &intake->call->error);
}

static bool take_global(Intake *intake, const TalusProblemDef *def) {
    StoredProblem *stored = intake->stored;
    Sparse mass = {.rows = def->freedoms, .columns = def->freedoms};
    Sparse jacobian = {.rows = def->freedoms, .columns = 3 * def->contacts};
    bool taken =
        take_vector(intake, "momentum", def->momentum, def->freedoms, -INFINITY, &stored->momentum) &&
        take_matrix(intake, "mass", def->mass, &mass) &&
        take_matrix(intake, "jacobian", def->jacobian, &jacobian) &&
        stored_problem_finish_global(stored, &mass, intake->call->place, &intake->call->error);
    if (taken)
        stored->contact_rows = sparse_transposed(&jacobian);
    sparse_free(&mass);
    sparse_free(&jacobian);
    return taken;
}

static bool take_def(Intake *intake, const TalusProblemDef *def) {
    Call *call = intake->call;
    StoredProblem *stored = intake->stored;
    if (def->contacts < 0 || def->contacts > INT32_MAX / 3 || def->freedoms < 0)
        return refuse(&call->error, call->place,
                      "there are %d contacts and %d freedoms; both must be 0 or more, and the rows must fit "
                      "32 bits",
                      (int)def->contacts, (int)def->freedoms);
    stored->contacts = def->contacts;
    stored->freedoms = def->freedoms;
    stored->global = def->freedoms > 0;
    if (stored->global ? def->delassus.count > 0 : def->mass.count + def->jacobian.count > 0)
        return refuse(&call->error, call->place,
                      "this is neither local nor global; give either delassus, or freedoms with mass, "
                      "jacobian and momentum");
    return take_vector(intake, "friction", def->friction, def->contacts, 0, &stored->friction) &&
           take_vector(intake, "offset", def->offset, 3 * def->contacts, -INFINITY, &stored->offset) &&
           (stored->global ? take_global : take_local)(intake, def);
}

static TalusProblem *open_handle(Call *call, const TalusRuntime *runtime, MPI_Comm ranks,
                                 const char *source) {
    Communicator comm;
    if (!call_open_comm(call, runtime, ranks, &comm))
        return NULL;
    TalusProblem *problem = memory_zeroed(1, sizeof *problem);
    problem->comm = comm;
    problem->source = text_format(&problem->arena, "%s", source);
    return problem;
}

static TalusStatus keep_if_sound(Call *call, TalusProblem **problem, TalusError *error) {
    if (*problem && !comm_agree(&(*problem)->comm, &call->error)) {
        talus_problem_free(*problem);
        *problem = NULL;
    }
    return call_end(call, error);
}

TalusStatus talus_problem_create(const TalusRuntime *runtime, MPI_Comm comm, const TalusProblemDef *def,
                                 TalusProblem **problem, TalusError *error) {
    Call call = call_begin(__func__);
    *problem = open_handle(&call, runtime, comm, "the program's problem");
    if (*problem) {
        Intake intake = {&call, &(*problem)->stored, 0};
        take_def(&intake, def);
        if (comm_agree(&(*problem)->comm, &call.error))
            call_check_same(&call, &(*problem)->comm, intake.hash, "the problem");
        if ((*problem)->comm.rank > 0)
            stored_problem_free(&(*problem)->stored);
    }
    return keep_if_sound(&call, problem, error);
}

static void read_on_first_rank(TalusProblem *problem, const char *path, Error *error) {
    StoredProblem *stored = &problem->stored;
    if (problem->comm.rank == 0)
        fclib_read(stored, path, error);
    memory_give_back();
    int32_t sizes[] = {stored->contacts, stored->freedoms, stored->global};
    comm_share(&problem->comm, sizes, sizeof sizes);
    stored->contacts = sizes[0];
    stored->freedoms = sizes[1];
    stored->global = sizes[2];
}

TalusStatus talus_problem_load(const TalusRuntime *runtime, MPI_Comm comm, const char *path,
                               TalusProblem **problem, TalusError *error) {
    Call call = call_begin(__func__);
    *problem = open_handle(&call, runtime, comm, path);
    if (*problem && call_check_same_path(&call, &(*problem)->comm, path, "the problem's path"))
        read_on_first_rank(*problem, path, &call.error);
    return keep_if_sound(&call, problem, error);
}

void talus_problem_free(TalusProblem *problem) {
    if (!problem)
        return;
    stored_problem_free(&problem->stored);
    comm_close(&problem->comm);
    arena_free(&problem->arena);
    free(problem);
}

int32_t talus_problem_contacts(const TalusProblem *problem) {
    return problem->stored.contacts;
}

int32_t talus_problem_freedoms(const TalusProblem *problem) {
    return problem->stored.freedoms;
}

TalusStatus talus_problem_solve(TalusProblem *problem, const TalusSolveDef *def, TalusSolveReport *report,
                                TalusError *error) {
    Call call = call_begin(__func__);
    solve_stored(&problem->comm, &problem->stored, problem->source, def, report, &call.error);
    return call_end(&call, error);
}
