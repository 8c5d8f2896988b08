/* The joints' part in a step. A mechanism is worked on by the rank that owns its tile. */
#pragma once

#include "mechanics/joint_table.h"
#include "model/step.h"
#include "parallel/domain.h"

/* Once the bodies have their free velocities. */
void write_joint_rows(JointTable *joints, Machinery *machinery, const Domain *domain, const Step *step);

/* Before the bodies advance, and after. The second is collective, and also takes a mechanism's bodies to the
   tile of its lead. */
void record_joints(Machinery *machinery, const JointTable *joints, const Motion *motions);
void close_joints(Machinery *machinery, Domain *domain, const JointTable *joints);

typedef ARRAY(int64_t) Conflicts;

/* The numbers of this rank's joints that have been found to contradict others for the first time. If any rank
   has some, all call the second. */
Conflicts take_new_conflicts(Machinery *machinery, const JointTable *joints);
void warn_of_conflicts(const Conflicts *own, Communicator *comm, const Step *step);
