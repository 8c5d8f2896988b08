#include "tiled/jacobian_rows.h"

#include "tiled/system_entries.h"

enum { BODY_ROWS = 6, ROW_ENTRIES = 2 * BODY_ROWS + 1 };

static BatchRun run_of(const ContactSystem *system, size_t block) {
    size_t low = 0, high = system->tiles.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (system->spans.at[middle].end <= block)
            low = middle + 1;
        else
            high = middle;
    }
    BatchKind kind = BATCH_ROUND;
    while (block >= system->tiles.at[low].first_block[kind + 1])
        kind++;
    return contact_system_run(system, low, kind, false);
}

void contact_system_levers(const ContactSystem *system, size_t contact, int row, Twist sides[2]) {
    size_t lane = (size_t)system->lanes.at[contact], block = lane / LANES;
    BatchRun run = run_of(system, block);
    const Levers *levers = run.levers;
    const Slides *slides = run.slides;
    Vec3 axis[3] = {contact_system_normal(system, contact)};
    vec3_tangents(axis[0], &axis[1], &axis[2]);
    for (int side = 0; side < 2; side++) {
        double sign = side == 0 ? 1 : -1;
        Twist lever = {vec3_scale(sign, axis[row]), vec3_cross(axis[row], axis[0])};
        if (levers)
            lever.angular =
                vec3_scale(sign, lane_vector(levers[block - run.blocks.first].arm[side][row], lane));
        if (slides)
            lever.linear =
                vec3_times(lever.linear, lane_vector(slides[block - run.blocks.first].free[side], lane));
        sides[side] = contact_system_slot(system, lane, side) ? lever : (Twist){0};
    }
}

static Mat new_factor(const Problem *problem, PetscInt columns) {
    Mat matrix = NULL;
    PETSC_MUST(MatCreateAIJ(problem->comm->mpi, (PetscInt)problem->length, PETSC_DECIDE, PETSC_DETERMINE,
                            columns, ROW_ENTRIES, NULL, ROW_ENTRIES, NULL, &matrix));
    return matrix;
}

static void put_twist(Mat matrix, PetscInt row, const Body *body, Twist twist) {
    double values[BODY_ROWS];
    memcpy(values, &twist, sizeof values);
    for (PetscInt i = 0; i < BODY_ROWS; i++)
        PETSC_MUST(MatSetValue(matrix, row, BODY_ROWS * (PetscInt)body->id + i, values[i], INSERT_VALUES));
}

static void put_lever(Mat factors[2], PetscInt index, const Body *body, Twist lever) {
    put_twist(factors[0], index, body, lever);
    put_twist(factors[1], index, body,
              twist_scale(1 / body->mass, (Twist){lever.linear, vec3_scale(SPHERE_RESPONSE, lever.angular)}));
}

static void put_contact(const ContactSystem *system, size_t contact, int row, PetscInt index,
                        Mat factors[2]) {
    const Contact *pair = &system->table->contacts.at[contact];
    Twist sides[2];
    contact_system_levers(system, contact, row, sides);
    for (int side = 0; side < 2; side++) {
        const Body *body = &system->domain->bodies.at[side == 0 ? pair->host : pair->guest];
        if (!body_is_held(body))
            put_lever(factors, index, body, sides[side]);
    }
}

/* A row's compliance goes in the column that is its own. */
static void put_joints(const JointSystem *joints, int rows, PetscInt first, PetscInt body_columns,
                       Mat factors[2]) {
    for (size_t i = 0; i < joints->rows.count; i++) {
        const JointRow *row = &joints->rows.at[i];
        PetscInt index = first + (PetscInt)vector_index((size_t)joints->lane_of.at[i], rows);
        for (int side = 0; side < 2; side++) {
            if (row->entry[side] != WORLD)
                put_lever(factors, index, machinery_body(joints->machinery, row->entry[side]),
                          row->lever[side]);
            PETSC_MUST(MatSetValue(factors[side], index, body_columns + index, sqrt(row->compliance),
                                   INSERT_VALUES));
        }
    }
}

static double own_entry(const Problem *problem, size_t index) {
    size_t block = LANES * (size_t)law_rows(problem->law);
    const Cones *cones = &problem->layout->cones;
    const double *compliance =
        as_doubles(index % block < LANES ? cones->compliance : cones->tangent_compliance);
    return cones->compliance ? sqrt(compliance[index / block * LANES + index % LANES]) : 0;
}

Mat contact_system_matrix(const Problem *problem) {
    const ContactSystem *system = problem->source;
    double last_id = 0;
    for (size_t i = 0; i < system->domain->owned_end; i++)
        last_id = greater(last_id, (double)system->domain->bodies.at[i].id);
    PetscInt length = (PetscInt)problem->length, first = (PetscInt)comm_sum_before(problem->comm, length);
    PetscInt body_columns = BODY_ROWS * (1 + (PetscInt)comm_max(problem->comm, last_id));
    PetscInt columns = body_columns + (PetscInt)comm_sum(problem->comm, length);
    Mat factors[] = {new_factor(problem, columns), new_factor(problem, columns)}, transposed = NULL,
        product = NULL;
    int rows = law_rows(problem->law);
    for (size_t contact = 0; contact < system->lanes.count; contact++)
        for (int row = 0; row < rows; row++)
            put_contact(system, contact, row,
                        first + (PetscInt)vector_index((size_t)system->lanes.at[contact], rows) + row * LANES,
                        factors);
    for (int i = 0; i < 2; i++) {
        /* A column of its own gives each row, also a spare one, a place on N's diagonal. */
        for (PetscInt row = first; row < first + length; row++)
            PETSC_MUST(MatSetValue(factors[i], row, body_columns + row,
                                   own_entry(problem, (size_t)(row - first)), INSERT_VALUES));
    }
    put_joints(&system->joints, rows, first, body_columns, factors);
    for (int i = 0; i < 2; i++) {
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
