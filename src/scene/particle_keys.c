/* The keys of an entry of `particles`. */
#include "scene/fields.h"

/* Equal spheres jam at random near 0.64, and reaching that takes for ever. */
#define DENSEST_PLACEMENT 0.6
#define DENSEST_IN_PLANE 0.8

/* In the diameters of its largest particles. */
#define DEPTH_OF_FACE 2

static const Field sphere_fields[] = {
    TYPE_FIELD,
    {"radius", &sizes_type, offsetof(ParticleEntry, scale), REQUIRED, "One radius, or a distribution."},
    END_OF_FIELDS};

static void note_container(void *found, const Shape *shape, Pose pose) {
    (void)pose;
    *(bool *)found |= shape->role == ROLE_CONTAINER;
}

/* Both work on the whole entry. A sphere's radius is a distribution, and serves as the scale. */
static bool read_particle_shape(const SceneIo *io, const Node *node, void *value) {
    ParticleEntry *entry = value;
    int type = 0;
    if (!read_type(io, node, shape_words, &type))
        return false;
    if (type == SHAPE_SPHERE)
        return fields_read(io, node, sphere_fields, entry);
    entry->shape = (Shape){0};
    if (!shape_type.read(io, node, &entry->shape))
        return false;
    bool has_container = false;
    shape_visit_parts(&entry->shape, POSE_IDENTITY, note_container, &has_container);
    if (has_container)
        return refuse(io->error, node->place,
                      "a particle cannot hold others; remove 'solid: false', or make it one of the bodies");
    return (entry->shape.solid.volume > 0 ||
            refuse(io->error, node->place, "this %s %s, so it has no volume; a particle must be a solid",
                   shape_names[type], type >= SHAPE_MESH ? "is open" : "is a wall"));
}

static Node *show_particle_shape(const SceneIo *io, const void *value) {
    const ParticleEntry *entry = value;
    if (entry->shape.type != SHAPE_SPHERE)
        return shape_type.show(io, &entry->shape);
    return entry->source == PARTICLES_PLACED ? show_typed(io, "sphere", sphere_fields, entry) : NULL;
}

POINTER_TYPE(static, given_orientation_type, Quat, orientation_type);

static bool read_common_orientation(const SceneIo *io, const Node *node, void *value) {
    if (node->kind != NODE_SCALAR)
        return given_orientation_type.read(io, node, value);
    return strcmp(node->text, "random") == 0 ||
           refuse_value(io, node, "random, [w, x, y, z] or {axis, degrees}");
}

static const ValueType particle_shape_type = {read_particle_shape,
                                              show_particle_shape,
                                              {EITHER(ONLY_FORM(FORM_TYPED_MAP, "particle sphere",
                                                                .words = KEYS("sphere"),
                                                                .tables = sphere_fields),
                                                      &shape_type)}},
                       common_orientation_type = {
                           read_common_orientation,
                           show_given_orientation_type,
                           {EITHER(ONLY_FORM(WORD_OF(KEYS("random"))), &orientation_type)}};

POINTER_TYPE(static, timestep_type, int64_t, whole_type);

