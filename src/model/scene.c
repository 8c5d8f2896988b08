#include "model/scene.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/body_columns.h"

#define GRAINS_ACROSS_TILE 10
#define TILES_ACROSS_GLOBAL_BODY 2

enum { SHAPES_LOOKED_BACK = 16 };

Scene scene_default(const char *path) {
    SolverSettings solver = solver_settings_default();
    solver.load_tolerance = DEFAULT_LOAD_TOLERANCE;
    return (Scene){.path = path,
                   .seed = 1,
                   .domain = {.shear_axes = {0, 2}},
                   .initial = {.gravity = {0, 0, -9.81}, .solver = solver},
                   .output = {.every = FROM_SCENE, .log_every = 1},
                   .checkpoint = {.every_wall_seconds = 900},
                   .tiles = {.size = FROM_SCENE, .max_imbalance = 1.1, .rebalance_every = 10}};
}

void scene_free(Scene *scene) {
    arena_free(&scene->inherited);
    arena_free(&scene->arena);
}

static BodyType type_of(const Shape *shape, int material, Eigen inertia, size_t entry) {
    BodyType type = {.shape = shape,
                     .material = material,
                     .round = shape->type == SHAPE_SPHERE,
                     .inertia = inertia,
                     .turn = mat3_of_quat(inertia.axes),
                     .mechanism = NO_MECHANISM,
                     .group = (int32_t)entry};
    for (int axis = 0; axis < 3; axis++)
        type.turn.column[axis] = vec3_scale(1 / sqrt(SPHERE_RESPONSE * vec3_component(inertia.values, axis)),
                                            type.turn.column[axis]);
    return type;
}

static void restrain(BodyType *type, const Scene *scene, bool fixed, unsigned locked) {
    unsigned out_of_plane = scene->flat ? scene->flat | (SLIDING_AXES ^ scene->flat) << 3 : 0;
    type->locked = fixed ? ALL_AXES : locked | out_of_plane;
    type->round = fixed || (type->round && !type->locked);
}

/* It may miss a likeness. */
static bool shapes_are_alike(const Shape *one, const Shape *other) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): equal bits are meant.
    return memcmp(one, other, sizeof *other) == 0;
}

/* Like bodies that are listed near each other get one shape, which then stays in the processor's cache. */
static const Shape *shared_shape(const Scene *scene, size_t entry) {
    const Shape *own = &scene->bodies.at[entry].shape;
    for (size_t back = 1; back <= entry && back <= SHAPES_LOOKED_BACK; back++) {
        const Shape *earlier = scene->initial.types[entry - back].shape;
        if (earlier->enclosing == own->enclosing && shapes_are_alike(earlier, own))
            return earlier;
    }
    return own;
}

static void derive_types(Scene *scene) {
    scene->initial.types =
        arena_zeroed(&scene->arena, scene->bodies.count + scene->particles.count, sizeof(BodyType));
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const BodyEntry *body = &scene->bodies.at[i];
        BodyType *type = &scene->initial.types[i];
        *type = type_of(shared_shape(scene, i), body->material, body->unit_inertia, i);
        type->round &= !body->inertia;
        restrain(type, scene, body->fixed, body->locked);
    }
    for (size_t i = scene->bodies.count; i < scene->bodies.count + scene->particles.count; i++) {
        const ParticleEntry *entry = scene_particle_entry(scene, (int32_t)i);
        scene->initial.types[i] = type_of(&entry->shape, entry->material, entry->unit_inertia, i);
        restrain(&scene->initial.types[i], scene, entry->fixed, 0);
    }
}

static double least_density(const Scene *scene) {
    double density = INFINITY;
    for (size_t i = 0; i < scene->particles.count; i++)
        density = lesser(density, scene->materials.at[scene->particles.at[i].material].density);
    for (size_t i = 0; i < scene->bodies.count && scene->particles.count == 0; i++)
        density = lesser(density, scene->materials.at[scene->bodies.at[i].material].density);
    return density;
}

void scene_complete(Scene *scene) {
    derive_types(scene);
    scene->least_density = least_density(scene);
    for (size_t i = 0; i < scene->bodies.count + scene->particles.count; i++)
        scene->initial.uses.pivots |= scene->initial.types[i].shape->type != SHAPE_SPHERE &&
                                      (scene->initial.types[i].locked & TURNING_AXES) != TURNING_AXES;
    if (scene->output.every == FROM_SCENE && !scene_has_auto_step(scene))
        scene->output.every = DEFAULT_STEPS_BETWEEN_FRAMES * scene->time.step;
}

void scene_gather_controls(Scene *scene) {
    Controls *controls = &scene->initial;
    controls->step = scene->time.step;
    controls->max_step = scene->time.max_step;
    controls->materials = scene->materials.at;
    controls->material_count = scene->materials.count;
    controls->bodies = arena_zeroed(&scene->arena, scene->bodies.count, sizeof(BodyControls));
    controls->pours = arena_zeroed(&scene->arena, scene->particles.count, sizeof(PourControls));
    controls->joints = arena_zeroed(&scene->arena, scene->joints.count, sizeof(JointControls));
    controls->sink_removed = arena_zeroed(&scene->arena, scene->sinks.count, sizeof(bool));
    for (size_t i = 0; i < scene->bodies.count; i++) {
        controls->bodies[i] = scene->bodies.at[i].initial;
        controls->has_moving_surfaces |= controls->bodies[i].surface.linear ||
                                         controls->bodies[i].surface.angular ||
                                         controls->bodies[i].surface.speed;
    }
    for (size_t i = 0; i < scene->particles.count; i++)
        controls->pours[i] = scene->particles.at[i].initial;
    for (size_t i = 0; i < scene->joints.count; i++)
        controls->joints[i] = scene->joints.at[i].initial;
    controls->loses_particles =
        scene->sinks.count > 0 ||
        (scene->domain.given && (scene->domain.periodic | scene->domain.walled) != SLIDING_AXES);
}

