/* What a scene is. Every rank holds the same one; its size does not depend on the number of particles. */
#pragma once

#include "geometry/region.h"
#include "geometry/shape.h"
#include "model/body.h"
#include "model/sizes.h"
#include "model/solver_settings.h"

/* The entries of the scene's lists all begin with their name. */
typedef struct Material {
    Word name;
    double density, friction;
} Material;

typedef struct MaterialPair {
    Word name;
    int between[2];
    double friction;
} MaterialPair;

/* A file that the scene takes bodies from. */
typedef struct InputFile {
    Word path;        /* absolute */
    const char *hash; /* of the contents: as the scene demands, or else as found */
} InputFile;

typedef struct BodyEntry {
    Word name;
    Shape shape;
    int material;
    Vec3 position;
    Quat orientation;
    Twist velocity;
    double mass;
    bool fixed, log;
    InputFile from; /* another run's checkpoint, which supplies the pose and the velocity */
} BodyEntry;

typedef struct ParticleShape {
    ShapeType type;
    Sizes radius;
} ParticleShape;

typedef enum ParticleSource { PARTICLES_PLACED, PARTICLES_FROM_FILE, PARTICLES_FROM_RUN } ParticleSource;

typedef struct ParticleEntry {
    Word name;
    int material;
    ParticleSource source;
    InputFile file;
    Word group; /* the one entry to take from another run, if not all */
    ParticleShape shape;
    int64_t count;
    Region region;
    Vec3 velocity; /* added to whatever a file gives */
} ParticleEntry;

#define LIST(Type)    \
    struct {          \
        Type *at;     \
        size_t count; \
    }

typedef struct TimeSettings {
    double step, end;
} TimeSettings;

typedef struct OutputSettings {
    double every;
    int64_t log_every;
} OutputSettings;

typedef struct CheckpointSettings {
    double every, every_wall_seconds;
} CheckpointSettings;

typedef struct TileSettings {
    double size, max_imbalance;
    int64_t rebalance_every;
} TileSettings;

typedef struct Scene {
    const char *path;        /* as the user gave it, for messages */
    const char *folder;      /* absolute, with its last slash */
    const struct Node *root; /* the document as written, for messages */
    Vec3 gravity;
    TimeSettings time;
    int64_t seed;
    LIST(Material) materials;
    LIST(MaterialPair) pairs;
    LIST(BodyEntry) bodies;
    LIST(ParticleEntry) particles;
    SolverSettings solver;
    OutputSettings output;
    CheckpointSettings checkpoint;
    TileSettings tiles;
    double grain_radius; /* the scene's own length: the mean radius of the particles, or else of the bodies */
    double *friction;    /* by pair of materials */
    Arena arena;
} Scene;

Scene scene_default(const char *path);
void scene_free(Scene *scene);

/* Derives what follows from the keys, once all are read. */
void scene_complete(Scene *scene);

/* Fills in the settings whose defaults are relative to the size of the grains. */
void scene_set_grain_radius(Scene *scene, double radius);

/* A time as the nearest whole number of steps; an interval that is not 0 lasts at least one. */
int64_t scene_steps(const Scene *scene, double time);
int64_t scene_interval_steps(const Scene *scene, double interval);

/* The law in force: without any friction, all laws are the same as none. */
FrictionLaw scene_law(const Scene *scene);

/* The body of an entry of `bodies`, at time 0. */
Body scene_named_body(const Scene *scene, size_t entry);

/* Whether every rank keeps that body: a fixed one, or one so large that it spans many tiles. */
bool scene_entry_is_global(const Scene *scene, size_t entry);

/* A particle's own radius is in its Body, not in its Shape. */
extern const Shape particle_sphere;

static inline bool scene_entry_is_named(const Scene *scene, int32_t entry) {
    return (size_t)entry < scene->bodies.count;
}

static inline ParticleEntry *scene_particle_entry(const Scene *scene, int32_t entry) {
    return &scene->particles.at[(size_t)entry - scene->bodies.count];
}

static inline const Shape *scene_shape(const Scene *scene, int32_t entry) {
    return scene_entry_is_named(scene, entry) ? &scene->bodies.at[entry].shape : &particle_sphere;
}

static inline int scene_material(const Scene *scene, int32_t entry) {
    return scene_entry_is_named(scene, entry) ? scene->bodies.at[entry].material
                                              : scene_particle_entry(scene, entry)->material;
}

static inline Word scene_entry_name(const Scene *scene, int32_t entry) {
    return scene_entry_is_named(scene, entry) ? scene->bodies.at[entry].name
                                              : scene_particle_entry(scene, entry)->name;
}

static inline double scene_friction(const Scene *scene, int32_t entry, int32_t other) {
    return scene->friction[(size_t)scene_material(scene, entry) * scene->materials.count +
                           (size_t)scene_material(scene, other)];
}

/* "body 'slab'" or "particle 17 of 'sand'", for messages. */
typedef struct BodyLabel {
    char text[200];
} BodyLabel;
BodyLabel scene_label(const Scene *scene, const Body *body);
