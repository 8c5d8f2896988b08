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

static double flow_of(const void *given, const StepView *view) {
    return view->step->controls->uses.heat ? view->heat_flows[measure_index(view->step->scene, given)] : 0;
}

static void accumulate(const void *given, const StepView *view, double totals[MEASURE_TOTALS]) {
    totals[0] += flow_of(given, view) * view->step->length;
}

enum { CAPACITY, CONTENT, OWN, SUMS };

static void add_body(Tally sums[SUMS], const Body *body, const Controls *controls) {
    double capacity = body->mass * controls_material(controls, body->entry)->heat_capacity;
    tally_add_each(sums, (double[]){capacity, capacity * body->temperature, body->temperature}, SUMS);
}

static void sample(const void *given, const StepView *view, double *values) {
    const Scene *scene = view->step->scene;
    const Domain *domain = view->domain;
    int64_t named = measure_body(scene, ((const HeatSettings *)given)->body);
    int32_t index = view_counted_index(view, named);
    Tally sums[SUMS] = {0};
    if (index >= 0)
        add_body(sums, &domain->bodies.at[index], view->step->controls);
    for (size_t i = domain->global_end; i < domain->owned_end && named < 0; i++)
        if (!scene_entry_is_named(scene, domain->bodies.at[i].entry))
            add_body(sums, &domain->bodies.at[i], view->step->controls);
    comm_tally(domain->comm, sums, SUMS);
    values[HEAT] = tally_sum(&sums[CONTENT]);
    values[TEMPERATURE] = named >= 0          ? tally_sum(&sums[OWN])
                          : values[HEAT] != 0 ? values[HEAT] / tally_sum(&sums[CAPACITY])
                                              : 0;
    values[FLOW] = flow_of(given, view);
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

int64_t measure_heated_body(const Scene *scene, const MeasureEntry *measure) {
    return measure_type_of(measure) == &heat_measure
               ? measure_body(scene, ((const HeatSettings *)measure->settings)->body)
               : -1;
}
