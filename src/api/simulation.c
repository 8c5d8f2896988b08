/* A simulation's life: it is a run that the program steps. */
#include "api/handles.h"
#include "base/hash.h"
#include "run/kept_states.h"
#include "setup/populate.h"

static bool check_def(Call *call, const TalusSimulationDef *def) {
    if (def->start > TALUS_REPLACE_RUN)
        return refuse(&call->error, call->place, "%d is no TalusStart; use one of its constants",
                      (int)def->start);
    if (def->directory && !def->directory[0])
        return refuse(&call->error, call->place, "the directory's name is empty; give one, or null for none");
    if (!def->directory && (def->start == TALUS_RESUME_RUN || def->export_count > 0))
        return refuse(&call->error, call->place, "resuming and exporting need a directory; give one");
    return (def->max_wall_seconds >= 0 && def->wall_seconds_spent >= 0) ||
           refuse(&call->error, call->place, "wall times must be 0 or more");
}

static RunOptions options_of(TalusSimulation *handle, const TalusSimulationDef *def) {
    return (RunOptions){
        .folder = def->directory ? text_format(&handle->arena, "%s", def->directory) : NULL,
        .copies = &handle->copies,
        .resume = def->start == TALUS_RESUME_RUN,
        .force = def->start == TALUS_REPLACE_RUN,
        .check_invariants = def->checks_invariants,
        .prints_progress = def->prints_progress,
        .export_steps = {arena_copy(&handle->arena, def->export_steps, def->export_count, sizeof(int64_t)),
                         def->export_count},
        .kernel = def->kernel ? text_format(&handle->arena, "%s", def->kernel) : NULL,
        .device = def->device ? text_format(&handle->arena, "%s", def->device) : "cpu",
        .start_time = wall_clock() - def->wall_seconds_spent,
        .max_wall_time = def->max_wall_seconds,
        .stop_requested = def->stop_flag};
}

static void free_handle(TalusSimulation *handle) {
    scene_free(&handle->scene);
    input_copies_free(&handle->copies);
    comm_close(&handle->comm);
    scene_handle_release(handle->source);
    arena_free(&handle->arena);
    free_all(handle->motor_orders.at, handle->bodies.at, handle->contacts.at, handle);
}

static bool open_run(Call *call, TalusSimulation *handle, const TalusSimulationDef *def) {
    check_def(call, def);
    if (!call_check_same_path(call, &handle->comm, def->directory, "the directory"))
        return false;
    RunOptions options = options_of(handle, def);
    if (!call_check_same(call, &handle->comm, hash_text(0, options.device), "the device"))
        return false;
    handle->copies.resumed_folder = options.resume ? options.folder : NULL;
    if (!scene_of_handle(call, handle->source, &handle->comm, options.copies, &handle->scene))
        return false;
    if (run_open(&handle->run, &handle->scene, &handle->comm, options, &call->error))
        return true;
    run_close(&handle->run, &call->error);
    return false;
}

TalusStatus talus_simulation_create(TalusScene *scene, const TalusSimulationDef *def,
                                    TalusSimulation **simulation, TalusError *error) {
    Call call = call_begin(__func__);
    TalusSimulation *handle = memory_zeroed(1, sizeof *handle);
    handle->source = scene;
    scene->users++;
    comm_open(&handle->comm, scene->comm.mpi);
    *simulation = open_run(&call, handle, def) ? handle : NULL;
    handle->scene.root = NULL;
    if (*simulation)
        timers_close(&handle->run.simulation.timers);
    else
        free_handle(handle);
    return call_end(&call, error);
}

/* The timers stand still between calls. That time is the program's, and so are PETSc's logs. */
static Call take_control(const char *function, TalusSimulation *handle) {
    timers_resume(&handle->run.simulation.timers);
    return call_begin(function);
}

static TalusStatus return_control(Call *call, TalusSimulation *handle, TalusError *error) {
    timers_close(&handle->run.simulation.timers);
    return call_end(call, error);
}

TalusStatus talus_simulation_close(TalusSimulation *simulation, TalusError *error) {
    Call call = call_begin(__func__);
    if (simulation) {
        timers_resume(&simulation->run.simulation.timers);
        run_close(&simulation->run, &call.error);
        free_handle(simulation);
    }
    return call_end(&call, error);
}

TalusStatus talus_simulation_step(TalusSimulation *simulation, TalusError *error) {
    Call call = take_control(__func__, simulation);
    RunState state = simulation->run.state;
    if (state == RUN_RUNNING)
        step_under_orders(simulation, &call.error);
    else
        (void)refuse(&call.error, call.place, "the run has %s; step only while its progress says running",
                     run_state_names[state]);
    return return_control(&call, simulation, error);
}

TalusStatus talus_simulation_checkpoint(TalusSimulation *simulation, TalusError *error) {
    Call call = take_control(__func__, simulation);
    if (!simulation->run.options.folder)
        (void)refuse(&call.error, call.place, "the simulation has no directory; give one in its definition");
    else if (simulation->run.state == RUN_FAILED)
        (void)refuse(&call.error, call.place, "the run has failed, so its state is not kept; close it");
    else
        run_checkpoint(&simulation->run, &call.error);
    return return_control(&call, simulation, error);
}

TalusStatus talus_simulation_save(TalusSimulation *simulation, const char *directory, TalusError *error) {
    Call call = take_control(__func__, simulation);
    RunDirectory files = run_directory_at(directory);
    if (simulation->run.state == RUN_FAILED)
        (void)refuse(&call.error, call.place, "the run has failed, so its state is not kept; close it");
    else if (!directory[0] || run_directory_has(&files, FILE_SUMMARY))
        (void)refuse(&call.error, call.place,
                     "'%s' is the directory of a run, or none; give the state its own", directory);
    if (comm_agree(&simulation->comm, &call.error) &&
        call_check_same_path(&call, &simulation->comm, directory, "the directory"))
        keep_state(saved_parts(&simulation->run.simulation), &simulation->copies, directory, &call.error);
    run_directory_close(&files);
    return return_control(&call, simulation, error);
}

void talus_simulation_pause_at(TalusSimulation *simulation, double time) {
    if (isfinite(time))
        run_note_steering(&simulation->run);
    simulation->run.simulation.pause = isnan(time) ? INFINITY : time;
    simulation_plan_step(&simulation->run.simulation);
}

bool talus_simulation_any(TalusSimulation *simulation, bool condition) {
    return comm_any(&simulation->comm, condition);
}

int talus_simulation_rank(const TalusSimulation *simulation, int *ranks) {
    *ranks = simulation->comm.size;
    return simulation->comm.rank;
}
