#include "formats/fclib/row_maker.h"

RowMaker row_maker_open(const StoredProblem *problem) {
    RowMaker maker = {problem,
                      sparse_transposed(&problem->contact_rows),
                      {0},
                      memory_zeroed((size_t)problem->contacts, sizeof(int32_t)),
                      memory_zeroed((size_t)problem->freedoms, sizeof(double))};
    memset(maker.position, -1, (size_t)problem->contacts * sizeof(int32_t));
    return maker;
}

void row_maker_close(RowMaker *maker) {
    sparse_free(&maker->transposed);
    free_all(maker->row.at, maker->position, maker->response);
}

static Coupling *coupling_with(RowMaker *maker, int32_t other) {
    if (maker->position[other] < 0) {
        maker->position[other] = (int32_t)maker->row.count;
        *array_push(&maker->row) = (Coupling){.other = other};
    }
    return &maker->row.at[maker->position[other]];
}

static void add_local_row(RowMaker *maker, int32_t row) {
    FOR_ROW (entry, &maker->problem->contact_rows, row)
        coupling_with(maker, entry->column / 3)->block[row % 3][entry->column % 3] = entry->value;
    FOR_ROW (entry, &maker->transposed, row)
        coupling_with(maker, entry->column / 3);
}

/* The row is (M^-T h) . H, for the column h of H. The factor is that of M's transpose. */
static void add_global_row(RowMaker *maker, int32_t row) {
    const StoredProblem *problem = maker->problem;
    const MassFactor *mass = &problem->mass_transposed;
    FOR_ROW (entry, &problem->contact_rows, row)
        maker->response[mass->place[entry->column]] = entry->value;
    FOR_ROW (entry, &problem->contact_rows, row) {
        int32_t place = mass->place[entry->column];
        /* Zero once its group has been done. */
        if (maker->response[place] == 0)
            continue;
        mass_factor_solve_group(mass, place, maker->response);
        for (int32_t i = mass->group_first[place]; i < mass->group_end[place]; i++) {
            FOR_ROW (other, &maker->transposed, mass->order[i])
                coupling_with(maker, other->column / 3)->block[row % 3][other->column % 3] +=
                    maker->response[i] * other->value;
            maker->response[i] = 0;
        }
    }
}

const Couplings *row_maker_row(RowMaker *maker, int32_t contact) {
    for (size_t i = 0; i < maker->row.count; i++)
        maker->position[maker->row.at[i].other] = -1;
    maker->row.count = 0;
    coupling_with(maker, contact);
    for (int32_t row = 3 * contact; row < 3 * contact + 3; row++)
        (maker->problem->global ? add_global_row : add_local_row)(maker, row);
    return &maker->row;
}
