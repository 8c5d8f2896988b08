/* Each rank joins the bodies of its own bonds. The ranks then trade labels for the bodies that several of
   them know, until none falls any further. */
#include "matter/fragments.h"

#include "base/hash.h"
#include "contact/table.h"
#include "model/body_columns.h"
#include "parallel/keyed.h"

typedef struct Forest {
    ARRAY(int64_t) ids; /* in order */
    size_t *parents;
    int64_t *labels; /* of the roots */
} Forest;

/* Two lumps that are cemented to one floor are still two. */
static bool joins(const CachedContact *cached, const Scene *scene) {
    const int64_t ids[] = {cached->host, id_without_alias(cached->guest)};
    bool joined = feature_is_bond(cached->feature);
    for (int side = 0; side < 2; side++)
        joined &= (size_t)ids[side] >= scene->bodies.count || !scene->bodies.at[ids[side]].fixed;
    return joined;
}

static uint64_t hash_of_bonds(const Domain *domain, const Scene *scene) {
    uint64_t hash = 0;
    for (const CachedContact *cached = domain->cache.at; cached < domain->cache.at + domain->cache.count;
         cached++)
        if (joins(cached, scene))
            hash += hash_word(0, (uint64_t)cached->host) * hash_word(0, (uint64_t)cached->guest);
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++)
        hash += hash_word(1, (uint64_t)domain->bodies.at[i].id);
    return (uint64_t)comm_sum(domain->comm, (int64_t)hash);
}

static size_t root_of(const Forest *forest, int64_t id) {
    size_t node = count_before(&id, forest->ids.at, forest->ids.count, sizeof id, compare_ids);
    while (forest->parents[node] != node)
        node = forest->parents[node] = forest->parents[forest->parents[node]];
    return node;
}

static void list_ids(Forest *forest, const Domain *domain, const Scene *scene) {
    for (size_t i = 0; i < domain->owned_end; i++)
        *array_push(&forest->ids) = domain->bodies.at[i].id;
    for (size_t i = 0; i < domain->cache.count; i++)
        if (joins(&domain->cache.at[i], scene))
            *array_push(&forest->ids) = id_without_alias(domain->cache.at[i].guest);
    array_sort(&forest->ids, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < forest->ids.count; i++)
        if (i == 0 || forest->ids.at[i] != forest->ids.at[kept - 1])
            forest->ids.at[kept++] = forest->ids.at[i];
    forest->ids.count = kept;
}

/* A root is the least of its tree. */
static Forest join_own_bonds(const Domain *domain, const Scene *scene) {
    Forest forest = {0};
    list_ids(&forest, domain, scene);
    forest.parents = memory_zeroed(forest.ids.count, sizeof(size_t));
    forest.labels = memory_zeroed(forest.ids.count, sizeof(int64_t));
    for (size_t i = 0; i < forest.ids.count; i++) {
        forest.parents[i] = i;
        forest.labels[i] = forest.ids.at[i];
    }
    for (const CachedContact *cached = domain->cache.at; cached < domain->cache.at + domain->cache.count;
         cached++) {
        if (!joins(cached, scene))
            continue;
        size_t a = root_of(&forest, cached->host), b = root_of(&forest, id_without_alias(cached->guest));
        forest.parents[a > b ? a : b] = a > b ? b : a;
    }
    return forest;
}

static void trade_labels(const Forest *forest, Communicator *comm) {
    size_t count = forest->ids.count;
    Keyed *shared = memory_zeroed(count, sizeof(Keyed));
    for (size_t i = 0; i < count; i++)
        shared[i].key = forest->ids.at[i];
    for (bool fell = true; fell; fell = comm_any(comm, fell)) {
        for (size_t i = 0; i < count; i++)
            shared[i].value = forest->labels[root_of(forest, shared[i].key)];
        keyed_combine(comm, shared, count, COMBINE_LEAST);
        size_t kept = 0;
        fell = false;
        for (size_t i = 0; i < count; i++) {
            if (shared[i].holders == 1)
                continue;
            int64_t *label = &forest->labels[root_of(forest, shared[i].key)];
            fell |= shared[i].value < *label;
            *label = shared[i].value < *label ? shared[i].value : *label;
            shared[kept++] = shared[i];
        }
        count = kept;
    }
    free(shared);
}

void label_fragments(uint64_t *labelled, Domain *domain, const Step *next) {
    if (!next->controls->uses.welds && !fragment_column.is_used(next->scene))
        return;
    uint64_t hash = hash_of_bonds(domain, next->scene);
    if (hash == *labelled)
        return;
    *labelled = hash;
    Forest forest = join_own_bonds(domain, next->scene);
    trade_labels(&forest, domain->comm);
    for (size_t i = 0; i < domain->owned_end; i++)
        domain->bodies.at[i].fragment = forest.labels[root_of(&forest, domain->bodies.at[i].id)];
    free_all(forest.ids.at, forest.parents, forest.labels);
}
