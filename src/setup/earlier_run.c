#include "setup/earlier_run.h"

#include <inttypes.h>

#include "output/run_directory.h"
#include "scene/journal.h"

bool earlier_run_open(Checkpoint *checkpoint, Communicator *comm, Word folder, Error *error) {
    *checkpoint = (Checkpoint){0};
    RunDirectory directory = run_directory_at(folder.text);
    if (run_directory_has(&directory, FILE_CHECKPOINT))
        checkpoint_open(checkpoint, directory.path[FILE_CHECKPOINT], error);
    else
        (void)refuse(error, folder.place, "%s holds no checkpoint.h5; give the directory of a run",
                     folder.text);
    run_directory_close(&directory);
    return comm_agree(comm, error);
}

/* Looks among the named bodies, or among the particle entries. */
static bool find_entry(Checkpoint *checkpoint, Word name, bool named, int32_t *found, Error *error) {
    const EntryNames *entries = &checkpoint->entries;
    size_t first = named ? 0 : (size_t)entries->named, end = named ? (size_t)entries->named : entries->count;
    const char **names = arena_zeroed(&checkpoint->arena, end - first + 1, sizeof(char *));
    memcpy(names, entries->names + first, (end - first) * sizeof(char *));
    *found = (int32_t)first + text_find(names, name.text);
    return *found >= (int32_t)first ||
           refuse(error, name.place, "the earlier run has no entry '%s' in its %s; %s", name.text,
                  named ? "bodies" : "particles", text_advise(&checkpoint->arena, names, name.text));
}

const Node *earlier_run_scene(Checkpoint *checkpoint) {
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): an open checkpoint has its text.
    return document_parse(&checkpoint->arena, checkpoint->scene_text, strlen(checkpoint->scene_text),
                          COMMAND_LINE, &(Error){0});
}

bool earlier_run_ledger(Checkpoint *checkpoint, Ledger *ledger, Error *error) {
    const Node *scene = earlier_run_scene(checkpoint), *events = node_child(scene, "events"),
               *measures = node_child(scene, "measures");
    size_t named = (size_t)checkpoint->entries.named;
    LedgerShape shape = {
        named, checkpoint->entries.count - named, events ? events->count : 0, measures ? measures->count : 0,
        false, checkpoint_kept_words(checkpoint)};
    *ledger = ledger_of_shape(shape);
    if (checkpoint_ledger_words(checkpoint) > ledger->count) {
        free(ledger->words);
        shape.has_clock = true;
        *ledger = ledger_of_shape(shape);
    }
    return checkpoint_read_ledger(checkpoint, ledger, error);
}

static void put_event(Arena *arena, Node *scene, const Node *event, Node *removed, Error *error) {
    const Node *settings = node_child(event, "set");
    for (const Node *value = settings ? settings->first : NULL; value; value = value->next)
        document_put(arena, scene, value->key, node_copy(arena, value), value->place, NULL, error);
    for (const Node *name = node_item(node_child(event, "remove"), 0); name; name = name->next)
        node_append(removed, NULL, node_copy(arena, name));
}

Node *earlier_run_present_scene(const Checkpoint *checkpoint, const Ledger *ledger, Arena *arena,
                                Node *removed, Error *error) {
    Node *scene = document_parse(arena, checkpoint->scene_text, strlen(checkpoint->scene_text),
                                 (Place){"the checkpoint's scene", 1}, error);
    const Node *setting = node_item(node_child(scene, JOURNAL_KEY), 0);
    for (double done = 0; scene && done < INFINITY;) {
        double moment = INFINITY;
        for (size_t i = 0; i < ledger->shape.events; i++)
            moment = ledger->events[i].fired > done ? lesser(ledger->events[i].fired, moment) : moment;
        for (; setting && journal_moment(setting) < moment; setting = setting->next)
            document_put(arena, scene, journal_key(setting), node_copy(arena, journal_value(setting)),
                         setting->place, NULL, error);
        const EventState *state = ledger->events;
        for (const Node *event = node_item(node_child(scene, "events"), 0); event; event = event->next)
            if (state++->fired == moment)
                put_event(arena, scene, event, removed, error);
        done = moment;
    }
    return error->status == TALUS_OK
               ? node_without(scene, (const char *[]){"events", "from", "from_hash", JOURNAL_KEY, NULL})
               : NULL;
}

const char *earlier_run_hash(const Checkpoint *checkpoint, Arena *arena) {
    return text_format(arena, "state:%016" PRIx64, checkpoint->header.body_sum);
}

/* A checkpoint's particles have a size but no shape, so the new entry has to repeat that. */
static bool check_shapes(Checkpoint *checkpoint, const ParticleEntry *entry, int32_t only, Error *error) {
    int32_t number = (int32_t)checkpoint->entries.named;
    for (const Node *earlier = node_item(node_child(earlier_run_scene(checkpoint), "particles"), 0);
         earlier && (size_t)number < checkpoint->entries.count; earlier = earlier->next, number++) {
        const Node *type = node_child(node_child(earlier, "shape"), "type");
        const char *shape = type && type->text ? type->text : "sphere";
        if ((only < 0 || only == number) && strcmp(shape, shape_names[entry->shape.type]) != 0)
            return refuse(error, entry->file.path.place,
                          "the earlier run's entry '%s' has the shape %s; take each entry with 'from_entry', "
                          "and repeat its 'shape'",
                          checkpoint->entries.names[number], shape);
    }
    return true;
}

