#include "measure/snapshot.h"

void snapshot_gather(Snapshot *snapshot, const Domain *domain, bool with_contacts) {
    size_t first = domain_first_counted(domain);
    snapshot->cell = domain->cell;
    snapshot->bodies.count = domain->owned_end - first;
    snapshot->bodies.at =
        comm_gather_all(domain->comm, domain->bodies.at + first, &snapshot->bodies.count, sizeof(Body));
    snapshot->cache.count = with_contacts ? domain->cache.count : 0;
    snapshot->cache.at =
        comm_gather_all(domain->comm, domain->cache.at, &snapshot->cache.count, sizeof(CachedContact));
    snapshot_sort(snapshot);
}

void snapshot_sort(Snapshot *snapshot) {
    array_sort(&snapshot->bodies, compare_body_ids);
    array_sort(&snapshot->cache, compare_cached_ids);
}

void snapshot_free(Snapshot *snapshot) {
    free_all(snapshot->bodies.at, snapshot->cache.at);
}

const Body *snapshot_body(const Snapshot *snapshot, int64_t id) {
    return bsearch(&(Body){.id = id}, snapshot->bodies.at, snapshot->bodies.count, sizeof(Body),
                   compare_body_ids);
}
