#include "contact/table.h"

#include <assert.h>

static_assert(offsetof(NamedTouch, contact) == 0 && offsetof(PairHistory, contact) == 0,
              "records are renumbered by their start");

static size_t *contact_of(void *records, size_t index, size_t size) {
    return (size_t *)((char *)records + index * size);
}

/* For records that name their contacts, in order. Returns how many are left. */
static size_t splice_records(void *records, size_t count, size_t size, const size_t *tile_start,
                             Splicing plan) {
    if (count == 0)
        return 0;
    size_t tiles = plan.parts + plan.appended, *starts = memory_zeroed(tiles + 1, sizeof *starts);
    for (size_t tile = 1, i = 0; tile <= tiles; starts[tile++] = i)
        while (i < count && *contact_of(records, i, size) < tile_start[tile])
            i++;
    for (size_t tile = 0, first = 0; tile < plan.parts; tile++) {
        size_t source = plan.source[tile];
        for (size_t i = starts[source]; i < starts[source + 1]; i++)
            *contact_of(records, i, size) += first - tile_start[source];
        first += tile_start[source + 1] - tile_start[source];
    }
    count = splice_parts(records, size, starts, plan);
    free(starts);
    return count;
}

#define SPLICE_RECORDS(array) \
    ((array).count = splice_records((array).at, (array).count, sizeof *(array).at, starts, plan))

void contact_table_splice(ContactTable *table, Splicing plan) {
    assert(table->welds.count == 0 && table->tile_start.count == plan.parts + plan.appended + 1);
    size_t *starts = memcpy(memory_zeroed(table->tile_start.count, sizeof *starts), table->tile_start.at,
                            table->tile_start.count * sizeof *starts);
    SPLICE_RECORDS(table->named_touches);
    SPLICE_RECORDS(table->histories);
    array_splice(&table->contacts, starts, plan);
    array_splice(&table->geometry, starts, plan);
    array_splice(&table->closings, starts, plan);
    array_splice(&table->springs, starts, plan);
    array_splice(&table->elasticity, starts, plan);
    table->tile_start.count = plan.parts + 1;
    for (size_t tile = 0; tile < plan.parts; tile++)
        table->tile_start.at[tile + 1] =
            table->tile_start.at[tile] + starts[plan.source[tile] + 1] - starts[plan.source[tile]];
    free(starts);
}

void contact_table_free(ContactTable *table) {
    free_all(table->contacts.at, table->tile_start.at, table->impulses.at, table->torques.at,
             table->geometry.at, table->closings.at, table->outcomes.at, table->named_touches.at,
             table->histories.at, table->springs.at, table->elasticity.at, table->welds.at);
}
