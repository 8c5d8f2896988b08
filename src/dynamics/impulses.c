#include "dynamics/impulses.h"
#include "dynamics/periodic_cell.h"
#include "dynamics/wedges.h"

/* The solves of a step draw on one pool of iterations, which is this many times the most for one, or else
   the second number. So a problem that has no answer is not tried in full in every round. Each solve may
   still take the last number. */
#define POOLED_SOLVES 1.5
enum { LEAST_POOL = 5000, LAST_RESORT = 90 };

/* In grain radii a step: an error that is only rounding, even where it is all the error that there was. */
#define ROUNDING 1e-15

/* The solves of a step share their least iterations, unless the last has done this well, as in a gas. The
   next then soon ends by itself, and so keeps the energy of elastic impacts. */
#define EASY_RESIDUAL 1e-3

/* In grain radii a step. Errors whose sum calls for a shift keep a bed creeping, and the shift causes new
   ones. So a bed that has slowed to the first speed gets more iterations, to bring its errors below the
   second. */
#define NEARLY_AT_REST 5e-3
#define RESTING_ERROR 1e-4

/* Of the error that a step's first round began with: what a solve's must have fallen to, to end before its
   least iterations. A step that is short beside its springs' vibration converges fast, and they take up what
   it leaves. Rigid grains converge that fast only in small clusters, which have no loads to pass on. They are
   solved well beyond an easy residual, so that a further round has its own iterations. */
#define FALL_AMONG_SPRINGS 0.02
#define FALL_AMONG_CLUSTERS (EASY_RESIDUAL / 10)

/* On the bound for a single contact, in a solve that moves nothing. Its errors cause no overlap, and the next
   step mends them. */
#define LEAVING_SLACK 5
/* On the least iterations. */
#define GIVEN_VOLUME_EFFORT 4

/* Likewise for a structure of blocks. Its bending crosses it far more slowly than a load crosses a bed, and
   what a solve leaves of it brings down an arch that would stand. A few blocks need none of that. */
#define MOST_STRUCTURE_EFFORT 12
enum { BLOCKS_FOR_EFFORT = 4, MOST_CONTACTS_OF_BLOCK = 24 };

static int64_t iterations_left(const SolverSettings *settings, const StepReport *report) {
    double most = (double)settings->max_iterations,
           left = greater(POOLED_SOLVES * most, LEAST_POOL) -
                  (double)(report->iterations - report->void_iterations);
    return settings->tolerance == 0 || left >= most ? settings->max_iterations
                                                    : (int64_t)lesser(greater(left, LAST_RESORT), most);
}

static void count_work(Solving *solving, StepReport *report, SolveReport solved) {
    solving->iterations += solved.iterations;
    solving->corrections += solved.corrections;
    solving->corrections_accepted += solved.corrections_accepted;
    report->iterations += solved.iterations;
    report->sweeps += solved.sweeps;
    report->updates += solved.updates;
}

/* No face yields to such a sample, so its mean stress sums up all that the solves leave undone. */
static bool is_elastic_in_given_volume(const Cell *cell, const Step *step) {
    return step->controls->uses.compliance && cell_volume_is_given(step) && cell_may_move(cell, step);
}

static int64_t structure_effort(const Problem *problem, const Step *step) {
    int64_t blocks = step->controls->roster.blocks;
    return blocks * MOST_CONTACTS_OF_BLOCK < problem->contacts
               ? 1
               : (int64_t)clamp((double)blocks / BLOCKS_FOR_EFFORT, 1, MOST_STRUCTURE_EFFORT);
}

/* A lean solve also ends where its sweeps can no longer tell their errors from the rounding of the loads.
 * That is far within any tolerance that it may have on those. */
static bool ends_in_rounding(const ContactSystem *system, const SolverSettings *settings,
                             SolveReport solved) {
    return system->is_lean && settings->load_tolerance > 0 && solved.iterations < settings->max_iterations &&
           isfinite(solved.residual);
}

/* Least iterations that a user or an effort has changed are all taken. So are those of rigid bodies that
   bounce, since a gas would add up the errors in its energy. */
static double ample_fall(const SolverSettings *settings, const Problem *problem, const Uses *uses) {
    if (problem->has_welds || problem->has_joints ||
        settings->min_iterations != solver_settings_default().min_iterations)
        return 0;
    return uses->compliance ? FALL_AMONG_SPRINGS : uses->restitution ? 0 : FALL_AMONG_CLUSTERS;
}

static void fit_load_rule(SolverSettings *settings, const Problem *problem, const Cell *cell, SolveAim aim,
                          const StepReport *report, const Step *step) {
    bool is_large = problem->contacts >= FEWEST_CONTACTS_STOOD_IN;
    settings->min_iterations *=
        is_elastic_in_given_volume(cell, step) ? GIVEN_VOLUME_EFFORT : structure_effort(problem, step);
    settings->contact_tolerance *= aim == AIM_LEAVING ? LEAVING_SLACK : 1;
    double radius_a_step = step->scene->grain_radius / step->length;
    if (step->is_left_alone && problem->agitation < NEARLY_AT_REST * radius_a_step)
        settings->resting_tolerance = RESTING_ERROR * radius_a_step;
    else if (is_large)
        settings->ample_fall = ample_fall(settings, problem, &step->controls->uses);
    if (is_large && report->residual > EASY_RESIDUAL)
        settings->min_iterations -= report->iterations - report->void_iterations;
}

