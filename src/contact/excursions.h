/* Where the latest velocities take each body. A gap changes by no more than the two outlines move, so most
   pairs that have no closed form are settled from these alone, without a look at their shapes. */
#pragma once

#include "contact/search.h"

typedef struct Excursion {
    Pose end;
    double detour;   /* the most that its outline strays from a straight path along the searched travel */
    double swerve;   /* likewise, from where the last round took it; infinite after a new search */
    double mismatch; /* likewise, of where it has been moved to from the end */
} Excursion;

typedef struct Excursions {
    ARRAY(Excursion) by_body; /* set only for those that are listed */
    Indices bodies;
    ARRAY(bool) is_listed;
} Excursions;

/* After a new search: begin, and add each pair that will be asked about. */
void excursions_begin(Excursions *excursions, const Search *search);
void excursions_add(Excursions *excursions, Pair pair);

void excursions_free(Excursions *excursions);

/* Once the search has measured its detours. */
void excursions_measure(Excursions *excursions, const Search *search, bool search_is_new, double step);

static inline double excursions_detour(const Excursions *excursions, Pair pair) {
    return excursions->by_body.at[pair.host].detour + excursions->by_body.at[pair.guest].detour;
}

static inline double excursions_swerve(const Excursions *excursions, Pair pair) {
    return excursions->by_body.at[pair.host].swerve + excursions->by_body.at[pair.guest].swerve;
}

/* Once the bodies have moved. */
void excursions_compare(Excursions *excursions, const Search *search);

/* Then a cheap bound on the next, unless the guest is an image. */
static inline double excursions_mismatch_bound(const Excursions *excursions, Pair pair) {
    return excursions->by_body.at[pair.host].mismatch + excursions->by_body.at[pair.guest].mismatch;
}

/* Once the pair has moved: the most by which its gap can differ from the one at the excursions' ends. */
double excursions_mismatch(const Excursions *excursions, Pair pair, Collider host, Collider guest);
