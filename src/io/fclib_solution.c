/* Writes a solution as FCLIB lays it out. */
#include "io/durable.h"
#include "io/fclib.h"

static void write_vector(Store *store, const char *name, const double *values, size_t count) {
    Column column = {name, REAL, 1, 0};
    store_add_column(store, &column, (int64_t)count, 0);
    store_write(store, &column, (Rows){(void *)values, sizeof(double), count, 0});
}

bool fclib_write_solution(const char *path, const StoredProblem *problem, const double *impulses,
                          Error *error) {
    Arena arena = {0};
    size_t count = 3 * (size_t)problem->contacts;
    double *velocities = arena_zeroed(&arena, count, sizeof(double));
    double *bodies = stored_problem_velocities(problem, impulses, velocities);
    const char *draft = durable_draft_path(&arena, path);
    Store store = store_open(draft, STORE_CREATE, NULL);
    write_vector(&store, "solution/r", impulses, count);
    write_vector(&store, "solution/u", velocities, count);
    if (bodies)
        write_vector(&store, "solution/v", bodies, (size_t)problem->transposed.rows);
    store_close(&store);
    bool written = store.failed ? fail_to_write(error, path) : durable_publish(".", draft, path, error);
    free(bodies);
    arena_free(&arena);
    return written;
}
