#include "formats/fclib/share.h"

#include "formats/fclib/rigid_bodies.h"

enum { PART_TAG = 3 };

/* MPI counts in 32 bits. */
enum { MOST_BYTES_AT_ONCE = 1 << 30 };

/* From rank 0 to `rank`. Both call it. */
static void pass_bytes(const Communicator *comm, int rank, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes; done += MOST_BYTES_AT_ONCE) {
        int count = (int)(bytes - done < MOST_BYTES_AT_ONCE ? bytes - done : MOST_BYTES_AT_ONCE);
        if (comm->rank == 0)
            MPI_Send((char *)data + done, count, MPI_BYTE, rank, PART_TAG, comm->mpi);
        else
            MPI_Recv((char *)data + done, count, MPI_BYTE, 0, PART_TAG, comm->mpi, MPI_STATUS_IGNORE);
    }
}

static size_t pass_count(const Communicator *comm, int rank, size_t count) {
    pass_bytes(comm, rank, &count, sizeof count);
    return count;
}

#define pass_array(comm, rank, array)                                      \
    do {                                                                   \
        size_t passed = pass_count(comm, rank, (array)->count);            \
        array_resize(array, passed);                                       \
        pass_bytes(comm, rank, (array)->at, passed * sizeof *(array)->at); \
    } while (0)

static void pass_indices(const Communicator *comm, int rank, Indices *indices) {
    pass_array(comm, rank, indices);
}

static void pass_doubles(const Communicator *comm, int rank, Doubles *doubles) {
    pass_array(comm, rank, doubles);
}

static void pass_entries(const Communicator *comm, int rank, Sparse *matrix) {
    pass_array(comm, rank, &matrix->entries);
}

static void pass_part(const Communicator *comm, int rank, StoredPart *part) {
    pass_indices(comm, rank, &part->numbers);
    pass_indices(comm, rank, &part->places);
    pass_indices(comm, rank, &part->freedoms);
    pass_doubles(comm, rank, &part->friction);
    pass_doubles(comm, rank, &part->offset);
    pass_doubles(comm, rank, &part->momentum);
    pass_entries(comm, rank, &part->contact_rows);
    pass_entries(comm, rank, &part->mass_columns);
}

/* Rank 0 gives the starts of the tiles. */
static void place_ranks(Share *share, const Indices *tile_starts, bool wants_tiles) {
    Communicator *comm = share->comm;
    int64_t facts[] = {share->rigid, (int64_t)tile_starts->count};
    comm_share(comm, facts, sizeof facts);
    share->rigid = facts[0];
    share->by_tiles = share->rigid && wants_tiles;
    array_resize(&share->tile_starts, (size_t)facts[1]);
    for (size_t i = 0; i < tile_starts->count; i++)
        share->tile_starts.at[i] = tile_starts->at[i];
    comm_share(comm, share->tile_starts.at, share->tile_starts.count * sizeof(int32_t));
    int64_t contacts = share->whole->contacts, spans = (contacts + SPAN_CONTACTS - 1) / SPAN_CONTACTS;
    for (int rank = 0; rank <= comm->size; rank++) {
        int64_t start = share->by_tiles ? share->tile_starts.at[comm_part_start(comm, facts[1] - 1, rank)]
                                        : SPAN_CONTACTS * comm_part_start(comm, spans, rank);
        *array_push(&share->rank_starts) = (int32_t)(start < contacts ? start : contacts);
    }
    share->first = share->rank_starts.at[comm->rank];
    share->count = share->rank_starts.at[comm->rank + 1] - share->first;
}

/* One part at a time, and its own last, so that rank 0 never holds two. */
static void send_parts(Share *share, const Incidence *incidence, const Division *division) {
    PartCutter cutter = part_cutter_open(incidence, division);
    for (int rank = share->comm->size - 1; rank > 0; rank--) {
        StoredPart part = part_cut(&cutter, share->rank_starts.at[rank], share->rank_starts.at[rank + 1]);
        pass_part(share->comm, rank, &part);
        part_free(&part);
        memory_give_back();
    }
    share->part = part_cut(&cutter, 0, share->count);
    part_cutter_close(&cutter);
}

static void deal_out(Share *share, bool wants_tiles) {
    share->rigid = is_of_rigid_bodies(share->whole);
    Incidence incidence = incidence_find(share->whole, share->rigid);
    Division division = division_make(&incidence);
    place_ranks(share, &division.tile_starts, wants_tiles);
    if (share->comm->size > 1)
        send_parts(share, &incidence, &division);
    else
        share->part = part_of_all(share->whole, &division);
    division_free(&division);
    incidence_free(&incidence);
}

void share_open(Share *share, Communicator *comm, const StoredProblem *whole, bool wants_tiles) {
    *share = (Share){comm, whole, .problem = comm->size > 1 ? &share->of_part : whole};
    if (comm->rank == 0) {
        deal_out(share, wants_tiles);
    } else {
        place_ranks(share, &(Indices){0}, wants_tiles);
        pass_part(comm, comm->rank, &share->part);
    }
    if (comm->size > 1)
        share->of_part = part_as_problem(&share->part, whole->global);
    array_resize(&share->own, (size_t)share->count);
    for (size_t i = 0; i < share->part.places.count; i++) {
        int32_t lane = share->part.places.at[i] - share->first;
        if (lane >= 0 && lane < share->count)
            share->own.at[lane] = (int32_t)i;
    }
}

void share_close(Share *share) {
    stored_problem_free(&share->of_part);
    part_free(&share->part);
    free_all(share->tile_starts.at, share->rank_starts.at, share->own.at);
}

Address share_owner(const Share *share, int32_t contact) {
    int32_t place = share->part.places.at[contact], next = place + 1;
    size_t rank =
        count_before(&next, share->rank_starts.at, share->rank_starts.count, sizeof next, compare_numbers) -
        1;
    return (Address){(int32_t)rank, place - share->rank_starts.at[rank]};
}

ContactColour *share_colours(const Share *share) {
    ContactColour *all = NULL;
    if (share->comm->rank == 0) {
        Incidence incidence = incidence_find(share->whole, share->rigid);
        all = incidence_colours(&incidence);
        incidence_free(&incidence);
    }
    size_t count = share->part.numbers.count;
    Address *roots = memory_zeroed(count, sizeof(Address));
    for (size_t i = 0; i < count; i++)
        roots[i] = (Address){0, share->part.numbers.at[i]};
    ContactColour *own = memory_zeroed(count, sizeof *own);
    StarForest forest = {0};
    forest_connect(&forest, share->comm, NULL, roots, count);
    forest_broadcast(&forest, sizeof *own, all, own);
    forest_free(&forest);
    free_all(roots, all);
    return own;
}

typedef struct Numbered {
    int64_t number;
    double rows[3];
} Numbered;

void share_collect(const Share *share, const double *own, double *whole) {
    size_t count = (size_t)share->count;
    Numbered *sent = memory_zeroed(count, sizeof *sent);
    for (size_t lane = 0; lane < count; lane++) {
        sent[lane].number = share->part.numbers.at[share->own.at[lane]];
        memcpy(sent[lane].rows, own + 3 * lane, sizeof sent->rows);
    }
    Numbered *all = comm_gather(share->comm, sent, &count, sizeof *sent);
    for (size_t i = 0; i < count; i++)
        memcpy(whole + 3 * all[i].number, all[i].rows, sizeof all->rows);
    free_all(sent, all);
}
