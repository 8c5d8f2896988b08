#include "scene/scene_file.h"

#include <glib.h>

#include "contact/laws/registry.h"
#include "formats/whole_file.h"
#include "scene/fields.h"
#include "scene/shorthands/shorthands.h"

/* Beyond this, the logs could not tell one step's time from the next. */
#define MOST_STEPS 1e13

/* The nodes that show a body take several times its own memory. */
enum { SHOWN_AT_ONCE = 64 };

static bool read_step(const SceneIo *io, const Node *node, void *value) {
    return node_is_auto(node) ||
           (node->kind == NODE_SCALAR && text_to_number(node->text, value) && *(double *)value > 0) ||
           refuse_value(io, node, "a plain number above 0, or auto");
}

static Node *show_step(const SceneIo *io, const void *value) {
    return *(const double *)value == 0 ? node_of_word(io->arena, "auto") : show_number(io, value);
}

static Node *show_frame_interval(const SceneIo *io, const void *value) {
    return *(const double *)value == FROM_SCENE ? NULL : show_number(io, value);
}

static const ValueType step_type = {
    read_step, show_step, {EITHER(&positive_type, ONLY_FORM(WORD_OF(KEYS("auto"))))}};
static const ValueType frame_interval_type = {
    read_non_negative, show_frame_interval, {NUMBER_FROM(0, INFINITY)}};

static const Field time_fields[] = {
    FIELD(TimeSettings, step, step_type, PRESET("auto"),
          "The length of every step; or `auto`, for the longest that keeps accuracy."),
    FIELD(TimeSettings, max_step, optional_positive_type, "no bound",
          "The longest that an automatic step may be."),
    FIELD(TimeSettings, end, non_negative_type, REQUIRED, "The time at which the run ends."), END_OF_FIELDS};
static const Field output_fields[] = {
    FIELD(OutputSettings, every, frame_interval_type, "100 steps",
          "The simulated time between frames; 0 for none."),
    FIELD(OutputSettings, log_every, counting_type, PRESET(1), "The steps between the rows of the CSV logs."),
    FIELD(OutputSettings, contacts, optional_flag_type, PRESET(false),
          "Whether frames have the contacts that bear load, as lines and for `talus dump`."),
    FIELD(OutputSettings, tiles, optional_flag_type, PRESET(false),
          "Whether tiles.csv records each tile's rank at each frame."),
    END_OF_FIELDS};
static const Field checkpoint_fields[] = {FIELD(CheckpointSettings, every, non_negative_type, PRESET(0),
                                                "The simulated time between checkpoints; 0 for none."),
                                          FIELD(CheckpointSettings, every_wall_seconds, non_negative_type,
                                                PRESET(900),
                                                "The wall time between checkpoints; 0 for none."),
                                          END_OF_FIELDS};
static const Field tile_fields[] = {FIELD(TileSettings, size, positive_type, "10 mean diameters",
                                          "The edge of a tile. The last bits of the result depend on it."),
                                    FIELD(TileSettings, max_imbalance, positive_type, PRESET(1.1),
                                          "The busiest rank's work over the mean, beyond which tiles move."),
                                    FIELD(TileSettings, rebalance_every, whole_type, PRESET(10),
                                          "The steps between looks at the balance; 0 for never."),
                                    END_OF_FIELDS};

static const char *const plane_names[] = {"yz", "xz", "xy", NULL};

static bool read_plane(const SceneIo *io, const Node *node, void *value) {
    int axis = 0;
    if (!read_choice(io, node, plane_names, &axis))
        return false;
    *(unsigned *)value = 1U << axis;
    return true;
}

static Node *show_plane(const SceneIo *io, const void *value) {
    unsigned normal = *(const unsigned *)value;
    return normal ? node_of_word(io->arena, plane_names[normal / 2]) : NULL;
}

static const ValueType plane_type = {read_plane, show_plane, {WORD_OF(plane_names)}};

MAP_TYPE(time_map_type, "time", time_fields);
const ValueType *const time_type = &time_map_type;
MAP_TYPE(output_type, "output", output_fields);
MAP_TYPE(checkpoint_type, "checkpoint", checkpoint_fields);
MAP_TYPE(tiles_type, "tiles", tile_fields);

