/* This rank's contacts in one step, in order of tile, pair and feature. The narrow phase lists them, each
   solve fills in their impulses, and all else only reads them. */
#pragma once

#include "base/splice.h"
#include "collision/collider.h"
#include "contact/closing.h"
#include "contact/spring_history.h"
#include "contact/weld.h"

/* The bodies are indices in the domain. */
typedef struct Contact {
    int32_t host, guest, feature;
    bool presses;    /* whether its surfaces press on each other */
    bool bears;      /* whether that, or a pull, gives it any force */
    uint8_t leeway;  /* see leeway.h */
    bool slides : 1; /* whether its friction is used up; known only where there is a geometry */
    bool yields : 1; /* whether it is compliant */
    bool welded : 1;
    bool is_old : 1; /* whether the last step has left a record of its pair; known only under restitution */
    bool is_uneven : 1; /* whether one body may outweigh the other */
    double gap;         /* at the start of the step; of a compliant contact, the overlap that is no squeeze */
    double size;        /* the smaller radius, which its tolerances are relative to */
} Contact;

typedef struct ContactGeometry {
    Vec3 normal; /* from the guest to the host */
    Vec3 arm[2]; /* from each one's centre to its own surface */
} ContactGeometry;

/* How a contact ends the step, by the latest solve. */
typedef struct ContactOutcome {
    double rate, end_gap; /* along the normal */
    double slip;          /* under a pull; 0 unless it slides, so that the solver's errors do not add up */
    double pull;          /* as an impulse */
} ContactOutcome;

/* The laws of one contact, as forces and lengths. */
typedef struct Elasticity {
    double give, shear_give; /* of its linear spring, and across the normal */
    double stiffness;        /* of Hertz's: the force over the overlap to the power 1.5 */
    double pull, pull_off;   /* all its pulls, and that of an elastic contact's adhesion */
    double potential;        /* the energy in its pair's other pulls */
    double pressure_before;  /* as the step began */
    bool is_followed;        /* whether the step is short beside its vibration */
} Elasticity;

static inline bool body_is_watched(const BodyControls *controls) {
    return controls->log || body_is_driven(controls);
}

/* Where a contact acts on such a named body. */
typedef struct NamedTouch {
    size_t contact;
    int32_t entry, body;
    double sign; /* 1 on the host, and -1 on the guest */
    Vec3 arm, normal;
} NamedTouch;

/* Whether a pair's history outlasts the step: not at all, while the pair bears a load, or even without. */
typedef enum Lifetime { HISTORY_ENDED, HISTORY_WITH_LOAD, HISTORY_ALONE } Lifetime;

/* Those that other parts of the program know. Checkpoints store a feature, so it can never change. */
enum { CEMENT_FEATURE = -20, TORQUE_FEATURE = -2, BOND_FEATURE = -1 };

/* Whether a history is the one that stands for its pair's bond. */
static inline bool feature_is_bond(int32_t feature) {
    return feature == BOND_FEATURE || feature == CEMENT_FEATURE;
}

/* What a law remembers of a pair. Its numbers change sign when the host and the guest trade places. */
typedef struct PairHistory {
    size_t contact; /* the first of its pair */
    int32_t feature, law;
    Lifetime lifetime;
    Vec3 numbers;
} PairHistory;

typedef struct ContactTable {
    ARRAY(Contact) contacts;
    ARRAY(size_t) tile_start;          /* for the domain's tiles, and one more */
    int64_t total;                     /* on all ranks */
    bool has_geometry, has_elasticity; /* set for the steps that need them; the second needs the first */

    /* Columns by contact. All but the first are empty unless a measure or a law needs them. */
    ARRAY(Vec3) impulses; /* on the host, in the world frame */
    ARRAY(Vec3) torques;  /* likewise, of rolling and spinning friction */
    ARRAY(ContactGeometry) geometry;
    ARRAY(Closing) closings;
    ARRAY(SpringHistory) springs;
    ARRAY(ContactOutcome) outcomes;
    ARRAY(Elasticity) elasticity;

    ARRAY(NamedTouch) named_touches; /* in order of contact */
    ARRAY(Weld) welds;               /* likewise */
    ARRAY(PairHistory) histories;    /* in order of contact and feature */
} ContactTable;

/* Without a branch on the hosts, which are the same about as often as not. */
static inline bool contacts_share_pair(const Contact *a, const Contact *b) {
    return ((a->host ^ b->host) | (a->guest ^ b->guest)) == 0;
}

static inline size_t contact_pair_first(const ContactTable *table, size_t contact) {
    while (contact > 0 && contacts_share_pair(&table->contacts.at[contact - 1], &table->contacts.at[contact]))
        contact--;
    return contact;
}

/* Where the contacts of the pair that begins at `first` end. */
static inline size_t contact_pair_end(const ContactTable *table, size_t first) {
    size_t end = first + 1;
    while (end < table->contacts.count &&
           contacts_share_pair(&table->contacts.at[end], &table->contacts.at[first]))
        end++;
    return end;
}

static inline Vec3 contact_torque(const ContactTable *table, size_t contact) {
    return table->torques.count > 0 ? table->torques.at[contact] : vec3_all(0);
}

/* The row of a contact that is being listed. */
static inline Elasticity *contact_table_elasticity(ContactTable *table, size_t contact) {
    if (table->elasticity.count <= contact)
        array_extend_zeroed(&table->elasticity, contact + 1);
    return &table->elasticity.at[contact];
}

/* Puts tiles that have been listed a second time in the place of their first lists. It takes no welds. */
void contact_table_splice(ContactTable *table, Splicing plan);

void contact_table_free(ContactTable *table);
