/* Writes a problem and its solution as FCLIB does, whose library reads no solution without the problem. */
#include "base/text.h"
#include "formats/durable.h"
#include "formats/fclib/fclib.h"

/* Tells a file that only repeats a problem from the one that is its source. */
#define SOLUTION_MARK "talus_solution"

static void write_vector(Store *store, const char *name, const double *values, size_t count) {
    store_write_whole(store, (Column){name, REAL, 1, 0}, (Rows){(void *)values, sizeof(double), count, 0});
}

static void write_wholes(Store *store, const char *name, const int32_t *values, size_t count) {
    store_write_whole(store, (Column){name, INT32, 1, 0}, (Rows){(void *)values, sizeof(int32_t), count, 0});
}

/* In compressed columns, which are the rows of its transpose. */
static void write_matrix(Store *store, const char *group, const Sparse *transposed) {
    Arena arena = {0};
    const char *const names[] = {"m", "n", "nz", "nzmax"};
    const int32_t sizes[] = {transposed->columns, transposed->rows, -1, (int32_t)transposed->entries.count};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        write_wholes(store, text_format(&arena, "%s/%s", group, names[i]), &sizes[i], 1);
    size_t offsets = (size_t)transposed->rows + 1;
    int32_t *starts = arena_zeroed(&arena, offsets, sizeof *starts);
    for (size_t i = 0; i < offsets; i++)
        starts[i] = (int32_t)transposed->start[i];
    write_wholes(store, text_format(&arena, "%s/p", group), starts, offsets);
    Rows entries = {transposed->entries.at, sizeof(Entry), transposed->entries.count, 0};
    store_write_whole(store, (Column){text_format(&arena, "%s/i", group), INT32, 1, offsetof(Entry, column)},
                      entries);
    store_write_whole(store, (Column){text_format(&arena, "%s/x", group), REAL, 1, offsetof(Entry, value)},
                      entries);
    arena_free(&arena);
}

static void write_local(Store *store, const StoredProblem *problem) {
    write_wholes(store, "fclib_local/spacedim", &(int32_t){3}, 1);
    Sparse columns = sparse_transposed(&problem->contact_rows);
    write_matrix(store, "fclib_local/W", &columns);
    sparse_free(&columns);
    write_vector(store, "fclib_local/vectors/q", problem->offset, 3 * (size_t)problem->contacts);
    write_vector(store, "fclib_local/vectors/mu", problem->friction, (size_t)problem->contacts);
}

static void write_global(Store *store, const StoredProblem *problem) {
    write_wholes(store, "fclib_global/spacedim", &(int32_t){3}, 1);
    write_matrix(store, "fclib_global/M", &problem->mass_columns);
    write_matrix(store, "fclib_global/H", &problem->contact_rows);
    write_vector(store, "fclib_global/vectors/f", problem->momentum, (size_t)problem->freedoms);
    write_vector(store, "fclib_global/vectors/w", problem->offset, 3 * (size_t)problem->contacts);
    write_vector(store, "fclib_global/vectors/mu", problem->friction, (size_t)problem->contacts);
}

bool fclib_write_solution(const char *path, const StoredProblem *problem, const double *impulses,
                          Error *error) {
    Arena arena = {0};
    size_t count = 3 * (size_t)problem->contacts;
    double *velocities = arena_zeroed(&arena, count, sizeof(double));
    double *bodies = stored_problem_velocities(problem, impulses, velocities);
    const char *draft = durable_draft_path(&arena, path);
    Store store = store_open(draft, STORE_CREATE, NULL);
    (problem->global ? write_global : write_local)(&store, problem);
    write_vector(&store, "solution/r", impulses, count);
    write_vector(&store, "solution/u", velocities, count);
    if (bodies)
        write_vector(&store, "solution/v", bodies, (size_t)problem->freedoms);
    store_put(&store, "/", SOLUTION_MARK, INT32, 1, &(int32_t){1});
    store_close(&store);
    bool written = store.failed ? fail_to_write(error, path) : durable_publish(".", draft, path, error);
    free(bodies);
    arena_free(&arena);
    return written;
}

bool fclib_holds_problem(const char *path, bool unless_copy) {
    Store store = store_open(path, STORE_READ, NULL);
    bool holds = !store.failed && (store_has(&store, "fclib_local") || store_has(&store, "fclib_global")) &&
                 !(unless_copy && H5Aexists(store.file, SOLUTION_MARK) > 0);
    store_close(&store);
    return holds;
}
