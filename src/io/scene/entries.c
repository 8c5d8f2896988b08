/* The keys of `bodies` and `particles`. */
#include "io/scene/fields.h"

/* Equal spheres jam at random near 0.64, and reaching that takes for ever. */
#define DENSEST_PLACEMENT 0.6

static bool check_new_name(const SceneIo *io, Word name) {
    for (size_t entry = 0; entry < io->scene->bodies.count + io->scene->particles.count; entry++)
        if (strcmp(scene_entry_name(io->scene, (int32_t)entry).text, name.text) == 0)
            return refuse(io->error, name.place, "the name '%s' is taken; give each entry its own",
                          name.text);
    return true;
}

/* Refuses any of `keys`, because they contradict the rest of the entry. */
static bool check_absent(const SceneIo *io, const Node *node, const char *const *keys, const char *reason) {
    for (; *keys; keys++) {
        const Node *child = node_child(node, *keys);
        if (child)
            return refuse(io->error, child->key_place, "'%s' has no meaning %s; remove it", *keys, reason);
    }
    return true;
}

static Node *without(Node *map, const char *const *keys) {
    Node *child = map->first;
    *map = (Node){.kind = NODE_MAP};
    for (Node *next = NULL; child; child = next) {
        next = child->next;
        child->next = NULL;
        if (text_find(keys, child->key) < 0)
            node_append(map, child->key, child);
    }
    return map;
}

static const Field body_fields[] = {
    FIELD(BodyEntry, name, name_type, REQUIRED),
    FIELD(BodyEntry, shape, shape_type, REQUIRED),
    FIELD(BodyEntry, material, material_type, REQUIRED),
    FIELD(BodyEntry, position, vector_type, OPTIONAL),
    FIELD(BodyEntry, orientation, orientation_type, OPTIONAL),
    {"velocity", &vector_type, offsetof(BodyEntry, velocity.linear), OPTIONAL},
    {"angular_velocity", &vector_type, offsetof(BodyEntry, velocity.angular), OPTIONAL},
    {"from", &path_type, offsetof(BodyEntry, from.path), OPTIONAL},
    {"hash", &hash_type, offsetof(BodyEntry, from.hash), OPTIONAL},
    FIELD(BodyEntry, mass, positive_type, OPTIONAL),
    FIELD(BodyEntry, fixed, flag_type, OPTIONAL),
    FIELD(BodyEntry, log, flag_type, OPTIONAL),
    NOT_BUILT("inertia"),
    NOT_BUILT("force"),
    NOT_BUILT("torque"),
    NOT_BUILT("drive"),
    NOT_BUILT("free"),
    NOT_BUILT("stress"),
    NOT_BUILT("group"),
    NOT_BUILT("ignore"),
    END_OF_FIELDS};

static const char *const state_keys[] = {"position", "orientation", "velocity", "angular_velocity", NULL};

static bool complete_body(const SceneIo *io, const Node *node, BodyEntry *body) {
    bool wall = body->shape.type == SHAPE_PLANE || body->shape.type == SHAPE_TUBE;
    body->fixed |= body->shape.type == SHAPE_PLANE && !node_child(node, "fixed");
    if (wall && !body->fixed)
        return refuse(io->error, node->place,
                      "a %s that moves is not built yet; give '%s' the key 'fixed: true'",
                      shape_names[body->shape.type], body->name.text);
    if (body->fixed)
        return vec3_length(body->velocity.linear) + vec3_length(body->velocity.angular) == 0 ||
               check_absent(io, node, state_keys + 2, "for a fixed body");
    if (body->mass == 0)
        body->mass = io->scene->materials.at[body->material].density * shape_volume(&body->shape);
    return mass_is_usable(body->mass) ||
           refuse(io->error, node->place,
                  "the mass of '%s' is %g; choose units in which it is " USABLE_MASSES, body->name.text,
                  body->mass);
}

static bool read_bodies(const SceneIo *io, const Node *node, void *value) {
    (void)value;
    if (node->kind != NODE_LIST)
        return refuse_value(io, node, "a list of entries, each with a name, a shape and a material");
    Scene *scene = io->scene;
    scene->bodies.at = arena_zeroed(io->arena, node->count, sizeof(BodyEntry));
    for (const Node *item = node->first; item; item = item->next, scene->bodies.count++) {
        BodyEntry *body = &scene->bodies.at[scene->bodies.count];
        *body = (BodyEntry){.orientation = QUAT_IDENTITY, .log = true};
        if (!fields_read(io, item, body_fields, body) || !check_new_name(io, body->name) ||
            !complete_body(io, item, body))
            return false;
        if (body->from.path.text
                ? !check_absent(io, item, state_keys, "beside 'from'")
                : !check_absent(io, item, (const char *const[]){"hash", NULL}, "without 'from'"))
            return false;
    }
    return true;
}

