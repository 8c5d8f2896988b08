#include "setup/inputs.h"

#include <unistd.h>

#include "model/given_particles.h"
#include "output/run_directory.h"
#include "setup/branch.h"
#include "setup/earlier_run.h"
#include "setup/fills.h"
#include "setup/placement.h"

static bool adopt_hash(Scene *scene, InputFile *file, const char *hash, Error *error) {
    if (file->hash && strcmp(file->hash, hash) != 0)
        return refuse(error, file->path.place,
                      "%s has changed: its hash is %s, not %s; restore it, or remove 'hash'", file->path.text,
                      hash, file->hash);
    file->hash = text_format(&scene->arena, "%s", hash);
    return true;
}

/* A resumed run reads an input only to see that the scene still means the same one, as a hash also tells. */
static bool is_needless(Communicator *comm, const InputFile *file, bool is_run) {
    RunDirectory run = run_directory_at(file->path.text);
    bool gone = access(is_run ? run.path[FILE_CHECKPOINT] : file->path.text, F_OK) != 0;
    run_directory_close(&run);
    return file->hash || comm_any(comm, gone);
}

static bool survey_run(Scene *scene, Communicator *comm, InputFile *file, int64_t *particles, Error *error) {
    Checkpoint checkpoint;
    bool sound = earlier_run_open(&checkpoint, comm, file->path, error) &&
                 adopt_hash(scene, file, earlier_run_hash(&checkpoint, &scene->arena), error);
    *particles += checkpoint.header.bodies - checkpoint.entries.named;
    checkpoint_close(&checkpoint);
    return sound;
}

static bool survey_entry(Inputs *inputs, Scene *scene, Communicator *comm, size_t index, Error *error) {
    ParticleEntry *entry = &scene->particles.at[index];
    ParticleFile *file = &inputs->files[index];
    if (entry->source == PARTICLES_FROM_RUN)
        return survey_run(scene, comm, &entry->file, &inputs->particles, error);
    if (!particle_file_survey(file, comm, entry, error))
        return false;
    inputs->particles += file->particles.all_rows;
    return adopt_hash(scene, &entry->file, file->hash, error);
}

/* Many bodies in a row may come from one run, which is then opened once. */
static bool survey_bodies(Scene *scene, Communicator *comm, bool may_be_gone, Error *error) {
    const InputFile *last = NULL;
    for (size_t i = 0; i < scene->bodies.count && error->status == TALUS_OK; i++) {
        InputFile *from = &scene->bodies.at[i].from;
        if (from->path.text && last && strcmp(from->path.text, last->path.text) == 0) {
            adopt_hash(scene, from, last->hash, error);
        } else if (from->path.text && !(may_be_gone && is_needless(comm, from, true))) {
            survey_run(scene, comm, from, &(int64_t){0}, error);
            last = from;
        }
    }
    return error->status == TALUS_OK;
}

static bool survey_given(Inputs *inputs, const Scene *scene, const ParticleEntry *entry, bool may_be_gone,
                         Error *error) {
    const GivenParticles *given = given_particles_of(scene->given, entry->name.text);
    inputs->particles += given ? (int64_t)given->count : 0;
    return given || may_be_gone ||
           refuse(error, entry->name.place,
                  "no program has given the particles of '%s'; run the program, or resume its run",
                  entry->name.text);
}

static void load_given(const Scene *scene, const Communicator *comm, const ParticleEntry *entry,
                       Bodies *bodies) {
    const GivenParticles *given = given_particles_of(scene->given, entry->name.text);
    int64_t count = (int64_t)given->count;
    for (int64_t i = comm_part_start(comm, count, comm->rank);
         i < comm_part_start(comm, count, comm->rank + 1); i++) {
        Body *body = array_push(bodies);
        *body = given->bodies[i];
        body->id = i;
        body->mass = scene_particle_mass(scene, entry, body->radius);
    }
}

bool inputs_survey(Inputs *inputs, Scene *scene, Communicator *comm, bool may_be_gone, Error *error) {
    *inputs = (Inputs){arena_zeroed(&scene->arena, scene->particles.count, sizeof(ParticleFile)), 0};
    if (scene->from.path.text && !may_be_gone &&
        !survey_run(scene, comm, &scene->from, &inputs->particles, error))
        return false;
    if (!survey_bodies(scene, comm, may_be_gone, error) || (!may_be_gone && !count_fills(scene, comm, error)))
        return false;
    for (size_t i = 0; i < scene->particles.count && error->status == TALUS_OK; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        if (entry->source == PARTICLES_PLACED)
            inputs->particles += entry->count;
        else if (entry->given)
            survey_given(inputs, scene, entry, may_be_gone, error);
        else if (!branch_fills_entry(scene, entry) &&
                 !(may_be_gone && is_needless(comm, &entry->file, entry->source == PARTICLES_FROM_RUN)))
            survey_entry(inputs, scene, comm, i, error);
    }
    return error->status == TALUS_OK;
}

static bool load_entry(const ParticleFile *file, const Scene *scene, Communicator *comm,
                       const ParticleEntry *entry, Bodies *bodies, Error *error) {
    double density = scene->materials.at[entry->material].density;
    if (entry->source == PARTICLES_FROM_RUN)
        return earlier_run_particles(comm, entry, density, bodies, error);
    if (entry->given) {
        load_given(scene, comm, entry, bodies);
        return true;
    }
    if (entry->source == PARTICLES_PLACED) {
        placement_draw(scene, comm, entry, bodies);
        return true;
    }
    return particle_file_read(file, comm, density, bodies, error);
}

bool inputs_load(const Inputs *inputs, Scene *scene, Communicator *comm, bool draw, Bodies *particles,
                 int64_t *next_id, Error *error) {

    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        size_t first = particles->count;
        if (branch_fills_entry(scene, entry))
            continue;
        if (entry->source == PARTICLES_PLACED && !draw) {
            *next_id += entry->count;
            continue;
        }
        if (!load_entry(&inputs->files[i], scene, comm, entry, particles, error))
            return false;
        bool carried = entry->source != PARTICLES_PLACED && vec3_length(entry->initial.velocity) > 0;
        for (size_t k = first; k < particles->count; k++) {
            Body *body = &particles->at[k];
            body->id += *next_id;
            body->entry = (int32_t)(scene->bodies.count + i);
            scene_outfit_particle(scene, body);
            if (carried)
                body->velocity.linear = vec3_add(body->velocity.linear, entry->initial.velocity);
        }
        *next_id += comm_sum(comm, (int64_t)(particles->count - first));
    }
    return true;
}