static const Field particle_fields[] = {
    FIELD(ParticleEntry, name, name_type, REQUIRED, ENTRY_NAME),
    FIELD(ParticleEntry, material, material_type, REQUIRED, "One of `materials`."),
    {"file", &path_type, offsetof(ParticleEntry, file.path), OPTIONAL,
     "A particle file, or a LAMMPS dump or data file, to read them from."},
    FIELD(ParticleEntry, timestep, timestep_type, "the last", "The snapshot to take from a LAMMPS dump."),
    FIELD(ParticleEntry, atom_type, optional_counting_type, "all",
          "The one type of atom to take from a LAMMPS file."),
    {"from", &path_type, offsetof(ParticleEntry, file.path), OPTIONAL,
     "Another run's directory, to take its last particles."},
    FIELD(ParticleEntry, from_entry, name_type, "all", "The one entry of that run to take."),
    FIELD(ParticleEntry, given, optional_flag_type, PRESET(false),
          "Whether a program supplies them, through the library or from Python."),
    {"hash", &hash_type, offsetof(ParticleEntry, file.hash), OPTIONAL, INPUT_HASH},
    {"shape", &particle_shape_type, 0, "spheres, if they are read", "Any solid shape."},
    {"shapes", &shorthand_type, 0, OPTIONAL,
     "A library: a list of shapes, each of which may have a `share`."},
    FIELD(ParticleEntry, library, name_type, OPTIONAL,
          "Talus writes it on the entries that `shapes` stood for."),
    FIELD(ParticleEntry, scale, sizes_type, PRESET(1),
          "Enlarges a shape that is no sphere, by one factor or by a distribution."),
    FIELD(ParticleEntry, orientation, common_orientation_type, PRESET("random"),
          "How placed particles are turned."),
    FIELD(ParticleEntry, count, whole_type, OPTIONAL, "How many are placed, or the most that are poured."),
    FIELD(ParticleEntry, packing, optional_positive_type, OPTIONAL,
          "Instead of `count`: their share of the volume that walls and bodies leave in the region."),
    FIELD(ParticleEntry, mass, optional_positive_type, OPTIONAL,
          "Instead of `count`: their total, or the most that `mass_rate` pours."),
    FIELD(ParticleEntry, share, optional_positive_type, "all of it",
          "The entry's part of `packing`, `mass` and `mass_rate`, in a mixture."),
    FIELD(ParticleEntry, fixed, optional_flag_type, PRESET(false),
          "Whether they never move, as the grains of a rough wall."),
    FIELD(ParticleEntry, region, region_or_face_type, OPTIONAL,
          "Where they are placed or poured: wholly inside, and without overlap."),
    CONTROL(ParticleEntry, velocity, vector_type, PRESET([ 0, 0, 0 ]),
            "Added to whatever their source gives."),
    FIELD(ParticleEntry, temperature, number_pointer_type, "0, or that of their run", "At their start."),
    FILTER_FIELDS(ParticleEntry),
    FIELD(ParticleEntry, rate, optional_positive_type, OPTIONAL, "Pours so many in a unit of time."),
    FIELD(ParticleEntry, mass_rate, signal_type, OPTIONAL,
          "Instead of `rate`: pours this mass in a unit of time."),
    FIELD(ParticleEntry, start, optional_amount_type, PRESET(0), "The time at which a pour starts."),
    CONTROL(ParticleEntry, stop, optional_positive_type, "never", "The time at which it stops."),
    END_OF_FIELDS};

#define PLACING_KEYS \
    "count", "packing", "mass", "share", "region", "scale", "orientation", "rate", "mass_rate"

static const char *const foreign_keys[][17] = {
    [PARTICLES_PLACED] = {"file", "from", "from_entry", "hash", "timestep", "atom_type"},
    [PARTICLES_FROM_FILE] = {"from", "from_entry", PLACING_KEYS},
    [PARTICLES_FROM_RUN] = {"file", PLACING_KEYS, "timestep", "atom_type"},
    [PARTICLES_GIVEN] = {"file", "from", "from_entry", "hash", PLACING_KEYS, "timestep", "atom_type"}};

/* No more can leave the region than fall through it, densely packed. */
static bool check_pour(const SceneIo *io, const Node *node, const ParticleEntry *entry) {
    const Scene *scene = io->scene;
    Vec3 size = bounds_size(region_bounds(&entry->region));
    double depth = vec3_dot(size, vec3_abs(vec3_direction(scene->initial.gravity, vec3_axis(2)))),
           capacity = DENSEST_PLACEMENT * particle_capacity(entry);
    double emptyings = sqrt(2 * vec3_length(scene->initial.gravity) / depth) +
                       vec3_length(entry->initial.velocity) / (2 * region_inner_radius(&entry->region));
    if (entry->initial.stop > 0 && entry->initial.stop <= entry->start)
        return refuse(io->error, node->place, "the pour '%s' stops before it starts; raise 'stop'",
                      entry->name.text);
    const char *key = entry->mass_rate ? "mass_rate" : "rate";
    double total = greater(scene_pour_total(scene, entry), 0);
    return total <= capacity * (1 + emptyings * total / entry->rate) ||
           refuse(io->error, node_child(node, key)->place,
                  "the region cannot take '%s' so fast; lower the %s to well under %.3g, widen the region, "
                  "or give them a velocity",
                  entry->name.text, key,
                  capacity * emptyings *
                      (entry->mass_rate ? scene_mean_mass(scene, entry) / particle_share(entry) : 1));
}

