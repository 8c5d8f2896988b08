/* Where the latest velocities take each body. A gap changes by no more than the two outlines move, so most
   pairs that have no closed form are settled from these alone, without a look at their shapes. */
#pragma once

#include "contact/search.h"

typedef struct Excursion {
    Pose end;
    double detour; /* the most that its outline strays from a straight path along the searched travel */
    double swerve; /* likewise, from where the last round took it; infinite after a new search */
} Excursion;

typedef ARRAY(Excursion) Excursions;

/* For all bodies, once the search has measured its detours. */
void excursions_measure(Excursions *excursions, const Search *search, bool search_is_new, double step);

static inline double excursions_detour(const Excursions *excursions, Pair pair) {
    return excursions->at[pair.host].detour + excursions->at[pair.guest].detour;
}

static inline double excursions_swerve(const Excursions *excursions, Pair pair) {
    return excursions->at[pair.host].swerve + excursions->at[pair.guest].swerve;
}

/* Once the pair has moved: the most by which its gap can differ from the one at the excursions' ends. */
double excursions_mismatch(const Excursions *excursions, Pair pair, Collider host, Collider guest);
