/* A contact law: the keys that it adds to materials and pairs, and what it makes of a pair's contacts. The
   solvers know only the kinds of row in `Laws` and `NewContact`, and no law by name. */
#pragma once

#include "contact/grain_pairs.h"
#include "contact/table.h"
#include "model/motion.h"
#include "model/step.h"

/* Combines key number `key` of one law, for two materials. */
typedef double Mixing(const double *a, const double *b, int key);
Mixing mix_least;
Mixing mix_least_given; /* for a key whose 0 stands for a default */
Mixing mix_mean;
Mixing mix_in_series; /* of two moduli, each for half of the way, where 0 stands for a rigid half */

typedef enum KeyRange { RANGE_ANY, RANGE_POSITIVE, RANGE_SHARE, RANGE_POISSON, RANGE_ACUTE } KeyRange;

/* Its value is at least 0. */
typedef struct LawKey {
    const char *name;
    Mixing *mix;
    const char *preset, *meaning; /* for the reference page; without a preset, it must be given */
    KeyRange range;
    double unless_given;
} LawKey;

/* One pair's contacts, as they are being readied for the solve. */
typedef struct PairPoints {
    const Step *step;
    const Machinery *machinery;
    const Cell *cell;
    const Laws *laws;
    const double *own; /* the numbers of the law in hand, in the order of its keys */
    CachedPair cached;
    NewContact *at;
    size_t count;
    Collider host, guest;
    double size, mobility; /* the smaller radius, and the sum of the inverse masses */

    /* For pair_remember. */
    ContactTable *table;
    size_t first;
    int32_t law;
} PairPoints;

/* The same after the solve. */
typedef struct SolvedPair {
    const Laws *laws;
    const double *own;
    const ContactTable *table;
    const Motion *motions; /* by body */
    size_t first, end;
    double size, span;
} SolvedPair;

/* All functions but the first may be null, and are called only where the law is in force. */
typedef struct ContactLaw {
    const LawKey *keys;
    int key_count;
    /* Sets the coefficients that all of a pair's rows share. Returns whether the law is in force. */
    bool (*declare)(const double *own, Laws *laws);
    /* For a law that pulls: the gap across which it can, between bodies whose smaller radius is `size`. */
    double (*reach)(const double *own, const Laws *laws, double size);
    void (*apply)(const PairPoints *pair);
    void (*age)(const SolvedPair *pair, PairHistory *history);
    /* Returns whether the pair is welded. That is then its only contact, and no `apply` is called. It is
       asked before the pair has contacts, and again after that in a step that makes bonds. */
    bool (*join)(const PairPoints *pair, Weld *weld, ContactPoint *point);
    const char *group, *meaning; /* the key of a map that holds its keys; null if they stand alone */
    /* The same as `apply`, for a batch of grains to which no other law applies. It is given no histories, and
       its answer is not used for a pair that has some. Returns false to decline them all. */
    bool (*apply_to_grains)(GrainPairs *grains, const Step *step);
} ContactLaw;

/* Keeps a history, which then migrates with the pair, is checkpointed, and comes back as cached_history. The
   feature is a negative number that no other law has. */
void pair_remember(const PairPoints *pair, int32_t feature, Vec3 numbers, Lifetime lifetime);

/* A patch is the points of a pair that face the same way. They share one pull and one stiffness, so that
   nothing depends on how many of them the envelope holds. */
bool share_patch(const NewContact *a, const NewContact *b);
void share_pull(const PairPoints *pair, double force, double range);

/* The one with the least gap. */
const NewContact *nearest_contact(const PairPoints *pair);

/* A contact's row of the table, or null in a step that needs none. */
Elasticity *pair_elasticity(const PairPoints *pair, const NewContact *contact);

/* Books the potential energy of a pull. */
void pair_stores(const PairPoints *pair, double energy);