static bool check_fill(const SceneIo *io, const Node *node, const ParticleEntry *entry) {
    const Node *count = node_child(node, "count");
    double densest = entry->region.flat ? DENSEST_IN_PLANE : DENSEST_PLACEMENT,
           each = 1 / particle_capacity(entry),
           by_mass = entry->mass * particle_share(entry) / scene_mean_mass(io->scene, entry) * each;
    if (entry->packing > densest)
        return refuse(
            io->error, node_child(node, "packing")->place,
            "particles cannot be placed so densely; give a packing of at most %g, and then press them",
            densest);
    if (by_mass > densest)
        return refuse(io->error, node_child(node, "mass")->place,
                      "the region is too small: this mass would fill %.3g%% of it; enlarge it",
                      100 * by_mass);
    if (entry->count > 1 && each * (double)entry->count > densest)
        return refuse(io->error, count->place,
                      "the region is too small: %s particles would fill %.3g%% of it; enlarge it, or place "
                      "about %.0f at most",
                      count->text, 100 * each * (double)entry->count, greater(1, 0.5 / each));
    return true;
}

static bool check_room(const SceneIo *io, const Node *node, const ParticleEntry *entry) {
    const Node *region = node_child(node, "region"), *count = node_child(node, "count");
    if (!region || !(count || entry->rate + entry->packing + entry->mass > 0) || !node_child(node, "shape"))
        return refuse(io->error, node->place,
                      "'%s' needs a 'file', a 'from', or all of 'shape', 'region' and 'count' or 'rate'; "
                      "'packing', 'mass' or 'mass_rate' may stand for those two",
                      entry->name.text);
    const Sizes *scale = &entry->scale;
    double mass = io->scene->materials.at[entry->material].density * entry->shape.solid.volume;
    if (!mass_is_usable(mass * scale->min * scale->min * scale->min) ||
        !mass_is_usable(mass * scale->max * scale->max * scale->max))
        return refuse(io->error, node->place,
                      "choose units in which these particles' masses are " USABLE_MASSES);
    if (scale->max * entry->shape.enclosing > region_inner_radius(&entry->region))
        return refuse(io->error, region->place,
                      "the region is too small for a particle of radius %g; widen it",
                      scale->max * entry->shape.enclosing);
    if (entry->rate > 0)
        return check_pour(io, node, entry);
    return entry->region.type == REGION_FACE
               ? refuse(io->error, region->place,
                        "only a pour can use a face; give a 'rate' or a 'mass_rate'")
               : check_fill(io, node, entry);
}

/* An entry has one amount, and a pour may have a limit besides. */
static bool read_amounts(const SceneIo *io, const Node *node, ParticleEntry *entry) {
    if (entry->mass_rate) {
        SignalRange range = signal_range(entry->mass_rate, 0, INFINITY);
        if (range.low < 0 || range.high == 0)
            return refuse(io->error, node_child(node, "mass_rate")->place,
                          "a mass_rate must never be below 0, and at some time above it");
        if (!check_absent(io, node, KEYS("rate"), "beside 'mass_rate'"))
            return false;
        entry->rate = particle_share(entry) * range.high / scene_mean_mass(io->scene, entry);
    }
    if (!entry->mass_rate && entry->packing + entry->mass == 0 && particle_share(entry) != 1 &&
        !check_absent(io, node, KEYS("share"), "without 'packing', 'mass' or 'mass_rate'"))
        return false;
    if (entry->rate == 0)
        return check_absent(io, node, KEYS("start", "stop"), "without 'rate'") &&
               (entry->packing == 0 || check_absent(io, node, KEYS("count", "mass"), "beside 'packing'")) &&
               (entry->mass == 0 || check_absent(io, node, KEYS("count"), "beside 'mass'"));
    entry->most_poured = entry->count;
    entry->count = 0;
    return check_absent(io, node, KEYS("packing", "fixed", entry->mass_rate ? NULL : "mass"),
                        entry->mass_rate ? "beside 'mass_rate'" : "beside 'rate'");
}

