/* The particles that have crossed a plane or a disc, less those that have crossed back. */
#include "measure/gate.h"

static void count(void *passed, const Body *particle, double way) {
    tally_add_each(passed, (double[]){way, way * particle->mass}, MEASURE_TOTALS);
}

static void accumulate(const void *settings, const StepView *view, double totals[MEASURE_TOTALS]) {
    Tally passed[MEASURE_TOTALS] = {0};
    gate_visit_crossings(settings, view, count, passed);
    comm_tally(view->domain->comm, passed, COUNT_OF(passed));
    totals[0] += tally_sum(&passed[0]);
    totals[1] += tally_sum(&passed[1]);
}

const MeasureType flow_measure = {
    .keys = gate_keys,
    .settings_size = sizeof(Gate),
    .check = gate_check,
    .interval = 10,
    .log = "flows.csv",
    .columns = KEYS("count", "mass"),
    .accumulate = accumulate,
};
