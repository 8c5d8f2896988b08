/* Properties of the operator and of the projections, and the vector kernels against the plain one. */
#include "bed.h"
#include "contact/margins.h"
#include "draw.h"
#include "dynamics/named_states.h"
#include "mechanics/rigid_motion.h"
#include "problem/shell.h"
#include "sim/simulation.h"

typedef struct Fixture {
    Simulation *simulation;
    Problem problem;
    Arena arena;
} Fixture;

static Vector *zeros(Fixture *fixture) {
    return arena_zeroed(&fixture->arena, fixture->problem.length, sizeof(double));
}

static Vector *random_vector(Fixture *fixture, uint64_t seed) {
    const ContactSystem *system = &fixture->simulation->system;
    int rows = law_rows(fixture->problem.law);
    Vector *vector = zeros(fixture);
    Random random = {hash_word(seed, (uint64_t)fixture->problem.comm->rank), 0};
    for (size_t i = 0; i < system->lanes.count; i++)
        for (int row = 0; row < rows; row++)
            as_doubles(vector)[vector_index((size_t)system->lanes.at[i], rows) + (size_t)row * LANES] =
                random_between(&random, -1, 1);
    return vector;
}

static double sum_over_ranks(const Fixture *fixture, double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, fixture->problem.comm->mpi);
    return value;
}

static double dot(const Fixture *fixture, const Vector *x, const Vector *y) {
    double sum = 0;
    for (size_t i = 0; i < fixture->problem.length; i++)
        sum += as_doubles(x)[i] * as_doubles(y)[i];
    return sum_over_ranks(fixture, sum);
}

/* x . N x is twice the kinetic energy that the impulses x give to bodies at rest. */
static void the_shell_is_symmetric_and_measures_energy(Fixture *fixture) {
    Shell shell;
    shell_open(&shell, &fixture->problem);
    ShellVector x = shell_vector(&shell, random_vector(fixture, 1)),
                y = shell_vector(&shell, random_vector(fixture, 2));
    ShellVector of_x = shell_vector(&shell, zeros(fixture)), of_y = shell_vector(&shell, zeros(fixture));
    PETSC_MUST(MatMult(shell.matrix, y.vec, of_y.vec));
    PETSC_MUST(MatMult(shell.matrix, x.vec, of_x.vec));
    double curvature = dot(fixture, x.vector, of_x.vector), energy = 0;
    CHECK_NEAR(dot(fixture, x.vector, of_y.vector), dot(fixture, y.vector, of_x.vector), 1e-12 * curvature);
    const Simulation *simulation = fixture->simulation;
    for (size_t i = domain_first_counted(&simulation->domain); i < simulation->domain.owned_end; i++) {
        Body body = simulation->domain.bodies.at[i];
        body.velocity = contact_system_response(&simulation->system, i);
        energy += body_kinetic_energy(&body, &simulation->controls.types[body.entry]);
    }
    CHECK(curvature > 100);
    CHECK_NEAR(2 * sum_over_ranks(fixture, energy), curvature, 1e-12 * curvature);
    shell_close(&shell);
}

/* The point p of a cone is the nearest to z if z - p is normal to p and lies in the polar cone. */
static void the_projection_is_the_nearest_point_of_the_cone(Fixture *fixture) {
    const Problem *problem = &fixture->problem;
    Vector *wish = random_vector(fixture, 3), *nearest = zeros(fixture);
    problem_descend(problem, METRIC_TRACE, 0, wish, wish, nearest);
    for (size_t lane = 0; lane < problem->layout->blocks * LANES; lane++) {
        const double *z = as_doubles(wish) + vector_index(lane, 3),
                     *p = as_doubles(nearest) + vector_index(lane, 3);
        Vec3 point = {p[0], p[LANES], p[LANES + LANES]},
             rest = vec3_sub((Vec3){z[0], z[LANES], z[LANES + LANES]}, point);
        double friction = as_doubles(problem_cones(problem).friction)[lane];
        CHECK(point.x >= 0 && hypot(point.y, point.z) <= friction * point.x + 1e-15);
        CHECK(rest.x + friction * hypot(rest.y, rest.z) <= 1e-15);
        CHECK_NEAR(vec3_dot(point, rest), 0, 1e-15);
    }
}

/* Or else the loads would seem not to have settled whenever a solve changes from one to the other. */
static void both_updates_report_the_same_loads(Fixture *fixture) {
    Problem *problem = &fixture->problem;
    Vector *pressing = random_vector(fixture, 6), *offset = zeros(fixture);
    for (size_t i = 0; i < problem->length; i++)
        as_doubles(pressing)[i] = i / LANES % 3 == 0 ? fabs(as_doubles(pressing)[i]) : 0;
    /* With this offset they are a solution, which neither update changes. */
    problem_multiply(problem, pressing, NULL, offset);
    for (size_t i = 0; i < problem->length; i++)
        as_doubles(offset)[i] *= -1;
    Problem solved = *problem;
    solved.offset = offset;
    solved.least_load = 1e-6;
    double loads[2];
    for (int whole_cone = 0; whole_cone < 2; whole_cone++) {
        problem_start_sweeps(&solved, pressing);
        loads[whole_cone] =
            problem_sweep(&solved, sweep_onward(pressing, zeros(fixture), 0, whole_cone)).correction.loads;
    }
    CHECK(loads[0] > 0);
    CHECK_NEAR(loads[1], loads[0], 1e-9 * loads[0]);
}

