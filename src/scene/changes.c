#include "scene/changes.h"

#include "scene/fields.h"

void changes_open(Changes *changes, const Scene *scene) {
    changes->root = node_without(scene_resolved_document(scene, &changes->arena), KEYS("events"));
    node_settle(changes->root, (Place){0});
}

bool changes_put(Changes *changes, const char *path, const Node *value, Error *error) {
    return document_put(&changes->arena, changes->root, path, node_copy(&changes->arena, value),
                        value->key_place, &changes->edits, error);
}

/* The entries are read into a draft of the scene, by the readers and with the checks of a scene's file. */
typedef struct Reader {
    SceneIo io;
    const Node *root;
    Place place;
} Reader;

static const Node *edited_section(const Reader *reader, const char *key) {
    const Node *section = node_child(reader->root, key);
    return section && section->edited ? section : NULL;
}

static bool read_node(const Reader *reader, const Node *node, const ValueType *type, const Shape *shape,
                      void *value) {
    SceneIo io = reader->io;
    io.shape = shape;
    Node *placed = node_copy(io.arena, node);
    node_settle(placed, reader->place);
    return type->read(&io, placed, value);
}

static bool read_section(const Reader *reader, const char *key, const ValueType *type, void *value,
                         const void *blank, size_t size) {
    const Node *section = edited_section(reader, key);
    return !section || read_node(reader, section, type, NULL, memcpy(value, blank, size));
}

static bool read_bodies(const Reader *reader, const Scene *scene) {
    const Node *item = node_item(edited_section(reader, "bodies"), 0);
    for (size_t i = 0; item; item = item->next, i++) {
        BodyEntry *body = &reader->io.scene->bodies.at[i];
        if (item->edited && !read_node(reader, item, bodies_type.form.item, &scene->bodies.at[i].shape, body))
            return false;
        if (body->fixed != scene->bodies.at[i].fixed ||
            scene_entry_is_global(reader->io.scene, i) != scene_entry_is_global(scene, i))
            return refuse(reader->io.error, reader->place,
                          "this event would change what moves '%s'; give it that kind of drive or stress "
                          "from the start",
                          body->name.text);
    }
    return true;
}

static bool read_joints(const Reader *reader) {
    const Node *section = edited_section(reader, "joints"), *item = node_item(section, 0);
    /* In a scene without joints, a setting has made a map here, which the list's reader refuses. */
    if (section && !item)
        return read_node(reader, section, &joints_type, NULL, &reader->io.scene->joints);
    for (JointEntry *joint = reader->io.scene->joints.at; item; item = item->next, joint++)
        if (item->edited && !read_node(reader, item, joints_type.form.item, NULL, joint))
            return false;
    return true;
}

/* Whether a region can take a pour depends on gravity too. */
static bool read_particles(const Reader *reader, const Scene *scene) {
    const Node *item = node_item(node_child(reader->root, "particles"), 0);
    for (size_t i = 0; item; item = item->next, i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        if ((item->edited || (entry->rate > 0 && edited_section(reader, "gravity"))) &&
            !read_node(reader, item, particles_type.form.item, &entry->shape,
                       memset(&reader->io.scene->particles.at[i], 0, sizeof *entry)))
            return false;
    }
    return true;
}

bool changes_read(const Changes *changes, const Scene *scene, Place place, Controls *controls, Arena *arena,
                  Error *error) {
    Scene draft = *scene, blank = scene_default(scene->path);
    draft.arena = blank.arena;
    draft.bodies.at = arena_copy(&draft.arena, scene->bodies.at, scene->bodies.count, sizeof(BodyEntry));
    draft.joints.at = arena_copy(&draft.arena, scene->joints.at, scene->joints.count, sizeof(JointEntry));
    draft.particles.at =
        arena_copy(&draft.arena, scene->particles.at, scene->particles.count, sizeof(ParticleEntry));
    draft.initial.solver.method.place = place;
    Reader reader = {{.scene = &draft, .arena = &draft.arena, .error = error}, changes->root, place};
#define READ_SECTION(key, type, member) \
    read_section(&reader, key, &(type), &draft.member, &blank.member, sizeof blank.member)
    bool valid =
        READ_SECTION("time", *time_type, time) && READ_SECTION("gravity", vector_type, initial.gravity) &&
        READ_SECTION("materials", materials_type, materials) && READ_SECTION("pairs", pairs_type, pairs) &&
        read_bodies(&reader, scene) && read_joints(&reader) && read_particles(&reader, scene) &&
        READ_SECTION("solver", solver_type, initial.solver) && READ_SECTION("domain", domain_type, domain) &&
        scene_derive_controls(&reader.io);
    if (valid) {
        scene_choose_leads(&draft);
        *controls = draft.initial;
    }
    *arena = draft.arena;
    return valid;
}
