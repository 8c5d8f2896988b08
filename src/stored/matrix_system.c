/* Distributes a stored problem. */
#include "stored/matrix_system.h"

static int32_t first_contact(const Communicator *comm, int32_t contacts, int rank) {
    int64_t first =
        SPAN_CONTACTS * comm_part_start(comm, (contacts + SPAN_CONTACTS - 1) / SPAN_CONTACTS, rank);
    return (int32_t)(first < contacts ? first : contacts);
}

static void keep_row(MatrixSystem *system, const Couplings *row, size_t lane, double friction) {
    const Coupling *own = &row->at[0];
    size_t first = system->couplings.count;
    if (own->block[0][0] > 0) {
        for (size_t i = 0; i < row->count; i++)
            *array_push(&system->couplings) = row->at[i];
        double tangent = (own->block[1][1] + own->block[2][2]) / 2;
        system->friction.at[lane] = friction;
        system->mobility.at[lane] = own->block[0][0];
        system->tangent_mobility.at[lane] = tangent > 0 ? tangent : own->block[0][0];
    }
    system->rows.at[lane] = (Span){first, system->couplings.count};
}

/* Every rank forms every row, because the colours must be the same on all. Returns each contact's. */
static int32_t *take_rows(MatrixSystem *system, const StoredProblem *stored) {
    int32_t *colour = memory_zeroed((size_t)stored->contacts, sizeof(int32_t));
    int32_t *barred_for = memory_zeroed((size_t)stored->contacts, sizeof(int32_t));
    RowMaker maker = row_maker_open(stored);
    for (int32_t contact = 0; contact < stored->contacts; contact++) {
        const Couplings *row = stored_problem_row(&maker, contact);
        for (size_t i = 0; i < row->count; i++)
            if (row->at[i].other < contact)
                barred_for[colour[row->at[i].other]] = contact + 1;
        while (barred_for[colour[contact]] == contact + 1)
            colour[contact]++;
        if ((size_t)colour[contact] == system->colours.count)
            *array_push(&system->colours) = (Colour){0};
        if (contact >= system->first && contact < system->first + system->count)
            keep_row(system, row, (size_t)(contact - system->first), stored->friction[contact]);
    }
    row_maker_close(&maker);
    free(barred_for);
    return colour;
}

typedef struct Member {
    int32_t colour, contact;
} Member;

static int compare_members(const void *a, const void *b) {
    const Member *first = a, *second = b;
    return first->colour != second->colour ? COMPARE(first->colour, second->colour)
                                           : COMPARE(first->contact, second->contact);
}

/* Numbers the owned contacts, and then the ghosts by colour. */
static void number_contacts(MatrixSystem *system, const int32_t *colour) {
    int32_t *index = memory_zeroed((size_t)system->total, sizeof(int32_t));
    ARRAY(Member) members = {0};
    for (int32_t i = 0; i < system->count; i++) {
        *array_push(&system->contact_of) = system->first + i;
        *array_push(&members) = (Member){colour[system->first + i], system->first + i};
        index[system->first + i] = 1;
    }
    for (size_t i = 0; i < system->couplings.count; i++) {
        int32_t other = system->couplings.at[i].other;
        if (index[other]++ == 0)
            *array_push(&members) = (Member){colour[other], other};
    }
    array_sort(&members, compare_members);
    for (size_t c = 0, i = 0; c < system->colours.count; c++) {
        system->colours.at[c].first_ghost = system->contact_of.count;
        for (; i < members.count && (size_t)members.at[i].colour == c; i++) {
            int32_t contact = members.at[i].contact, own = contact - system->first;
            bool owned = own >= 0 && own < system->count;
            index[contact] = owned ? own : (int32_t)system->contact_of.count;
            *(owned ? array_push(&system->by_colour) : array_push(&system->contact_of)) =
                owned ? own : contact;
        }
        system->colours.at[c].end = system->by_colour.count;
    }
    for (size_t i = 0; i < system->couplings.count; i++)
        system->couplings.at[i].other = index[system->couplings.at[i].other];
    free_all(members.at, index);
}

/* A pass then reads the matrix from end to end, which memory serves several times faster. */
static void store_rows_by_colour(MatrixSystem *system) {
    Couplings sorted = {0};
    array_reserve(&sorted, system->couplings.count);
    for (size_t k = 0; k < system->by_colour.count; k++) {
        Span *row = &system->rows.at[system->by_colour.at[k]];
        size_t first = sorted.count;
        for (const Coupling *coupling = system->couplings.at + row->first;
             coupling < system->couplings.at + row->end; coupling++) {
            *array_push(&sorted) = *coupling;
            *array_push(&system->normal_entries) = coupling->block[0][0];
            *array_push(&system->others) = coupling->other;
        }
        *row = (Span){first, sorted.count};
    }
    array_free(&system->couplings);
    system->couplings = sorted;
}

