#include "problem/jacobian_rows.h"

enum { BODY_ROWS = 6, ROW_ENTRIES = 2 * BODY_ROWS + 1 };

static const Levers *levers_of(const ContactSystem *system, size_t block) {
    size_t low = 0, high = system->spans.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (system->spans.at[middle].end <= block)
            low = middle + 1;
        else
            high = middle;
    }
    const TileBlocks *tile = &system->tiles.at[low];
    return block < tile->first_general ? NULL
                                       : &system->levers.at[tile->first_levers + block - tile->first_general];
}

void contact_system_row(const ContactSystem *system, const Contact *contact, int row, Twist sides[2]) {
    size_t lane = (size_t)contact->lane;
    const Batch *batch = &system->batches.at[lane / LANES];
    const Levers *levers = levers_of(system, lane / LANES);
    Vec3 axis[3] = {lane_vector(batch->normal, lane)};
    vec3_tangents(axis[0], &axis[1], &axis[2]);
    for (int side = 0; side < 2; side++) {
        const Body *body = &system->domain->bodies.at[side == 0 ? contact->host : contact->guest];
        double sign = side == 0 ? 1 : -1;
        Vec3 lever = levers ? vec3_scale(sign, lane_vector(levers->arm[side][row], lane))
                            : vec3_cross(axis[row], axis[0]);
        sides[side] = body_is_fixed(body)
                          ? (Twist){0}
                          : (Twist){vec3_scale(sign, axis[row]), vec3_scale(body->radius, lever)};
    }
}

static Mat new_factor(const Problem *problem, PetscInt columns) {
    Mat matrix = NULL;
    PETSC_MUST(MatCreateAIJ(problem->team->comm, (PetscInt)problem_length(problem), PETSC_DECIDE,
                            PETSC_DETERMINE, columns, ROW_ENTRIES, NULL, ROW_ENTRIES, NULL, &matrix));
    return matrix;
}

static void put_twist(Mat matrix, PetscInt row, const Body *body, Twist twist) {
    double values[BODY_ROWS];
    memcpy(values, &twist, sizeof values);
    for (PetscInt i = 0; i < BODY_ROWS; i++)
        PETSC_MUST(MatSetValue(matrix, row, BODY_ROWS * (PetscInt)body->id + i, values[i], INSERT_VALUES));
}

static void put_contact(const ContactSystem *system, const Contact *contact, int row, PetscInt index,
                        Mat factors[2]) {
    Twist sides[2];
    contact_system_row(system, contact, row, sides);
    for (int side = 0; side < 2; side++) {
        const Body *body = &system->domain->bodies.at[side == 0 ? contact->host : contact->guest];
        if (body_is_fixed(body))
            continue;
        Symmetric3 inverse = body_unit_inverse_inertia(body, scene_shape(system->scene, body->entry));
        Vec3 spin = vec3_scale(1 / (body->mass * body->radius * body->radius),
                               symmetric_times(inverse, sides[side].angular));
        put_twist(factors[0], index, body, sides[side]);
        put_twist(factors[1], index, body, (Twist){vec3_scale(1 / body->mass, sides[side].linear), spin});
    }
}

Mat contact_system_matrix(Problem *problem) {
    const ContactSystem *system = problem->source;
    double last_id = 0;
    for (size_t i = 0; i < system->domain->owned_end; i++)
        last_id = greater(last_id, (double)system->domain->bodies.at[i].id);
    PetscInt length = (PetscInt)problem_length(problem),
             first = (PetscInt)team_sum_before(problem->team, length);
    PetscInt body_columns = BODY_ROWS * (1 + (PetscInt)team_max(problem->team, last_id));
    PetscInt columns = body_columns + (PetscInt)team_sum(problem->team, length);
    Mat factors[] = {new_factor(problem, columns), new_factor(problem, columns)}, transposed = NULL,
        product = NULL;
    int rows = law_rows(problem->cones.law);
    for (const Contact *contact = system->contacts.at; contact < system->contacts.at + system->contacts.count;
         contact++)
        for (int row = 0; row < rows; row++)
            put_contact(system, contact, row,
                        first + (PetscInt)vector_index((size_t)contact->lane, rows) + row * LANES, factors);
    for (int i = 0; i < 2; i++) {
        /* A column of its own gives each row, also a spare one, a place on N's diagonal. */
        for (PetscInt row = first; row < first + length; row++)
            PETSC_MUST(MatSetValue(factors[i], row, body_columns + row, 0, INSERT_VALUES));
        PETSC_MUST(MatAssemblyBegin(factors[i], MAT_FINAL_ASSEMBLY));
        PETSC_MUST(MatAssemblyEnd(factors[i], MAT_FINAL_ASSEMBLY));
    }
    PETSC_MUST(MatTranspose(factors[1], MAT_INITIAL_MATRIX, &transposed));
    PETSC_MUST(MatMatMult(factors[0], transposed, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &product));
    PETSC_MUST(MatProductClear(product));
    PETSC_MUST(MatDestroy(&transposed));
    PETSC_MUST(MatDestroy(&factors[0]));
    PETSC_MUST(MatDestroy(&factors[1]));
    return product;
}