/* One of a step's solves, with the problem and the solver of its latest attempt. */
typedef struct Task {
    Solving *solving;
    ContactSystem *system;
    SolveAim aim;
    StepReport *report;
    const Step *step;
    Problem problem;
    Solver solver;
} Task;

static SolveReport attempt(Task *task) {
    const Step *step = task->step;
    SolverSettings *settings = &task->solver.settings;
    task->problem = contact_system_pose(task->system);
    *settings = task->solving->solver.settings;
    solver_settings_fit_step(settings, step->scene->grain_radius, greater(step->length, step->span));
    settings->max_iterations = iterations_left(settings, task->report);
    if (settings->load_tolerance > 0) {
        task->problem.agitation = agitation_speed(&task->solving->agitation);
        task->problem.opening_squares = task->aim == AIM_TRAVEL ? task->report->opening_squares : 0;
        fit_load_rule(settings, &task->problem, &task->system->domain->cell, task->aim, task->report, step);
    }
    SolveReport solved = solving_run(task->solving, &task->solver, &task->problem, task->system->impulse.at);
    count_work(task->solving, task->report, solved);
    return solved;
}

/* In iterations: a solve that may have been held up by a wedge, and one that is stopped to look for them if
   its errors are still large. */
enum { LONG_SOLVE = 120, PATIENCE_WITH_WEDGES = 200 };
enum { MOST_LOCKINGS = 6 };

/* Once a wedge is locked the solve begins again, since the impulses that cancel in it would stay for good. */
static SolveReport solve_around_wedges(Task *task) {
    ContactSystem *system = task->system;
    Doubles *start = &task->solving->first_impulses;
    size_t bytes = array_bytes(&system->impulse);
    array_resize(start, system->impulse.count);
    memcpy(start->at, system->impulse.at, bytes);
    task->solver.patience = (Patience){
        PATIENCE_WITH_WEDGES, DEFAULT_CONTACT_DRIFT * task->step->scene->grain_radius / task->step->length};
    for (int attempts = 1;; attempts++) {
        SolveReport solved = attempt(task);
        if (attempts <= MOST_LOCKINGS && solved.iterations >= LONG_SOLVE &&
            lock_wedged_contacts(system, start->at, solved.velocity, task->aim == AIM_TRAVEL)) {
            /* One that has failed in full still draws on the pool. */
            task->report->void_iterations += solved.gave_up || solved.converged ? solved.iterations : 0;
            memcpy(system->impulse.at, start->at, bytes);
        } else if (solved.gave_up) {
            task->solver.patience.iterations = 0;
        } else {
            return solved;
        }
    }
}

static bool may_wedge(const Task *task) {
    return task->step->controls->uses.restitution && task->solver.settings.tolerance > 0 &&
           !law_is_convex(task->system->law) && task->system->total_contacts > 0;
}

bool solve_impulses(Solving *solving, ContactSystem *system, SolveAim aim, StepReport *report,
                    const Step *step) {
    Traffic before = system->comm->traffic;
    Task task = {solving, system, aim, report, step, .solver = solving->solver};
    SolveReport solved = may_wedge(&task) ? solve_around_wedges(&task) : attempt(&task);
    traffic_add_since(&solving->traffic, before, system->comm);
    report->residual = solved.residual;
    report->opening_squares = solved.opening_squares;
    report->largest_error = solved.largest_error;
    contact_system_take_solution(system, &task.problem, solved.velocity);
    return solved.converged || ends_in_rounding(system, &task.solver.settings, solved) ||
           (task.solver.settings.tolerance > 0 &&
            solved.largest_error * step->length < ROUNDING * step->scene->grain_radius);
}

bool configure_solver(Solver *solver, const Scene *scene, const Controls *controls, Error *error) {
    const Signal *const *stress = controls->cell.stress;
    const char *beyond = scene->joints.count > 0     ? "joints"
                         : controls->uses.welds      ? "cement"
                         : controls->uses.resistance ? "rolling or spinning friction"
                         : stress[0] || stress[1] || stress[2] || stress[CELL_SHEAR] ? "a cell under stress"
                                                                                     : NULL;
    if (controls->uses.resistance && controls->solver.law == LAW_NONE)
        return refuse(error, ((Place){scene->path, 0}),
                      "the friction law 'none' has no rolling or spinning friction, and no cement; remove "
                      "those, or choose another law");
    return solver_configure(solver, &controls->solver, controls_friction_law(controls), error) &&
           (!beyond || solver_check_takes_joints(solver, beyond, error)) &&
           (!scene->solves_on_device || solver_check_takes_device(solver, error));
}
