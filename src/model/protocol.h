/* The parts of a scene that say what is done to a sample, and what is measured. */
#pragma once

#include "model/controls.h"

typedef struct DomainSettings {
    bool given;
    Vec3 min, max;
    unsigned periodic;
    Place place;
    unsigned walled;        /* the axes along which walls follow it */
    bool is_round;          /* whether one of those is a tube */
    const Vec3 *unstrained; /* the edges that strains count from, if not those between min and max */
    int shear_axes[2];      /* flow and gradient */
    const double *tilt;     /* at the start; null to take that of the particles' source */
    CellControls initial;
} DomainSettings;

typedef struct SinkEntry {
    Word name;
    Region region;
    const Region *reinsert;
    Word only; /* the one particle entry that it takes, if not all */
    EntryRange taken;
} SinkEntry;

/* What all types of measure have in common. */
typedef struct MeasureEntry {
    Word name;
    double every;                  /* 0 for the default */
    int type;                      /* its place in the registry */
    const void *settings;          /* of that type */
    const char *const *quantities; /* that a condition may watch; null for none */
    const char *log;               /* that has them */
    size_t rows;
    bool mean; /* whether a sample is the mean over the steps since the one before */
    bool needs_ages;
    size_t own_words, mean_words; /* of the ledger's `kept` */
} MeasureEntry;

/* What a condition may watch of the whole run. */
enum { RUN_KINETIC_ENERGY, RUN_PARTICLES, RUN_SPEED };

enum { NO_ENTRY = -1 };

typedef struct Condition {
    const struct Node *keys; /* as written; null if there is no condition */
    bool rest;
    Word measure, log, name, quantity;
    int64_t bin;
    double above, below, duration; /* not numbers if absent */
    int measure_index, quantity_index;
    int log_kind, row; /* for one of the logs that every run has; else the first is NO_ENTRY */
} Condition;

typedef struct EventEntry {
    Word name, after;
    Place place;
    double at; /* from time 0, or from the event that it comes after */
    Condition when;
    Words remove;
    const struct Node *set;
    Word checkpoint; /* the folder of a state to keep, or OWN_CHECKPOINT */
    bool stop, bond, repeat;
    int after_index;
} EventEntry;

#define OWN_CHECKPOINT "true"
