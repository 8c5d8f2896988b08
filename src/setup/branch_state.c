/* The state of a branch. Its scene has the earlier run's entries in their order, and may have more. */
#include "output/stored_state.h"
#include "setup/branch.h"
#include "setup/earlier_run.h"
#include "stepping/rescaling.h"

typedef struct Branch {
    Checkpoint checkpoint;
    const Node *earlier; /* its scene */
    const Scene *scene;
    int64_t own_bodies, added_own_bodies, added_bodies; /* `own` are those that no assembly made */
} Branch;

static size_t count_of(const Node *scene, const char *list) {
    return node_child(scene, list) ? node_child(scene, list)->count : 0;
}

/* For an id or an entry. The order is kept, and with it the roles within each contact. */
static int64_t renumbered(const Branch *branch, int64_t number) {
    int64_t plain = id_without_alias(number);
    return number + (plain >= branch->checkpoint.entries.named ? branch->added_bodies
                     : plain >= branch->own_bodies             ? branch->added_own_bodies
                                                               : 0);
}

static bool refuse_change(const Branch *branch, const char *what, Error *error) {
    return refuse(error, branch->scene->from.path.place,
                  "a branch cannot change %s; keep it, or take only the particles, with an entry's 'from'",
                  what);
}

static bool has_word(const Node *node, const char *otherwise, const char *word) {
    return strcmp(node && node->text ? node->text : otherwise, word) == 0;
}

static bool check_entries(Branch *branch, Error *error) {
    const EntryNames *entries = &branch->checkpoint.entries;
    const Scene *scene = branch->scene;
    Arena *arena = &branch->checkpoint.arena;
    for (size_t i = 0; i < entries->count; i++) {
        size_t entry = (size_t)renumbered(branch, (int64_t)i);
        if (entry >= scene->bodies.count + scene->particles.count ||
            strcmp(scene_entry_name(scene, (int32_t)entry).text, entries->names[i]) != 0)
            return refuse_change(branch, text_format(arena, "the entry '%s'", entries->names[i]), error);
    }
    const BodyEntry *body = scene->bodies.at;
    for (const Node *was = node_item(node_child(branch->earlier, "bodies"), 0); was; was = was->next, body++)
        if (has_word(node_child(was, "fixed"), "false", "true") != body->fixed ||
            !has_word(node_child(node_child(was, "shape"), "type"), "", shape_names[body->shape.type]))
            return refuse_change(
                branch,
                text_format(arena, "the type of shape of '%s', or whether it is fixed", body->name.text),
                error);
    return true;
}

static bool check_fit(Branch *branch, Error *error) {
    const Scene *scene = branch->scene;
    StoredCell cell = stored_cell_of_checkpoint(&branch->checkpoint, branch->earlier);
    if (cell.periodic != scene->domain.periodic)
        return refuse_change(branch, "domain.periodic", error);
    if (cell.tilt != 0 &&
        (cell.flow != scene->domain.shear_axes[0] || cell.gradient != scene->domain.shear_axes[1]))
        return refuse_change(branch, "domain.shear_axes in a sheared cell", error);
    if (node_number(node_child(node_child(branch->earlier, "tiles"), "size")) != scene->tiles.size)
        return refuse_change(branch, "tiles.size", error);
    return check_entries(branch, error);
}

/* The size of such a tube is part of the state, and no longer that of its shape. */
static bool has_grown_with_cell(const Branch *branch, size_t earlier_entry, int32_t entry) {
    const BodyEntry *body = &branch->scene->bodies.at[entry];
    if (body->shape.type != SHAPE_TUBE)
        return false;
    const Node *was = node_item(node_child(branch->earlier, "bodies"), earlier_entry);
    return was ? has_word(node_child(was, "follow_domain"), "false", "true") : body->follow_domain;
}

static void take_named(const Branch *branch, Communicator *comm, const Bodies *share, Body *named) {
    size_t count = (size_t)branch->checkpoint.entries.named;
    Body *earlier = memory_zeroed(count, sizeof(Body));
    bodies_gather_first(comm, share->at, share->count, earlier, count);
    for (size_t i = 0; i < count; i++) {
        Body *body = &named[renumbered(branch, (int64_t)i)], fresh = *body;
        *body = earlier[i];
        body->id = fresh.id;
        body->entry = fresh.entry;
        body->radius = has_grown_with_cell(branch, i, fresh.entry) ? body->radius : fresh.radius;

        body->sleep = (Sleep){0};
    }
    free(earlier);
}

