/* Finds the rigid bodies in a global problem: six rows each, of which the first three are those of a point
   mass, and contacts that each push one or two of them along three orthogonal axes. */
#pragma once

#include "base/mat3.h"
#include "formats/fclib/stored_problem.h"

enum { NO_BODY = -1, BODY_FREEDOMS = 6 };

typedef struct RigidBody {
    double inverse_mass;
    Mat3 root; /* times its transpose, it is the inverse inertia at unit mass */
} RigidBody;

typedef struct RigidContact {
    int32_t body[2];   /* the first is pushed along the axes, and the second against them */
    Vec3 axis[3];      /* of its three rows */
    Vec3 torque[2][3]; /* of a unit impulse, by side and row, times the transpose of the body's root */
} RigidContact;

bool is_of_rigid_bodies(const StoredProblem *problem);

/* These give null, or false, if the problem is not of that form. The caller frees the bodies. */
RigidBody *rigid_bodies_find(const StoredProblem *problem);
bool rigid_contact_find(const StoredProblem *problem, const RigidBody *bodies, int32_t index,
                        RigidContact *contact);
