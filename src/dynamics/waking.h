/* Wakes sleepers. A step's problem takes them as fixed, which holds as long as their loads do not change. */
#pragma once

#include "contact/new_contact.h"
#include "dynamics/pushes.h"
#include "dynamics/stillness.h"

/* A contact of a sleeper with a body that is awake. */
typedef struct Border {
    size_t contact;
    int32_t sleeper, neighbour;
    Vec3 arm;             /* the sleeper's */
    Vec3 impulse, torque; /* on the host, as far as the sleeper's balance has them */
} Border;

typedef struct Sleeping {
    bool allowed;     /* in this step */
    double tolerance; /* as a share of a body's load */
    Tally census;     /* of the sleepers; the search that follows any waking completes it */
    int wakings;      /* in this step so far */
    ARRAY(Border) borders;
    Bearings bearings;
    Tiles slept; /* this rank's that may be idle in the next step */
} Sleeping;

/* On all ranks, without the fixed bodies. */
static inline int64_t sleeper_count(const Sleeping *sleeping) {
    return (int64_t)tally_sum(&sleeping->census);
}

/* All but note_borders are collective. This one precedes the free motion, and wakes what events, signals and
   pushes act on. It returns whether nothing drives or loads the system anew. */
bool wake_by_controls(Sleeping *sleeping, Domain *domain, const Pushes *pushes, bool events_fired,
                      const Step *step);

/* For the latest contacts of the table, before they are solved. */
void note_borders(Sleeping *sleeping, const Domain *domain, const ContactTable *table,
                  const NewContact *contacts, size_t count);

/* After a round's solve. If that has disturbed any sleeper, it wakes those around it, and returns true: the
   round is then void. Otherwise the sleepers take the round's impulses into their balance. */
bool wake_by_impulses(Sleeping *sleeping, Search *search, Machinery *machinery, const ContactTable *table,
                      const Step *step);

/* Once the contacts are in the cache: wakes what the impacts and the sinks have disturbed, for the next step,
   and puts still bodies to sleep. */
void settle_bodies(Sleeping *sleeping, Search *search, const ContactTable *table, const Step *step,
                   const Step *next);
