/* The contacts of a state in full. A state remembers only their impulses, so the geometry is found anew, for
   the poses that the last step ended with. */
#pragma once

#include "measure/snapshot.h"

/* All are doubles, in the order of the headings. Force, torque and normal act on a. */
typedef struct SurveyedContact {
    double a, b, feature;
    Vec3 force, centre_a, centre_b, point, normal;
    Vec3 branch; /* from b's centre, or its image's, to a's */
    double gap, sliding;
    Vec3 torque; /* of rolling and spinning friction; a pair's first point has it all */
    double bonded;
} SurveyedContact;

/* The stress is that of the contacts, over the particle's own volume. */
typedef struct ParticleStress {
    double id, coordination, stress[6];
} ParticleStress;

typedef void RowSink(void *context, const double *row);

typedef struct Survey {
    const char *name, *const *headings;
    void (*list)(const Snapshot *snapshot, RowSink *sink, void *context);
} Survey;

/* Each contact that bears load; each particle's stress; and each bond that holds. */
extern const Survey contact_survey, stress_survey, bond_survey;
