#include "parallel/id_order.h"

enum { RECORDS_IN_ROUND = 32768, MOST_ROUNDS = 32, SAMPLES_FOR_PART = 32 };

IdOrder id_order_of_bodies(const Domain *domain, int64_t id_end) {
    size_t first = domain_first_counted(domain);
    return (IdOrder){
        domain->bodies.at + first, domain->owned_end - first, sizeof(Body), offsetof(Body, id), 0, id_end,
        compare_body_ids};
}

static int64_t id_of(IdOrder order, size_t record) {
    int64_t id = 0;
    memcpy(&id, (const char *)order.records + record * order.record_size + order.id_offset, sizeof id);
    return id;
}

static bool is_wanted(IdOrder order, int64_t id) {
    return id >= order.first_id && id < order.id_end;
}

/* The first id of each part but the first. After a long pour the ids that are left lie close together, so the
   parts follow a sample of them, which is drawn by hash. */
static int64_t *find_splitters(Communicator *comm, IdOrder order, size_t parts) {
    int64_t wanted = 0;
    for (size_t i = 0; i < order.count; i++)
        wanted += is_wanted(order, id_of(order, i));
    uint64_t one_in = 1 + (uint64_t)comm_sum(comm, wanted) / (SAMPLES_FOR_PART * parts);
    ARRAY(int64_t) own = {0};
    for (size_t i = 0; i < order.count; i++)
        if (is_wanted(order, id_of(order, i)) && hash_word(0, (uint64_t)id_of(order, i)) % one_in == 0)
            *array_push(&own) = id_of(order, i);
    size_t count = own.count;
    int64_t *sample = comm_gather_all(comm, own.at, &count, sizeof(int64_t)),
            *splitters = memory_zeroed(parts, sizeof(int64_t));
    qsort(sample, count, sizeof *sample, compare_ids);
    for (size_t part = 1; part < parts; part++)
        splitters[part - 1] = sample[part * count / parts];
    free_all(own.at, sample);
    return splitters;
}

/* By record; negative for one that is left out. */
static int32_t *deal_parts(Communicator *comm, IdOrder order, size_t parts) {
    int64_t *splitters = find_splitters(comm, order, parts);
    int32_t *part_of = memory_zeroed(order.count, sizeof(int32_t));
    for (size_t i = 0; i < order.count; i++) {
        int64_t id = id_of(order, i);
        part_of[i] = is_wanted(order, id)
                         ? (int32_t)count_before(&id, splitters, parts - 1, sizeof id, compare_ids)
                         : -1;
    }
    free(splitters);
    return part_of;
}

void id_order_visit(Communicator *comm, IdOrder order, RowHandler *handle, void *context) {
    int32_t rounds = (int32_t)lesser(1 + comm_max(comm, (double)order.count) / RECORDS_IN_ROUND, MOST_ROUNDS);
    int32_t *part_of = deal_parts(comm, order, (size_t)rounds * (size_t)comm->size);
    int64_t rows = 0;
    for (int32_t first = 0; first < rounds * comm->size; first += comm->size) {
        Exchange exchange = {.record_size = order.record_size};
        for (size_t i = 0; i < order.count; i++)
            if (part_of[i] >= first && part_of[i] < first + comm->size)
                exchange_post(&exchange, part_of[i] - first,
                              (const char *)order.records + i * order.record_size);
        Delivery run = exchange_deliver(comm, &exchange);
        qsort(run.records, run.count, order.record_size, order.compare);
        handle(context, run.records, run.count, rows + comm_sum_before(comm, (int64_t)run.count));
        rows += comm_sum(comm, (int64_t)run.count);
        free(run.records);
    }
    free(part_of);
}
