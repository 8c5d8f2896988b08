/* After a long pour a few old ids are left, and all the others lie close together. */
#include "bed.h"
#include "parallel/id_order.h"

enum { OWN_RECORDS = 50000, OLD_RECORDS = 10 };

#define FIRST_RECENT INT64_C(1000000000)

static int64_t id_in_row(int64_t row) {
    return row < OLD_RECORDS ? row : FIRST_RECENT + row;
}

static void note_run(void *context, const void *records, size_t count, int64_t first_row) {
    *(int64_t *)context += (int64_t)count;
    for (size_t i = 0; i < count; i++)
        CHECK(((const int64_t *)records)[i] == id_in_row(first_row + (int64_t)i));
}

static void each_rank_writes_its_share(Simulation *simulation) {
    Communicator *comm = simulation->comm;
    int64_t *ids = memory_zeroed(OWN_RECORDS, sizeof(int64_t)), written = 0;
    for (int64_t i = 0; i < OWN_RECORDS; i++)
        ids[i] = id_in_row(i * comm->size + comm->rank);
    id_order_visit(comm, (IdOrder){ids, OWN_RECORDS, sizeof *ids, 0, 0, 2 * FIRST_RECENT, compare_ids},
                   note_run, &written);
    CHECK(comm_sum(comm, written) == (int64_t)OWN_RECORDS * comm->size);
    CHECK_NEAR((double)written, OWN_RECORDS, 0.3 * OWN_RECORDS);
    free(ids);
}

int main(int count, char **words) {
    return with_bed(count, words, each_rank_writes_its_share);
}
