/* Resolves the names by which joints and `ignore` refer to bodies. Within a copy of an assembly, a name is
   first looked for in that copy. */
#include "scene/fields.h"

enum { NOT_FOUND = -2, SUGGESTIONS = 1000 };

typedef struct Name {
    Word word;
    int32_t number;
} Name;

typedef ARRAY(Name) Names;

typedef struct Index {
    const SceneIo *io;
    Names entries, groups, joints;
    Arena arena;
} Index;

static int compare_words(const void *a, const void *b) {
    return strcmp(((const Name *)a)->word.text, ((const Name *)b)->word.text);
}

static int compare_names(const void *a, const void *b) {
    int order = compare_words(a, b);
    return order ? order : COMPARE(((const Name *)a)->number, ((const Name *)b)->number);
}

/* The lowest number that goes by this name. */
static int32_t find(const Names *names, const char *text) {
    Name key = {.word.text = text};
    size_t at = count_before(&key, names->at, names->count, sizeof key, compare_words);
    return at < names->count && compare_words(&names->at[at], &key) == 0 ? names->at[at].number : NOT_FOUND;
}

static int32_t find_entry(Index *index, const char *scope, Word name) {
    int32_t found =
        scope ? find(&index->entries, text_format(&index->arena, "%s%s", scope, name.text)) : NOT_FOUND;
    return found != NOT_FOUND ? found : find(&index->entries, name.text);
}

static bool sort_and_check(const SceneIo *io, Names *names) {
    array_sort(names, compare_names);
    for (size_t i = 1; i < names->count; i++)
        if (compare_words(&names->at[i - 1], &names->at[i]) == 0)
            return refuse(io->error, names->at[i].word.place,
                          "the name '%s' is taken; give each entry its own", names->at[i].word.text);
    return true;
}

static const char *advise_bodies(Index *index, const char *scope, Word wrong) {
    const Scene *scene = index->io->scene;
    const char **names = arena_zeroed(&index->arena, SUGGESTIONS + 2, sizeof(char *));
    size_t count = 0;
    names[count++] = "world";
    for (size_t i = 0; i < scene->bodies.count && count <= SUGGESTIONS; i++) {
        const BodyEntry *body = &scene->bodies.at[i];
        if (!scope || !body->scope || body->scope == scope)
            names[count++] = body->name.text + (scope && body->scope ? strlen(scope) : 0);
    }
    return text_advise(&index->arena, names, wrong.text);
}

static bool find_end(Index *index, JointEntry *joint, int side, Pose *pose) {
    const Scene *scene = index->io->scene;
    Word name = joint->between[side];
    int32_t found = joint->body[side] = find_entry(index, joint->scope, name);
    *pose = POSE_IDENTITY;
    if (found == NOT_FOUND || !scene_entry_is_named(scene, found)) {
        joint->body[side] = WORLD;
        return strcmp(name.text, "world") == 0 ||
               refuse(index->io->error, name.place, "the joint '%s' names '%s', which is no body; %s",
                      joint->name.text, name.text, advise_bodies(index, joint->scope, name));
    }
    Body body = scene_named_body(scene, (size_t)found);
    *pose = body_pose(&body);
    return !scene->bodies.at[found].from.path.text ||
           refuse(index->io->error, name.place,
                  "a joint is laid out at time 0, so '%s' cannot come 'from' another run; give its pose",
                  name.text);
}

static bool check_start(const SceneIo *io, const JointEntry *joint) {
    const Freedom *freedoms[] = {&joint->initial.main, &joint->initial.turn};
    if (joint->type == JOINT_DISTANCE && joint->start == 0)
        return refuse(io->error, joint->name.place,
                      "the ends of '%s' are at one point; move them apart, or use a ball joint",
                      joint->name.text);
    for (int i = 0; i < 2; i++) {
        const double *limits = freedoms[i]->limits;
        /* A rope that is given its length to a few digits may start a little beyond it. */
        if (limits && (joint->start * (1 + 1e-3) < limits[0] || joint->start * (1 - 1e-3) > limits[1]))
            return refuse(
                io->error, joint->name.place,
                "the joint '%s' starts at %g, outside its limits; they count from its pose at time 0",
                joint->name.text, joint->start);
    }
    return true;
}

static bool resolve_joint(Index *index, JointEntry *joint) {
    const Scene *scene = index->io->scene;
    Pose poses[2];
    if (!find_end(index, joint, 0, &poses[0]) || !find_end(index, joint, 1, &poses[1]))
        return false;
    bool moves = false;
    for (int side = 0; side < 2; side++)
        moves |= joint->body[side] != WORLD && !scene->bodies.at[joint->body[side]].fixed;
    if (!moves || joint->body[0] == joint->body[1])
        return refuse(index->io->error, joint->between[0].place,
                      "the joint '%s' needs two different bodies, of which forces can move one",
                      joint->name.text);
    bool world_first = joint->body[0] == WORLD;
    Vec3 points[] = {joint->has_point[0] ? joint->points[0] : poses[0].position,
                     joint->has_point[1] ? joint->points[1] : poses[1].position};
    if (joint->type != JOINT_DISTANCE) {
        points[0] = points[1] = points[joint->has_point[1] || world_first];
    } else if (world_first && !joint->has_point[0] && joint->has_point[1]) {
        points[0] = points[1];
        points[1] = poses[1].position;
    }
    joint_prepare(joint, poses, points);
    return check_start(index->io, joint);
}

