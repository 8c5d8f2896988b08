/* The ages at which particles have crossed a plane or a disc, by mass. One that crosses back takes its age
 * out again. */
#include "measure/gate.h"

enum { COUNT, MASS, AGES, SQUARES, LONGEST, HASTE, WORDS }; /* the last is 1 over the shortest */

static size_t kept_words(const Scene *scene, const void *settings) {
    (void)scene;
    (void)settings;
    return WORDS;
}

static void count(void *context, const Body *particle, double way) {
    Tally *sums = context;
    double mass = way * particle->mass, age = particle->age;
    tally_add_each(sums, (double[]){way, mass, mass * age, mass * age * age}, LONGEST);
    if (way < 0)
        return;
    tally_raise(&sums[LONGEST], age);
    tally_raise(&sums[HASTE], 1 / age);
}

static void accumulate(const void *settings, const StepView *view, double totals[MEASURE_TOTALS]) {
    double *kept = measure_kept(settings, view);
    Tally sums[WORDS] = {0};
    gate_visit_crossings(settings, view, count, sums);
    comm_tally(view->domain->comm, sums, WORDS);
    for (int i = 0; i < WORDS; i++)
        kept[i] = i < LONGEST ? kept[i] + tally_sum(&sums[i]) : greater(sums[i].largest, kept[i]);
    totals[0] = kept[COUNT];
}

static void sample(const void *settings, const StepView *view, double *values) {
    const double *kept = measure_kept(settings, view);
    double mean = kept[AGES] / kept[MASS],
           row[] = {kept[COUNT], mean, sqrt(greater(kept[SQUARES] / kept[MASS] - mean * mean, 0)),
                    1 / kept[HASTE], kept[LONGEST]};
    for (size_t i = 0; i < COUNT_OF(row); i++)
        values[i] = kept[COUNT] > 0 ? row[i] : 0;
}

const MeasureType residence_measure = {
    .keys = gate_keys,
    .settings_size = sizeof(Gate),
    .check = gate_check,
    .interval = 10,
    .log = "residences.csv",
    .columns = KEYS("count", "mean", "deviation", "shortest", "longest"),
    .needs_ages = true,
    .kept_words = kept_words,
    .accumulate = accumulate,
    .sample = sample,
};