double earlier_run_density(const Checkpoint *checkpoint, const Node *scene, size_t entry) {
    const Node *material = node_child(node_child(scene, "materials"), checkpoint->entries.materials[entry]);
    return node_number(node_child(material, "density"));
}

/* By entry of the earlier run. */
static const double *density_ratios(Checkpoint *checkpoint, double density) {
    const Node *scene = earlier_run_scene(checkpoint);
    double *ratios = arena_zeroed(&checkpoint->arena, checkpoint->entries.count, sizeof(double));
    for (size_t i = 0; i < checkpoint->entries.count; i++)
        ratios[i] = density / earlier_run_density(checkpoint, scene, i);
    return ratios;
}

static void keep_particles(Checkpoint *checkpoint, Communicator *comm, int32_t only, double density,
                           Bodies *bodies, size_t first) {
    const double *ratios = density_ratios(checkpoint, density);
    size_t kept = first;
    for (size_t i = first; i < bodies->count; i++) {
        Body body = bodies->at[i];
        if (body.entry < checkpoint->entries.named || (only >= 0 && body.entry != only))
            continue;
        body.sleep = (Sleep){0};
        body.mass *= ratios[body.entry];
        bodies->at[kept++] = body;
    }
    bodies->count = kept;
    int64_t id = comm_sum_before(comm, (int64_t)(kept - first));
    for (size_t i = first; i < kept; i++)
        bodies->at[i].id = id++;
}

bool earlier_run_particles(Communicator *comm, const ParticleEntry *entry, double density, Bodies *bodies,
                           Error *error) {
    Checkpoint checkpoint;
    int32_t only = -1;
    size_t first = bodies->count;
    bool read =
        earlier_run_open(&checkpoint, comm, entry->file.path, error) &&
        (!entry->from_entry.text || find_entry(&checkpoint, entry->from_entry, false, &only, error)) &&
        check_shapes(&checkpoint, entry, only, error) &&
        checkpoint_share_bodies(&checkpoint, comm, bodies, error);
    if (read)
        keep_particles(&checkpoint, comm, only, density, bodies, first);
    checkpoint_close(&checkpoint);
    return read;
}

static void take_state(BodyEntry *entry, const Body *earlier) {
    /* A body that moved was stored by its centre of mass. */
    Vec3 centre = body_is_fixed(earlier) ? vec3_all(0)
                  : entry->fixed && entry->shape.solid.volume > 0
                      ? vec3_scale(1 / entry->shape.solid.volume, entry->shape.solid.first)
                      : entry->shape.origin;
    entry->pose = (Pose){pose_place(body_pose(earlier), vec3_negated(centre)), earlier->orientation};
    entry->velocity = entry->fixed ? (Twist){0} : earlier->velocity;
}

typedef struct Named {
    const char *name;
    const Body *body;
} Named;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Named *)a)->name, ((const Named *)b)->name);
}

/* Collective. By name. */
static const Named *list_named(Checkpoint *checkpoint, Communicator *comm, const Bodies *share) {
    size_t count = (size_t)checkpoint->entries.named;
    Body *bodies = arena_zeroed(&checkpoint->arena, count, sizeof(Body));
    Named *named = arena_zeroed(&checkpoint->arena, count, sizeof(Named));
    bodies_gather_first(comm, share->at, share->count, bodies, count);
    for (size_t i = 0; i < count; i++)
        named[i] = (Named){checkpoint->entries.names[i], &bodies[i]};
    qsort(named, count, sizeof(Named), compare_names);
    return named;
}

/* For all the entries from `first` on that name the same run as that. */
static bool take_bodies(Communicator *comm, BodyEntries entries, size_t first, bool *taken, Error *error) {
    Checkpoint checkpoint;
    Bodies share = {0};
    Word path = entries.at[first].from.path;
    bool read = earlier_run_open(&checkpoint, comm, path, error) &&
                checkpoint_share_bodies(&checkpoint, comm, &share, error);
    const Named *named = read ? list_named(&checkpoint, comm, &share) : NULL;
    for (size_t i = first; i < entries.count && read; i++) {
        BodyEntry *entry = &entries.at[i];
        if (!entry->from.path.text || strcmp(entry->from.path.text, path.text) != 0)
            continue;
        const Named *found = bsearch(&(Named){entry->name.text, NULL}, named,
                                     (size_t)checkpoint.entries.named, sizeof(Named), compare_names);
        read = taken[i] = found || find_entry(&checkpoint, entry->name, true, &(int32_t){0}, error);
        if (found)
            take_state(entry, found->body);
    }
    array_free(&share);
    checkpoint_close(&checkpoint);
    return read;
}

bool earlier_run_bodies(Communicator *comm, BodyEntries entries, Error *error) {
    bool *taken = memory_zeroed(entries.count, sizeof(bool)), read = true;
    for (size_t i = 0; i < entries.count && read; i++)
        read = !entries.at[i].from.path.text || taken[i] || take_bodies(comm, entries, i, taken, error);
    free(taken);
    return read;
}
