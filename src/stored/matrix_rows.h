/* The block rows of N for a rank's share of a stored problem. The contacts are coloured as a whole, and a
   sweep takes one colour at a time with an exchange after each. So it is true Gauss-Seidel, and the same on
   any ranks. */
#pragma once

#include "formats/fclib/row_maker.h"
#include "formats/fclib/share.h"
#include "tiled/layout.h"

/* The owned contacts of one colour, and the copies here of other ranks' contacts of that colour. */
typedef struct Colour {
    size_t end;         /* in `by_colour` */
    size_t first_ghost; /* in `impulses` */
    bool crosses;       /* whether any rank has such copies */
    StarForest forest;
} Colour;

typedef struct MatrixRows {
    bool are_formed;
    Couplings couplings;    /* in the order of a sweep; `other` is an index in `impulses` */
    Doubles normal_entries; /* of the same, for the frictionless law, which reads no others */
    Indices others;
    ARRAY(Span) of_lane; /* each owned contact's couplings; none if it cannot move */
    Indices place_of;    /* for each entry of `impulses` */
    Indices by_colour;
    ARRAY(Colour) colours;
    StarForest ghosts;
    Doubles impulses; /* three for each owned contact, then for each ghost */
} MatrixRows;

/* Collective. Only the first call does the work. */
void matrix_rows_form(MatrixRows *matrix, const Share *share);
void matrix_rows_free(MatrixRows *matrix);
