/* The entries of a scene's lists. Each begins with its name. */
#pragma once

#include "geometry/region.h"
#include "model/body.h"
#include "model/body_type.h"
#include "model/joint.h"
#include "model/sizes.h"

typedef LIST(Word) Words;

/* A file that the scene takes bodies from. */
typedef struct InputFile {
    Word path;        /* absolute */
    const char *hash; /* of the contents: as the scene demands, or else as found */
} InputFile;

/* Which bodies pass through each other. */
typedef struct Filter {
    Word group;
    Words ignore;
} Filter;

/* Three signals each, or null for zero. */
typedef struct Drive {
    const Signal *linear, *angular;
    Word on;             /* of a drive: the body that it rides on, if any */
    int32_t carrier;     /* and its entry */
    const Signal *speed; /* of a surface that runs as a belt does */
    const Vec3 *axis;    /* of that belt's rollers, in the body's frame */
} Drive;

/* What acts on a named body, and whether it is logged. */
typedef struct BodyControls {
    const Signal *force, *torque; /* three each, or null */
    Drive drive, surface;
    Quat signal_frame;         /* turns those four into the world frame */
    const Signal *stress;      /* of a servo wall */
    const Signal *temperature; /* that a fixed body keeps, and any other starts with; or null */
    unsigned cell_axes;        /* along which it follows the cell, as one of its walls */
    bool log;
} BodyControls;

/* Whether the body or its surface is given a velocity. */
static inline bool body_is_driven(const BodyControls *body) {
    return body->drive.linear || body->drive.angular || body->surface.linear || body->surface.angular ||
           body->surface.speed || body->cell_axes;
}

/* Whether a drive or a servo moves it, if only along some axes. */
static inline bool body_is_tool(const BodyControls *body) {
    return body->drive.linear || body->drive.angular || body->stress;
}

typedef struct BodyEntry {
    Word name;
    const char *scope; /* what the names of a copy's entries begin with; null for the scene's own */
    Shape shape;
    int material;
    Pose pose; /* of the shape's frame */
    Twist velocity;
    double mass;
    const Mat3 *inertia; /* as given, or null */
    Eigen unit_inertia;  /* as BodyType has it */
    bool fixed;          /* no force moves a fixed body, although a drive may */
    bool follow_domain;
    unsigned locked;
    BodyControls initial;
    double area; /* that a stress acts on; 0 if that follows from the shapes */
    Filter filter;
    InputFile from; /* another run's checkpoint, which supplies the pose and the velocity */
    double span;    /* of a body with joints */
} BodyEntry;

typedef enum ParticleSource {
    PARTICLES_PLACED,
    PARTICLES_FROM_FILE,
    PARTICLES_FROM_RUN,
    PARTICLES_GIVEN /* by a program */
} ParticleSource;

typedef struct PourControls {
    Vec3 velocity; /* of new particles; it is added to whatever a file gives */
    double stop;   /* 0 is never */
} PourControls;

typedef struct ParticleEntry {
    Word name;
    int material;
    ParticleSource source;
    bool given;
    InputFile file;
    Word from_entry;         /* the one entry to take from another run, if not all */
    const int64_t *timestep; /* the snapshot to take from a LAMMPS dump; null for the last */
    int64_t atom_type;       /* the one type to take from a LAMMPS file; 0 for all */
    Shape shape;             /* a sphere has radius 1 */
    Sizes scale;             /* of each placed particle, over that shape */
    Eigen unit_inertia;
    const Quat *orientation;   /* null for a random one */
    const double *temperature; /* null for what their source gives */
    int64_t count;             /* placed at time 0 */
    double packing, mass;      /* either gives that count; the second also ends a pour by mass */
    double share;              /* of those two and of `mass_rate`; 0 for all */
    const Signal *mass_rate;
    bool fixed;
    Word library;        /* the name that it shares with the entries beside it */
    double rate, start;  /* of a pour; for one by mass, the first is about the most that it reaches */
    int64_t most_poured; /* 0 for no limit */
    Region region;
    PourControls initial;
    Filter filter;
} ParticleEntry;

/* The share of its enclosing sphere that a particle fills. */
static inline double particle_fill(const ParticleEntry *entry) {
    return entry->shape.solid.volume / sphere_volume(entry->shape.enclosing);
}

/* Whether its count follows from a `packing` or a `mass`. */
static inline bool particle_is_fill(const ParticleEntry *entry) {
    return !entry->mass_rate && entry->packing + entry->mass > 0;
}

static inline double particle_share(const ParticleEntry *entry) {
    return entry->share > 0 ? entry->share : 1;
}

/* How many of them have the volume of their region, or in a plane its area. */
static inline double particle_capacity(const ParticleEntry *entry) {
    const Shape *shape = &entry->shape;
    double section = shape->type == SHAPE_SPHERE ? PI * shape->radius * shape->radius
                                                 : shape->solid.volume / bounds_size(shape->bounds).z;
    if (entry->region.flat)
        return region_area(&entry->region) / (section * sizes_moment(&entry->scale, 2));
    return region_volume(&entry->region) / (entry->shape.solid.volume * sizes_moment(&entry->scale, 3));
}

/* Entries that follow each other. */
typedef struct EntryRange {
    int32_t first, end;
} EntryRange;

static inline bool range_has(EntryRange range, int32_t entry) {
    return entry >= range.first && entry < range.end;
}

static inline size_t range_length(EntryRange range) {
    return (size_t)(range.end - range.first);
}

typedef LIST(BodyEntry) BodyEntries;
typedef LIST(JointEntry) JointEntries;

/* Bodies and joints that are defined once, and placed by `copies`. */
typedef struct Assembly {
    Word name;
    BodyEntries bodies;
    JointEntries joints;
} Assembly;

typedef struct CopyCount {
    int64_t along[3];
    bool is_grid;
} CopyCount;

typedef struct CopyEntry {
    Word name, of;
    Pose pose;
    CopyCount count;
    Vec3 spacing;
    Quat turn; /* from each copy to the next, about the first one's position */
} CopyEntry;
