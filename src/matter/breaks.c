#include "matter/breaks.h"

#include "contact/elasticity.h"

/* A break unloads its neighbours. So a round breaks only those welds whose load is at least this share of the
   worst one's, as long as the step has rounds to spare. */
#define WORST_SHARE 0.7
enum { SPARING_ROUNDS = 8, BREAKING_ROUNDS = 12 };

const char *const break_mode_names[] = {
    [BREAK_TENSION] = "tension", [BREAK_SHEAR] = "shear", [BREAK_CRUSHING] = "crushing"};

static Usage usage_of(const ContactTable *table, const Weld *weld, const Step *step) {
    return weld_usage(weld, contact_load(table, weld->contact, step->span));
}

/* Its law then finds an empty history, if it is to find any. */
static void end_history(ContactTable *table, const Weld *weld, Lifetime lifetime) {
    PairHistory *first = &table->histories.at[weld->history],
                *end = table->histories.at + table->histories.count;
    for (PairHistory *history = first; history < end && history->contact == weld->contact; history++)
        history->lifetime = HISTORY_ENDED;
    first->lifetime = lifetime;
    first->numbers = vec3_all(0);
}

static void break_beyond(Breaks *breaks, ContactTable *table, const Domain *domain, double share,
                         Lifetime lifetime, const Step *step) {
    for (const Weld *weld = table->welds.at; weld < table->welds.at + table->welds.count; weld++) {
        Usage usage = usage_of(table, weld, step);
        if (usage.share <= share)
            continue;
        const Contact *contact = &table->contacts.at[weld->contact];
        int64_t host = domain->bodies.at[contact->host].id,
                guest = id_without_alias(domain->bodies.at[contact->guest].id);
        *array_push(breaks) = (Break){host < guest ? host : guest, host < guest ? guest : host,
                                      weld->place.pose.position, usage.mode};
        end_history(table, weld, lifetime);
    }
}

bool break_worst_welds(Breaks *breaks, ContactTable *table, const Domain *domain, const Step *step) {
    if (!step->controls->uses.welds || step->rounds >= BREAKING_ROUNDS)
        return false;
    double worst = 0;
    for (size_t i = 0; i < table->welds.count; i++)
        worst = greater(usage_of(table, &table->welds.at[i], step).share, worst);
    worst = comm_max(domain->comm, worst);
    if (worst <= 1)
        return false;
    break_beyond(breaks, table, domain,
                 step->rounds < SPARING_ROUNDS && isfinite(worst) ? greater(WORST_SHARE * worst, 1) : 1,
                 HISTORY_WITH_LOAD, step);
    return true;
}

void break_overloaded_welds(Breaks *breaks, ContactTable *table, const Domain *domain, const Step *step) {
    break_beyond(breaks, table, domain, 1, HISTORY_ENDED, step);
}

static int compare_breaks(const void *a, const void *b) {
    const Break *first = a, *second = b;
    return first->a != second->a   ? COMPARE(first->a, second->a)
           : first->b != second->b ? COMPARE(first->b, second->b)
                                   : memcmp(a, b, sizeof(Break));
}

Breaks breaks_gather(const Breaks *breaks, Communicator *comm) {
    Breaks all = {.count = breaks->count};
    all.at = comm_gather_all(comm, breaks->at, &all.count, sizeof(Break));
    array_sort(&all, compare_breaks);
    return all;
}
