#include "dynamics/nonconvergence.h"

#include <inttypes.h>

#include "dynamics/periodic_cell.h"
#include "solver/method.h"

enum { PLACES_SHOWN = 3, NO_JOINT = -1 };

/* From about here on, the sweeps of a step grow noticeably with the ratio of two masses. */
#define LARGE_MASS_RATIO 100

/* Of the worst error. A place with less is not worth naming, although its bodies may be the cause. */
#define NEGLIGIBLE 1e-3

/* A pair of bodies or a joint, with the largest error of its rows. */
typedef struct Trouble {
    double error;
    int64_t joint, id[2];
    int32_t entry[2];
    double mass[2];
    Vec3 place;
} Trouble;

typedef ARRAY(Trouble) Troubles;

/* The worst first. Ties go by key, so that the order does not depend on the ranks. */
static int compare_troubles(const void *first, const void *second) {
    const Trouble *a = first, *b = second;
    return a->error != b->error   ? COMPARE(b->error, a->error)
           : a->joint != b->joint ? COMPARE(a->joint, b->joint)
           : a->id[0] != b->id[0] ? COMPARE(a->id[0], b->id[0])
                                  : COMPARE(a->id[1], b->id[1]);
}

static void keep_worst(Troubles *worst, Trouble trouble) {
    if (!(trouble.error > 0))
        return;
    *array_push(worst) = trouble;
    array_sort(worst, compare_troubles);
    worst->count -= worst->count > PLACES_SHOWN;
}

static void survey_pairs(const ContactTable *table, const Domain *domain, const double *errors,
                         Troubles *worst) {
    for (size_t first = 0, end = 0; first < table->contacts.count; first = end) {
        const Body *host = &domain->bodies.at[table->contacts.at[first].host],
                   *guest = &domain->bodies.at[table->contacts.at[first].guest];
        Trouble trouble = {0,
                           NO_JOINT,
                           {host->id, guest->id},
                           {host->entry, guest->entry},
                           {host->mass, guest->mass},
                           (host->radius <= guest->radius ? host : guest)->position};
        end = contact_pair_end(table, first);
        for (size_t i = first; i < end; i++)
            trouble.error = greater(errors[i], trouble.error);
        keep_worst(worst, trouble);
    }
}

/* A mechanism is solved as one block, so its worst joint stands for it. */
static void survey_mechanisms(const JointSystem *joints, const double *errors, Troubles *worst) {
    for (size_t b = 0; b < joints->blocks.count; b++) {
        const JointBlock *block = &joints->blocks.at[b];
        Trouble trouble = {0};
        for (size_t i = 0; i < block->rows; i++) {
            const JointRow *row = &joints->rows.at[block->first_row + i];
            int32_t moving = row->entry[row->entry[0] == WORLD];
            if (moving != WORLD && errors[block->first_row + i] > trouble.error)
                trouble = (Trouble){.error = errors[block->first_row + i],
                                    .joint = row->joint,
                                    .entry = {moving, moving},
                                    .place = machinery_body(joints->machinery, moving)->position};
        }
        keep_worst(worst, trouble);
    }
}

static Troubles find_worst(ContactSystem *system) {
    double *errors = contact_system_errors(system);
    Troubles own = {0}, worst = {0};
    survey_pairs(system->table, system->domain, errors, &own);
    survey_mechanisms(&system->joints, errors + system->table->contacts.count, &own);
    size_t count = own.count;
    Trouble *all = comm_gather_all(system->comm, own.at, &count, sizeof(Trouble));
    for (size_t i = 0; i < count; i++)
        keep_worst(&worst, all[i]);
    free(all);
    free(errors);
    array_free(&own);
    return worst;
}

static BodyLabel label_of(const Scene *scene, const Trouble *trouble, int side) {
    return scene_label(scene, &(Body){.id = trouble->id[side], .entry = trouble->entry[side]});
}

static void print_place(FILE *out, const Scene *scene, const Trouble *trouble) {
    fprintf(out, "  an error of speed %.2g near (%.4g, %.4g, %.4g), ", trouble->error, trouble->place.x,
            trouble->place.y, trouble->place.z);
    if (trouble->joint != NO_JOINT)
        fprintf(out, "in the joint '%s'\n", scene->joints.at[trouble->joint].name.text);
    else
        fprintf(out, "between %s and %s\n", label_of(scene, trouble, 0).text,
                label_of(scene, trouble, 1).text);
}

static bool is_unlimited(const Motor *motor) {
    return (motor->speed || motor->position) && motor->max_force == 0;
}

