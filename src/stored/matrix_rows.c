#include "stored/matrix_rows.h"

/* A row for each colour, with the places of the part's contacts as its columns, and their indices as values.
 */
static Sparse sort_by_colour(const Share *share, const ContactColour *colours) {
    Sparse members = {.columns = share->whole->contacts};
    double count = 0;
    for (int32_t i = 0; i < share->problem->contacts; i++) {
        *array_push(&members.entries) = (Entry){colours[i].colour, share->part.places.at[i], i};
        count = greater(count, colours[i].colour + 1);
    }
    members.rows = (int32_t)comm_max(share->comm, count);
    sparse_compress(&members);
    return members;
}

/* Numbers the owned contacts, and then the ghosts by colour. Gives each of the part's contacts its index, and
   each index its owner. */
static void number_contacts(MatrixRows *matrix, const Share *share, const ContactColour *colours,
                            int32_t *index, Address *owners) {
    Sparse members = sort_by_colour(share, colours);
    array_resize(&matrix->place_of, (size_t)share->problem->contacts);
    size_t next_ghost = (size_t)share->count;
    for (int32_t colour = 0; colour < members.rows; colour++) {
        size_t first_ghost = next_ghost;
        FOR_ROW (member, &members, colour) {
            int32_t contact = (int32_t)member->value;
            Address owner = share_owner(share, contact);
            bool owned = owner.rank == share->comm->rank;
            index[contact] = owned ? owner.index : (int32_t)next_ghost++;
            owners[index[contact]] = owner;
            matrix->place_of.at[index[contact]] = member->column;
            if (owned)
                *array_push(&matrix->by_colour) = owner.index;
        }
        *array_push(&matrix->colours) = (Colour){matrix->by_colour.count, .first_ghost = first_ghost};
    }
    sparse_free(&members);
}

static void reserve_couplings(MatrixRows *matrix, const Share *share, const ContactColour *colours) {
    size_t count = 0;
    for (size_t lane = 0; lane < share->own.count; lane++)
        count += (size_t)colours[share->own.at[lane]].couplings;
    array_reserve(&matrix->couplings, count);
    array_reserve(&matrix->normal_entries, count);
    array_reserve(&matrix->others, count);
}

/* By colour, so that a pass reads the matrix from end to end, which memory serves several times faster. */
static void take_rows(MatrixRows *matrix, const Share *share, const int32_t *index) {
    RowMaker maker = row_maker_open(share->problem);
    array_resize(&matrix->of_lane, (size_t)share->count);
    for (size_t k = 0; k < matrix->by_colour.count; k++) {
        int32_t lane = matrix->by_colour.at[k];
        const Couplings *row = row_maker_row(&maker, share->own.at[lane]);
        size_t first = matrix->couplings.count;
        for (size_t i = 0; i < row->count && row->at->block[0][0] > 0; i++) {
            Coupling coupling = row->at[i];
            coupling.other = index[coupling.other];
            *array_push(&matrix->couplings) = coupling;
            *array_push(&matrix->normal_entries) = coupling.block[0][0];
            *array_push(&matrix->others) = coupling.other;
        }
        matrix->of_lane.at[lane] = (Span){first, matrix->couplings.count};
    }
    row_maker_close(&maker);
}

static void connect(MatrixRows *matrix, const Share *share, const Address *owners) {
    size_t owned = (size_t)share->count, all = matrix->place_of.count;
    forest_connect(&matrix->ghosts, share->comm, NULL, owners + owned, all - owned);
    for (size_t c = 0; c < matrix->colours.count; c++) {
        Colour *colour = &matrix->colours.at[c];
        size_t ghosts = (c + 1 < matrix->colours.count ? colour[1].first_ghost : all) - colour->first_ghost;
        colour->crosses = comm_any(share->comm, ghosts > 0);
        if (colour->crosses)
            forest_connect(&colour->forest, share->comm, NULL, owners + colour->first_ghost, ghosts);
    }
    doubles_extend(&matrix->impulses, 3 * all, 0);
}

void matrix_rows_form(MatrixRows *matrix, const Share *share) {
    if (matrix->are_formed)
        return;
    matrix->are_formed = true;
    ContactColour *colours = share_colours(share);
    int32_t *index = memory_zeroed((size_t)share->problem->contacts, sizeof(int32_t));
    Address *owners = memory_zeroed((size_t)share->problem->contacts, sizeof(Address));
    number_contacts(matrix, share, colours, index, owners);
    reserve_couplings(matrix, share, colours);
    take_rows(matrix, share, index);
    connect(matrix, share, owners);
    free_all(colours, index, owners);
}

void matrix_rows_free(MatrixRows *matrix) {
    for (size_t c = 0; c < matrix->colours.count; c++)
        forest_free(&matrix->colours.at[c].forest);
    forest_free(&matrix->ghosts);
    free_all(matrix->couplings.at, matrix->of_lane.at, matrix->normal_entries.at, matrix->others.at,
             matrix->place_of.at, matrix->by_colour.at, matrix->colours.at, matrix->impulses.at);
}