static Node *show_bodies(const SceneIo *io, const void *value) {
    (void)value;
    Node *list = node_new(io->arena, NODE_LIST);
    for (size_t i = 0; i < io->scene->bodies.count; i++) {
        const BodyEntry *body = &io->scene->bodies.at[i];
        Node *map = without(fields_show(io, body_fields, body), body->from.path.text ? state_keys : NULL);
        node_append(list, NULL, body->fixed ? without(map, (const char *const[]){"mass", NULL}) : map);
    }
    return list;
}

const ValueType bodies_type = {read_bodies, show_bodies};

static const Field particle_fields[] = {FIELD(ParticleEntry, name, name_type, REQUIRED),
                                        FIELD(ParticleEntry, material, material_type, REQUIRED),
                                        {"file", &path_type, offsetof(ParticleEntry, file.path), OPTIONAL},
                                        {"from", &path_type, offsetof(ParticleEntry, file.path), OPTIONAL},
                                        {"from_entry", &name_type, offsetof(ParticleEntry, group), OPTIONAL},
                                        {"hash", &hash_type, offsetof(ParticleEntry, file.hash), OPTIONAL},
                                        FIELD(ParticleEntry, shape, particle_shape_type, OPTIONAL),
                                        FIELD(ParticleEntry, count, whole_type, OPTIONAL),
                                        FIELD(ParticleEntry, region, region_type, OPTIONAL),
                                        FIELD(ParticleEntry, velocity, vector_type, OPTIONAL),
                                        NOT_BUILT("rate"),
                                        NOT_BUILT("start"),
                                        NOT_BUILT("stop"),
                                        NOT_BUILT("group"),
                                        NOT_BUILT("ignore"),
                                        END_OF_FIELDS};

static const char *const foreign_keys[][6] = {
    [PARTICLES_PLACED] = {"file", "from", "from_entry", "hash"},
    [PARTICLES_FROM_FILE] = {"from", "from_entry", "shape", "count", "region"},
    [PARTICLES_FROM_RUN] = {"file", "shape", "count", "region"}};

static bool check_room(const SceneIo *io, const Node *node, const ParticleEntry *entry) {
    const Node *region = node_child(node, "region"), *count = node_child(node, "count");
    if (!region || !count || !node_child(node, "shape"))
        return refuse(io->error, node->place,
                      "'%s' needs a 'file', a 'from', or all of 'shape', 'count' and 'region'",
                      entry->name.text);
    const Sizes *sizes = &entry->shape.radius;
    double density = io->scene->materials.at[entry->material].density;
    if (!mass_is_usable(density * sphere_volume(sizes->min)) ||
        !mass_is_usable(density * sphere_volume(sizes->max)))
        return refuse(io->error, node->place,
                      "choose units in which these particles' masses are " USABLE_MASSES);
    if (sizes->max > region_inner_radius(&entry->region))
        return refuse(io->error, region->place, "the region is too small for a sphere of radius %g; widen it",
                      sizes->max);
    double each = sphere_volume(1) * sizes_moment(sizes, 3) / region_volume(&entry->region);
    if (entry->count > 1 && each * (double)entry->count > DENSEST_PLACEMENT)
        return refuse(io->error, count->place,
                      "the region is too small: %s spheres would fill %.3g%% of it; enlarge it, or place "
                      "about %.0f at most",
                      count->text, 100 * each * (double)entry->count, greater(1, 0.5 / each));
    return true;
}

static bool read_particle_entry(const SceneIo *io, const Node *node, ParticleEntry *entry) {
    static const char *const reasons[] = {"for particles that are placed", "beside 'file'", "beside 'from'"};
    if (!fields_read(io, node, particle_fields, entry) || !check_new_name(io, entry->name))
        return false;
    entry->source = node_child(node, "file")   ? PARTICLES_FROM_FILE
                    : node_child(node, "from") ? PARTICLES_FROM_RUN
                                               : PARTICLES_PLACED;
    return check_absent(io, node, foreign_keys[entry->source], reasons[entry->source]) &&
           (entry->source != PARTICLES_PLACED || check_room(io, node, entry));
}

static bool read_particles(const SceneIo *io, const Node *node, void *value) {
    (void)value;
    if (node->kind != NODE_LIST)
        return refuse_value(io, node, "a list of entries, each with a name and a material");
    Scene *scene = io->scene;
    scene->particles.at = arena_zeroed(io->arena, node->count, sizeof(ParticleEntry));
    for (const Node *item = node->first; item; item = item->next, scene->particles.count++)
        if (!read_particle_entry(io, item, &scene->particles.at[scene->particles.count]))
            return false;
    return true;
}

static Node *show_particles(const SceneIo *io, const void *value) {
    (void)value;
    Node *list = node_new(io->arena, NODE_LIST);
    for (size_t i = 0; i < io->scene->particles.count; i++) {
        const ParticleEntry *entry = &io->scene->particles.at[i];
        node_append(list, NULL,
                    without(fields_show(io, particle_fields, entry), foreign_keys[entry->source]));
    }
    return list;
}

const ValueType particles_type = {read_particles, show_particles};
