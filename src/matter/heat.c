/* The temperatures are those at the end of the step, so it may be far longer than a grain takes to warm.
   Their changes solve (C / h + L) x = q - L T, where L has the conductances, by conjugate gradients. */
#include "matter/heat.h"

#include "matter/conductance.h"
#include "measure/measure.h"
#include "parallel/body_sums.h"

#define TOLERANCE 1e-9
enum { MOST_ITERATIONS = 20000 };

/* The vectors run parallel to the bodies. */
typedef struct HeatProblem {
    Domain *domain;
    Halo *halo;
    HeatPaths paths;
    double *inertia;  /* C / h; 0 where the temperature is given */
    double *diagonal; /* likewise */
    Arena arena;
} HeatProblem;

static double *new_vector(HeatProblem *self) {
    return arena_zeroed(&self->arena, self->domain->bodies.count, sizeof(double));
}

typedef double PathTerm(const HeatPath *path, int side, const double *vector);

static double conductance_term(const HeatPath *path, int side, const double *vector) {
    (void)side;
    (void)vector;
    return path->conductance;
}

static double friction_term(const HeatPath *path, int side, const double *vector) {
    (void)vector;
    return path->friction[side];
}

static double outflow_term(const HeatPath *path, int side, const double *temperatures) {
    return path->conductance * (temperatures[path->bodies[side]] - temperatures[path->bodies[1 - side]]);
}

static inline void sum_paths(const HeatProblem *self, PathTerm *term, const double *vector, double *result) {
    const HeatPath *end = self->paths.at + self->paths.count;
    double largest = 0;
    for (const HeatPath *path = self->paths.at; path < end; path++)
        largest = greater(greater(fabs(term(path, 0, vector)), fabs(term(path, 1, vector))), largest);
    BodySums sums = body_sums_begin(self->domain, self->halo, result, largest);
    for (const HeatPath *path = self->paths.at; path < end; path++)
        for (int side = 0; side < 2; side++)
            body_sums_add(&sums, path->bodies[side], term(path, side, vector));
    body_sums_end(&sums);
}

/* L times the temperatures, whose ghosts it fills in. */
static void find_outflows(const HeatProblem *self, double *temperatures, double *outflows) {
    halo_update(self->halo, self->domain, temperatures, sizeof(double));
    sum_paths(self, outflow_term, temperatures, outflows);
}

static double dot(const HeatProblem *self, const double *a, const double *b) {
    Tally sum = {0};
    for (size_t i = domain_first_counted(self->domain); i < self->domain->owned_end; i++)
        tally_add(&sum, a[i] * b[i]);
    comm_tally(self->domain->comm, &sum, 1);
    return tally_sum(&sum);
}

static double precondition(const HeatProblem *self, const double *residual, double *scaled) {
    for (size_t i = 0; i < self->domain->owned_end; i++)
        scaled[i] = self->inertia[i] > 0 ? residual[i] / self->diagonal[i] : 0;
    return dot(self, residual, scaled);
}

/* Adds the changes to the temperatures. Returns false if it has not converged. */
static bool solve(HeatProblem *self, double *residual, double *temperatures) {
    size_t count = self->domain->owned_end;
    double *scaled = new_vector(self), *direction = new_vector(self), *product = new_vector(self);
    double squares = precondition(self, residual, scaled), enough = TOLERANCE * TOLERANCE * squares, kept = 0;
    for (int iteration = 0; iteration < MOST_ITERATIONS && squares > enough; iteration++) {
        for (size_t i = 0; i < count; i++)
            direction[i] = scaled[i] + kept * direction[i];
        find_outflows(self, direction, product);
        for (size_t i = 0; i < count; i++)
            product[i] += self->inertia[i] * direction[i];
        double length = squares / dot(self, direction, product), earlier = squares;
        for (size_t i = 0; i < count; i++) {
            temperatures[i] += length * direction[i];
            residual[i] -= length * product[i];
        }
        squares = precondition(self, residual, scaled);
        kept = squares / earlier;
    }
    return !(squares > enough);
}

static double temperature_of(const Body *body, const Step *step) {
    const Signal *given = temperature_is_given(body, step) && scene_entry_is_named(step->scene, body->entry)
                              ? step->controls->bodies[body->entry].temperature
                              : NULL;
    return given ? signal_at(given, step->end) : body->temperature;
}

static void share_flows(double *flows, const double *outflows, const StepView *view) {
    const Scene *scene = view->step->scene;
    const Domain *domain = view->domain;
    Tally *sums = memory_zeroed(scene->measures.count, sizeof(Tally));
    for (size_t m = 0; m < scene->measures.count; m++) {
        int64_t followed = measure_heated_body(scene, &scene->measures.at[m]);
        int32_t index = view_counted_index(view, followed);
        if (index >= 0)
            tally_add(&sums[m], outflows[index]);
    }
    comm_tally(domain->comm, sums, scene->measures.count);
    for (size_t m = 0; m < scene->measures.count; m++)
        flows[m] = tally_sum(&sums[m]);
    free(sums);
}

void conduct_heat(double *flows, Domain *domain, Halo *halo, const StepView *view) {
    const Step *step = view->step;
    HeatProblem self = {domain, .halo = halo};
    list_heat_paths(&self.paths, view->contacts, true, view);
    list_heat_paths(&self.paths, &view->dormant->table, false, view);
    double *temperatures = new_vector(&self), *friction = new_vector(&self), *residual = new_vector(&self);
    self.inertia = new_vector(&self);
    sum_paths(&self, conductance_term, NULL, self.diagonal = new_vector(&self));
    sum_paths(&self, friction_term, NULL, friction);
    for (size_t i = 0; i < domain->owned_end; i++)
        temperatures[i] = temperature_of(&domain->bodies.at[i], step);
    find_outflows(&self, temperatures, residual);
    for (size_t i = 0; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        self.inertia[i] = heat_capacity_of(body, step) / step->length;
        self.diagonal[i] += self.inertia[i];
        residual[i] = friction[i] / step->length - residual[i] +
                      body->mass * controls_material(step->controls, body->entry)->heating;
    }
    if (!solve(&self, residual, temperatures) && domain->comm->rank == 0)
        fprintf(stderr, "warning: the temperatures at time %g have not converged; shorten %s\n", step->end,
                step_key(step->scene));
    find_outflows(&self, temperatures, residual);
    for (size_t i = 0; i < domain->owned_end; i++) {
        domain->bodies.at[i].temperature = temperatures[i];
        residual[i] -= friction[i] / step->length;
    }
    share_flows(flows, residual, view);
    array_free(&self.paths);
    arena_free(&self.arena);
}
