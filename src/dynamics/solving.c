#include "dynamics/solving.h"

#include "base/text.h"
#include "solver/method.h"

bool solving_read_device(const char *name, DeviceKind *kind, Communicator *comm, Error *error) {
    static const char *const names[] = {
        [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu", [DEVICE_OPENCL] = "opencl", NULL};
    int choice = text_find(names, name);
    Arena arena = {0};
    if (choice < 0)
        (void)refuse(error, COMMAND_LINE, "the device '%s' is unknown; %s", name,
                     text_advise(&arena, names, name));
    arena_free(&arena);
    *kind = choice < 0 ? DEVICE_CPU : (DeviceKind)choice;
    return comm_agree(comm, error);
}

bool solving_choose_device(Solving *solving, ContactSystem *system, Communicator *comm, const char *name,
                           Error *error) {
    DeviceKind kind = DEVICE_CPU;
    if (solving_read_device(name, &kind, comm, error) && kind != DEVICE_CPU)
        solving->backend = backend_open(system, comm, kind == DEVICE_GPU, error);
    return error->status == TALUS_OK;
}

void solving_free(Solving *solving) {
    workspace_free(&solving->workspace);
    array_free(&solving->first_impulses);
    backend_close(solving->backend);
}

bool solving_follow_assembly(Solving *solving, Error *error) {
    return !solving->backend || backend_load(solving->backend, solving->solver.method->device_vectors, error);
}

void solving_release(Solving *solving, ContactSystem *system, const Vector *kept) {
    const Workspace *workspace = &solving->workspace;
    size_t bytes = array_bytes(&system->impulse);
    for (size_t i = 0; i < MOST_WORK_VECTORS; i++)
        if (workspace->vectors[i] != kept && workspace->capacities[i] >= bytes)
            memory_release(workspace->vectors[i], bytes);
    contact_system_release_sweeps(system);
}

static SolveReport solve_on_device(Backend *backend, const Solver *solver, const Problem *problem,
                                   double *impulse) {
    SolveReport report = {0};
    StandIn posed;
    if (backend_pose(backend, problem, impulse, &posed))
        report = solver_run(solver, NULL, &posed.problem, posed.impulse);
    Vector *velocity = backend_take_answer(backend, problem, report.velocity, impulse);
    backend_share(backend, &report, sizeof report);
    report.velocity = velocity;
    return report;
}

SolveReport solving_run(Solving *solving, const Solver *solver, const Problem *problem, double *impulse) {
    SolveReport report;
    /* Without any rows there is nothing to iterate on. */
    if (solving->backend && problem->contacts > 0) {
        report = solve_on_device(solving->backend, solver, problem, impulse);
    } else {
        report = solver_run(solver, &solving->workspace, problem, as_vector(impulse));
        solving_release(solving, problem->source, report.velocity);
    }
    joint_system_take_findings(&((ContactSystem *)problem->source)->joints);
    return report;
}
