/* The operations of these names in problem.h, as tile_passes.c has them on the processor. */
#pragma once

#include "problem/problem.h"

void device_start_from(const Problem *problem, const Vector *impulse);
void device_recall(const Problem *problem, Sweep coming);
void device_multiply(const Problem *problem, const Vector *x, const Vector *add, Vector *result);
SweepSums device_sweep(const Problem *problem, Sweep sweep);
