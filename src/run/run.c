#include "run/run.h"

#include <inttypes.h>

#include "base/text.h"
#include "formats/durable.h"
#include "output/summary.h"
#include "run/kept_states.h"
#include "setup/populate.h"
#include "stepping/calendar.h"
#include "stored/fclib_export.h"

static bool write_summary(Run *run, RunState state, Error *error) {
    return summary_write(&run->simulation, &run->directory, state, run->first_step, error);
}

static bool write_frame_if_due(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    Step next = simulation_next_step(simulation);
    if (!step_starts_on_frame(&next))
        return true;
    return (!simulation->scene->output.contacts ||
            keep_state_of_frame(saved_parts(simulation), &run->directory, run->frames.next.number, error)) &&
           frames_write(&run->frames, &simulation->domain, simulation->scene, &simulation->controls,
                        &simulation->chains, simulation_time(simulation), simulation->progress.next_id,
                        error);
}

/* The logs reach the disk first, so that a checkpoint never stands for rows that were lost. */
static bool write_checkpoint(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    if (!run->writes || run->checkpointed_step == simulation->progress.step)
        return true;
    double started = wall_clock();
    /* Sorting for the file takes room, and a job should not meet its memory limit just as it saves. */
    contact_system_shed(&simulation->system);
    if (!logs_flush(&run->logs, simulation->comm, true, error) ||
        !save_checkpoint(saved_parts(simulation), &run->directory, FILE_CHECKPOINT, run->verifies_checkpoints,
                         error))
        return false;
    run->checkpointed_step = simulation->progress.step;
    /* An older copy would take its place after a failure. */
    last_good_free(&run->last_good);
    schedule_note_checkpoint(&run->schedule, started);
    return true;
}

/* Automatic steps are fitted to an end that is near. So the state is kept from before the first that this end
   or a later one could change, for a run that is resumed with another. A program that steers the run could
   not go back with it. */
static bool save_before_end(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    Clock *clock = simulation->ledger.clock;
    if (!run->writes || run->is_steered || clock->cut_for > 0 || !scene_has_auto_step(simulation->scene) ||
        !step_may_heed_end(&simulation->ledger, simulation->scene, &simulation->controls))
        return true;
    if (!logs_flush(&run->logs, simulation->comm, true, error) ||
        !save_checkpoint(saved_parts(simulation), &run->directory, FILE_BEFORE_END, run->verifies_checkpoints,
                         error))
        return false;
    clock->cut_for = simulation->scene->time.end;
    return true;
}

bool run_checkpoint(Run *run, Error *error) {
    return !run->writes || (write_checkpoint(run, error) && write_summary(run, RUN_RUNNING, error));
}

/* In this order, a kill leaves a scene.yaml that has all its inputs beside it. */
static bool write_scene(const Run *run, Error *error) {
    const RunDirectory *directory = &run->directory;
    return input_copies_write(run->options.copies, directory->folder, error) &&
           durable_write_text(directory->folder, directory->path[FILE_SCENE],
                              run->simulation.scene->resolved_text, error) &&
           input_copies_prune(run->options.copies, directory->folder, error);
}

static bool prepare_directory(Run *run, Error *error) {
    const RunDirectory *directory = &run->directory;
    Communicator *comm = run->simulation.comm;
    bool clears = comm->rank == 0 && !run->admission.from_checkpoint;
    if (comm->rank == 0 && (!clears || run_directory_clear(directory, error)))
        write_scene(run, error);
    if (!comm_agree(comm, error) || !write_summary(run, RUN_RUNNING, error))
        return false;
    if (clears)
        run_directory_end_clearing(directory, error);
    if (comm->rank == 0 && run->goes_back)
        durable_publish(directory->folder, directory->path[FILE_BEFORE_END], directory->path[FILE_CHECKPOINT],
                        error);
    int64_t bodies = simulation_particles(&run->simulation) + (int64_t)run->simulation.scene->bodies.count;
    return prepare_to_save(directory, comm, bodies, &run->verifies_checkpoints, error);
}

