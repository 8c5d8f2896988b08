/* Heat crosses a contact of radius a as Batchelor and O'Brien (1977) have it, with a conductance of 2 k a.
   matter/heat.c solves for the temperatures. */
#include "contact/laws/law.h"

enum { CONDUCTIVITY, MODULUS };

static double mix_conductivities(const double *a, const double *b, int key) {
    return a[key] > 0 && b[key] > 0 ? mix_in_series(a, b, key) : 0;
}

static const LawKey keys[] = {
    {"conductivity", mix_conductivities, "`0`", .meaning = "For heat."},
    {"conduction_modulus", mix_in_series, "that of `youngs_modulus`",
     .meaning =
         "The Young's modulus that gives a contact's radius for heat, where the contact itself is rigid or "
         "softened."}};

static bool declare(const double *own, Laws *laws) {
    laws->conductivity = own[CONDUCTIVITY];
    laws->conduction_modulus = own[MODULUS] > 0
                                   ? own[MODULUS] / (2 * (1 - laws->poisson_ratio * laws->poisson_ratio))
                                   : laws->modulus;
    return own[CONDUCTIVITY] > 0;
}

const ContactLaw conduction_law = {keys, COUNT_OF(keys), .declare = declare};
