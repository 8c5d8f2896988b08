/* What one rank needs of a stored problem, as a smaller problem: its own contacts, the freedoms that they
   move, and a halo of the other contacts that move them. Contacts and freedoms keep the file's order, so the
   own contacts' rows of N come out with the same bits as from the whole. The halo's rows are incomplete. */
#pragma once

#include "formats/fclib/division.h"

typedef struct StoredPart {
    Indices numbers, places; /* of its contacts: in the file, and in the division */
    Indices freedoms;        /* their numbers in the file */
    Doubles friction, offset, momentum;
    Sparse contact_rows, mass_columns; /* only their entries */
} StoredPart;

/* Scratch space, which lets a part cost no more than its size. Each array is -1 between parts. */
typedef struct PartCutter {
    const Incidence *incidence;
    const Division *division;
    int32_t *contact_index, *link_index, *freedom_index; /* in the part */
} PartCutter;

PartCutter part_cutter_open(const Incidence *incidence, const Division *division);
void part_cutter_close(PartCutter *cutter);

/* For the contacts whose places are from `first` up to `end`. */
StoredPart part_cut(PartCutter *cutter, int32_t first, int32_t end);

/* Only the numbers and places, for a part that is the whole. */
StoredPart part_of_all(const StoredProblem *whole, const Division *division);

/* Makes a problem of the part. That takes over its matrices, and borrows its vectors. */
StoredProblem part_as_problem(StoredPart *part, bool global);
void part_free(StoredPart *part);
