/* The temperature of a body or of the particles, and the heat that the body supplies. */
#include "measure/measure.h"

typedef struct HeatSettings {
    MeasureEntry entry;
    Word body;
} HeatSettings;

static const Field keys[] = {
    MEASURE_FIELDS, FIELD(HeatSettings, body, name_type, "all particles", "The body whose heat it follows."),
    END_OF_FIELDS};

static bool check(const SceneIo *io, const Node *node, const void *settings) {
    (void)node;
    return measure_check_body(io, ((const HeatSettings *)settings)->body);
}

enum { TEMPERATURE, HEAT, FLOW, SUPPLIED };

static void accumulate(const void *given, const StepView *view, double totals[MEASURE_TOTALS]) {
    int64_t body = measure_body(view->step->scene, ((const HeatSettings *)given)->body);
    if (body >= 0 && view->step->controls->uses.heat)
        totals[0] += view->heat_flows[body] * view->step->length;
}

static void sample(const void *given, const StepView *view, double *values) {
    const Scene *scene = view->step->scene;
    const Controls *controls = view->step->controls;
    const Domain *domain = view->domain;
    int64_t named = measure_body(scene, ((const HeatSettings *)given)->body);
    enum { CAPACITY, CONTENT, OWN, SUMS };
    Tally sums[SUMS] = {0};
    for (size_t i = domain_first_counted(domain); i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        if (named >= 0 ? body->id != named : scene_entry_is_named(scene, body->entry))
            continue;
        double capacity = body->mass * controls_material(controls, body->entry)->heat_capacity;
        tally_add_each(sums, (double[]){capacity, capacity * body->temperature, body->temperature}, SUMS);
    }
    comm_tally(domain->comm, sums, SUMS);
    values[HEAT] = tally_sum(&sums[CONTENT]);
    values[TEMPERATURE] = named >= 0          ? tally_sum(&sums[OWN])
                          : values[HEAT] != 0 ? values[HEAT] / tally_sum(&sums[CAPACITY])
                                              : 0;
    values[FLOW] = named >= 0 && controls->uses.heat ? view->heat_flows[named] : 0;
    values[SUPPLIED] = measure_totals(given, view)[0];
}

const MeasureType heat_measure = {
    .keys = keys,
    .settings_size = sizeof(HeatSettings),
    .check = check,
    .interval = 10,
    .log = "heat.csv",
    .columns = KEYS("temperature", "heat", "flow", "supplied"),
    .accumulate = accumulate,
    .sample = sample,
};
