/* The scene's keys are described by tables. One table reads a struct, shows it again as YAML, and gives the
   schema and the reference page their entries. */
#pragma once

#include "formats/document.h"
#include "model/scene.h"
#include "parallel/communicator.h"
#include "scene/input_copies.h"

/* The boxes that were read last. Like ones share their polytope, which is most of a named block's memory. */
typedef struct RecentBoxes {
    Shape shapes[16];
    size_t count; /* of all that were ever put here */
} RecentBoxes;

typedef struct SceneIo {
    Scene *scene;
    Arena *arena;
    Error *error;
    Communicator *comm;  /* for reading files */
    InputCopies *copies; /* of those files; null if none are kept */
    const Shape *shape;  /* of an entry that is read again, so that no file is */
    RecentBoxes *boxes;  /* may be null */
} SceneIo;

typedef enum FormKind {
    FORM_ANY,
    FORM_EMPTY,
    FORM_FLAG,
    FORM_NUMBER,
    FORM_WHOLE,
    FORM_TEXT,
    FORM_WORD,
    FORM_LIST,
    FORM_BY_NAME, /* a map whose keys the user chooses */
    FORM_MAP,
    FORM_TYPED_MAP, /* one whose `type` chooses the table */
    FORM_SOLVER,    /* one that also has the settings of the method that its `type` names */
    FORM_EITHER
} FormKind;

/* What a value may look like, as far as a schema can say. Its reader checks the rest. */
typedef struct Form {
    FormKind kind;
    const char *title; /* of a map: its name in the schema, and its heading in the reference */
    double least, most;
    bool excludes_least;
    const char *const *words;
    const struct ValueType *item;
    size_t count; /* of a list's items; 0 for any */
    const struct Field *fields;
    const struct Field *(*make_fields)(Arena *arena); /* instead, for keys that a registry adds to */
    const void *tables;                               /* one for each word, `table_bytes` apart */
    size_t table_bytes;
    const struct Field *(*table_at)(size_t word); /* instead, for tables that lie in many files */
    const struct ValueType *const *alternatives;  /* ending with a null */
} Form;

/* Each of these goes between the braces of a Form. */
#define NUMBER_FROM(low, high) FORM_NUMBER, .least = (low), .most = (high)
#define NUMBER_ABOVE(low, high) NUMBER_FROM(low, high), .excludes_least = true
#define WHOLE_FROM(low) FORM_WHOLE, .least = (low), .most = INFINITY
#define WORD_OF(choices) FORM_WORD, .words = (choices)
#define LIST_OF(type) FORM_LIST, .item = (type)
#define TUPLE_OF(length, type) LIST_OF(type), .count = (length)
#define BY_NAME(type) FORM_BY_NAME, .item = (type)
#define MAP_OF(title, table) FORM_MAP, title, .fields = (table)
#define TYPED_MAP_OF(title, types, rows) \
    FORM_TYPED_MAP, title, .words = (types), .tables = (rows), .table_bytes = sizeof *(rows)
#define EITHER(...) FORM_EITHER, .alternatives = ((const struct ValueType *const[]){__VA_ARGS__, NULL})

/* The type of a part that its whole reads. */
#define ONLY_FORM(...) (&(const struct ValueType){.form = {__VA_ARGS__}})

typedef struct ValueType {
    bool (*read)(const SceneIo *io, const Node *node, void *value);
    Node *(*show)(const SceneIo *io, const void *value); /* null to leave the key out */
    Form form;
} ValueType;

/* What stands for a key that is left out: one of these three, or a default in words. PRESET takes JSON. */
#define REQUIRED NULL
#define OPTIONAL ""
#define PRESET(...) "`" #__VA_ARGS__ "`"

/* Tables end with a null key. */
typedef struct Field {
    const char *key;
    const ValueType *type;
    size_t offset;
    const char *preset, *meaning;
} Field;

