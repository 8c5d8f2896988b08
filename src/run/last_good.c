#include "run/last_good.h"

#include "parallel/named_share.h"

/* About 100,000 grains of a dense bed. The copy adds a fifth to their memory, which a larger job may lack. */
#define MOST_BYTES ((size_t)32 << 20)

/* A bed is at rest while it has this many sleeping contacts for each that is solved. */
enum { STEPS_AT_REST = 32, DORMANT_AT_REST = 16 };

/* The copy of so many contacts would push a step's own data out of the processor's caches. */
enum { MANY_CONTACTS = 30000, STEPS_AMONG_MANY = 8 };

#define array_assign(array, items, length)            \
    ((array)->count = 0, array_resize(array, length), \
     (void)memcpy((array)->at, items, (length) * sizeof *(items)))

typedef struct LedgerRun {
    double *first, *end;
} LedgerRun;

enum { LEDGER_RUNS = 3 };

/* The parts that this rank keeps up to date. */
static void list_ledger_runs(LedgerRun runs[LEDGER_RUNS], SavedParts parts) {
    const Ledger *ledger = parts.ledger;
    EntryRange own = named_share(parts.scene, parts.domain->comm).bodies;
    WrenchSum *sums = ledger->wrench_sums;
    runs[0] = (LedgerRun){ledger->words, (double *)sums};
    runs[1] = (LedgerRun){(double *)(sums + own.first), (double *)(sums + own.end)};
    runs[2] = (LedgerRun){(double *)(sums + ledger->shape.bodies), ledger->kept + ledger->shape.kept};
}

void last_good_take(LastGood *last, SavedParts parts) {
    const Domain *domain = parts.domain;
    if (domain->owned_end * sizeof(Body) + domain->cache.count * sizeof(CachedContact) > MOST_BYTES) {
        last_good_free(last);
        last->was_due = true;
        return;
    }
    last->was_due = last->held = true;
    last->progress = *parts.progress;
    array_assign(&last->bodies, domain->bodies.at, domain->owned_end);
    array_assign(&last->cache, domain->cache.at, domain->cache.count);
    joint_states_copy(&last->joints, parts.joints, domain, parts.scene);
    LedgerRun runs[LEDGER_RUNS];
    list_ledger_runs(runs, parts);
    last->ledger.count = 0;
    for (const LedgerRun *run = runs; run < runs + LEDGER_RUNS; run++) {
        size_t used = last->ledger.count;
        array_resize(&last->ledger, used + (size_t)(run->end - run->first));
        memcpy(last->ledger.at + used, run->first, (last->ledger.count - used) * sizeof(double));
    }
}

bool last_good_will_do(const LastGood *last, const StepReport *report, int64_t step) {
    bool is_at_rest = report->sleepers > 0 && DORMANT_AT_REST * report->contacts <= report->dormant_contacts;
    int64_t every = is_at_rest ? STEPS_AT_REST : report->contacts >= MANY_CONTACTS ? STEPS_AMONG_MANY : 1;
    return last->was_due && step % every != 0;
}

bool last_good_restore(const LastGood *last, SavedParts parts) {
    if (comm_any(parts.domain->comm, !last->held))
        return false;
    Domain *domain = parts.domain;
    *parts.progress = last->progress;
    domain->owned_end = last->bodies.count;
    array_assign(&domain->bodies, last->bodies.at, last->bodies.count);
    array_assign(&domain->cache, last->cache.at, last->cache.count);
    domain->tiles.count = 0;
    tiles_append_runs(&domain->tiles, domain->bodies.at, domain_first_counted(domain), domain->owned_end);
    joint_states_put(parts.joints, last->joints.at, last->joints.count);
    LedgerRun runs[LEDGER_RUNS];
    list_ledger_runs(runs, parts);
    const double *next = last->ledger.at;
    for (const LedgerRun *run = runs; run < runs + LEDGER_RUNS; next += run->end - run->first, run++)
        memcpy(run->first, next, (size_t)(run->end - run->first) * sizeof(double));
    return true;
}

void last_good_free(LastGood *last) {
    free_all(last->bodies.at, last->cache.at, last->joints.at, last->ledger.at);
    *last = (LastGood){0};
}