static bool takes_state_from_files(const Scene *scene) {
    bool takes = scene->from.path.text != NULL;
    for (size_t i = 0; i < scene->bodies.count; i++)
        takes |= scene->bodies.at[i].from.path.text != NULL;
    for (size_t i = 0; i < scene->particles.count; i++)
        takes |= scene->particles.at[i].source != PARTICLES_PLACED;
    return takes;
}

/* The run's own checkpoint comes last, so that a job that is killed in between keeps the states when it
   comes here again. */
static bool obey_events(Run *run, Error *error) {
    bool wants_own = false;
    return !run->writes || (keep_states_of_events(saved_parts(&run->simulation), run->options.copies,
                                                  &run->directory, &wants_own, error) &&
                            (!wants_own || run_checkpoint(run, error)));
}

/* Particle files and other runs are not copied. A checkpoint of the start stands for them. */
static bool write_start(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    return write_frame_if_due(run, error) && logs_write(&run->logs, simulation, error) &&
           obey_events(run, error) &&
           (!takes_state_from_files(simulation->scene) || write_checkpoint(run, error));
}

static bool open_outputs(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    const RunDirectory *directory = &run->directory;
    Communicator *comm = simulation->comm;
    bool fresh = !run->admission.from_checkpoint;
    if (comm->rank == 0 && !fresh &&
        !(run_directory_has(directory, FILE_STEPS) && run_directory_has(directory, FILE_BODIES)))
        fprintf(stderr, "%s: warning: a log is missing, and begins again at time %g\n", directory->folder,
                simulation_time(simulation));
    /* A time between this step's and the next one's, which rounding cannot confuse with either. An earlier
       job may have taken another automatic step from here. */
    double now = simulation_time(simulation), cutoff = scene_has_auto_step(simulation->scene)
                                                           ? now * (1 + SAME_TIME / 2)
                                                           : now + simulation->scene->time.step / 2;
    return prepare_directory(run, error) &&
           logs_open(&run->logs, directory, simulation->scene, comm, cutoff, error) &&
           frames_continue(&run->frames, comm, simulation->scene, directory->folder,
                           directory->path[FILE_FRAMES], cutoff, error) &&
           (simulation->scene->output.every == 0 ||
            frames_write_scenery(directory->folder, directory->path[FILE_SCENERY], &simulation->domain,
                                 simulation->scene, &simulation->controls, error)) &&
           (!fresh || write_start(run, error));
}

/* A strict run keeps the step that fell short, so that the user can look at it, or go on. */
static bool check_strictness(Run *run, Error *error) {
    const Simulation *simulation = &run->simulation;
    const StepReport *report = &simulation->report;
    if (!simulation->controls.solver.strict || (report->converged && !report->outrun))
        return true;
    Place place = {simulation->scene->path, 0};
    if (!write_checkpoint(run, error))
        return false;
    if (report->converged)
        error_set(error, TALUS_NOT_CONVERGED, place,
                  "in step %" PRId64 " bodies outran the search for contacts, "
                  "and solver.strict is set; shorten %s",
                  simulation->progress.step, step_key(simulation->scene));
    else
        error_set(error, TALUS_NOT_CONVERGED, place,
                  "step %" PRId64 " missed the tolerance, with a residual of %.3g, "
                  "and solver.strict is set; raise solver.max_iterations",
                  simulation->progress.step, report->residual);
    return false;
}

static const char *export_folder(const Run *run) {
    for (size_t i = 0; i < run->options.export_steps.count; i++)
        if (run->options.export_steps.at[i] == run->simulation.progress.step + 1)
            return run->directory.folder;
    return NULL;
}