void scene_set_grain_radius(Scene *scene, double radius) {
    scene->grain_radius = radius;
    if (scene->tiles.size == FROM_SCENE)
        scene->tiles.size = GRAINS_ACROSS_TILE * 2 * radius;
    scene_choose_leads(scene);
    /* A servo plane without a mass weighs as much as a plate one grain thick and ten wide. */
    for (size_t i = 0; i < scene->bodies.count; i++)
        if (scene->bodies.at[i].initial.stress && scene->bodies.at[i].mass == 0)
            scene->bodies.at[i].mass =
                scene->materials.at[scene->bodies.at[i].material].density * 800 * radius * radius * radius;
    if (!scene_has_auto_step(scene))
        solver_settings_fit_step(&scene->initial.solver, radius, scene->time.step);
}

int64_t scene_steps(const Scene *scene, double time) {
    return llround(lesser(time / scene->time.step, 0x1p62));
}

int64_t scene_interval_steps(const Scene *scene, double interval) {
    int64_t steps = scene_steps(scene, interval);
    return steps == 0 && interval > 0 ? 1 : steps;
}

static const char *name_at(const void *entries, size_t size, size_t number) {
    return ((const Word *)((const char *)entries + number * size))->text;
}

/* The entries begin with their names. They have no order while the scene is being read. */
static int32_t find_name(const void *entries, size_t size, const int32_t *order, size_t count,
                         const char *name) {
    for (size_t i = 0; !order && i < count; i++)
        if (strcmp(name_at(entries, size, i), name) == 0)
            return (int32_t)i;
    for (size_t low = 0, high = order ? count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        int side = strcmp(name_at(entries, size, (size_t)order[middle]), name);
        if (side == 0)
            return order[middle];
        if (side < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

int32_t scene_body_called(const Scene *scene, const char *name) {
    return find_name(scene->bodies.at, sizeof(BodyEntry), scene->bodies_by_name, scene->bodies.count, name);
}

int32_t scene_joint_called(const Scene *scene, const char *name) {
    return find_name(scene->joints.at, sizeof(JointEntry), scene->joints_by_name, scene->joints.count, name);
}

Body scene_named_body(const Scene *scene, size_t entry) {
    const BodyEntry *named = &scene->bodies.at[entry];
    Body body = body_with_defaults((Body){.entry = (int32_t)entry,
                                          .id = (int64_t)entry,
                                          .position = pose_place(named->pose, named->shape.origin),
                                          .orientation = named->pose.orientation,
                                          .velocity = named->velocity,
                                          .radius = named->shape.enclosing,
                                          .mass = named->fixed ? 0 : named->mass});
    body.temperature =
        named->initial.temperature ? signal_at(named->initial.temperature, 0) : body.temperature;
    return body;
}

void scene_outfit_particle(const Scene *scene, Body *body) {
    const ParticleEntry *entry = scene_particle_entry(scene, body->entry);
    body->temperature = entry->temperature ? *entry->temperature : body->temperature;
    if (entry->fixed)
        body->velocity = (Twist){0};
    if (entry->fixed && entry->source != PARTICLES_PLACED)
        body->mass = 0;
}

bool scene_entry_is_global(const Scene *scene, size_t entry) {
    if (entry >= scene->bodies.count)
        return false;
    const BodyEntry *named = &scene->bodies.at[entry];
    double widest = TILES_ACROSS_GLOBAL_BODY * scene->tiles.size;
    /* Global bodies are not wrapped, and meet no images of each other, so a periodic cell has few of them. */
    for (int axis = 0, first = 1; axis < 3; axis++) {
        if (!(scene->domain.periodic & 1U << axis))
            continue;
        widest = lesser(first ? INFINITY : widest,
                        0.499 * vec3_component(vec3_sub(scene->domain.max, scene->domain.min), axis));
        first = 0;
    }
    return named->fixed || named->initial.stress || 2 * named->shape.enclosing > widest;
}

BodyLabel scene_label(const Scene *scene, const Body *body) {
    BodyLabel label;
    const char *name = scene_entry_name(scene, body->entry).text;
    if (scene_entry_is_named(scene, body->entry))
        snprintf(label.text, sizeof label.text, "body '%s'", name);
    else
        snprintf(label.text, sizeof label.text, "particle %" PRId64 " of '%s'", body->id, name);
    return label;
}

Cell scene_cell(const Scene *scene, CellState *state) {
    const DomainSettings *domain = &scene->domain;
    return (Cell){.periodic = domain->periodic,
                  .walled = domain->walled,
                  .is_round = domain->is_round,
                  .flow = domain->shear_axes[0],
                  .gradient = domain->shear_axes[1],
                  .centre = bounds_centre((Bounds){domain->min, domain->max}),
                  .state = state};
}

double scene_particle_mass(const Scene *scene, const ParticleEntry *entry, double radius) {
    return scene->materials.at[entry->material].density * particle_fill(entry) * sphere_volume(radius);
}

EntryRange scene_particles_called(const Scene *scene, const char *name) {
    EntryRange range = {0};
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        if (name && strcmp(entry->name.text, name) != 0 &&
            !(entry->library.text && strcmp(entry->library.text, name) == 0))
            continue;
        int32_t number = (int32_t)(scene->bodies.count + i);
        range = (EntryRange){range.end > 0 ? range.first : number, number + 1};
    }
    return range;
}
