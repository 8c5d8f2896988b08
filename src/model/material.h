/* What bodies are made of. */
#pragma once

#include "model/laws.h"
#include "model/solver_settings.h"

/* All 0 for grains that do not break. */
typedef struct Crushing {
    double strength, at_radius, weibull_modulus, min_radius;
} Crushing;

typedef struct Material {
    Word name;
    double density;
    double heat_capacity, heating; /* of a unit of mass */
    Crushing crushing;
    LawNumbers laws; /* not a number where a key is not given; likewise for a pair */
} Material;
