#include "parallel/named_share.h"

/* So many take about as long as an all-reduce. */
enum { FEW_ENTRIES = 256 };

static size_t run_length(size_t count, size_t parts) {
    return (count + parts - 1) / parts;
}

static EntryRange run_of(size_t count, size_t parts, size_t part) {
    size_t first = run_length(count, parts) * part, end = first + run_length(count, parts);
    return (EntryRange){(int32_t)(first < count ? first : count), (int32_t)(end < count ? end : count)};
}

NamedShare named_share(const Scene *scene, Communicator *comm) {
    size_t bodies = scene->bodies.count, joints = scene->joints.count;
    bool is_split = bodies + joints > FEW_ENTRIES;
    size_t parts = is_split ? (size_t)comm->size : 1, part = is_split ? (size_t)comm->rank : 0;
    return (NamedShare){comm, is_split, run_length(bodies, parts), run_of(bodies, parts, part),
                        run_of(joints, parts, part)};
}

double named_share_max(const NamedShare *share, double value) {
    return share->is_split ? comm_max(share->comm, value) : value;
}
