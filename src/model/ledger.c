#include "model/ledger.h"

static void *take(double **next, size_t bytes) {
    double *start = *next;
    *next += bytes / sizeof(double);
    return start;
}

size_t ledger_first_kept(const Scene *scene, size_t measure) {
    size_t first = scene_feeds_by_mass(scene) ? scene->particles.count : 0;
    for (size_t i = 0; i < measure; i++)
        first += scene->measures.at[i].own_words + scene->measures.at[i].mean_words;
    return first;
}

Ledger ledger_open(const Scene *scene) {
    return ledger_of_shape((LedgerShape){scene->bodies.count, scene->particles.count, scene->events.count,
                                         scene->measures.count, scene_has_auto_step(scene),
                                         ledger_first_kept(scene, scene->measures.count)});
}

Ledger ledger_of_shape(LedgerShape shape) {
    size_t poured = shape.particles * sizeof(double), events = shape.events * sizeof(EventState),
           totals = shape.measures * sizeof(double[MEASURE_TOTALS]);
    size_t hashed = sizeof(CellState) + sizeof(EnergyBook) + sizeof(RemovalCounts) + poured + events + totals,
           sums = shape.bodies * sizeof(WrenchSum), times = shape.events * sizeof(EventTimes);
    size_t untimed = hashed + sizeof(Monitor) + sums, all = untimed + sizeof(Clock) + times;
    Ledger ledger = {.shape = shape,
                     .count = (shape.has_clock ? all : untimed) / sizeof(double),
                     .hashed_count = hashed / sizeof(double)};
    double *next = ledger.words = memory_zeroed(all / sizeof(double) + shape.kept, sizeof(double));
    ledger.cell = take(&next, sizeof(CellState));
    ledger.energy = take(&next, sizeof(EnergyBook));
    ledger.removals = take(&next, sizeof(RemovalCounts));
    ledger.poured = take(&next, poured);
    ledger.events = take(&next, events);
    ledger.totals = take(&next, totals);
    ledger.monitor = take(&next, sizeof(Monitor));
    ledger.wrench_sums = take(&next, sums);
    ledger.clock = take(&next, sizeof(Clock));
    ledger.event_times = take(&next, times);
    ledger.kept = next;
    return ledger;
}

void ledger_copy(Ledger *ledger, const Ledger *earlier) {
    size_t events = earlier->shape.events;
    if (ledger->shape.kept == earlier->shape.kept)
        memcpy(ledger->kept, earlier->kept, ledger->shape.kept * sizeof(double));
    memcpy(ledger->words, earlier->words,
           (size_t)((char *)(earlier->events + events) - (char *)earlier->words));
    memcpy(ledger->totals, earlier->totals,
           (size_t)((char *)(earlier->event_times + events) - (char *)earlier->totals));
}

void ledger_start_clock(Ledger *ledger, int64_t steps, double length) {
    double time = (double)steps * length, before = steps > 0 ? length : 0;
    *ledger->clock =
        (Clock){time, time - before, before, before, time + length, length, length, .longest = length};
    for (size_t i = 0; i < ledger->shape.events; i++)
        ledger->event_times[i] = (EventTimes){greater(ledger->events[i].fired - 1, 0) * length,
                                              greater(ledger->events[i].true_since - 1, 0) * length};
    ledger->monitor->summed_steps *= length;
    for (WrenchSum *sum = ledger->wrench_sums; sum < ledger->wrench_sums + ledger->shape.bodies; sum++)
        *sum = (WrenchSum){vec3_scale(length, sum->force), vec3_scale(length, sum->torque), sum->peak_force};
    ledger->shape.has_clock = true;
    ledger->count = (size_t)((double *)(ledger->event_times + ledger->shape.events) - ledger->words);
}

bool ledger_events_fired(const Ledger *ledger, const Scene *scene, int64_t steps) {
    bool fired = false;
    for (size_t i = 0; i < scene->events.count; i++)
        fired |= ledger->events[i].fired == (double)steps + 1;
    return fired;
}

uint64_t ledger_hash(const double *words, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash += words[i] != 0 ? hash_words(i, &words[i], 1) : 0;
    return hash;
}
