/* Events. One that sets keys gives the run a new scene: the first, as resolved, with all the settings so far.
 */
#include "io/scene/scene_file.h"
#include "sim/stages.h"

/* Without figures of its own, rest is an rms speed of this share of a grain's radius in a step, for so many
 * steps. */
#define REST_DRIFT 1e-4
enum { REST_STEPS = 20 };

static bool check_same_bodies(const Scene *before, const Scene *after, Place place, Error *error) {
    for (size_t i = 0; i < before->bodies.count; i++) {
        const BodyEntry *was = &before->bodies.at[i], *now = &after->bodies.at[i];
        if (was->fixed != now->fixed || scene_entry_is_global(before, i) != scene_entry_is_global(after, i))
            return refuse(error, place,
                          "this event would change what moves '%s'; give it that kind of drive or stress "
                          "from the start",
                          was->name.text);
    }
    return true;
}

static bool stage_scene(const Simulation *simulation, const int *order, size_t count, Scene *staged,
                        Error *error) {
    const Scene *scene = simulation->scene;
    Solver solver = {0};
    if (!scene_read_staged(staged, simulation->team, scene, simulation->first_scene_text, order, count,
                           error))
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < staged->events.at[order[i]].remove.count; k++)
            scene_remove(staged, staged->events.at[order[i]].remove.at[k].text, true);
    return check_same_bodies(scene, staged, scene->events.at[order[count - 1]].place, error) &&
           simulation_check_solver(staged, &solver, error);
}

bool check_events(Simulation *simulation, Error *error) {
    Scene *scene = simulation->scene;
    simulation->first_scene_text = scene_resolved_text(scene);
    int *order = arena_zeroed(&scene->arena, scene->events.count, sizeof(int));
    for (size_t i = 0; i < scene->events.count && error->status == TALUS_OK; i++) {
        /* An event is tried after those that it is known to follow. */
        size_t first = scene->events.count;
        for (int event = (int)i; event != NO_ENTRY; event = scene->events.at[event].after_index)
            order[--first] = event;
        Scene staged = {0};
        if (scene->events.at[i].set)
            stage_scene(simulation, order + first, scene->events.count - first, &staged, error);
        scene_free(&staged);
    }
    return error->status == TALUS_OK;
}

bool replay_events(Simulation *simulation, Error *error) {
    Scene *scene = simulation->scene, staged = {0};
    const EventState *states = simulation->ledger.events;
    int *order = arena_zeroed(&scene->arena, scene->events.count, sizeof(int));
    size_t count = 0;
    simulation->bonding = simulation->progress.step == 0;
    for (int event = 0; (size_t)event < scene->events.count; event++) {
        if (states[event].fired == 0)
            continue;
        size_t place = count++;
        for (; place > 0 && states[order[place - 1]].fired > states[event].fired; place--)
            order[place] = order[place - 1];
        order[place] = event;
        simulation->stopped |= scene->events.at[event].stop;
        simulation->bonding |=
            scene->events.at[event].bond && states[event].fired == (double)simulation->progress.step + 1;
    }
    if (count == 0)
        return true;
    if (!stage_scene(simulation, order, count, &staged, error)) {
        scene_free(&staged);
        return false;
    }
    /* The first scene's document, which the events are read from, must outlive it. */
    for (size_t i = 0; i < scene->arena.count; i++)
        *array_push(&staged.arena) = scene->arena.at[i];
    array_free(&scene->arena);
    *scene = staged;
    return simulation_follow_scene(simulation, error);
}

/* Not a number if it was not sampled in this step. */
static double watched_value(Simulation *simulation, const Condition *when) {
    if (when->measure_index != NO_ENTRY &&
        simulation->scene->measures.at[when->measure_index].type == MEASURE_FLOW)
        return when->quantity_index == 0 ? simulation->ledger.flows[when->measure_index].count
                                         : simulation->ledger.flows[when->measure_index].mass;
    if (when->measure_index != NO_ENTRY)
        return simulation->samples[when->measure_index].taken
                   ? simulation->samples[when->measure_index].values[when->quantity_index]
                   : NAN;
    if (when->quantity_index != RUN_SPEED)
        return when->quantity_index == RUN_PARTICLES ? (double)simulation_particles(simulation)
                                                     : simulation->report.kinetic_energy;
    return sqrt(2 * simulation->report.kinetic_energy /
                simulation_mass(simulation, domain_first_counted(&simulation->domain)));
}

static bool condition_has_held(Simulation *simulation, const Condition *when, EventState *state) {
    const Scene *scene = simulation->scene;
    double value = simulation->progress.step > 0 ? watched_value(simulation, when) : NAN,
           now = (double)simulation->progress.step + 1;
    if (isnan(value))
        return false;
    bool holds = value > when->above || value < (when->rest && isnan(when->below)
                                                     ? REST_DRIFT * scene->grain_radius / scene->time.step
                                                     : when->below);
    state->true_since = !holds ? 0 : state->true_since > 0 ? state->true_since : now;
    return holds &&
           now - state->true_since >= (isnan(when->duration) ? (when->rest ? REST_STEPS : 0)
                                                             : (double)scene_steps(scene, when->duration));
}

bool fire_events(Simulation *simulation, Error *error) {
    const Scene *scene = simulation->scene;
    EventState *states = simulation->ledger.events;
    double now = (double)simulation->progress.step + 1;
    bool any = false;
    simulation->bonding = simulation->progress.step == 0;
    for (size_t i = 0; i < scene->events.count; i++) {
        const EventEntry *event = &scene->events.at[i];
        double from = event->after_index == NO_ENTRY ? 1 : states[event->after_index].fired;
        if (states[i].fired > 0 || from == 0 || now < from + (double)scene_steps(scene, event->at))
            continue;
        /* A stage's own condition is not judged by the state in which the stage began. */
        if (event->when.keys && (now == from || !condition_has_held(simulation, &event->when, &states[i])))
            continue;
        states[i].fired = now;
        any = true;
    }
    return !any || replay_events(simulation, error);
}