/* A hash of all that the kernels compute. */
static uint64_t exercise(Fixture *fixture, const Kernels *kernels) {
    Problem *problem = &fixture->problem;
    fixture->simulation->system.layout.kernels = fixture->simulation->system.kernels = kernels;
    Vector *x = random_vector(fixture, 4), *y = zeros(fixture), *u = zeros(fixture);
    problem_start_sweeps(problem, x);
    problem_sweep(problem, sweep_onward(x, y, 0, true));
    problem_sweep(problem, sweep_onward(y, x, 0.7, false));
    SweepSums sums = problem_sweep(problem, (Sweep){x, x, 0, false, true, 1.2, 0.9, false, SUMS_NOW});
    problem_multiply(problem, x, problem->offset, u);
    problem_descend(problem, METRIC_DIAGONAL, 0.3, x, u, y);
    ErrorSums error;
    TrialSums trial = problem->vectors->measure(problem, (Trial){x, problem->offset, y, u, x}, &error);
    uint64_t hash = hash_words(hash_words(hash_words(0, &sums, 4), &trial, 3), &error, 2);
    return hash_words(hash_words(hash, y, problem->length), u, problem->length);
}

/* The same in single precision, whose product must also be close to the exact one. */
static uint64_t exercise_in_single(Fixture *fixture, const Kernels *kernels) {
    Problem *exact = &fixture->problem;
    fixture->simulation->system.layout.kernels = fixture->simulation->system.kernels = kernels;
    Vector *start = random_vector(fixture, 5), *y = zeros(fixture), *u = zeros(fixture),
           *product = zeros(fixture);
    StandIn twin;
    bool offered = exact->operations->stand_in(exact, start, 3, &twin);
    CHECK(offered);
    if (!offered)
        return 0;
    Problem *single = &twin.problem;
    Vector *x = twin.impulse;
    problem_multiply(exact, start, exact->offset, product);
    Shell shell;
    shell_open(&shell, single);
    shell_velocities(&shell, shell_vector(&shell, x), shell_vector(&shell, u));
    shell_close(&shell);
    kernels->widen(exact->length, (const float *)u, single->layout->cones.units.speed, as_doubles(y));
    for (size_t i = 0; i < exact->length; i++)
        CHECK_NEAR(as_doubles(y)[i], as_doubles(product)[i], 2e-5);
    y = zeros(fixture);
    problem_sweep(single, sweep_onward(x, y, 0, true));
    problem_recall_earlier(single, sweep_onward(y, x, 0.7, false));
    SweepSums sums = problem_sweep(single, sweep_onward(y, x, 0.7, false));
    problem_descend(single, METRIC_TRACE, 0.3, x, u, y);
    ErrorSums error;
    TrialSums trial = single->vectors->measure(single, (Trial){x, single->offset, y, u, x}, &error);
    return hash_words(hash_words(hash_words(hash_words(0, &sums, 4), &trial, 3), &error, 2), y,
                      single->length / 2);
}

static void all_kernels_give_the_same_bits(Fixture *fixture) {
    uint64_t reference = exercise(fixture, kernels_find("plain")),
             single = exercise_in_single(fixture, kernels_find("plain"));
    for (const char *const *name = kernel_names; *name; name++) {
        if (kernels_find(*name))
            CHECK(exercise(fixture, kernels_find(*name)) == reference &&
                  exercise_in_single(fixture, kernels_find(*name)) == single);
        else
            printf("skipped: this processor lacks %s\n", *name);
    }
}

static void assemble_at_rest(Simulation *sim) {
    Step step = simulation_next_step(sim);
    begin_named_bodies(&sim->machinery, &sim->domain, &step);
    array_reset_zeroed(&sim->search.motions, sim->domain.owned_end);
    CHECK(search_pairs(&sim->search, &step, &(Error){0}));
    narrow_begin_round(&sim->narrow, &sim->contacts, true, &step);
    contact_system_begin(&sim->system, &sim->joints, false);
    for (size_t t = 0; t < sim->domain.tiles.count; t++) {
        narrow_add_tile(&sim->narrow, &sim->contacts, &sim->search, t, &step);
        contact_system_add_tile(&sim->system, t, sim->narrow.chosen.at, sim->narrow.chosen.count);
    }
    contact_system_end(&sim->system, &sim->search.halo);
}

static void all_tests(Simulation *simulation) {
    assemble_at_rest(simulation);
    CHECK(comm_any(simulation->comm, simulation->system.levers.count > 0));
    for (int law = 0; law < LAW_COUNT; law++) {
        Fixture fixture = {
            simulation, contact_system_problem(&simulation->system, (FrictionLaw)law, NULL), {0}};
        fixture.problem.offset = random_vector(&fixture, 0);
        the_shell_is_symmetric_and_measures_energy(&fixture);
        if (law == LAW_RELAXED)
            the_projection_is_the_nearest_point_of_the_cone(&fixture);
        if (law == LAW_COULOMB)
            both_updates_report_the_same_loads(&fixture);
        all_kernels_give_the_same_bits(&fixture);
        arena_free(&fixture.arena);
    }
}

int main(int count, char **words) {
    return with_bed(count, words, all_tests);
}
