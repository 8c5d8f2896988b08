#include "output/stored_state.h"
#include "base/text.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct Visit {
    const EntryNames *entries;
    ParticleVisitor *visitor;
    void *context;
} Visit;

static void visit_if_particle(void *context, const void *row) {
    const Visit *visit = context;
    const Body *body = row;
    if (visit->visitor && body->entry >= visit->entries->named && (size_t)body->entry < visit->entries->count)
        visit->visitor(visit->context, body);
}

static bool visit_frame(StoredState *state, Visit *visit, Error *error) {
    Store *store = &state->checkpoint.store;
    int64_t end = state->frame.first_point + state->frame.points;
    FramePoint *points = memory_zeroed(next_rows(state->frame.first_point, end), sizeof(FramePoint));
    for (int64_t first = state->frame.first_point; first < end && !store->failed; first += ROWS_AT_ONCE) {
        frames_read_points(store, state->checkpoint.format, first, next_rows(first, end), points);
        for (FramePoint *point = points; point < points + next_rows(first, end); point++) {
            point->body.radius = point->enclosing;
            if (point->enclosing > 0)
                visit_if_particle(visit, &point->body);
        }
    }
    free(points);
    return !store->failed ||
           refuse(error, ((Place){store->path, 0}), "this frame is damaged; try an earlier one");
}

bool stored_particles_visit(StoredState *state, ParticleVisitor *visitor, void *context, Error *error) {
    Visit visit = {&state->checkpoint.entries, visitor, context};
    return state->is_frame ? visit_frame(state, &visit, error)
                           : checkpoint_visit(&state->checkpoint, TABLE_OF_BODIES, NULL, visit_if_particle,
                                              &visit, error);
}

static bool open_frame(StoredState *state, const char *frames_path, int64_t number, Error *error) {
    Checkpoint *file = &state->checkpoint;
    Place place = {frames_path, 0};
    if (access(frames_path, R_OK) != 0)
        return refuse(error, place,
                      "there are no frames to read; a run writes them if output.every is above 0");
    file->store = store_open(frames_path, STORE_READ, NULL);
    int64_t count = 0;
    if (!frames_count(&file->store, &file->format, &count, error))
        return false;
    if (number >= count)
        return refuse(error, place, "there is no frame %" PRId64 "; there are %" PRId64 ", numbered from 0",
                      number, count);
    file->entries = entry_names_read(&file->store, &file->arena);
    state->frame = frames_read_index(&file->store, number);
    state->time = state->frame.time;
    return stored_particles_visit(state, NULL, NULL, error);
}

bool stored_state_open(StoredState *state, const RunDirectory *run, int64_t frame, Error *error) {
    *state = (StoredState){.is_frame = frame >= 0};
    if (state->is_frame)
        return open_frame(state, run->path[FILE_FRAMES], frame, error);
    bool sound = checkpoint_open(&state->checkpoint, run->path[FILE_CHECKPOINT], error) &&
                 checkpoint_confirm_tables(&state->checkpoint, NULL, error);
    state->time = state->checkpoint.header.time;
    return sound;
}

ColumnSet stored_state_columns(StoredState *state) {
    Checkpoint *file = &state->checkpoint;
    ColumnSet shown = body_columns_used(NULL);
    for (int c = BASIC_COLUMNS; c < BODY_COLUMNS; c++) {
        const char *name = text_format(&file->arena, state->is_frame ? "VTKHDF/PointData/%s" : "bodies/%s",
                                       body_columns[c].column.name);
        int64_t used = store_has(&file->store, name);
        if (used && !state->is_frame)
            store_get(&file->store, name, "used", INT64, &used);
        shown |= (ColumnSet)(used != 0) << c;
    }
    return shown;
}

void stored_state_close(StoredState *state) {
    checkpoint_close(&state->checkpoint);
}

static const char *const axis_names[] = {"x", "y", "z", NULL};

static int axis_at(const Node *list, size_t index) {
    const Node *item = node_item(list, index);
    return item && item->text ? text_find(axis_names, item->text) : -1;
}

static bool cell_may_change(const Node *scene) {
    const Node *domain = node_child(scene, "domain");
    bool changes = node_child(domain, "strain_rate") || node_child(domain, "stress");
    for (const Node *event = node_item(node_child(scene, "events"), 0); event; event = event->next) {
        const Node *set = node_child(event, "set");
        for (const Node *value = set ? set->first : NULL; value; value = value->next)
            changes |= text_after(value->key, "domain") != NULL;
    }
    return changes;
}

static StoredCell cell_of_scene(const Node *scene) {
    const Node *domain = node_child(scene, "domain"), *shear_axes = node_child(domain, "shear_axes");
    StoredCell cell = {.flow = axis_at(shear_axes, 0), .gradient = axis_at(shear_axes, 1)};
    for (int i = 0, axis = 0; (axis = axis_at(node_child(domain, "periodic"), (size_t)i)) >= 0; i++) {
        cell.periodic |= 1U << axis;
        cell.low[axis] = node_number(node_item(node_child(domain, "min"), (size_t)axis));
        cell.high[axis] = node_number(node_item(node_child(domain, "max"), (size_t)axis));
    }
    return cell;
}

/* An edge that has not changed keeps the scene's own numbers. */
static void deform(StoredCell *cell, const double length[CELL_FREEDOMS]) {
    for (int axis = 0; axis < 3; axis++) {
        double ends = cell->low[axis] + cell->high[axis];
        if (cell->periodic & 1U << axis && length[axis] != cell->high[axis] - cell->low[axis]) {
            cell->low[axis] = (ends - length[axis]) / 2;
            cell->high[axis] = (ends + length[axis]) / 2;
        }
    }
    if (cell->flow >= 0 && cell->gradient >= 0 && length[CELL_SHEAR] != 0)
        cell->tilt = remainder(length[CELL_SHEAR], length[cell->flow]);
}

StoredCell stored_cell_of_checkpoint(Checkpoint *checkpoint, const Node *scene) {
    StoredCell cell = cell_of_scene(scene);
    if (cell.periodic) {
        CellState state = checkpoint_read_cell(checkpoint);
        deform(&cell, state.length);
    }
    return cell;
}

bool stored_cell_of_state(StoredState *state, const Node *scene, StoredCell *cell) {
    *cell = state->is_frame ? cell_of_scene(scene) : stored_cell_of_checkpoint(&state->checkpoint, scene);
    if (!state->is_frame || !cell->periodic)
        return true;
    if (frames_read_cell(&state->checkpoint.store, &state->frame))
        deform(cell, state->frame.cell);
    else if (cell_may_change(scene))
        cell->periodic = 0;
    return cell->periodic;
}

void stored_cell_edges(const StoredCell *cell, Vec3 edges[3]) {
    for (int axis = 0; axis < 3; axis++)
        edges[axis] = vec3_add_scaled(vec3_all(0), cell->high[axis] - cell->low[axis], vec3_axis(axis));
    if (cell->tilt != 0)
        edges[cell->gradient] = vec3_add_scaled(edges[cell->gradient], cell->tilt, vec3_axis(cell->flow));
}