static const Filter *filter_of(const Scene *scene, int32_t entry) {
    return scene_entry_is_named(scene, entry) ? &scene->bodies.at[entry].filter
                                              : &scene_particle_entry(scene, entry)->filter;
}

static void add_ignored(Scene *scene, int32_t entry, int32_t other) {
    BodyType *type = &scene->initial.types[entry];
    size_t count = type->ignored.count++;
    /* It doubles whenever it is full. */
    if ((count & (count - 1)) == 0) {
        int32_t *longer = arena_zeroed(&scene->arena, 2 * count + 1, sizeof(int32_t));
        type->ignored.at = count > 0 ? memcpy(longer, type->ignored.at, count * sizeof(int32_t)) : longer;
    }
    type->ignored.at[count] = other;
    scene->initial.has_filters = true;
}

static bool resolve_filter(Index *index, int32_t entry) {
    Scene *scene = index->io->scene;
    const Filter *filter = filter_of(scene, entry);
    if (filter->group.text)
        scene->initial.types[entry].group = find(&index->groups, filter->group.text);
    for (size_t i = 0; i < filter->ignore.count; i++) {
        Word name = filter->ignore.at[i];
        int32_t found[] = {
            find_entry(index, scene_entry_is_named(scene, entry) ? scene->bodies.at[entry].scope : NULL,
                       name),
            find(&index->groups, name.text)};
        if (found[0] == NOT_FOUND && found[1] == NOT_FOUND)
            return refuse(index->io->error, name.place,
                          "'%s' is neither an entry nor a group; give one of their names", name.text);
        for (int k = 0; k < 2; k++)
            if (found[k] != NOT_FOUND)
                add_ignored(scene, entry, found[k]);
    }
    return true;
}

static bool resolve_carrier(Index *index, int32_t entry) {
    BodyEntry *bodies = index->io->scene->bodies.at;
    Drive *drive = &bodies[entry].initial.drive;
    if (!drive->on.text)
        return true;
    drive->carrier = find_entry(index, bodies[entry].scope, drive->on);
    return (drive->carrier >= 0 && drive->carrier < entry && bodies[drive->carrier].fixed &&
            bodies[entry].fixed) ||
           refuse(index->io->error, drive->on.place,
                  "'%s' cannot ride on '%s'; that must be a body that is listed before it, and no force may "
                  "move either",
                  bodies[entry].name.text, drive->on.text);
}

/* The numbers below `count`, in the order of their names. */
static const int32_t *keep_order(Arena *arena, const Names *sorted, size_t count) {
    int32_t *order = arena_zeroed(arena, count, sizeof(int32_t)), *next = order;
    for (size_t i = 0; i < sorted->count; i++)
        if ((size_t)sorted->at[i].number < count)
            *next++ = sorted->at[i].number;
    return order;
}

static bool resolve_all(Index *index) {
    Scene *scene = index->io->scene;
    int32_t entries = (int32_t)(scene->bodies.count + scene->particles.count);
    for (int32_t entry = 0; entry < entries; entry++) {
        *array_push(&index->entries) = (Name){scene_entry_name(scene, entry), entry};
        if (filter_of(scene, entry)->group.text)
            *array_push(&index->groups) = (Name){filter_of(scene, entry)->group, entries + entry};
    }
    for (int32_t joint = 0; (size_t)joint < scene->joints.count; joint++)
        *array_push(&index->joints) = (Name){scene->joints.at[joint].name, joint};
    array_sort(&index->groups, compare_names);
    bool valid = sort_and_check(index->io, &index->entries) && sort_and_check(index->io, &index->joints);
    scene->bodies_by_name = keep_order(&scene->arena, &index->entries, scene->bodies.count);
    scene->joints_by_name = keep_order(&scene->arena, &index->joints, scene->joints.count);
    for (int32_t entry = 0; valid && entry < entries; entry++)
        valid = resolve_filter(index, entry) &&
                (!scene_entry_is_named(scene, entry) || resolve_carrier(index, entry));
    for (size_t i = 0; valid && i < scene->joints.count; i++) {
        JointEntry *joint = &scene->joints.at[i];
        valid = resolve_joint(index, joint);
        if (valid && !joint->collide && joint->body[0] != WORLD && joint->body[1] != WORLD)
            add_ignored(scene, joint->body[0], joint->body[1]);
    }
    return valid;
}

bool scene_resolve_names(const SceneIo *io) {
    Index index = {.io = io};
    bool valid = resolve_all(&index);
    free_all(index.entries.at, index.groups.at, index.joints.at);
    arena_free(&index.arena);
    return valid;
}