static Address address_of(const MatrixSystem *system, int32_t contact) {
    int low = 0, high = system->comm->size - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (first_contact(system->comm, (int32_t)system->total, middle) <= contact)
            low = middle;
        else
            high = middle - 1;
    }
    return (Address){low, contact - first_contact(system->comm, (int32_t)system->total, low)};
}

static void connect(MatrixSystem *system) {
    size_t owned = (size_t)system->count, all = system->contact_of.count;
    Address *owners = memory_zeroed(all, sizeof(Address));
    for (size_t i = owned; i < all; i++)
        owners[i] = address_of(system, system->contact_of.at[i]);
    forest_connect(&system->ghosts, system->comm, NULL, owners + owned, all - owned);
    for (size_t c = 0; c < system->colours.count; c++) {
        Colour *colour = &system->colours.at[c];
        size_t ghosts = (c + 1 < system->colours.count ? colour[1].first_ghost : all) - colour->first_ghost;
        colour->crosses = comm_any(system->comm, ghosts > 0);
        if (colour->crosses)
            forest_connect(&colour->forest, system->comm, NULL, owners + colour->first_ghost, ghosts);
    }
    free(owners);
    doubles_extend(&system->impulses, 3 * all, 0);
}

static void set_offset(MatrixSystem *system, const Problem *problem, const StoredProblem *stored) {
    size_t length = 3 * (size_t)stored->contacts;
    double *zeros = memory_zeroed(2 * length, sizeof(double)), *free_velocities = zeros + length;
    free(stored_problem_velocities(stored, zeros, free_velocities));
    matrix_system_scatter(problem, free_velocities, as_vector(system->offset.at));
    free(zeros);
}

Problem matrix_system_open(MatrixSystem *system, Communicator *comm, const StoredProblem *stored,
                           FrictionLaw law) {
    int32_t first = first_contact(comm, stored->contacts, comm->rank);
    *system = (MatrixSystem){comm, stored->contacts, first,
                             .count = first_contact(comm, stored->contacts, comm->rank + 1) - first,
                             .stored = stored};
    size_t blocks = ((size_t)system->count + LANES - 1) / LANES;
    for (size_t block = 0; block < blocks; block += SPAN_CONTACTS / LANES)
        *array_push(&system->spans) =
            (Span){block, block + SPAN_CONTACTS / LANES < blocks ? block + SPAN_CONTACTS / LANES : blocks};
    doubles_extend(&system->friction, blocks * LANES, 0);
    doubles_extend(&system->mobility, blocks * LANES, 1);
    doubles_extend(&system->tangent_mobility, blocks * LANES, 1);
    doubles_extend(&system->offset, blocks * LANES * (size_t)law_rows(law), 0);
    array_resize(&system->rows, (size_t)system->count);

    int32_t *colour = take_rows(system, stored);
    number_contacts(system, colour);
    free(colour);
    store_rows_by_colour(system);
    connect(system);
    Cones cones = {.friction = as_vector(system->friction.at),
                   .mobility = as_vector(system->mobility.at),
                   .tangent_mobility = as_vector(system->tangent_mobility.at)};
    system->layout = (VectorLayout){kernels_find(NULL), cones, blocks, system->spans.at, system->spans.count};
    Problem problem =
        block_problem(&matrix_operations, system, &system->layout, comm, law, system->offset.at);
    problem.contacts = stored->contacts;
    set_offset(system, &problem, stored);
    return problem;
}

void matrix_system_close(MatrixSystem *system) {
    for (size_t c = 0; c < system->colours.count; c++)
        forest_free(&system->colours.at[c].forest);
    forest_free(&system->ghosts);
    rigid_tile_free(&system->bodies);
    free_all(system->spans.at, system->friction.at, system->mobility.at, system->tangent_mobility.at,
             system->offset.at, system->couplings.at, system->rows.at, system->normal_entries.at,
             system->others.at, system->contact_of.at, system->by_colour.at, system->colours.at,
             system->impulses.at, system->span_sums.at);
}

void matrix_system_scatter(const Problem *problem, const double *whole, Vector *vector) {
    const MatrixSystem *system = problem->source;
    int rows = law_rows(problem->law);
    for (size_t lane = 0; lane < (size_t)system->count; lane++)
        for (size_t row = 0; row < (size_t)rows && system->rows.at[lane].first < system->rows.at[lane].end;
             row++)
            as_doubles(vector)[vector_index(lane, rows) + row * LANES] =
                whole[3 * ((size_t)system->first + lane) + row];
}

void matrix_system_gather(const Problem *problem, const Vector *vector, int rows, double *whole) {
    const MatrixSystem *system = problem->source;
    memset(whole, 0, 3 * (size_t)system->total * sizeof(double));
    for (size_t lane = 0; lane < (size_t)system->count; lane++)
        for (size_t row = 0; row < (size_t)rows; row++)
            whole[3 * ((size_t)system->first + lane) + row] =
                as_doubles(vector)[vector_index(lane, rows) + row * LANES] + 0.0;
    MPI_Allreduce(MPI_IN_PLACE, whole, 3 * (int)system->total, MPI_DOUBLE, MPI_SUM, system->comm->mpi);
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
