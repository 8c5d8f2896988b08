/* What a scene is. Every rank holds the same one; its size does not depend on the number of particles. It is
   constant during a run: a member called `initial` is the value at time 0 of something in the Controls. */
#pragma once

#include "model/clock.h"
#include "model/fluid.h"
#include "model/protocol.h"

typedef struct MaterialPair {
    Word name;
    int between[2];
    LawNumbers laws;
} MaterialPair;

typedef struct TimeSettings {
    double step;     /* 0 if it is automatic */
    double max_step; /* 0 for none */
    double end;
} TimeSettings;

enum { DEFAULT_STEPS_BETWEEN_FRAMES = 100 };

typedef struct OutputSettings {
    double every; /* its default stays FROM_SCENE if the steps are automatic */
    int64_t log_every;
    bool contacts, tiles;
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
    const struct Node *root; /* the document as written, for messages while a run is opened */
    InputFile from;          /* the run whose state it starts with */
    Arena inherited;         /* has the words that came from its scene */
    struct Node *journal;    /* what a program has set; null for nothing */
    TimeSettings time;
    bool step_varies; /* whether an event or a program sets the step */

    unsigned flat; /* in two dimensions, the bit of the axis that nothing moves along */
    int64_t seed;
    LIST(Material) materials;
    LIST(MaterialPair) pairs;
    BodyEntries bodies; /* the scene's own, and then those of the copies; likewise the joints */
    JointEntries joints;
    size_t own_bodies, own_joints;
    const int32_t *bodies_by_name, *joints_by_name; /* their numbers, as strcmp orders the names */
    LIST(Assembly) assemblies;
    LIST(CopyEntry) copies;
    LIST(ParticleEntry) particles;
    const struct GivenParticles *given; /* what a program supplies for some of those */
    DomainSettings domain;
    Fluid fluid;
    LIST(SinkEntry) sinks;
    LIST(MeasureEntry) measures;
    LIST(EventEntry) events;
    OutputSettings output;
    CheckpointSettings checkpoint;
    TileSettings tiles;
    double grain_radius; /* the scene's own length: the mean radius of the particles, or else of the bodies */
    double least_density;  /* likewise */
    bool solves_on_device; /* which not every method can */
    Controls initial;
    const char *resolved_text; /* YAML that gives the same run, once all its defaults are known */
    Arena arena;
} Scene;

Scene scene_default(const char *path);
void scene_free(Scene *scene);

/* These derive what follows from the keys, once all are read. Before the last two, names are resolved. */
void scene_place_copies(Scene *scene, const CopyEntry *entry, const Assembly *assembly);
void scene_complete(Scene *scene);
void scene_open_fills(Scene *scene);
void scene_find_mechanisms(Scene *scene);
void scene_gather_controls(Scene *scene);

/* Once the tiles have a size. */
void scene_choose_leads(Scene *scene);

/* Fills in the settings whose defaults are relative to the size of the grains. */
void scene_set_grain_radius(Scene *scene, double radius);

/* Whether steps differ in length, so that a Clock tells the time. */
static inline bool scene_has_auto_step(const Scene *scene) {
    return scene->time.step == 0 || scene->step_varies;
}

/* A time as the nearest whole number of given steps; an interval that is not 0 lasts at least one. */
int64_t scene_steps(const Scene *scene, double time);
int64_t scene_interval_steps(const Scene *scene, double interval);

/* How many particles an entry should have poured after so many steps, at `time`; and at the end, without
 * events. */
double scene_pour_due(const Scene *scene, const ParticleEntry *entry, double stop, int64_t step, double time);
double scene_pour_total(const Scene *scene, const ParticleEntry *entry);

/* The same in mass, for an entry with a `mass_rate`. */
double scene_mass_due(const ParticleEntry *entry, double stop, double time);
double scene_mean_mass(const Scene *scene, const ParticleEntry *entry);
bool scene_feeds_by_mass(const Scene *scene);

/* The entry of particles or the library with that name, and all of them for null. It is empty if there is
 * none. */
EntryRange scene_particles_called(const Scene *scene, const char *name);

/* The number of the named body, or of the joint, with that name; or -1. */
int32_t scene_body_called(const Scene *scene, const char *name);
int32_t scene_joint_called(const Scene *scene, const char *name);

/* The body of an entry of `bodies`, at time 0. */
Body scene_named_body(const Scene *scene, size_t entry);

/* Gives a new particle what its entry says of all its members, whatever their source. */
void scene_outfit_particle(const Scene *scene, Body *body);

/* Whether every rank keeps that body: a fixed one, or one so large that it spans many tiles. */
bool scene_entry_is_global(const Scene *scene, size_t entry);

static inline bool scene_entry_is_named(const Scene *scene, int32_t entry) {
    return (size_t)entry < scene->bodies.count;
}

/* A particle that forces move, and that is awake. */
static inline bool is_loose_grain(const Scene *scene, const Body *body) {
    return !scene_entry_is_named(scene, body->entry) && !body_is_held(body);
}

static inline ParticleEntry *scene_particle_entry(const Scene *scene, int32_t entry) {
    return &scene->particles.at[(size_t)entry - scene->bodies.count];
}

static inline const Shape *scene_shape(const Scene *scene, int32_t entry) {
    return scene->initial.types[entry].shape;
}

static inline int scene_material(const Scene *scene, int32_t entry) {
    return scene->initial.types[entry].material;
}

static inline Word scene_entry_name(const Scene *scene, int32_t entry) {
    return scene_entry_is_named(scene, entry) ? scene->bodies.at[entry].name
                                              : scene_particle_entry(scene, entry)->name;
}

/* The axes along which a body follows the cell. */
static inline unsigned body_cell_axes(const Scene *scene, const Controls *controls, const Body *body) {
    return scene_entry_is_named(scene, body->entry) ? controls->bodies[body->entry].cell_axes : 0;
}

/* What the cell's `rates` give the point at `arm`, if the body is one of its walls. */
static inline Vec3 guest_wall_velocity(const Scene *scene, const Controls *controls, const Cell *cell,
                                       const Body *body, Vec3 arm, const double rates[CELL_FREEDOMS]) {
    return cell_wall_velocity(cell, body_cell_axes(scene, controls, body), vec3_add(body->position, arm),
                              rates);
}

/* A box around a body that is no plane. A particle's does not depend on how it is turned. */
static inline Bounds scene_body_bounds(const Scene *scene, const Body *body) {
    Bounds ball = bounds_around(body->position, vec3_all(body->radius));
    if (!scene_entry_is_named(scene, body->entry) || scene_shape(scene, body->entry)->type == SHAPE_SPHERE)
        return ball;
    const Shape *shape = scene_shape(scene, body->entry);
    Bounds box = bounds_placed(
        (Bounds){vec3_sub(shape->bounds.low, shape->origin), vec3_sub(shape->bounds.high, shape->origin)},
        body_pose(body));
    return (Bounds){vec3_max(ball.low, box.low), vec3_min(ball.high, box.high)};
}

/* "body 'slab'" or "particle 17 of 'sand'", for messages. */
typedef struct BodyLabel {
    char text[200];
} BodyLabel;
BodyLabel scene_label(const Scene *scene, const Body *body);

Cell scene_cell(const Scene *scene, CellState *state);

/* Of a particle whose enclosing sphere has that radius. */
double scene_particle_mass(const Scene *scene, const ParticleEntry *entry, double radius);
