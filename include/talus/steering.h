/* Changes to a simulation between two steps. All calls are collective, and every rank gives the same
   arguments. Except for loads, what they change lasts, and is in the next checkpoint. A call that fails
   changes nothing. */
#ifndef TALUS_STEERING_H
#define TALUS_STEERING_H

#include "talus/simulation.h"

/* The drag is a force of `drag` times the body's velocity against `flow`, at the end of the step. So it may
   be as stiff as it likes. */
typedef struct TalusLoad {
    int64_t id;
    double force[3], torque[3]; /* at and about the centre of mass */
    double drag, flow[3];
} TalusLoad;

/* Sets a key that an event can set, to a value in YAML. */
TALUS_API TalusStatus talus_simulation_set(TalusSimulation *simulation, const char *key, const char *value,
                                           TalusError *error);

/* They take the shape and the material of the `entry` of particles, and the ids from `first_id` on. */
TALUS_API TalusStatus talus_simulation_add_particles(TalusSimulation *simulation, const char *entry,
                                                     const TalusParticle *particles, size_t count,
                                                     int64_t *first_id, TalusError *error);
TALUS_API TalusStatus talus_simulation_remove_particles(TalusSimulation *simulation, const int64_t *ids,
                                                        size_t count, TalusError *error);

/* Gives particles those `parts` of the states, a sum of TalusPart. One that is moved or turned forgets its
   contacts, and loses its bonds. */
typedef enum TalusPart {
    TALUS_POSITION = 1,
    TALUS_ORIENTATION = 2,
    TALUS_VELOCITY = 4,
    TALUS_ANGULAR_VELOCITY = 8
} TalusPart;

TALUS_API TalusStatus talus_simulation_set_particles(TalusSimulation *simulation, const int64_t *ids,
                                                     const TalusParticle *states, size_t count,
                                                     unsigned parts, TalusError *error);

/* For the next step, on any bodies, whichever ranks have them. A drag is for particles only. */
TALUS_API TalusStatus talus_simulation_apply_loads(TalusSimulation *simulation, const TalusLoad *loads,
                                                   size_t count, TalusError *error);

/* Makes an automatic step end at `time`. Given steps keep their length. */
TALUS_API void talus_simulation_pause_at(TalusSimulation *simulation, double time);

/* Keeps the state in a directory of its own, for a scene's `from` and for talus_dump. */
TALUS_API TalusStatus talus_simulation_save(TalusSimulation *simulation, const char *directory,
                                            TalusError *error);

/* That of summary.json. */
TALUS_API uint64_t talus_simulation_state_hash(TalusSimulation *simulation);

/* For a program that does not call MPI itself: whether `condition` holds on any rank, which may give
   different ones. */
TALUS_API bool talus_simulation_any(TalusSimulation *simulation, bool condition);

/* Not collective. This rank's number, and how many there are. */
TALUS_API int talus_simulation_rank(const TalusSimulation *simulation, int *ranks);

#endif
