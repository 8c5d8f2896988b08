/* The operations of a problem, as passes over the rows of a MatrixSystem. The update of a contact is the one
   that the tile kernels use. */
/* No vector kernel has to give these bits, and without the instruction a fused product is a call. */
#define real_fma(a, b, c) ((a) * (b) + (c))
#include "tiled/kernels/scalar.h"

#include "stored/matrix_system.h"
#include "tiled/kernels/update.h"

static void spread_all(MatrixSystem *system) {
    forest_broadcast(&system->matrix.ghosts, 3 * sizeof(double), system->matrix.impulses.at,
                     system->matrix.impulses.at + 3 * (size_t)system->share.count);
}

TEMPLATE Triple contact_rows(const Vector *vector, size_t lane, int rows) {
    return rows_load(vector, lane / LANES, lane % LANES, rows);
}

TEMPLATE void set_impulse(MatrixSystem *system, size_t lane, Triple impulse) {
    UNROLLED
    for (size_t row = 0; row < 3; row++)
        system->matrix.impulses.at[3 * lane + row] = impulse.at[row];
}

static void start_from(const Problem *problem, const Vector *impulse) {
    MatrixSystem *system = problem->source;
    matrix_rows_form(&system->matrix, &system->share);
    for (size_t lane = 0; lane < (size_t)system->share.count; lane++)
        set_impulse(system, lane, contact_rows(impulse, lane, law_rows(problem->law)));
    spread_all(system);
}

TEMPLATE Triple contact_velocity(const MatrixSystem *system, size_t lane, int rows, const Vector *add) {
    Triple sum = add ? contact_rows(add, lane, rows) : (Triple){0};
    for (size_t i = system->matrix.of_lane.at[lane].first; i < system->matrix.of_lane.at[lane].end; i++) {
        if (rows == 1) {
            sum.at[0] += system->matrix.normal_entries.at[i] *
                         system->matrix.impulses.at[3 * (size_t)system->matrix.others.at[i]];
            continue;
        }
        const Coupling *coupling = &system->matrix.couplings.at[i];
        const double *x = system->matrix.impulses.at + 3 * (size_t)coupling->other;
        UNROLLED
        for (int row = 0; row < 3; row++)
            sum.at[row] += coupling->block[row][0] * x[0] + coupling->block[row][1] * x[1] +
                           coupling->block[row][2] * x[2];
    }
    return sum;
}

TEMPLATE void pull_rows(const Problem *problem, int rows, const Vector *add, Vector *result) {
    const MatrixSystem *system = problem->source;
    for (size_t k = 0; k < system->matrix.by_colour.count; k++) {
        size_t lane = (size_t)system->matrix.by_colour.at[k];
        rows_store(result, lane / LANES, lane % LANES, rows, contact_velocity(system, lane, rows, add));
    }
    for (size_t lane = (size_t)system->share.count; lane < system->layout.blocks * LANES; lane++)
        rows_store(result, lane / LANES, lane % LANES, rows, (Triple){0});
}

static void multiply_by_factors(const Problem *problem, const Vector *x, const Vector *add, Vector *result) {
    MatrixSystem *system = problem->source;
    int rows = law_rows(problem->law);
    double *lanes = matrix_system_unpack(problem, x);
    factored_multiply(&system->factored, &system->share, lanes);
    for (size_t lane = 0; lane < system->layout.blocks * LANES; lane++)
        for (size_t row = 0, index = vector_index(lane, rows); row < (size_t)rows; row++, index += LANES)
            as_doubles(result)[index] =
                system->moves.at[lane] ? lanes[3 * lane + row] + (add ? as_doubles(add)[index] : 0) : 0;
    free(lanes);
}

static void multiply(const Problem *problem, const Vector *x, const Vector *add, Vector *result) {
    const MatrixSystem *system = problem->source;
    if (!system->matrix.are_formed) {
        multiply_by_factors(problem, x, add, result);
        return;
    }
    start_from(problem, x);
    if (problem->law == LAW_NONE)
        pull_rows(problem, 1, add, result);
    else
        pull_rows(problem, 3, add, result);
}