static bool complete_region(const SceneIo *io, const Node *node, ParticleEntry *entry) {
    Region *region = &entry->region;
    region->flat = io->scene->flat;
    if (region->type == REGION_FACE)
        region->height = DEPTH_OF_FACE * 2 * entry->scale.max * entry->shape.enclosing;
    Bounds bounds = region_bounds(region);
    return !node_child(node, "region") ||
           vec3_length(vec3_times(bounds_offset(&bounds, vec3_all(0)), free_axes(~region->flat))) == 0 ||
           refuse(io->error, node_child(node, "region")->place,
                  "this region misses the scene's plane, which goes through the origin; move it");
}

static bool read_particle_entry(const SceneIo *io, const Node *node, void *value) {
    static const char *const reasons[] = {"for particles that are placed", "beside 'file'", "beside 'from'",
                                          "beside 'given'"};
    ParticleEntry *entry = value;
    entry->shape = (Shape){.type = SHAPE_SPHERE, .radius = 1};
    shape_prepare(&entry->shape, io->arena);
    if (!fields_read(io, node, particle_fields, entry))
        return false;
    entry->source = entry->given               ? PARTICLES_GIVEN
                    : node_child(node, "file") ? PARTICLES_FROM_FILE
                    : node_child(node, "from") ? PARTICLES_FROM_RUN
                                               : PARTICLES_PLACED;
    if (entry->scale.max == 0) {
        entry->scale.min = entry->scale.max = 1;
        sizes_prepare(&entry->scale, io->arena);
    }
    Mat3 inertia = shape_centre_on_mass(&entry->shape);
    entry->unit_inertia = unit_inertia_of(inertia, &entry->shape);
    bool placed = entry->source == PARTICLES_PLACED;
    if (!read_amounts(io, node, entry) || !complete_region(io, node, entry))
        return false;
    if (entry->shape.type == SHAPE_SPHERE &&
        !check_absent(io, node, KEYS(placed ? "scale" : "shape"),
                      placed ? "for spheres, whose radius may be a distribution"
                             : "for spheres that are read"))
        return false;
    return check_absent(io, node, foreign_keys[entry->source], reasons[entry->source]) &&
           (!placed || check_room(io, node, entry));
}

static Node *show_particle_entry(const SceneIo *io, const void *value) {
    ParticleEntry written = *(const ParticleEntry *)value, *entry = &written;
    written.count += written.most_poured;
    Node *map = node_without(fields_show(io, particle_fields, entry), foreign_keys[entry->source]);
    map = node_without(
        map, (entry->rate > 0 ? entry->count == 0 : entry->packing + entry->mass > 0) ? KEYS("count") : NULL);
    map = node_without(map, entry->mass_rate ? KEYS("rate") : NULL);
    return entry->shape.type == SHAPE_SPHERE ? node_without(map, KEYS("scale")) : map;
}

static const ValueType particle_entry_type = {
    read_particle_entry, show_particle_entry, {MAP_OF("particle entry", particle_fields)}};
LIST_TYPE(, particles_type, ParticleEntry, particle_entry_type,
          "a list of entries, each with a name and a material", SHOWN_EMPTY);

bool check_particles_named(const SceneIo *io, Word name) {
    return !name.text || scene_particles_called(io->scene, name.text).end > 0 ||
           refuse(io->error, name.place, "there is no particle entry '%s'; %s", name.text,
                  text_advise(io->arena, NAMES_OF(io->arena, io->scene->particles), name.text));
}
