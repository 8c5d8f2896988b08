/* The particles that have crossed a plane or a disc, less those that have crossed back. */
#include "measure/measure.h"

typedef struct Flow {
    MeasureEntry entry;
    Vec3 point, normal;
    double radius; /* 0 for a whole plane */
} Flow;

static const Field keys[] = {
    MEASURE_FIELDS, FIELD(Flow, point, vector_type, REQUIRED, "A point of the plane that particles cross."),
    FIELD(Flow, normal, direction_type, REQUIRED, "The direction that counts as forward."),
    FIELD(Flow, radius, optional_positive_type, "the whole plane", "Makes it a disc about `point`."),
    END_OF_FIELDS};

static void accumulate(const void *settings, const StepView *view, double totals[MEASURE_TOTALS]) {
    const Flow *flow = settings;
    const Domain *domain = view->domain;
    Vec3 normal = vec3_direction(flow->normal, vec3_axis(2));
    Tally passed[2] = {0};
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        Vec3 origin = view->movement->origins.at[i];
        Vec3 from = vec3_sub(origin, flow->point), travel = vec3_sub(body->position, origin);
        Vec3 image = domain->cell.periodic ? cell_image(&domain->cell, cell_nearest(&domain->cell, from),
                                                        domain->cell.state->length)
                                           : vec3_all(0);
        double before = vec3_dot(normal, vec3_add(from, image)),
               after = vec3_dot(normal, vec3_add(vec3_sub(body->position, flow->point), image));
        if ((before > 0) == (after > 0) || scene_entry_is_named(view->step->scene, body->entry) ||
            (flow->radius > 0 && vec3_length(vec3_add_scaled(vec3_add(from, image), before / (before - after),
                                                             travel)) > flow->radius))
            continue;
        tally_add(&passed[0], after > 0 ? 1 : -1);
        tally_add(&passed[1], after > 0 ? body->mass : -body->mass);
    }
    comm_tally(domain->comm, passed, COUNT_OF(passed));
    totals[0] += tally_sum(&passed[0]);
    totals[1] += tally_sum(&passed[1]);
}

const MeasureType flow_measure = {
    .keys = keys,
    .settings_size = sizeof(Flow),
    .interval = 10,
    .log = "flows.csv",
    .columns = KEYS("count", "mass"),
    .accumulate = accumulate,
};