TEMPLATE void update_contacts(const Problem *problem, FrictionLaw law, Sweep sweep, Span members) {
    MatrixSystem *system = problem->source;
    const Vector *friction = problem_cones(problem).friction;
    const int rows = law_rows(law);
    for (size_t k = members.first; k < members.end; k++) {
        size_t lane = (size_t)system->matrix.by_colour.at[k];
        Span row = system->matrix.of_lane.at[lane];
        if (row.first == row.end)
            continue;
        Update update;
        update.velocity = contact_velocity(system, lane, rows, problem->offset);
        if (rows == 1)
            update.block[0][0] = system->matrix.normal_entries.at[row.first];
        else
            memcpy(update.block, system->matrix.couplings.at[row.first].block, sizeof update.block);
        update_bound_block(&update, law);
        update_solve(&update, law, false, friction, NULL, sweep, lane / LANES, lane % LANES);
        Figures figures = update_figures(&update, rows);
        set_impulse(system, lane, contact_rows(sweep.earlier, lane, rows));
        sweep_sums_add(
            &system->span_sums.at[lane / SPAN_CONTACTS],
            (SweepSums){error_sums_of(figures.square, figures.load), figures.change, -figures.downhill, 0});
    }
}

static SweepSums sweep(const Problem *problem, Sweep job) {
    MatrixSystem *system = problem->source;
    matrix_rows_form(&system->matrix, &system->share);
    int rows = law_rows(problem->law);
    for (size_t lane = 0; lane < (size_t)system->share.count; lane++)
        set_impulse(system, lane,
                    triple_add(contact_rows(job.impulse, lane, rows),
                               sweep_drift(job, lane / LANES, lane % LANES, rows)));
    spread_all(system);
    FrictionLaw update_law = sweep_law(problem->law, &job);
    array_reset_zeroed(&system->span_sums, system->spans.count);
    for (size_t c = 0; c < system->matrix.colours.count; c++) {
        Colour *colour = &system->matrix.colours.at[c];
        Span members = {c > 0 ? colour[-1].end : 0, colour->end};
        WITH_LAW(update_law, update_contacts(problem, law, job, members))
        if (colour->crosses)
            forest_broadcast(&colour->forest, 3 * sizeof(double), system->matrix.impulses.at,
                             system->matrix.impulses.at + 3 * colour->first_ghost);
    }
    Tally tallies[SWEEP_TERMS] = {0};
    for (size_t i = 0; i < system->span_sums.count; i++) {
        double terms[SWEEP_TERMS];
        sweep_terms(terms, problem->least_load, system->spans.at[i], system->span_sums.at[i]);
        tally_add_each(tallies, terms, SWEEP_TERMS);
    }
    comm_tally(problem->comm, tallies, SWEEP_TERMS);
    return tallied_sweep(tallies);
}

/* Ranks begin at whole blocks, so a contact's entries lie where they would on one rank. */
static PetscInt global_index(const MatrixSystem *system, int32_t local, int rows, int row) {
    return (PetscInt)vector_index((size_t)system->matrix.place_of.at[local], rows) + row * LANES;
}

static void put_rows(const MatrixSystem *system, size_t lane, int rows, Mat matrix) {
    for (size_t i = system->matrix.of_lane.at[lane].first; i < system->matrix.of_lane.at[lane].end; i++) {
        const Coupling *coupling = &system->matrix.couplings.at[i];
        for (int entry = 0; entry < rows * rows; entry++)
            PETSC_MUST(MatSetValue(matrix, global_index(system, (int32_t)lane, rows, entry / rows),
                                   global_index(system, coupling->other, rows, entry % rows),
                                   coupling->block[entry / rows][entry % rows], INSERT_VALUES));
    }
}

