#include "run/last_good.h"

/* About 100,000 grains of a dense bed. The copy adds a fifth to their memory, which a larger job may lack. */
#define MOST_BYTES ((size_t)32 << 20)

enum { STEPS_AT_REST = 32 };

#define array_assign(array, items, length)            \
    ((array)->count = 0, array_resize(array, length), \
     (void)memcpy((array)->at, items, (length) * sizeof *(items)))

void last_good_take(LastGood *last, SavedParts parts) {
    const Domain *domain = parts.domain;
    if (domain->owned_end * sizeof(Body) + domain->cache.count * sizeof(CachedContact) > MOST_BYTES) {
        last_good_free(last);
        return;
    }
    last->held = true;
    last->progress = *parts.progress;
    array_assign(&last->bodies, domain->bodies.at, domain->owned_end);
    array_assign(&last->cache, domain->cache.at, domain->cache.count);
    array_assign(&last->joints, parts.joints, parts.scene->joints.count);
    array_assign(&last->ledger, parts.ledger->words,
                 (size_t)(parts.ledger->kept - parts.ledger->words) + parts.ledger->shape.kept);
}

bool last_good_will_do(const LastGood *last, const StepReport *report, int64_t step) {
    return last->held && report->sleepers > 0 && report->contacts == 0 && step % STEPS_AT_REST != 0;
}

bool last_good_restore(const LastGood *last, SavedParts parts) {
    if (comm_any(parts.domain->comm, !last->held))
        return false;
    Domain *domain = parts.domain;
    *parts.progress = last->progress;
    domain->owned_end = last->bodies.count;
    array_assign(&domain->bodies, last->bodies.at, last->bodies.count);
    array_assign(&domain->cache, last->cache.at, last->cache.count);
    memcpy(parts.joints, last->joints.at, last->joints.count * sizeof(JointState));
    memcpy(parts.ledger->words, last->ledger.at, last->ledger.count * sizeof(double));
    return true;
}

void last_good_free(LastGood *last) {
    free_all(last->bodies.at, last->cache.at, last->joints.at, last->ledger.at);
    *last = (LastGood){0};
}
