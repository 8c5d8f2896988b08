/* A ContactSystem's problems on a device. The solvers see the same interface, and get the same bits. Only the
   ranks that lead a crew run them, on the parts of all its members. Unless it says otherwise, each function
   is collective. */
#pragma once

#include "device/device.h"
#include "tiled/contact_system.h"

typedef struct Backend Backend;

/* Null if there is no such device. */
Backend *backend_open(ContactSystem *system, Communicator *comm, bool only_gpus, Error *error);

/* These two take null, and the second is not collective. */
void backend_close(Backend *backend);
const Device *backend_device(const Backend *backend);

/* Sends an assembly, with room for so many vectors of a solver's. */
bool backend_load(Backend *backend, size_t work_vectors, Error *error);

/* Sends what belongs to one of that assembly's problems. Returns whether this rank is to solve `posed`, which
   takes no workspace. */
bool backend_pose(Backend *backend, const Problem *problem, const double *impulse, StandIn *posed);

/* Gives every rank the bytes of one that has solved. */
void backend_share(Backend *backend, void *data, size_t bytes);

/* Brings back all that the same solve would have left on the host. Returns `velocity` there, where it lasts
   until the next load or pose. */
Vector *backend_take_answer(Backend *backend, const Problem *problem, const Vector *velocity,
                            double *impulse);
