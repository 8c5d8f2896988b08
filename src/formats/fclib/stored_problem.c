#include "formats/fclib/stored_problem.h"

void stored_problem_free(StoredProblem *problem) {
    sparse_free(&problem->contact_rows);
    sparse_free(&problem->mass_columns);
    arena_free(&problem->arena);
    *problem = (StoredProblem){problem->contacts, problem->freedoms, .global = problem->global};
}

double *stored_problem_velocities(const StoredProblem *problem, const double *impulses, double *velocities) {
    memcpy(velocities, problem->offset, 3 * (size_t)problem->contacts * sizeof(double));
    if (!problem->global) {
        sparse_multiply_add(&problem->contact_rows, impulses, velocities);
        return NULL;
    }
    int32_t freedoms = problem->freedoms;
    double *bodies = memcpy(memory_zeroed((size_t)freedoms, sizeof(double)), problem->momentum,
                            (size_t)freedoms * sizeof(double));
    sparse_transposed_multiply_add(&problem->contact_rows, impulses, bodies);
    mass_factor_solve(&problem->mass, freedoms, bodies);
    sparse_multiply_add(&problem->contact_rows, bodies, velocities);
    return bodies;
}

bool stored_problem_finish_local(const StoredProblem *problem, Place place, Error *error) {
    for (size_t i = 0; i < problem->contact_rows.entries.count; i++) {
        Entry entry = problem->contact_rows.entries.at[i];
        if (entry.row == entry.column && entry.row % 3 == 0 && entry.value < 0)
            return refuse(error, place, "W has %g on its diagonal, in row %d; it must not be negative",
                          entry.value, (int)entry.row);
    }
    return true;
}

/* Some codes store only one triangle of the mass matrix. */
static void complete_triangle(Sparse *mass) {
    bool below = false, above = false;
    size_t count = mass->entries.count;
    for (size_t i = 0; i < count; i++) {
        below |= mass->entries.at[i].row > mass->entries.at[i].column;
        above |= mass->entries.at[i].row < mass->entries.at[i].column;
    }
    for (size_t i = 0; i < count && below != above; i++) {
        Entry entry = mass->entries.at[i];
        if (entry.row != entry.column)
            *array_push(&mass->entries) = (Entry){entry.column, entry.row, entry.value};
    }
    sparse_compress(mass);
}

bool stored_problem_factor(StoredProblem *problem, const Sparse *mass) {
    if (!mass_factor_make(&problem->mass, mass, &problem->mass_columns, &problem->arena))
        return false;
    problem->mass_transposed = problem->mass;
    bool symmetric =
        memcmp(mass->entries.at, problem->mass_columns.entries.at, mass->entries.count * sizeof(Entry)) == 0;
    return symmetric ||
           mass_factor_make(&problem->mass_transposed, &problem->mass_columns, mass, &problem->arena);
}

bool stored_problem_finish_global(StoredProblem *problem, Sparse *mass, Place place, Error *error) {
    complete_triangle(mass);
    problem->mass_columns = sparse_transposed(mass);
    return stored_problem_factor(problem, mass) ||
           refuse(error, place, "the mass matrix M is singular or indefinite; it must be positive definite");
}