static bool advise_on_motor(FILE *out, const Step *step, const Trouble *trouble, int side) {
    const Controls *controls = step->controls;
    int32_t mechanism = controls->types[trouble->entry[side]].mechanism;
    for (size_t i = 0; mechanism != NO_MECHANISM && i < controls->mechanisms.at[mechanism].joints.count;
         i++) {
        int32_t number = controls->mechanisms.at[mechanism].joints.at[i];
        const JointControls *joint = &controls->joints[number];
        if (!joint->removed && (is_unlimited(&joint->main.motor) || is_unlimited(&joint->turn.motor))) {
            fprintf(out, "  The motor of '%s' is infinitely strong. If it is blocked, give it a max_force.\n",
                    step->scene->joints.at[number].name.text);
            return true;
        }
    }
    return false;
}

static bool advise_on_drive(FILE *out, const Step *step, const Trouble *trouble, int side) {
    if (!scene_entry_is_named(step->scene, trouble->entry[side]))
        return false;
    const BodyControls *body = &step->controls->bodies[trouble->entry[side]];
    if (!body->drive.linear && !body->drive.angular)
        return false;
    fprintf(out,
            "  Nothing can stop the drive of '%s'. If it jams bodies against a wall, move it by a force, a "
            "stress or a motor with a max_force, or give the material a compliance.\n",
            step->scene->bodies.at[trouble->entry[side]].name.text);
    return true;
}

static bool advise_on_masses(FILE *out, const Step *step, const Trouble *trouble, int side) {
    double heavy = trouble->mass[side], light = trouble->mass[1 - side];
    if (light == 0 || heavy < LARGE_MASS_RATIO * light)
        return false;
    fprintf(out,
            "  The mass of %s is %.3g times that of %s, and a load takes more iterations the larger it is.\n",
            label_of(step->scene, trouble, side).text, heavy / light,
            label_of(step->scene, trouble, 1 - side).text);
    return true;
}

typedef bool Adviser(FILE *out, const Step *step, const Trouble *trouble, int side);

/* Each adviser speaks once at most, of the worst place that it has something to say about. */
static void advise_on_causes(FILE *out, const Step *step, const Troubles *worst) {
    static Adviser *const advisers[] = {advise_on_motor, advise_on_drive, advise_on_masses};
    for (size_t k = 0; k < COUNT_OF(advisers); k++)
        for (size_t i = 0; i < 2 * worst->count; i++)
            if (advisers[k](out, step, &worst->at[i / 2], (int)(i % 2)))
                break;
}

static void advise_on_settings(FILE *out, const Scene *scene, const Solver *solver) {
    SolverSettings usual = solver_settings_default();
    fprintf(out, "  Raise solver.max_iterations from %" PRId64, solver->settings.max_iterations);
    if (solver->settings.tolerance < usual.tolerance)
        fprintf(out, ", loosen solver.tolerance from %g", solver->settings.tolerance);
    if (solver->settings.load_tolerance > 0 && solver->settings.load_tolerance < DEFAULT_LOAD_TOLERANCE)
        fprintf(out, ", loosen solver.load_tolerance from %g", solver->settings.load_tolerance);
    if (strcmp(solver->method->name, usual.method.text) != 0)
        fprintf(out, ", try the solver '%s'", usual.method.text);
    if (!solver->settings.warm_start)
        fputs(", turn on solver.warm_start", out);
    fprintf(out, ", or shorten %s.\n", step_key(scene));
}

static bool is_rigid_at_given_volume(const Step *step) {
    const CellControls *cell = &step->controls->cell;
    bool strained = false;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        strained |= cell->strain_rate[k] || cell->stress[k];
    return !step->controls->uses.compliance && strained && cell_volume_is_given(step);
}

bool is_power_of_ten(int64_t number) {
    while (number % 10 == 0)
        number /= 10;
    return number == 1;
}

void explain_nonconvergence(ContactSystem *system, const Solver *solver, const StepReport *report,
                            const Step *step) {
    const Scene *scene = step->scene;
    int64_t count = step->unconverged + 1, number = step->number + 1;
    if (report->converged || step->controls->solver.tolerance == 0 ||
        !(step->controls->solver.strict || is_power_of_ten(count)))
        return;
    Troubles worst = find_worst(system);
    if (system->comm->rank == 0) {
        fprintf(stderr,
                "warning: step %" PRId64 ", at time %g, did not converge (%" PRId64
                " so far); its residual is %.2g, with\n",
                number, step->end, count, report->residual);
        for (size_t i = 0; i < worst.count && worst.at[i].error > NEGLIGIBLE * worst.at[0].error; i++)
            print_place(stderr, scene, &worst.at[i]);
        advise_on_causes(stderr, step, &worst);
        if (is_rigid_at_given_volume(step))
            fputs("  " RIGID_AT_GIVEN_VOLUME "\n", stderr);
        else
            advise_on_settings(stderr, scene, solver);
    }
    array_free(&worst);
}
