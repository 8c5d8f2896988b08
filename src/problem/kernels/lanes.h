/* Arithmetic on WIDTH contacts at once. The file that includes this defines Real and its basic operations. */
#pragma once

#define FOR_LANES(block, lane, span)                                   \
    for (size_t block = (span).first; (block) < (span).end; (block)++) \
        for (size_t lane = 0; (lane) < LANES; (lane) += WIDTH)

/* A vector in space, or a contact's normal and two tangential rows. */
typedef struct Triple {
    Real at[3];
} Triple;

TEMPLATE Triple triple_load(const double *from, int rows) {
    Triple value = {{real_all(0), real_all(0), real_all(0)}};
    UNROLLED
    for (int i = 0; i < rows; i++)
        value.at[i] = real_load(from + (size_t)i * LANES);
    return value;
}

TEMPLATE Triple rows_load(const double *vector, size_t block, size_t lane, int rows) {
    return triple_load(vector + block * (size_t)rows * LANES + lane, rows);
}

TEMPLATE void rows_store(double *vector, size_t block, size_t lane, int rows, Triple value) {
    UNROLLED
    for (int i = 0; i < rows; i++)
        real_store(vector + (block * (size_t)rows + (size_t)i) * LANES + lane, value.at[i]);
}

TEMPLATE Triple triple_add(Triple a, Triple b) {
    return (Triple){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

TEMPLATE Triple triple_sub(Triple a, Triple b) {
    return (Triple){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

TEMPLATE Triple triple_scale(Real factor, Triple a) {
    return (Triple){{factor * a.at[0], factor * a.at[1], factor * a.at[2]}};
}

/* Scales the normal row by one factor, and the tangential rows by another. */
TEMPLATE Triple rows_scale(Real normal, Real tangent, Triple a) {
    return (Triple){{normal * a.at[0], tangent * a.at[1], tangent * a.at[2]}};
}

TEMPLATE Real rows_dot(Triple a, Triple b, int rows) {
    return rows == 1 ? a.at[0] * b.at[0] : a.at[0] * b.at[0] + (a.at[1] * b.at[1] + a.at[2] * b.at[2]);
}

TEMPLATE Real triple_dot(Triple a, Triple b) {
    return rows_dot(a, b, 3);
}

TEMPLATE Real tangent_length(Triple a) {
    return real_sqrt(a.at[1] * a.at[1] + a.at[2] * a.at[2]);
}

/* Sums are kept by lane and added up last, so that their bits do not depend on WIDTH. */
typedef struct LaneSums {
    Real part[LANES / WIDTH];
} LaneSums;

TEMPLATE void sums_add(LaneSums *sums, size_t lane, Real term) {
    sums->part[lane / WIDTH] += term;
}

TEMPLATE void sums_raise(LaneSums *sums, size_t lane, Real term) {
    sums->part[lane / WIDTH] = real_max(term, sums->part[lane / WIDTH]);
}

TEMPLATE double sums_total(LaneSums sums) {
    double lanes[LANES], total = 0;
    memcpy(lanes, &sums, sizeof lanes);
    for (int i = 0; i < LANES; i++)
        total += lanes[i];
    return total;
}

TEMPLATE double sums_largest(LaneSums sums, double largest) {
    double lanes[LANES];
    memcpy(lanes, &sums, sizeof lanes);
    for (int i = 0; i < LANES; i++)
        largest = lanes[i] > largest ? lanes[i] : largest;
    return largest;
}
