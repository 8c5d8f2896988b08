#include "stored/matrix_system.h"

static void set_cone(MatrixSystem *system, size_t lane, const double diagonal[3]) {
    const Share *share = &system->share;
    if (!(diagonal[0] > 0))
        return;
    double tangent = (diagonal[1] + diagonal[2]) / 2;
    system->moves.at[lane] = true;
    system->friction.at[lane] = share->problem->friction[share->own.at[lane]];
    system->mobility.at[lane] = diagonal[0];
    system->tangent_mobility.at[lane] = tangent > 0 ? tangent : diagonal[0];
}

static void set_cones_by_rows(MatrixSystem *system) {
    const MatrixRows *matrix = &system->matrix;
    matrix_rows_form(&system->matrix, &system->share);
    for (size_t lane = 0; lane < matrix->of_lane.count; lane++) {
        Span row = matrix->of_lane.at[lane];
        const Coupling *own = matrix->couplings.at + row.first;
        if (row.first < row.end)
            set_cone(system, lane, (double[]){own->block[0][0], own->block[1][1], own->block[2][2]});
    }
}

static void set_cones_by_factors(MatrixSystem *system) {
    double *diagonal = factored_diagonal(&system->share);
    for (size_t lane = 0; lane < system->share.own.count; lane++)
        set_cone(system, lane, diagonal + 3 * lane);
    free(diagonal);
}

static void put_contact(const Problem *problem, size_t lane, const double from[3], Vector *vector) {
    const MatrixSystem *system = problem->source;
    int rows = law_rows(problem->law);
    for (size_t row = 0; row < (size_t)rows && system->moves.at[lane]; row++)
        as_doubles(vector)[vector_index(lane, rows) + row * LANES] = from[row];
}

static void set_offset(MatrixSystem *system, const Problem *problem) {
    const Share *share = &system->share;
    size_t length = 3 * (size_t)share->problem->contacts;
    double *zeros = memory_zeroed(2 * length, sizeof(double)), *free_velocities = zeros + length;
    free(stored_problem_velocities(share->problem, zeros, free_velocities));
    for (size_t lane = 0; lane < share->own.count; lane++)
        put_contact(problem, lane, free_velocities + 3 * (size_t)share->own.at[lane],
                    as_vector(system->offset.at));
    free(zeros);
}

/* Every lane is left spare. */
static void lay_out(MatrixSystem *system, FrictionLaw law) {
    size_t blocks = (system->share.own.count + LANES - 1) / LANES;
    for (size_t block = 0; block < blocks; block += SPAN_CONTACTS / LANES)
        *array_push(&system->spans) =
            (Span){block, block + SPAN_CONTACTS / LANES < blocks ? block + SPAN_CONTACTS / LANES : blocks};
    array_reset_zeroed(&system->moves, blocks * LANES);
    doubles_extend(&system->friction, blocks * LANES, 0);
    doubles_extend(&system->mobility, blocks * LANES, 1);
    doubles_extend(&system->tangent_mobility, blocks * LANES, 1);
    doubles_extend(&system->offset, blocks * LANES * (size_t)law_rows(law), 0);
    Cones cones = {.friction = as_vector(system->friction.at),
                   .mobility = as_vector(system->mobility.at),
                   .tangent_mobility = as_vector(system->tangent_mobility.at)};
    system->layout = (VectorLayout){kernels_find(NULL), cones, blocks, system->spans.at, system->spans.count};
}

/* Squares and octagons lie along the file's own tangents, which the kernels of the tiles do not know. */
static bool is_isotropic(FrictionLaw law) {
    return law == LAW_NONE || law_section(law) == SECTION_DISC;
}

Problem matrix_system_open(MatrixSystem *system, Communicator *comm, const StoredProblem *whole,
                           FrictionLaw law, bool stands_in) {
    *system = (MatrixSystem){0};
    bool wants_tiles = stands_in && whole->contacts >= FEWEST_CONTACTS_STOOD_IN && is_isotropic(law);
    Share *share = &system->share;
    share_open(share, comm, whole, wants_tiles);
    memory_give_back();
    lay_out(system, law);
    bool several_tiles = share->tile_starts.count > 2;
    if (share->by_tiles && several_tiles)
        set_cones_by_factors(system);
    else
        set_cones_by_rows(system);
    Problem problem =
        block_problem(&matrix_operations, system, &system->layout, comm, law, system->offset.at);
    problem.contacts = whole->contacts;
    set_offset(system, &problem);
    return problem;
}

void matrix_system_close(MatrixSystem *system) {
    rigid_tiles_free(&system->bodies);
    factored_product_free(&system->factored);
    matrix_rows_free(&system->matrix);
    share_close(&system->share);
    free_all(system->spans.at, system->moves.at, system->friction.at, system->mobility.at,
             system->tangent_mobility.at, system->offset.at, system->span_sums.at);
}

void matrix_system_scatter(const Problem *problem, const double *whole, Vector *vector) {
    const Share *share = &((const MatrixSystem *)problem->source)->share;
    for (size_t lane = 0; lane < share->own.count; lane++)
        put_contact(problem, lane, whole + 3 * (size_t)share->part.numbers.at[share->own.at[lane]], vector);
}

double *matrix_system_unpack(const Problem *problem, const Vector *vector) {
    const Share *share = &((const MatrixSystem *)problem->source)->share;
    int rows = law_rows(problem->law);
    double *own = memory_zeroed(3 * share->own.count, sizeof(double));
    /* Adding zero rids a zero of its sign. */
    for (size_t lane = 0; lane < share->own.count; lane++)
        for (size_t row = 0; row < (size_t)rows; row++)
            own[3 * lane + row] = as_doubles(vector)[vector_index(lane, rows) + row * LANES] + 0.0;
    return own;
}

void matrix_system_gather(const Problem *problem, const Vector *vector, double *whole) {
    double *own = matrix_system_unpack(problem, vector);
    share_collect(&((const MatrixSystem *)problem->source)->share, own, whole);
    free(own);
}

double matrix_system_complementarity(const Problem *problem, const Vector *impulse, const Vector *velocity) {
    int rows = law_rows(problem->law), counted = problem->law == LAW_RELAXED ? 3 : 1;
    Tally sum = {0};
    for (size_t lane = 0; lane < problem->layout->blocks * LANES; lane++) {
        double work = 0;
        for (size_t row = 0, index = vector_index(lane, rows); row < (size_t)counted; row++, index += LANES)
            work += as_doubles(impulse)[index] * as_doubles(velocity)[index];
        tally_add(&sum, fabs(work));
    }
    comm_tally(problem->comm, &sum, 1);
    return tally_sum(&sum);
}