static bool check_exports(const Run *run, Error *error) {
    if (run->options.export_steps.count > 0 && !fclib_can_export(run->simulation.scene))
        return refuse(error, COMMAND_LINE,
                      "--export-problem writes plain contacts between a fixed set of free bodies, and this "
                      "scene has more; leave it out");
    const Scene *scene = run->simulation.scene;
    int64_t last = scene_has_auto_step(scene) ? INT64_MAX : scene_steps(scene, scene->time.end);
    for (size_t i = 0; i < run->options.export_steps.count; i++) {
        int64_t step = run->options.export_steps.at[i];
        if (step < 1 && scene_has_auto_step(scene))
            return refuse(error, COMMAND_LINE, "--export-problem is %" PRId64 "; steps count from 1", step);
        if (step < 1 || step > last)
            return refuse(error, COMMAND_LINE,
                          "--export-problem is %" PRId64 "; this run has the steps 1 to %" PRId64, step,
                          last);
    }
    return true;
}

static bool step_and_write(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    Step step = simulation_next_step(simulation);
    simulation->export_folder = export_folder(run);
    simulation->draws_chains = run->writes &&
                               (simulation->scene->output.contacts || simulation->controls.uses.welds) &&
                               step_ends_on_frame(&step);
    simulation->chains.count = 0;
    if (!simulation_step(simulation, error))
        return false;
    timers_enter(&simulation->timers, STAGE_OUTPUT);
    if (run->talks)
        progress_line_update(&run->line, simulation->report.sweeps);
    return !run->writes || (logs_write(&run->logs, simulation, error) && write_frame_if_due(run, error));
}

static void save_last_good_step(Run *run, Error *error) {
    if (last_good_restore(&run->last_good, saved_parts(&run->simulation)))
        write_checkpoint(run, &(Error){0});
    size_t length = strlen(error->message);
    if (run->checkpointed_step > 0)
        snprintf(error->message + length, sizeof error->message - length,
                 ". The checkpoint is of step %" PRId64, run->checkpointed_step);
}

static bool has_ended(const Simulation *simulation) {
    Step next = simulation_next_step(simulation);
    return simulation->controls.stopped || step_is_past_end(&next);
}

static RunState advance(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    /* A run that fails in its first step has lost nothing, and is better started afresh. */
    if (run->writes && simulation->progress.step > 0 &&
        !last_good_will_do(&run->last_good, &simulation->report, simulation->progress.step))
        last_good_take(&run->last_good, saved_parts(simulation));
    if (!save_before_end(run, error) || !step_and_write(run, error)) {
        save_last_good_step(run, error);
        return RUN_FAILED;
    }
    if (!obey_events(run, error) || !check_strictness(run, error))
        return RUN_FAILED;
    Step next = simulation_next_step(simulation);
    Due due = schedule_after_step(&run->schedule, simulation->comm, &next);
    if ((due.flush && !logs_flush(&run->logs, simulation->comm, false, error)) ||
        (due.checkpoint && !run_checkpoint(run, error)))
        return RUN_FAILED;
    return has_ended(simulation) ? RUN_FINISHED : due.stop ? RUN_STOPPED : RUN_RUNNING;
}

bool run_step(Run *run, Error *error) {
    run->state = advance(run, error);
    return run->state != RUN_FAILED;
}

static bool choose_kernels(Simulation *simulation, const char *name, Error *error) {
    Arena arena = {0};
    simulation->system.kernels = kernels_find(name);
    if (name && text_find(kernel_names, name) < 0)
        (void)refuse(error, COMMAND_LINE, "the kernel '%s' is unknown; %s", name,
                     text_advise(&arena, kernel_names, name));
    else if (!simulation->system.kernels)
        (void)refuse(error, COMMAND_LINE, "this processor cannot run the kernel '%s'; leave out --kernel",
                     name);
    arena_free(&arena);
    return comm_agree(simulation->comm, error);
}

