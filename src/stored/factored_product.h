/* N as H^T M^-1 H, for a rank's share of a global problem. It needs no rows of N, so its cost stays linear
 * however many contacts a body has. */
#pragma once

#include "formats/fclib/share.h"

typedef struct FactoredProduct {
    StarForest forest; /* from the owners' lanes to all contacts of the part */
    Doubles impulses;  /* three for each of those */
    Doubles bodies;
} FactoredProduct;

/* Collective. Replaces three impulses for each lane by the velocities that they cause. */
void factored_multiply(FactoredProduct *product, const Share *share, double *lanes);
void factored_product_free(FactoredProduct *product);

/* N's diagonal, with three entries for each lane. The caller frees it. */
double *factored_diagonal(const Share *share);