/* Masses follow any change of the density. All wake, since the loads may have changed. */
static void take_particles(Branch *branch, const Bodies *share, Bodies *particles) {
    const EntryNames *entries = &branch->checkpoint.entries;
    const Scene *scene = branch->scene;
    double *ratios = arena_zeroed(&branch->checkpoint.arena, entries->count, sizeof(double));
    for (size_t i = (size_t)entries->named; i < entries->count; i++)
        ratios[i] = scene->materials.at[scene->particles.at[i - (size_t)entries->named].material].density /
                    earlier_run_density(&branch->checkpoint, branch->earlier, i);
    for (size_t i = 0; i < share->count; i++) {
        Body body = share->at[i];
        if (body.entry < entries->named)
            continue;
        body.mass *= ratios[body.entry];
        body.id = renumbered(branch, body.id);
        body.entry = (int32_t)renumbered(branch, body.entry);
        body.sleep = (Sleep){0};
        *array_push(particles) = body;
    }
}

static bool take_joints(Branch *branch, JointState *joints, Error *error) {
    size_t count = (size_t)branch->checkpoint.header.joints, own = count_of(branch->earlier, "joints");
    JointState *earlier = arena_zeroed(&branch->checkpoint.arena, count, sizeof(JointState));
    size_t added = branch->scene->own_joints - own;
    if (branch->scene->own_joints < own || count + added > branch->scene->joints.count)
        return refuse_change(branch, "which joints there were", error);
    if (!checkpoint_read_joints(&branch->checkpoint, earlier, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        joints[i < own ? i : i + added] = earlier[i];
    return true;
}

/* Impulses are forces over the last step's span, and velocities are those of that step's middle. */
static void take_last_step(const Branch *branch, const Ledger *earlier, SavedParts parts) {
    double span = branch->checkpoint.header.time_step;
    if (scene_has_auto_step(parts.scene)) {
        parts.ledger->clock->previous_span = span;
        parts.ledger->clock->previous_length =
            earlier->shape.has_clock ? earlier->clock->previous_length : span;
    } else if (span > 0 && span != parts.scene->time.step) {
        Domain *domain = parts.domain;
        rescale_impulses(domain->loose_bodies.at, domain->loose_bodies.count, &domain->loose_cache,
                         parts.joints, parts.scene->joints.count, parts.scene->time.step / span);
    }
}

static bool take_all(Branch *branch, SavedParts parts, Body *named, Error *error) {
    Checkpoint *checkpoint = &branch->checkpoint;
    Domain *domain = parts.domain;
    Bodies share = {0};
    Ledger ledger = {0};
    if (take_joints(branch, parts.joints, error))
        earlier_run_ledger(checkpoint, &ledger, error);
    bool read = comm_agree(domain->comm, error) &&
                checkpoint_share_bodies(checkpoint, domain->comm, &share, error) &&
                checkpoint_share_contacts(checkpoint, domain->comm, &domain->loose_cache, error);
    if (read) {
        take_named(branch, domain->comm, &share, named);
        take_particles(branch, &share, &domain->loose_bodies);
        for (size_t i = 0; i < domain->loose_cache.count; i++) {
            CachedContact *cached = &domain->loose_cache.at[i];
            cached->host = renumbered(branch, cached->host);
            cached->guest = renumbered(branch, cached->guest);
        }
        if (ledger.cell->length[0] > 0)
            *parts.ledger->cell = *ledger.cell;
        parts.ledger->cell->shear_strain = 0;
        parts.progress->next_id = renumbered(branch, checkpoint->header.progress.next_id);
        take_last_step(branch, &ledger, parts);
    }
    free_all(share.at, ledger.words);
    return read;
}

bool branch_take_state(SavedParts parts, Body *named, double *grain_radius, Error *error) {
    Branch branch = {.scene = parts.scene};
    bool taken = earlier_run_open(&branch.checkpoint, parts.domain->comm, parts.scene->from.path, error);
    if (taken) {
        branch.earlier = earlier_run_scene(&branch.checkpoint);
        branch.own_bodies = (int64_t)count_of(branch.earlier, "bodies");
        branch.added_own_bodies = (int64_t)parts.scene->own_bodies - branch.own_bodies;
        branch.added_bodies = (int64_t)parts.scene->bodies.count - branch.checkpoint.entries.named;
        *grain_radius = branch.checkpoint.header.grain_radius;
        taken = check_fit(&branch, error) && take_all(&branch, parts, named, error);
    }
    checkpoint_close(&branch.checkpoint);
    return taken;
}