static bool populate(Run *run, Scene *scene, Error *error) {
    Simulation *simulation = &run->simulation;
    Communicator *comm = simulation->comm;
    if (!run->options.folder)
        return populate_from_scene(simulation, scene, error);
    if (!admit(&run->directory, comm, &run->options, scene, false, &run->admission, error))
        return false;
    run->goes_back = run->admission.from_checkpoint && scene_has_auto_step(scene) &&
                     comm_any(comm, comm->rank == 0 && was_cut_for_another_end(&run->directory, scene));
    if (run->admission.from_checkpoint)
        return populate_from_checkpoint(
            simulation, scene, run->directory.path[run->goes_back ? FILE_BEFORE_END : FILE_CHECKPOINT],
            error);
    if (!populate_from_scene(simulation, scene, error) ||
        !admit(&run->directory, comm, &run->options, scene, true, &run->admission, error))
        return false;
    return !run->admission.from_checkpoint ||
           refuse(error, ((Place){run->directory.folder, 0}),
                  "another job has just written a run here; start again to resume it");
}

static bool begin(Run *run, Error *error) {
    Simulation *simulation = &run->simulation;
    run->first_step = simulation->progress.step;
    run->checkpointed_step = run->admission.from_checkpoint ? run->first_step : -1;
    bool ended = has_ended(simulation),
         idle = ended && run->admission.from_checkpoint && run->admission.finished;
    run->writes = run->options.folder && !idle;
    bool prints = run->options.prints_progress && simulation->comm->rank == 0;
    run->talks = prints && !idle;
    if (prints && idle)
        printf("%s has already finished, at time %g\n", run->directory.folder, simulation_time(simulation));
    if (run->talks)
        run->line = progress_line_start(simulation->scene, &simulation->controls, &simulation->progress,
                                        simulation->ledger.clock, simulation->comm->size,
                                        run->writes ? run->directory.folder : "no directory");
    run->schedule = schedule_start(&run->options, simulation->progress.next_id);
    if (run->writes && !open_outputs(run, error))
        return false;
    run->schedule.step_started = wall_clock();
    run->state = ended ? RUN_FINISHED : RUN_RUNNING;
    return true;
}

bool run_open(Run *run, Scene *scene, Communicator *comm, RunOptions options, Error *error) {
    *run = (Run){.options = options,
                 .state = RUN_FAILED,
                 .directory = run_directory_at(options.folder ? options.folder : "")};
    Simulation *simulation = &run->simulation;
    scene->solves_on_device = strcmp(options.device, "cpu") != 0;
    if (!simulation_open(simulation, scene, comm, options.start_time, error))
        return false;
    simulation->check_invariants = options.check_invariants;
    return check_exports(run, error) && choose_kernels(simulation, options.kernel, error) &&
           solving_choose_device(&simulation->solving, &simulation->system, comm, options.device, error) &&
           populate(run, scene, error) && begin(run, error);
}

static void close_outputs(Run *run, Error *error) {
    if (run->state != RUN_FAILED && !write_checkpoint(run, error))
        run->state = RUN_FAILED;
    logs_close(&run->logs);
    frames_close(&run->frames);
    Error late = {0};
    if (!write_summary(run, run->state, &late) && run->state != RUN_FAILED) {
        *error = late;
        run->state = RUN_FAILED;
    }
}

void run_close(Run *run, Error *error) {
    timers_enter(&run->simulation.timers, STAGE_OUTPUT);
    if (run->state == RUN_RUNNING)
        run->state = RUN_STOPPED;
    if (run->writes)
        close_outputs(run, error);
    if (run->talks)
        progress_line_finish(&run->line, run->state, run->simulation.timers.start);
    last_good_free(&run->last_good);
    simulation_close(&run->simulation);
    run_directory_close(&run->directory);
}

void run_note_steering(Run *run) {
    run->is_steered = true;
    run->simulation.ledger.clock->cut_for = 0;
}

void run_note_edit(Run *run) {
    run_note_steering(run);
    run->checkpointed_step =
        run->checkpointed_step == run->simulation.progress.step ? -1 : run->checkpointed_step;
    last_good_free(&run->last_good);
}