static Mat assemble(const Problem *problem) {
    MatrixSystem *system = problem->source;
    matrix_rows_form(&system->matrix, &system->share);
    int rows = law_rows(problem->law);
    PetscInt length = (PetscInt)problem->length, first = 0;
    PetscInt total = (PetscInt)comm_sum(problem->comm, length);
    PetscInt *inside = memory_zeroed(2 * (size_t)length, sizeof(PetscInt)), *outside = inside + length;
    for (size_t i = 0; i < (size_t)length; i++) {
        size_t lane = i / ((size_t)rows * LANES) * LANES + i % LANES;
        PetscInt entries = lane < (size_t)system->share.count
                               ? rows * (PetscInt)(system->matrix.of_lane.at[lane].end -
                                                   system->matrix.of_lane.at[lane].first)
                               : 0;
        inside[i] = PetscMin(entries + 1, length);
        outside[i] = PetscMin(entries, total - length);
    }
    Mat matrix = NULL;
    PETSC_MUST(
        MatCreateAIJ(problem->comm->mpi, length, length, total, total, 0, inside, 0, outside, &matrix));
    PETSC_MUST(MatGetOwnershipRange(matrix, &first, NULL));
    for (PetscInt row = first; row < first + length; row++)
        PETSC_MUST(MatSetValue(matrix, row, row, 0, INSERT_VALUES));
    for (size_t lane = 0; lane < (size_t)system->share.count; lane++)
        put_rows(system, lane, rows, matrix);
    PETSC_MUST(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    PETSC_MUST(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    free(inside);
    return matrix;
}

/* From a vector with `rows` rows over this rank's contacts, to the same over the lanes of its tiles. */
static void bring_over(const Problem *problem, const Vector *own, int rows, double *tiled) {
    const MatrixSystem *system = problem->source;
    for (size_t lane = 0; lane < (size_t)system->share.count; lane++) {
        const StoredPlace *place = &system->bodies.places[lane];
        if (place->lane < 0)
            continue;
        const double *from = as_doubles(own) + vector_index(lane, rows);
        double *to = tiled + vector_index((size_t)place->lane, rows);
        to[0] = from[0];
        for (size_t row = 1; row < (size_t)rows; row++)
            to[row * LANES] =
                place->tangents[row - 1][0] * from[LANES] + place->tangents[row - 1][1] * from[LANES + LANES];
    }
}

static bool offer_bodies(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in) {
    (void)speed;
    MatrixSystem *matrix = problem->source;
    FrictionLaw law = problem->law;
    if (!matrix->share.by_tiles)
        return false;
    rigid_tiles_open(&matrix->bodies, &matrix->share, matrix->layout.kernels, law);
    ContactSystem *system = &matrix->bodies.system;
    bring_over(problem, problem_cones(problem).friction, 1, system->friction.at);
    bring_over(problem, problem->offset, law_rows(law), system->offset.at);
    bring_over(problem, impulse, law_rows(law), system->impulse.at);
    *stand_in =
        (StandIn){contact_system_problem(system, law, system->offset.at), as_vector(system->impulse.at)};
    return true;
}

static void take_back(const Problem *problem, const Vector *stood_in, Vector *impulse) {
    const MatrixSystem *system = problem->source;
    int rows = law_rows(problem->law);
    for (size_t lane = 0; lane < (size_t)system->share.count; lane++) {
        const StoredPlace *place = &system->bodies.places[lane];
        if (place->lane < 0)
            continue;
        const double *from = as_doubles(stood_in) + vector_index((size_t)place->lane, rows);
        double *to = as_doubles(impulse) + vector_index(lane, rows);
        to[0] = from[0];
        for (size_t row = 1; row < (size_t)rows; row++)
            to[row * LANES] =
                place->tangents[0][row - 1] * from[LANES] + place->tangents[1][row - 1] * from[LANES + LANES];
    }
}

const ProblemOperations matrix_operations = {start_from, NULL,     multiply,     sweep,
                                             NULL,       assemble, offer_bodies, take_back};
