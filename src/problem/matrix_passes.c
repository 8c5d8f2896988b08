/* The operations of a problem, as passes over the rows of a MatrixSystem. The update of a contact is the one
   that the tile kernels use. */
#include "problem/kernels/scalar.h"

#include "problem/kernels/update.h"
#include "problem/matrix_system.h"

static void spread_all(MatrixSystem *system) {
    star_spread(&system->ghosts, 3 * sizeof(double), system->impulses.at,
                system->impulses.at + 3 * (size_t)system->count);
}

static Triple contact_rows(const double *vector, size_t lane, int rows) {
    return rows_load(vector, lane / LANES, lane % LANES, rows);
}

static void set_impulse(MatrixSystem *system, size_t lane, Triple impulse) {
    memcpy(system->impulses.at + 3 * lane, impulse.at, sizeof impulse.at);
}

static void start_from(Problem *problem, const double *impulse) {
    MatrixSystem *system = problem->source;
    for (size_t lane = 0; lane < (size_t)system->count; lane++)
        set_impulse(system, lane, contact_rows(impulse, lane, law_rows(problem->cones.law)));
    spread_all(system);
}

/* No velocities are kept, so there is nothing to rebuild. */
static void recall(Problem *problem, const double *earlier) {
    (void)problem, (void)earlier;
}

TEMPLATE Triple row_times_impulses(const MatrixSystem *system, size_t lane, int rows) {
    Triple sum = {0};
    for (size_t i = system->row_start.at[lane]; i < system->row_start.at[lane + 1]; i++) {
        const Coupling *coupling = &system->couplings.at[i];
        const double *x = system->impulses.at + 3 * (size_t)coupling->other;
        UNROLLED
        for (int row = 0; row < rows; row++) {
            const double *block = coupling->block[row];
            sum.at[row] += rows == 1 ? block[0] * x[0] : block[0] * x[0] + block[1] * x[1] + block[2] * x[2];
        }
    }
    return sum;
}

static Triple contact_velocity(const MatrixSystem *system, size_t lane, int rows, const double *add) {
    Triple velocity = {0};
    if (lane < (size_t)system->count)
        velocity = rows == 1 ? row_times_impulses(system, lane, 1) : row_times_impulses(system, lane, 3);
    return add ? triple_add(velocity, contact_rows(add, lane, rows)) : velocity;
}

static void velocities(Problem *problem, const double *add, double *result) {
    int rows = law_rows(problem->cones.law);
    for (size_t lane = 0; lane < problem->blocks * LANES; lane++)
        rows_store(result, lane / LANES, lane % LANES, rows,
                   contact_velocity(problem->source, lane, rows, add));
}

static void update_contact(const Problem *problem, Sweep sweep, size_t lane) {
    MatrixSystem *system = problem->source;
    if (system->row_start.at[lane] == system->row_start.at[lane + 1])
        return;
    FrictionLaw law = sweep_law(problem->cones.law, &sweep);
    int rows = law_rows(law);
    Update update = {.velocity = contact_velocity(system, lane, rows, problem->offset)};
    memcpy(update.block, system->couplings.at[system->row_start.at[lane]].block, sizeof update.block);
    update_bound_block(&update, law);
    SweepLanes sums = {0};
    update_solve(&update, law, false, problem->cones.friction, sweep, lane / LANES, lane % LANES, &sums);
    set_impulse(system, lane, contact_rows(sweep.earlier, lane, rows));
    sweep_sums_add(&system->span_sums.at[lane / SPAN_CONTACTS], &sums);
}

static SweepSums sweep(Problem *problem, Sweep job) {
    MatrixSystem *system = problem->source;
    int rows = law_rows(problem->cones.law);
    for (size_t lane = 0; lane < (size_t)system->count; lane++)
        set_impulse(system, lane, sweep_start(job, lane / LANES, lane % LANES, rows));
    spread_all(system);
    array_reset_zeroed(&system->span_sums, system->spans.count);
    for (size_t c = 0, next = 0; c < system->colours.count; c++) {
        Colour *colour = &system->colours.at[c];
        for (; next < colour->end; next++)
            update_contact(problem, job, (size_t)system->by_colour.at[next]);
        if (colour->crosses)
            star_spread(&colour->star, 3 * sizeof(double), system->impulses.at,
                        system->impulses.at + 3 * colour->first_ghost);
    }
    Tally tallies[SWEEP_TALLIES] = {0};
    for (size_t i = 0; i < system->span_sums.count; i++)
        sweep_sums_tally(tallies, system->span_sums.at[i]);
    team_tally(system->team, tallies, SWEEP_TALLIES);
    return sweep_sums_of(tallies);
}

/* Ranks begin at whole blocks, so a contact's entries lie where they would on one rank. */
static PetscInt global_index(const MatrixSystem *system, int32_t local, int rows, int row) {
    return (PetscInt)vector_index((size_t)system->contact_of.at[local], rows) + row * LANES;
}

static void put_rows(const MatrixSystem *system, size_t lane, int rows, Mat matrix) {
    for (size_t i = system->row_start.at[lane]; i < system->row_start.at[lane + 1]; i++) {
        const Coupling *coupling = &system->couplings.at[i];
        for (int entry = 0; entry < rows * rows; entry++)
            PETSC_MUST(MatSetValue(matrix, global_index(system, (int32_t)lane, rows, entry / rows),
                                   global_index(system, coupling->other, rows, entry % rows),
                                   coupling->block[entry / rows][entry % rows], INSERT_VALUES));
    }
}

static Mat assemble(Problem *problem) {
    const MatrixSystem *system = problem->source;
    int rows = law_rows(problem->cones.law);
    PetscInt length = (PetscInt)problem_length(problem), first = 0;
    PetscInt total = (PetscInt)team_sum(system->team, length);
    PetscInt *inside = memory_zeroed(2 * (size_t)length, sizeof(PetscInt)), *outside = inside + length;
    for (size_t i = 0; i < (size_t)length; i++) {
        size_t lane = i / ((size_t)rows * LANES) * LANES + i % LANES;
        PetscInt entries =
            lane < (size_t)system->count
                ? rows * (PetscInt)(system->row_start.at[lane + 1] - system->row_start.at[lane])
                : 0;
        inside[i] = PetscMin(entries + 1, length);
        outside[i] = PetscMin(entries, total - length);
    }
    Mat matrix = NULL;
    PETSC_MUST(
        MatCreateAIJ(system->team->comm, length, length, total, total, 0, inside, 0, outside, &matrix));
    PETSC_MUST(MatGetOwnershipRange(matrix, &first, NULL));
    for (PetscInt row = first; row < first + length; row++)
        PETSC_MUST(MatSetValue(matrix, row, row, 0, INSERT_VALUES));
    for (size_t lane = 0; lane < (size_t)system->count; lane++)
        put_rows(system, lane, rows, matrix);
    PETSC_MUST(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    PETSC_MUST(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    free(inside);
    return matrix;
}

const ProblemOperations matrix_operations = {start_from, recall, velocities, sweep, assemble};
