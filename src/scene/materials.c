/* The keys of `materials` and `pairs`. */
#include "contact/laws/registry.h"
#include "scene/fields.h"

static bool read_share(const SceneIo *io, const Node *node, void *value) {
    return non_negative_type.read(io, node, value) &&
           (*(double *)value <= 1 || refuse_value(io, node, "from 0 to 1, or an impact would add energy"));
}

static bool read_poisson_ratio(const SceneIo *io, const Node *node, void *value) {
    return non_negative_type.read(io, node, value) &&
           (*(double *)value <= 0.5 || refuse_value(io, node, "from 0 to 0.5"));
}

static bool read_acute_angle(const SceneIo *io, const Node *node, void *value) {
    return non_negative_type.read(io, node, value) &&
           (*(double *)value < PI / 2 || refuse_value(io, node, "in radians, and below a right angle"));
}

static bool read_above_zero(const SceneIo *io, const Node *node, void *value) {
    return positive_type.read(io, node, value);
}

/* A law that is not given is not a number, until the laws are mixed. */
static Node *show_law(const SceneIo *io, const void *value) {
    return isnan(*(const double *)value) ? NULL : number_type.show(io, value);
}

static const ValueType range_types[] = {
    [RANGE_ANY] = {read_non_negative, show_law, {NUMBER_FROM(0, INFINITY)}},
    [RANGE_POSITIVE] = {read_above_zero, show_law, {NUMBER_ABOVE(0, INFINITY)}},
    [RANGE_ACUTE] = {read_acute_angle, show_law, {NUMBER_FROM(0, PI / 2)}},
    [RANGE_SHARE] = {read_share, show_law, {NUMBER_FROM(0, 1)}},
    [RANGE_POISSON] = {read_poisson_ratio, show_law, {NUMBER_FROM(0, 0.5)}}};

static const ValueType between_type;

/* For a law whose numbers begin at `offset`. Returns the end of its fields. */
static Field *put_law_fields(Field *fields, const ContactLaw *law, size_t offset, bool has_presets) {
    for (const LawKey *key = law->keys; key < law->keys + law->key_count; key++, offset += sizeof(double))
        *fields++ = (Field){key->name, &range_types[key->range], offset, has_presets ? key->preset : OPTIONAL,
                            key->meaning};
    return fields;
}

static const Field *group_fields(Arena *arena, int law) {
    Field *fields = arena_zeroed(arena, (size_t)contact_laws[law]->key_count + 1, sizeof(Field));
    put_law_fields(fields, contact_laws[law], 0, true);
    return fields;
}

