/* The faces of the friction sets, and sums over vectors, for the methods that work by active sets. */
#pragma once

#include "problem/problem.h"

/* Whether a tangential impulse, which lies within `bound`, has reached it but for rounding. */
static inline bool is_at_bound(double size, double bound) {
    return size >= bound * (1 - 1e-12);
}

/* N's diagonal, with the mean of the two tangential entries for both. */
void face_diagonal(const Problem *problem, double *diagonal);

/* 1 for each entry that can move either way, and 0 for the rest. On a curved edge both tangents are held. */
void face_free(const Problem *problem, const double *impulse, double *free);

/* For laws whose set is a box: the limits of each entry. */
void face_box(const Problem *problem, double *low, double *high);

/* Collective. The longest step against `direction` that stays in the set, for laws with fixed bounds. */
double face_longest_step(const Problem *problem, const double *impulse, const double *direction);

/* x . y, with each term times `weight` unless that is null. */
typedef struct Product {
    const double *x, *y, *weight;
} Product;

enum { MOST_PRODUCTS = 6 };

/* Collective: one reduction for all, with the same bits on any ranks. */
void face_products(const Problem *problem, const Product *products, size_t count, double *results);