#define FIELD(Struct, member, type, preset, meaning) \
    { #member, &(type), offsetof(Struct, member), preset, meaning }
/* For a key that events may set: its value goes to the struct's `initial`. */
#define CONTROL(Struct, member, type, preset, meaning) \
    { #member, &(type), offsetof(Struct, initial.member), preset, meaning }
#define END_OF_FIELDS \
    { .key = NULL }

/* The meanings of keys that several tables have. */
#define ENTRY_NAME "For `--set`, for other entries and for the logs."
#define INPUT_HASH "Of that input, from a run's scene.yaml. The scene is refused if the input has changed."

/* Refuses unknown keys first, because a misspelt key also looks like a missing one. */
bool fields_read(const SceneIo *io, const Node *map, const Field *fields, void *target);
Node *fields_show(const SceneIo *io, const Field *fields, const void *source);

/* Whether it is the word `auto`. */
bool node_is_auto(const Node *node);

/* Ending with a null. */
const char **fields_keys(Arena *arena, const Field *fields);

/* Whether the key holds a map, or a list of entries or names, and can be left out. With nothing in it, as
   when all its lines are comments, it counts as left out. */
bool field_is_optional_section(const Field *field);

/* The two halves of fields_read. */
bool fields_check_keys(const SceneIo *io, const Node *map, const Field *fields);
bool fields_read_values(const SceneIo *io, const Node *map, const Field *fields, void *target);

/* Defines the type of a map that one table describes; the first, with a reader that has checks of its own. */
#define CHECKED_MAP_TYPE(name, title, fields, reader)                \
    static Node *show_##name(const SceneIo *io, const void *value) { \
        return node_unless_empty(fields_show(io, fields, value));    \
    }                                                                \
    static const ValueType name = {reader, show_##name, {MAP_OF(title, fields)}}
#define MAP_TYPE(name, title, fields)                                           \
    static bool read_##name(const SceneIo *io, const Node *node, void *value) { \
        return fields_read(io, node, fields, value);                            \
    }                                                                           \
    CHECKED_MAP_TYPE(name, title, fields, read_##name)

/* The same for an enumeration, and for a pointer that is null if the key is left out. */
#define CHOICE_TYPE(name, words)                                                \
    static bool read_##name(const SceneIo *io, const Node *node, void *value) { \
        return read_choice(io, node, words, value);                             \
    }                                                                           \
    static Node *show_##name(const SceneIo *io, const void *value) {            \
        return node_of_word(io->arena, (words)[*(const int *)value]);           \
    }                                                                           \
    static const ValueType name = {read_##name, show_##name, {WORD_OF(words)}}
#define POINTER_TYPE(storage, name, Item, item_type)                                                   \
    static bool read_##name(const SceneIo *io, const Node *node, void *value) {                        \
        return (item_type).read(io, node, *(void **)value = arena_zeroed(io->arena, 1, sizeof(Item))); \
    }                                                                                                  \
    static Node *show_##name(const SceneIo *io, const void *value) {                                   \
        return *(void *const *)value ? (item_type).show(io, *(void *const *)value) : NULL;             \
    }                                                                                                  \
    storage const ValueType name = {read_##name, show_##name, {EITHER(&(item_type))}}

/* The same for a LIST of items of another type. */
typedef enum WhenEmpty { SHOWN_EMPTY, HIDDEN_EMPTY } WhenEmpty;
#define LIST_TYPE(storage, name, Item, item_type, wanted, when_empty)           \
    static bool read_##name(const SceneIo *io, const Node *node, void *value) { \
        return list_read(io, node, &(item_type), sizeof(Item), wanted, value);  \
    }                                                                           \
    static Node *show_##name(const SceneIo *io, const void *value) {            \
        return list_show(io, &(item_type), sizeof(Item), when_empty, value);    \
    }                                                                           \
    storage const ValueType name = {read_##name, show_##name, {LIST_OF(&(item_type))}}
Node *show_items(const SceneIo *io, const ValueType *type, const void *items, size_t count, size_t size);
bool list_read(const SceneIo *io, const Node *node, const ValueType *type, size_t size, const char *wanted,
               void *list);
Node *list_show(const SceneIo *io, const ValueType *type, size_t size, WhenEmpty when_empty,
                const void *list);

#define POSE_FIELDS(Struct)                                                                                  \
    {"position", &vector_type, offsetof(Struct, pose.position), PRESET([ 0, 0, 0 ]), "Where its frame is."}, \
    {                                                                                                        \
        "orientation", &orientation_type, offsetof(Struct, pose.orientation), "unturned",                    \
            "How its frame is turned: [w, x, y, z], or an axis and degrees."                                 \
    }
#define FILTER_FIELDS(Struct)                                             \
    {"group", &name_type, offsetof(Struct, filter.group), OPTIONAL,       \
     "A name that entries can share, for `ignore`."},                     \
    {                                                                     \
        "ignore", &names_type, offsetof(Struct, filter.ignore), OPTIONAL, \
            "The entries or groups that it passes through."               \
    }

/* Refuses any of `keys`, because they contradict the rest of the entry. */
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
bool check_absent(const SceneIo *io, const Node *node, const char *const *keys, const char *reason);

/* Refuses `node`, saying what it is and that it must be `wanted`. */
bool refuse_value(const SceneIo *io, const Node *node, const char *wanted);

/* For the types that read, or show, as a simple one does. */
bool read_nothing(const SceneIo *io, const Node *node, void *value);
Node *show_number(const SceneIo *io, const void *value);
Node *show_text(const SceneIo *io, const void *value);

bool read_non_negative(const SceneIo *io, const Node *node, void *value);
bool read_numbers(const SceneIo *io, const Node *node, double *numbers, size_t count);

bool read_choice(const SceneIo *io, const Node *node, const char *const *choices, int *chosen);

/* A list of words, as a bit for each. */
bool read_choices(const SceneIo *io, const Node *node, const char *const *choices, const char *wanted,
                  unsigned *bits);
Node *show_choices(const SceneIo *io, const char *const *choices, unsigned bits);

/* The names of a LIST whose entries each begin with theirs, and then a null. */
#define NAMES_OF(arena, list) list_names(arena, (list).at, (list).count, sizeof *(list).at)
const char **list_names(Arena *arena, const void *entries, size_t count, size_t size);

/* Reads `type` from a map, so that the caller can choose the table for the rest. That lists TYPE_FIELD. */
bool read_type(const SceneIo *io, const Node *map, const char *const *choices, int *chosen);
Node *show_typed(const SceneIo *io, const char *type, const Field *fields, const void *source);
#define TYPE_FIELD \
    { "type", &ignored_type, 0, OPTIONAL, "Chooses the other keys." }

extern const ValueType number_type, positive_type, non_negative_type; /* double */
extern const ValueType optional_positive_type, optional_amount_type;  /* the last two, but 0 is not shown */
extern const ValueType optional_counting_type, optional_flag_type;
extern const ValueType number_pointer_type;
extern const ValueType whole_type, counting_type; /* int64_t, from 0 and from 1 */
extern const ValueType flag_type, vector_type, direction_type, extent_type, orientation_type;
extern const ValueType name_type, path_type; /* Word */
extern const ValueType names_type;           /* Words */
extern const ValueType hash_type, material_type, ignored_type;

/* These have files of their own. */
extern const ValueType shape_type, region_type, shape_file_type, shape_scale_type, sizes_type, solver_type;
extern const ValueType materials_type, pairs_type, bodies_type, particles_type, joints_type, assemblies_type,
    copies_type;
extern const ValueType fluid_type, domain_type, sinks_type, events_type, optional_region_type;
extern const ValueType measures_type; /* measure/measure.c supplies it, so this layer knows no measure */
extern const ValueType signal_type, signals_type; /* a pointer to one Signal, and to three */

extern const ValueType region_or_face_type;
extern const ValueType shorthand_type,
    shorthand_text_type; /* for keys that are written out before they are read */

extern const Field scene_fields[], *const clump_fields;
extern const char *const shape_words[]; /* shape_names, and the shorthands */

/* Refuses a name, unless it is null, that no entry of particles or library has. */
bool check_particles_named(const SceneIo *io, Word name);

/* Collective. Reads a file that the run's directory is to have a copy of, and fills in its hash. The caller
   frees the bytes, whether or not this succeeds. */
bool input_read(const SceneIo *io, Word path, const char **hash, WholeFile *whole);

/* Collective. Gives a mesh its triangles, or a hull its polytope. */
bool shape_load_file(const SceneIo *io, Place place, Shape *shape);
Eigen unit_inertia_of(Mat3 over_mass, const Shape *shape);

/* Resolves the names of bodies, and derives `initial` from the entries. */
bool scene_derive_controls(const SceneIo *io);

/* The scene with every default filled in. */
Node *scene_resolved_document(const Scene *scene, Arena *arena);

/* Once all keys are read. */
bool scene_read_copies(const SceneIo *io);
bool scene_check_materials(const SceneIo *io);
bool scene_resolve_names(const SceneIo *io);
bool scene_gather_cell_controls(const SceneIo *io);
bool scene_resolve_protocol(const SceneIo *io); /* the names in sinks and events */

extern const ValueType *const time_type;
