/* What lies behind the handles that several files use. */
#pragma once

#include "api/call.h"
#include "formats/document.h"
#include "model/given_particles.h"
#include "run/run.h"

struct TalusScene {
    Communicator comm;
    const char *path; /* or what stands for one in messages */
    Node *root;
    const GivenParticles *given;
    int users; /* the program, and each simulation, whose scene points into the arena */
    Arena arena;
    Arena parsed; /* the nodes of a text, which only the program needs */
};

/* Collective. For one of its users. */
void scene_handle_release(TalusScene *scene);

/* Collective. Interprets the document, once the ranks are known to have the same. Free `scene` whether or not
   this succeeds. */
bool scene_of_handle(Call *call, const TalusScene *handle, Communicator *comm, InputCopies *copies,
                     Scene *scene);

/* A motor that the program has set for the next step. */
typedef struct MotorOrder {
    size_t joint;
    TalusMotorMode mode;
    Signal target;
    double max_force;
} MotorOrder;

struct TalusSimulation {
    TalusScene *source;
    Communicator comm;
    Scene scene;
    InputCopies copies;
    Run run;
    ARRAY(MotorOrder) motor_orders;
    ARRAY(TalusBody) bodies;
    ARRAY(TalusContact) contacts;
    Arena arena;
};

/* Collective. A step of the run, under the motor orders, which it uses up. */
bool step_under_orders(TalusSimulation *handle, Error *error);

/* Collective. The position of a name among `count` entries of `size` bytes, which each begin with theirs. */
bool find_entry(Call *call, Communicator *comm, const char *kind, const char *name, const void *entries,
                size_t count, size_t size, size_t *index);

#define FIND_ENTRY(call, handle, kind, name, list, index)                                              \
    find_entry(call, &(handle)->comm, kind, name, (handle)->scene.list.at, (handle)->scene.list.count, \
               sizeof *(handle)->scene.list.at, index)

/* The same for a joint, without going through them all. */
bool find_joint(Call *call, TalusSimulation *handle, const char *name, size_t *index);

bool check_particles(Call *call, const TalusParticle *particles, size_t count, bool needs_radius);

/* It has no id, entry or mass yet. */
Body body_of_particle(const TalusParticle *given);

/* Collective. For `count` ids that lie `stride` bytes apart and are the same on all ranks: the index of each
   body that this rank has, or else SIZE_MAX. Null if one is nowhere. */
const size_t *find_shared_bodies(Call *call, const Simulation *simulation, const int64_t *ids, size_t stride,
                                 size_t count, Arena *arena);

static inline Vec3 vec3_of(const double numbers[3]) {
    return (Vec3){numbers[0], numbers[1], numbers[2]};
}