/* In the order of reading: materials come before their users. */
const Field scene_fields[] = {
    {"from", &path_type, offsetof(Scene, from.path), OPTIONAL,
     "The directory of a run whose whole state this one starts with."},
    {"from_hash", &hash_type, offsetof(Scene, from.hash), OPTIONAL,
     "Talus writes it when it has completed a branch's scene, to know that state again."},
    FIELD(Scene, time, time_map_type, REQUIRED, "The step, and the end of the run."),
    CONTROL(Scene, gravity, vector_type, PRESET([ 0, 0, -9.81 ]), "The acceleration of free fall."),
    {"plane", &plane_type, offsetof(Scene, flat), "three dimensions",
     "Keeps all that forces move in planes parallel to this one."},
    FIELD(Scene, seed, whole_type, PRESET(1), "Chooses the sizes and places of particles."),
    FIELD(Scene, materials, materials_type, OPTIONAL, "Densities and contact laws, by name."),
    FIELD(Scene, pairs, pairs_type, OPTIONAL,
          "Laws between two materials. Each replaces only the keys that it gives."),
    FIELD(Scene, bodies, bodies_type, OPTIONAL,
          "The few bodies that have names: walls, tools and parts of machines."),
    FIELD(Scene, joints, joints_type, OPTIONAL, "Joints between named bodies."),
    FIELD(Scene, assemblies, assemblies_type, OPTIONAL, "Sets of bodies and joints, for `copies` to place."),
    FIELD(Scene, copies, copies_type, OPTIONAL, "Places assemblies, alone or in rows and grids."),
    FIELD(Scene, particles, particles_type, OPTIONAL, "The many bodies: placed, poured or read."),
    CONTROL(Scene, solver, solver_type, OPTIONAL, "The friction law, the method, and when a solve stops."),
    FIELD(Scene, output, output_type, OPTIONAL, "Frames and logs."),
    FIELD(Scene, checkpoint, checkpoint_type, OPTIONAL, "When the whole state is saved, besides at the end."),
    FIELD(Scene, tiles, tiles_type, OPTIONAL, "How space is shared among the ranks."),
    FIELD(Scene, domain, domain_type, "unbounded space",
          "A box that particles leave for good, or a periodic cell."),
    FIELD(Scene, fluid, fluid_type, OPTIONAL, "A fluid around the bodies, with buoyancy and drag."),
    FIELD(Scene, sinks, sinks_type, OPTIONAL, "Regions that take particles out, or put them back elsewhere."),
    FIELD(Scene, measures, measures_type, OPTIONAL, "What is sampled during the run."),
    FIELD(Scene, events, events_type, OPTIONAL, "Changes during the run, between two steps."),
    {"$schema", &ignored_type, 0, OPTIONAL, "Tells an editor where the schema is. Talus passes over it."},
    END_OF_FIELDS};

Node *scene_document_read(Arena *nodes, Arena *words, Communicator *comm, const char *path, Error *error) {
    WholeFile file = whole_file_read(comm, path);
    Node *root = NULL;
    if (file.problem)
        (void)refuse(error, ((Place){path, 0}), "cannot read the scene: %s; give the path of a YAML file",
                     whole_file_problem(&file));
    else
        root = document_parse_apart(nodes, words, file.bytes, file.length, (Place){path, 1}, error);
    free(file.bytes);
    return root;
}

const char *scene_folder_of(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *given = slash ? text_format(arena, "%.*s/", (int)(slash - path), path) : "./";
    char *full = realpath(given, NULL);
    const char *folder = full ? text_format(arena, "%s/", full) : given;
    free(full);
    return folder;
}

bool scene_derive_controls(const SceneIo *io) {
    Scene *scene = io->scene;
    scene->initial = (Controls){.gravity = scene->initial.gravity, .solver = scene->initial.solver};
    scene_derive_laws(scene);
    scene_complete(scene);
    scene_open_fills(scene);
    if (!scene_check_materials(io) || !scene_resolve_names(io) || !scene_gather_cell_controls(io))
        return false;
    scene_find_mechanisms(scene);
    scene_gather_controls(scene);
    return true;
}

