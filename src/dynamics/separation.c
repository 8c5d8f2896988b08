#include "dynamics/separation.h"

#include "contact/leeway.h"
#include "tiled/results.h"
#include "tiled/rows.h"

/* In radii. */
#define ALLOWED_OVERLAP 1e-4 /* is left, so that resting contacts stay closed */

/* Springs keep far larger errors of the solve for a while, so a closer shift would gain nothing. */
#define SLACK_AMONG_SPRINGS 10

/* The share of the overlaps that one shift may leave: of them all together, and at any contact of the
   deepest. Of one that is deeper than the second number, in radii, it leaves no more. */
#define LEFT_SHARE 0.2
#define DEEPEST_HEEDED 0.01

enum { SEPARATION_SWEEPS = 40 };

/* In radii. */
static double allowed_error(double deepest, const Step *step) {
    bool among_springs = step->controls->uses.compliance && step->controls->solver.load_tolerance > 0;
    return greater(ALLOWED_OVERLAP * (among_springs ? SLACK_AMONG_SPRINGS : 1),
                   LEFT_SHARE * lesser(deepest, DEEPEST_HEEDED));
}

static Solver separator_for(FrictionLaw law, double deepest, const Step *step) {
    const SolverSettings *given = &step->controls->solver;
    SolverSettings settings = solver_settings_default();
    settings.tolerance = LEFT_SHARE;
    settings.absolute_tolerance = 0;
    settings.contact_tolerance = allowed_error(deepest, step) * step->scene->grain_radius / step->length;
    settings.min_iterations = 0;
    settings.double_only = given->double_only;
    settings.max_iterations = SEPARATION_SWEEPS;
    if (given->position_iterations > 0) {
        settings.max_iterations = given->position_iterations;
        settings.tolerance = 0;
    }
    Solver separator = {0};
    settings.bounds = BOUNDS_PREVIOUS;
    solver_configure(&separator, &settings, law, &(Error){0});
    return separator;
}

/* Returns the deepest overlap that the step would leave. */
static double aim_contacts(ShiftProblem *shift, const ContactSystem *system, size_t tile, double step) {
    const ContactTable *table = system->table;
    rows_fetch_normals(system, contact_system_velocities(system), law_rows(system->law), tile);
    rows_fetch_normals(system, shift_offsets(shift, system), law_rows(shift_law(system)), tile);
    static const double least_travels[] = {-INFINITY, 0};
    double deepest = 0;
    for (size_t i = table->tile_start.at[tile]; i < table->tile_start.at[tile + 1]; i++) {
        const Contact *contact = &table->contacts.at[i];
        if (contact->welded)
            continue;
        double size = contact->size;
        /* An open gap is already part of the velocity. A spring takes up the solver's error itself: shifts
           have no friction, and a loaded bed that had one in every step would creep. */
        double travel = step * rows_velocity(system, i).x,
               gap = lesser(contact->gap, 0) + greater(travel, least_travels[contact->yields]) +
                     leeway_length(contact->leeway, size);
        shift_aim_contact(shift, system, i,
                          greater(gap + ALLOWED_OVERLAP * size, -LARGEST_SHIFT * size) / step);
        deepest = greater(-gap / size, deepest);
    }
    return deepest;
}

/* Returns the largest error, as `aim_contacts` does. */
static double aim_welds(ShiftProblem *shift, const ContactSystem *system, double step) {
    const ContactTable *table = system->table;
    double largest = 0;
    for (const Weld *weld = table->welds.at; weld < table->welds.at + table->welds.count; weld++) {
        const Contact *contact = &table->contacts.at[weld->contact];
        double size = contact->size;
        Twist error = {weld->error.linear, vec3_scale(size, weld->error.angular)};
        shift_aim_weld(shift, system, weld->contact, twist_scale(1 / step, error));
        largest = greater(sqrt(twist_dot(error, error)) / size, largest);
    }
    return largest;
}

/* The shift keeps to the rigid rows and the limits. Springs and limited motors do not resist it. */
static void aim_joints(ShiftProblem *shift, const ContactSystem *system, const JointTable *joints) {
    for (size_t i = 0; i < joints->rows.count; i++) {
        const JointRow *row = &joints->rows.at[i];
        if (row_is_rigid(row) || row_is_limit(row))
            shift_aim_joint(shift, system, i,
                            row_is_limit(row) ? greater(rows_joint_velocity(system, i), 0) : 0);
    }
}

void plan_separation(ShiftProblem *shift, const ContactSystem *system, const JointTable *joints,
                     const Step *step) {
    shift->deepest = (Tally){0};
    if (step->controls->solver.stabilisation != STABILISE_POST)
        return;
    shift_begin(shift, system);
    aim_joints(shift, system, joints);
    double deepest = 0;
    for (size_t tile = 0; tile < system->domain->tiles.count; tile++)
        deepest = greater(aim_contacts(shift, system, tile, step->length), deepest);
    tally_raise(&shift->deepest, greater(aim_welds(shift, system, step->length), deepest));
    comm_tally_later(system->comm, &shift->deepest, 1);
}

double solve_separation(ShiftProblem *shift, ContactSystem *system, Solving *solving,
                        double cell_rates[CELL_FREEDOMS], const Step *step) {
    Solver separator = separator_for(shift_law(system), shift->deepest.largest, step);
    Problem problem = shift_pose(shift, system);
    Traffic before = system->comm->traffic;
    double sweeps = solving_run(solving, &separator, &problem, shift->impulse.at).sweeps;
    traffic_add_since(&solving->separation_traffic, before, system->comm);
    for (int k = 0; k < CELL_FREEDOMS; k++)
        cell_rates[k] += shift_cell_rates(system)[k];
    return sweeps;
}

Twist separation_velocity(const ContactSystem *system, size_t body, const Step *step) {
    Twist shift = contact_system_response(system, body);
    const Body *self = &system->domain->bodies.at[body];
    if (body_is_fixed(self))
        return shift;
    return limited_shift(shift, isinf(self->radius) ? step->scene->grain_radius : self->radius, step->length);
}
