#include "stored/factored_product.h"

static void connect(FactoredProduct *product, const Share *share) {
    size_t count = (size_t)share->problem->contacts;
    Address *owners = memory_zeroed(count, sizeof(Address));
    for (size_t i = 0; i < count; i++)
        owners[i] = share_owner(share, (int32_t)i);
    forest_connect(&product->forest, share->comm, NULL, owners, count);
    array_resize(&product->impulses, 3 * count);
    free(owners);
}

void factored_multiply(FactoredProduct *product, const Share *share, double *lanes) {
    const StoredProblem *problem = share->problem;
    if (!product->forest.comm)
        connect(product, share);
    forest_broadcast(&product->forest, 3 * sizeof(double), lanes, product->impulses.at);
    array_reset_zeroed(&product->bodies, (size_t)problem->freedoms);
    sparse_transposed_multiply_add(&problem->contact_rows, product->impulses.at, product->bodies.at);
    mass_factor_solve(&problem->mass, problem->freedoms, product->bodies.at);
    for (size_t i = 0; i < 3 * share->own.count; i++) {
        double sum = 0;
        FOR_ROW (entry, &problem->contact_rows, 3 * (size_t)share->own.at[i / 3] + i % 3)
            sum += entry->value * product->bodies.at[entry->column];
        lanes[i] = sum;
    }
}

void factored_product_free(FactoredProduct *product) {
    forest_free(&product->forest);
    free_all(product->impulses.at, product->bodies.at);
}

/* h . M^-1 h, group by group. `load` and `response` are indexed by place, and are zero before and after. */
static double diagonal_entry(const StoredProblem *problem, size_t row, double *load, double *response) {
    const MassFactor *mass = &problem->mass;
    FOR_ROW (entry, &problem->contact_rows, row)
        load[mass->place[entry->column]] = response[mass->place[entry->column]] = entry->value;
    double sum = 0;
    FOR_ROW (entry, &problem->contact_rows, row) {
        int32_t place = mass->place[entry->column];
        if (load[place] == 0)
            continue;
        mass_factor_solve_group(mass, place, response);
        for (int32_t i = mass->group_first[place]; i < mass->group_end[place]; i++) {
            sum += load[i] * response[i];
            load[i] = response[i] = 0;
        }
    }
    return sum;
}

double *factored_diagonal(const Share *share) {
    size_t freedoms = (size_t)share->problem->freedoms;
    double *diagonal = memory_zeroed(3 * share->own.count, sizeof(double));
    double *scratch = memory_zeroed(2 * freedoms, sizeof(double));
    for (size_t i = 0; i < 3 * share->own.count; i++)
        diagonal[i] = diagonal_entry(share->problem, 3 * (size_t)share->own.at[i / 3] + i % 3, scratch,
                                     scratch + freedoms);
    free(scratch);
    return diagonal;
}
