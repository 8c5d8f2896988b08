/* Arithmetic on WIDTH contacts at once. The file that includes this defines Real and its basic operations. */
#pragma once

TEMPLATE Real real_sign(Real value) {
    return real_if_negative(value, real_of(-1), real_of(1));
}

/* A vector in space, or a contact's normal and two tangential rows. */
typedef struct Triple {
    Real at[3];
} Triple;

TEMPLATE Triple triple_load(const Stored *from, int rows) {
    Triple value = {{real_of(0), real_of(0), real_of(0)}};
    UNROLLED
    for (int i = 0; i < rows; i++)
        value.at[i] = real_load(from + (size_t)i * LANES);
    return value;
}

/* From an array with one number for each lane. */
TEMPLATE Real lanes_load(GLOBAL const void *array, size_t block, size_t lane) {
    return real_load((const Stored *)array + block * LANES + lane);
}

TEMPLATE Triple rows_load(GLOBAL const void *vector, size_t block, size_t lane, int rows) {
    return triple_load((const Stored *)vector + block * (size_t)rows * LANES + lane, rows);
}

TEMPLATE void rows_store(GLOBAL void *vector, size_t block, size_t lane, int rows, Triple value) {
    UNROLLED
    for (int i = 0; i < rows; i++)
        real_store((Stored *)vector + (block * (size_t)rows + (size_t)i) * LANES + lane, value.at[i]);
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

TEMPLATE Triple triple_add_scaled(Triple a, Real factor, Triple b) {
    return (Triple){{real_fma(factor, b.at[0], a.at[0]), real_fma(factor, b.at[1], a.at[1]),
                     real_fma(factor, b.at[2], a.at[2])}};
}

/* Scales the normal row by one factor, and the tangential rows by another. */
TEMPLATE Triple rows_scale(Real normal, Real tangent, Triple a) {
    return (Triple){{normal * a.at[0], tangent * a.at[1], tangent * a.at[2]}};
}

/* a less b, with b scaled in that way. */
TEMPLATE Triple rows_sub_scaled(Triple a, Real normal, Real tangent, Triple b) {
    return (Triple){{real_fnma(normal, b.at[0], a.at[0]), real_fnma(tangent, b.at[1], a.at[1]),
                     real_fnma(tangent, b.at[2], a.at[2])}};
}

/* In every lane, and with either sign. */
TEMPLATE bool rows_are_zero(Triple a, int rows) {
    union {
        Triple triple;
        NumberBits bits[3][WIDTH];
    } both = {a};
    NumberBits any = 0;
    for (int lane = 0; lane < WIDTH; lane++)
        any |= both.bits[0][lane] | (rows > 1 ? both.bits[1][lane] | both.bits[2][lane] : 0);
    return (NumberBits)(any << 1) == 0;
}

/* sum + a . b */
TEMPLATE Real rows_add_dot(Real sum, Triple a, Triple b, int rows) {
    UNROLLED
    for (int row = 0; row < rows; row++)
        sum = real_fma(a.at[row], b.at[row], sum);
    return sum;
}

TEMPLATE Real rows_dot(Triple a, Triple b, int rows) {
    Real first = a.at[0] * b.at[0];
    return rows == 1 ? first : real_fma(a.at[2], b.at[2], real_fma(a.at[1], b.at[1], first));
}

TEMPLATE Real triple_add_dot(Real sum, Triple a, Triple b) {
    return rows_add_dot(sum, a, b, 3);
}

TEMPLATE Real triple_sub_dot(Real sum, Triple a, Triple b) {
    return real_fnma(a.at[2], b.at[2], real_fnma(a.at[1], b.at[1], real_fnma(a.at[0], b.at[0], sum)));
}

TEMPLATE Real tangent_length(Triple a) {
    return real_sqrt(real_fma(a.at[2], a.at[2], a.at[1] * a.at[1]));
}

/* A weld's lane has a negative friction, and its twin a negative bound. Neither is ever projected. */
TEMPLATE Triple unless_welded(Triple bounded, Real bound, Triple free) {
    return (Triple){{real_if_negative(bound, free.at[0], bounded.at[0]),
                     real_if_negative(bound, free.at[1], bounded.at[1]),
                     real_if_negative(bound, free.at[2], bounded.at[2])}};
}

/* What a contact's errors are set against: its normal impulse, or a share of all of a weld's. */
TEMPLATE Real load_of(Triple impulse, Real friction) {
    return real_if_negative(
        friction, real_min(-friction, real_of(1)) * real_sqrt(rows_dot(impulse, impulse, 3)), impulse.at[0]);
}

/* Sums are kept by lane and added up last, so that their bits do not depend on WIDTH. */
typedef struct LaneSums {
    Real part[LANES / WIDTH];
} LaneSums;

TEMPLATE void sums_add(LaneSums *sums, size_t lane, Real term) {
    sums->part[part_of(lane)] += term;
}

TEMPLATE void sums_raise(LaneSums *sums, size_t lane, Real term) {
    sums->part[part_of(lane)] = real_max(term, sums->part[part_of(lane)]);
}

typedef union LaneNumbers {
    LaneSums sums;
    Number at[LANES];
} LaneNumbers;

TEMPLATE double sums_total(LaneSums sums) {
    LaneNumbers lanes = {sums};
    double total = 0;
    for (int i = 0; i < LANES; i++)
        total += (double)lanes.at[i];
    return total;
}

TEMPLATE double sums_largest(LaneSums sums) {
    LaneNumbers lanes = {sums};
    Number largest = 0;
    for (int i = 0; i < LANES; i++)
        largest = lanes.at[i] > largest ? lanes.at[i] : largest;
    return (double)largest;
}

/* A sum of impulses times velocities, in the scene's units. */
TEMPLATE double sums_energy(LaneSums sums, const Cones *cones) {
    return IS_SINGLE ? sums_total(sums) * cones->units.speed * cones->units.speed * cones->units.mass
                     : sums_total(sums);
}

/* What one contact adds to the sums below. */
typedef struct ErrorTerms {
    Real square, load;
} ErrorTerms;

typedef struct LaneErrors {
    LaneSums squares, largest;
    LaneSums loads; /* the squares of the normal impulses, as speeds */
} LaneErrors;

TEMPLATE void errors_add(LaneErrors *errors, size_t lane, ErrorTerms terms) {
    sums_add(&errors->squares, lane, terms.square);
    sums_raise(&errors->largest, lane, terms.square);
    errors->loads.part[part_of(lane)] = real_fma(terms.load, terms.load, errors->loads.part[part_of(lane)]);
}

/* Single-precision errors that are lost in the rounding of the loads count as none, which ends that solve. */
TEMPLATE ErrorSums errors_total(LaneErrors errors, const Cones *cones) {
    double squares = sums_total(errors.squares), loads = sums_total(errors.loads),
           unit = IS_SINGLE ? cones->units.speed * cones->units.speed : 1;
    if (IS_SINGLE && squares <= SINGLE_NOISE * SINGLE_NOISE * loads)
        return (ErrorSums){0, 0, unit * loads, 0};
    return (ErrorSums){unit * squares, unit * sums_largest(errors.largest), unit * loads, 0};
}