static bool check_time(const SceneIo *io, const Node *node) {
    const TimeSettings *time = &io->scene->time;
    bool automatic = scene_has_auto_step(io->scene);
    double step = automatic ? time->max_step : time->step;
    if (time->max_step > 0 && time->step > time->max_step)
        return refuse(io->error, node->place, "time.step is over time.max_step; leave out one of them");
    return step == 0 || time->end / step <= MOST_STEPS ||
           refuse(io->error, node->place, "this is %g steps; lengthen time.%s or shorten time.end",
                  time->end / step, automatic ? "max_step" : "step");
}

/* These can be very long, and nothing points to their nodes once they are read. */
static bool is_read_in_passing(const Node *section) {
    return section->kind == NODE_LIST && text_find(KEYS("bodies", "joints"), section->key) >= 0;
}

/* Reading changes the document. */
static Node *copy_to_read(Arena *lasting, Arena *passing, const Node *document) {
    if (document->kind != NODE_MAP)
        return node_copy(lasting, document);
    Node *root = node_copy(lasting, &(Node){NODE_MAP, document->place, .key_place = document->key_place});
    for (const Node *section = document->first; section; section = section->next)
        node_append(root, section->key, node_copy(is_read_in_passing(section) ? passing : lasting, section));
    return root;
}

/* Puts the sections as they were written in the place of the copies that are about to be freed. */
static void restore_written(Arena *arena, Node *root, const Node *document) {
    for (const Node *section = document->first; section; section = section->next) {
        if (!is_read_in_passing(section))
            continue;
        Node *written = arena_copy(arena, section, 1, sizeof *section);
        written->next = NULL;
        node_put(root, section->key, written);
    }
}

bool scene_from_document(Scene *scene, Communicator *comm, const char *path, const Node *document,
                         InputCopies *copies, Error *error) {
    *scene = scene_default(path);
    scene->folder = scene_folder_of(&scene->arena, path);
    const SceneIo *io =
        &(SceneIo){scene, &scene->arena, error, comm, copies, NULL, &(RecentBoxes){.count = 0}};
    Arena passing = {0};
    Node *root = copy_to_read(io->arena, &passing, document);
    bool is_read = write_out_shorthands(io, root) && fields_read(io, root, scene_fields, scene) &&
                   check_time(io, node_child(root, "time"));
    if (is_read)
        restore_written(io->arena, root, document);
    arena_free(&passing);
    if (!is_read)
        return false;
    scene->root = root;
    scene->domain.place = scene->domain.given ? scene->domain.place : root->place;
    return scene_read_copies(io) && scene_derive_controls(io) && scene_resolve_protocol(io);
}

/* With so many of the bodies and joints that are not copies. */
static Node *show_scene(const Scene *scene, Arena *arena, size_t most) {
    Scene written = *scene;
    written.bodies.count = MIN(scene->own_bodies, most);
    written.joints.count = MIN(scene->own_joints, most);
    return fields_show(&(SceneIo){.scene = &written, .arena = arena}, scene_fields, &written);
}

Node *scene_resolved_document(const Scene *scene, Arena *arena) {
    return show_scene(scene, arena, SIZE_MAX);
}

static const Node *show_more(const void *context, Arena *arena, const char *key, size_t given) {
    Scene written = *(const Scene *)context;
    const SceneIo io = {.scene = &written, .arena = arena};
    if (strcmp(key, "bodies") == 0) {
        LIST(BodyEntry) more = {written.bodies.at + given, MIN(written.own_bodies - given, SHOWN_AT_ONCE)};
        return bodies_type.show(&io, &more);
    }
    if (strcmp(key, "joints") == 0) {
        LIST(JointEntry) more = {written.joints.at + given, MIN(written.own_joints - given, SHOWN_AT_ONCE)};
        return joints_type.show(&io, &more);
    }
    return NULL;
}

const char *scene_resolved_text(const Scene *scene, Arena *arena) {
    Arena scratch = {0};
    const char *text =
        document_text(arena, show_scene(scene, &scratch, SHOWN_AT_ONCE), &(Sequel){show_more, scene});
    arena_free(&scratch);
    return text;
}
