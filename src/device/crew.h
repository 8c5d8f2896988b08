/* The ranks of a node that share a device. The first of them, the leader, drives it for all: a driver gives a
   device to one process at a time, and changing hands takes far longer than a sweep. */
#pragma once

#include "device/commons.h"

typedef struct Crew {
    Communicator members;
    Communicator leaders; /* of all crews; only a leader has it */
    int number, count;    /* of this crew, which is its leader's rank there, and of all */
    Commons commons;
} Crew;

/* Collective. The ranks of `node` that name the same device form a crew. */
void crew_form(Crew *crew, const Communicator *all, MPI_Comm node, uint64_t device);
void crew_disband(Crew *crew);

static inline bool crew_is_led_here(const Crew *crew) {
    return crew->members.rank == 0;
}