/* The type of each law's own map, for those that have one. */
#define GROUP_TYPE(name)                                                            \
    static const Field *name##_fields(Arena *arena) {                               \
        return group_fields(arena, LAW_OF_##name);                                  \
    }                                                                               \
    static bool read_##name(const SceneIo *io, const Node *node, void *value) {     \
        return fields_read(io, node, name##_fields(io->arena), value);              \
    }                                                                               \
    static Node *show_##name(const SceneIo *io, const void *value) {                \
        return node_unless_empty(fields_show(io, name##_fields(io->arena), value)); \
    }
#define GROUP_ROW(name) {read_##name, show_##name, {FORM_MAP, #name, .make_fields = name##_fields}},
CONTACT_LAWS(GROUP_TYPE)
static const ValueType group_types[] = {CONTACT_LAWS(GROUP_ROW)};

/* The keys of all laws follow an entry's own, for its LawNumbers at `offset`. */
static const Field *with_law_fields(Arena *arena, const Field *own, size_t count, size_t offset,
                                    bool has_presets) {
    Field *fields = arena_zeroed(arena, count + MOST_LAW_KEYS + 1, sizeof(Field)), *next = fields + count;
    memcpy(fields, own, count * sizeof(Field));
    for (int i = 0; i < LISTED_LAWS; i++) {
        const ContactLaw *law = contact_laws[i];
        size_t first = offset + (size_t)law_first_key(i) * sizeof(double);
        if (law->group)
            *next++ = (Field){law->group, &group_types[i], first, OPTIONAL, law->meaning};
        else
            next = put_law_fields(next, law, first, has_presets);
    }
    return fields;
}

static const Field crushing_fields[] = {
    FIELD(
        Crushing, strength, optional_positive_type, REQUIRED,
        "The largest contact force over the squared diameter that 37% of the grains of `at_radius` survive."),
    FIELD(Crushing, at_radius, optional_positive_type, REQUIRED,
          "The radius at which `strength` was measured."),
    FIELD(Crushing, weibull_modulus, optional_positive_type, REQUIRED,
          "The higher it is, the less strengths scatter, and the less they depend on the size."),
    FIELD(Crushing, min_radius, optional_positive_type, REQUIRED, "No fragment is smaller."), END_OF_FIELDS};
MAP_TYPE(crushing_type, "crushing", crushing_fields);

static const Field *material_fields(Arena *arena) {
    static const Field own[] = {
        FIELD(Material, density, positive_type, REQUIRED, "Mass over volume."),
        FIELD(Material, heat_capacity, optional_positive_type, "no heat",
              "The heat that warms a unit of mass by a degree."),
        FIELD(Material, heating, optional_amount_type, PRESET(0),
              "The heat that a unit of mass makes in a unit of time."),
        FIELD(Material, crushing, crushing_type, OPTIONAL, "Lets its particles split under load.")};
    return with_law_fields(arena, own, COUNT_OF(own), offsetof(Material, laws), true);
}

static const Field *pair_fields(Arena *arena) {
    static const Field own[] = {
        FIELD(MaterialPair, name, name_type, OPTIONAL, "Lets `--set` and events reach the entry."),
        FIELD(MaterialPair, between, between_type, REQUIRED, "Two of `materials`.")};
    return with_law_fields(arena, own, COUNT_OF(own), offsetof(MaterialPair, laws), false);
}

static LawNumbers no_laws(void) {
    LawNumbers laws;
    for (int i = 0; i < MOST_LAW_KEYS; i++)
        laws.at[i] = NAN;
    return laws;
}

static bool read_materials(const SceneIo *io, const Node *node, void *value) {
    (void)value;
    if (node->kind != NODE_MAP)
        return refuse_value(io, node, "a map, such as {glass: {density: 2500, friction: 0.5}}");
    Scene *scene = io->scene;
    const Field *fields = material_fields(io->arena);
    scene->materials.at = arena_zeroed(io->arena, node->count, sizeof(Material));
    for (const Node *child = node->first; child; child = child->next) {
        Material *material = &scene->materials.at[scene->materials.count++];
        material->laws = no_laws();
        Node name = {.kind = NODE_SCALAR, .place = child->key_place, .text = child->key, .key = node->key};
        if (!name_type.read(io, &name, &material->name) || !fields_read(io, child, fields, material))
            return false;
    }
    return true;
}

static Node *show_materials(const SceneIo *io, const void *value) {
    (void)value;
    const Field *fields = material_fields(io->arena);
    Node *map = node_new(io->arena, NODE_MAP);
    for (size_t i = 0; i < io->scene->materials.count; i++) {
        const Material *material = &io->scene->materials.at[i];
        node_append(map, material->name.text, fields_show(io, fields, material));
    }
    return map;
}

const ValueType materials_type = {read_materials,
                                  show_materials,
                                  {BY_NAME(ONLY_FORM(FORM_MAP, "material", .make_fields = material_fields))}};

static bool read_between(const SceneIo *io, const Node *node, void *value) {
    int *between = value;
    if (node->kind != NODE_LIST || node->count != 2)
        return refuse_value(io, node, "a list of two materials");
    return material_type.read(io, node->first, &between[0]) &&
           material_type.read(io, node->last, &between[1]);
}

static Node *show_between(const SceneIo *io, const void *value) {
    return show_items(io, &material_type, value, 2, sizeof(int));
}

static const ValueType between_type = {read_between, show_between, {TUPLE_OF(2, &material_type)}};

static bool pairs_clash(const MaterialPair *a, const MaterialPair *b) {
    return (a->between[0] == b->between[0] && a->between[1] == b->between[1]) ||
           (a->between[0] == b->between[1] && a->between[1] == b->between[0]) ||
           (a->name.text && b->name.text && strcmp(a->name.text, b->name.text) == 0);
}

static bool read_pairs(const SceneIo *io, const Node *node, void *value) {
    (void)value;
    if (node->kind != NODE_LIST)
        return refuse_value(io, node, "a list, such as [{between: [glass, steel], friction: 0.2}]");
    Scene *scene = io->scene;
    const Field *fields = pair_fields(io->arena);
    scene->pairs.at = arena_zeroed(io->arena, node->count, sizeof(MaterialPair));
    for (const Node *item = node->first; item; item = item->next) {
        MaterialPair *pair = &scene->pairs.at[scene->pairs.count++];
        pair->laws = no_laws();
        if (!fields_read(io, item, fields, pair))
            return false;
        for (const MaterialPair *earlier = scene->pairs.at; earlier < pair; earlier++)
            if (pairs_clash(earlier, pair))
                return refuse(io->error, item->place,
                              "an earlier pair has this name or these materials; keep one");
    }
    return true;
}

static Node *show_pairs(const SceneIo *io, const void *value) {
    (void)value;
    const Field *fields = pair_fields(io->arena);
    Node *list = node_new(io->arena, NODE_LIST);
    for (size_t i = 0; i < io->scene->pairs.count; i++)
        node_append(list, NULL, fields_show(io, fields, &io->scene->pairs.at[i]));
    return list;
}

const ValueType pairs_type = {
    read_pairs, show_pairs, {LIST_OF(ONLY_FORM(FORM_MAP, "pair", .make_fields = pair_fields))}};

static bool check_entry(const SceneIo *io, int32_t entry) {
    const Scene *scene = io->scene;
    const Material *material = &scene->materials.at[scene_material(scene, entry)];
    bool named = scene_entry_is_named(scene, entry),
         moves = scene->initial.types[entry].locked != ALL_AXES &&
                 !(named && body_is_tool(&scene->bodies.at[entry].initial));
    Word name = scene_entry_name(scene, entry);
    if (!named && material->crushing.strength > 0 && !shape_is_convex(scene_shape(scene, entry)))
        return refuse(io->error, material->name.place,
                      "only convex particles can be crushed, and those of '%s' are not; cement smaller ones "
                      "together instead",
                      name.text);
    for (size_t other = 0; moves && other < scene->materials.count; other++) {
        const Laws *laws =
            &scene->initial.laws[(size_t)scene_material(scene, entry) * scene->materials.count + other];
        if (material->heat_capacity == 0 && (laws->conductivity > 0 || material->heating > 0))
            return refuse(io->error, material->name.place,
                          "'%s' takes up heat, so '%s' needs a 'heat_capacity'; give one", name.text,
                          material->name.text);
        if (laws->conductivity > 0 && laws->conduction_modulus + laws->compliance == 0 && !laws->welds)
            return refuse(io->error, material->name.place,
                          "a rigid contact has no area to conduct through; give '%s' a 'youngs_modulus', or "
                          "a 'conduction_modulus' to keep it rigid",
                          material->name.text);
    }
    return true;
}

bool scene_check_materials(const SceneIo *io) {
    for (size_t entry = 0; entry < io->scene->bodies.count + io->scene->particles.count; entry++)
        if (!check_entry(io, (int32_t)entry))
            return false;
    return true;
}
