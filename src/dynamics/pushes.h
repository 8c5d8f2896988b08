/* The forces that a program or a fluid applies during one step. They are part of the free motion, as gravity
 * is. */
#pragma once

#include "mechanics/machinery.h"
#include "parallel/halo.h"

/* A force, and its torque about the body's position. */
typedef struct Wrench {
    Vec3 force, torque;
} Wrench;

/* A drag is taken at the end of the step, so it may be as stiff as it likes. That is the same as making the
   body heavier for the solve, by the drag's coefficient times the step. Its spin then decays at the same
   rate. */
typedef struct Drag {
    double coefficient; /* the force over the speed, against a fluid at rest */
    double mass;        /* the body's own, meanwhile */
} Drag;

/* The arrays run parallel to the bodies. */
typedef struct Pushes {
    bool expected, has_drag; /* in the next step, by all ranks alike */
    bool is_by_fluid_alone;  /* and not by a program, so that they set no bound on the step */
    ARRAY(Wrench) wrenches;
    ARRAY(Twist) kicks; /* what they add to the velocities */
    ARRAY(Drag) drags;  /* empty without `has_drag` */
    double hardest;     /* this rank's greatest acceleration by them in the last step, in the body's radii */
} Pushes;

/* Between steps, every rank calls the first before any calls the second. Neither communicates. */
void pushes_expect(Pushes *pushes, size_t bodies);
void pushes_add(Pushes *pushes, size_t body, Wrench wrench);

/* Likewise. The drag is towards the velocity `flow`. */
void pushes_expect_drag(Pushes *pushes, size_t bodies);
void pushes_add_drag(Pushes *pushes, size_t body, double coefficient, Vec3 flow);

/* The first follows move_freely. The second follows a search, and is collective: it gives the ghosts all that
   acts on them besides their contacts. */
void apply_pushes(Pushes *pushes, Domain *domain, Motions *motions, Machinery *machinery);
void share_pushes(Pushes *pushes, Machinery *machinery, Halo *halo, const Domain *domain);

/* Collective. After the solves: gives the bodies their own masses back, and makes the drags that they have
   met part of their free motion. The second follows their movement. */
void settle_drags(Pushes *pushes, Domain *domain, const Motions *motions, Machinery *machinery, Halo *halo);
void end_drags(Pushes *pushes, Domain *domain, double span);

void pushes_free(Pushes *pushes);
