/* Solves the assembled problem, and lets the bodies that have struck each other rebound. */
#include "sim/shortfall.h"
#include "sim/stages.h"

/* In radii: a contact that ends the step this close has closed. */
#define CLOSED 1e-4

static void count_work(Simulation *simulation, SolveReport solved, Traffic before) {
    const Traffic *now = &simulation->team->traffic;
    simulation->iteration_traffic.messages += now->messages - before.messages;
    simulation->iteration_traffic.bytes += now->bytes - before.bytes;
    simulation->iteration_traffic.reductions += now->reductions - before.reductions;
    simulation->iterations += solved.iterations;
    simulation->corrections += solved.corrections;
    simulation->corrections_accepted += solved.corrections_accepted;
    simulation->report.iterations += solved.iterations;
    simulation->report.sweeps += solved.sweeps;
    simulation->report.residual = solved.residual;
    simulation->report.largest_error = solved.largest_error;
    simulation->progress.contact_updates += solved.updates;
}

/* Leaves the bodies' and the cell's response to the impulses, less the pulls. */
static void respond(Simulation *simulation, Problem *problem, bool seen_last) {
    ContactSystem *system = &simulation->system;
    double *net = system->impulse.at;
    if (simulation->scene->uses.pull) {
        net = simulation->pulled.at;
        for (size_t i = 0; i < system->impulse.count; i++)
            net[i] = system->impulse.at[i] - system->pull.at[i];
    }
    if (simulation->scene->uses.pull || !seen_last)
        problem_start_sweeps(problem, net);
    contact_system_keep_joint_impulses(system);
    Cell *cell = &simulation->domain.cell;
    double changes[CELL_FREEDOMS] = {0};
    if (problem->coupling)
        cell_coupling_rates(problem->coupling, simulation->team, law_rows(system->law), sweep_in_place(net),
                            changes);
    for (int k = 0; k < CELL_FREEDOMS; k++)
        cell->next_rate[k] = cell->state->rate[k] + changes[k];
}

/* A pull moves the apex of the friction cone. So the solver works on the impulse plus the pull, which lies in
   the usual cone, and the pull acts from the start as any other force does. */
static SolveReport solve(Simulation *simulation) {
    ContactSystem *system = &simulation->system;
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    Traffic before = simulation->team->traffic;
    if (simulation->scene->uses.pull) {
        array_resize(&simulation->pulled, system->impulse.count);
        problem_multiply(&problem, system->pull.at, NULL, simulation->pulled.at);
        for (size_t i = 0; i < system->impulse.count; i++)
            simulation->pulled.at[i] = system->offset.at[i] - simulation->pulled.at[i];
        problem.offset = simulation->pulled.at;
    }
    SolveReport solved =
        solver_run(&simulation->solver, &simulation->workspace, &problem, system->impulse.at);
    count_work(simulation, solved, before);
    respond(simulation, &problem, true);
    return solved;
}

const double *solve_contacts(Simulation *simulation) {
    SolveReport solved = solve(simulation);
    simulation->report.rounds++;
    simulation->report.converged = solved.converged;
    return solved.velocity;
}

/* The kinetic energy that the contacts' impulses add to the free motion. */
static double energy_added(const Simulation *simulation, const double *velocity) {
    const ContactSystem *system = &simulation->system;
    size_t rows = (size_t)law_rows(system->law);
    Tally total = {0};
    for (size_t i = 0; i < system->contacts.count; i++) {
        size_t lane = (size_t)system->contacts.at[i].lane, at = vector_index(lane, (int)rows);
        double pull = system->pull.count ? system->pull.at[at] : 0, net = system->impulse.at[at] - pull;
        double change = velocity[at] - system->offset.at[at] -
                        (system->compliance.count ? system->compliance.at[lane] * net : 0);
        double added = net * (system->impacts.at[i].free_rate + change / 2);
        for (size_t row = 1; row < rows; row++)
            added += system->impulse.at[at + row * LANES] *
                     (system->offset.at[at + row * LANES] + velocity[at + row * LANES]) / 2;
        tally_add(&total, added);
    }
    team_tally(simulation->team, &total, 1);
    return tally_sum(&total);
}

static bool has_closed(const Simulation *simulation, const Contact *contact, const double *velocity) {
    const ContactSystem *system = &simulation->system;
    const Body *bodies = simulation->domain.bodies.at;
    size_t at = vector_index((size_t)contact->lane, law_rows(system->law));
    return system->impulse.at[at] > 0 ||
           simulation->scene->time.step * velocity[at] <
               CLOSED * lesser(bodies[contact->host].radius, bodies[contact->guest].radius);
}

/* Newton's law, in Moreau's form, which for one coefficient cannot add energy. Open contacts are set aside,
   because they would brake the bodies ahead of their own impacts. */
static void aim_rebounds(Simulation *simulation, const double *velocity) {
    ContactSystem *system = &simulation->system;
    for (size_t i = 0; i < system->contacts.count; i++) {
        const Contact *contact = &system->contacts.at[i];
        const Impact *impact = &system->impacts.at[i];
        double *offset = &system->offset.at[vector_index((size_t)contact->lane, law_rows(system->law))];
        if (impact->elastic)
            *offset = has_closed(simulation, contact, velocity)
                          ? impact->free_rate + impact->rebound
                          : 1e3 * (fabs(*offset) + fabs(impact->free_rate));
    }
}

/* Unequal coefficients or friction can still add some. The energy is convex along the way from the inelastic
   answer, so going only part of that way is safe. */
static void forbid_gain(Simulation *simulation, double inelastic, double elastic) {
    ContactSystem *system = &simulation->system;
    if (elastic <= greater(inelastic, 0))
        return;
    double share = greater(-inelastic, 0) / (elastic - inelastic);
    for (size_t i = 0; i < system->impulse.count; i++)
        system->impulse.at[i] =
            simulation->inelastic.at[i] + share * (system->impulse.at[i] - simulation->inelastic.at[i]);
    Problem problem = contact_system_problem(system, system->law, system->offset.at);
    respond(simulation, &problem, false);
}

bool solve_rebounds(Simulation *simulation, const double *velocity) {
    ContactSystem *system = &simulation->system;
    bool strikes = false;
    for (size_t i = 0; i < system->impacts.count; i++)
        strikes |=
            system->impacts.at[i].rebound < 0 && has_closed(simulation, &system->contacts.at[i], velocity);
    if (!simulation->scene->uses.restitution || !team_any(simulation->team, strikes))
        return false;
    double inelastic = energy_added(simulation, velocity);
    array_resize(&simulation->inelastic, system->impulse.count);
    memcpy(simulation->inelastic.at, system->impulse.at, system->impulse.count * sizeof(double));
    aim_rebounds(simulation, velocity);
    SolveReport solved = solve(simulation);
    if (simulation->report.converged) {
        simulation->report.converged = solved.converged;
        explain_shortfall(simulation, solved.velocity);
    }
    forbid_gain(simulation, inelastic, energy_added(simulation, solved.velocity));
    return true;
}
