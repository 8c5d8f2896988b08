#include "output/frames.h"

#include <unistd.h>

#include "formats/durable.h"
#include "model/body_columns.h"
#include "parallel/id_order.h"

/* A point's data, its id and its offset. */
#define POINT_BYTES (sizeof(FramePoint) + 2 * sizeof(int64_t))

/* For a chunk of each of the small datasets, and the index of each. */
#define OVERHEAD_BYTES 500000.0

bool frames_continue(Frames *frames, Communicator *comm, const Scene *scene, const char *folder,
                     const char *path, double time, Error *error) {
    *frames = (Frames){.folder = folder, .path = path};
    if (comm->rank == 0 && access(path, F_OK) == 0)
        frames->next = frames_cut_back(path, time, &frames->format, error);
    if (frames->format == FORMAT_OF_SPHERES && scene->output.contacts)
        (void)refuse(
            error, ((Place){path, 0}),
            "these frames have no place for contacts; move the file away, or leave out output.contacts");
    comm_share(comm, &frames->format, sizeof frames->format);
    comm_share(comm, &frames->next, sizeof frames->next);
    return comm_agree(comm, error);
}

static int64_t format_for(const Scene *scene) {
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].shape.type != SHAPE_SPHERE)
            return FRAMES_FORMAT;
    return scene->output.contacts || fragment_column.is_used(scene) ? FRAMES_FORMAT : FORMAT_OF_SPHERES;
}

/* Made under another name, so that a file with the true name always opens. */
static bool create(const Frames *frames, const Scene *scene, FrameIndex first, Error *error) {
    Arena arena = {0};
    const char *draft = durable_draft_path(&arena, frames->path);
    Store store = store_open(draft, STORE_CREATE, NULL);
    frames_begin_file(&store, frames->format, scene, first);
    entry_names_write(&store, scene);
    store_close(&store);
    bool made = store.failed ? fail_to_write(error, frames->path)
                             : durable_publish(frames->folder, draft, frames->path, error);
    arena_free(&arena);
    return made;
}

typedef struct FrameWriter {
    Store *store;
    const Figures *figures;
    FrameLayout layout;
    FrameIndex frame;
    FigureCounts done; /* in the earlier rounds, by all ranks */
} FrameWriter;

/* Returns what comes before this rank's part of a round. */
static FigureCounts take_turn(FrameWriter *writer, FigureCounts own) {
    enum { WORDS = sizeof own / sizeof(int64_t) };
    Communicator *comm = writer->store->comm;
    int64_t words[WORDS], before[WORDS];
    memcpy(words, &own, sizeof own);
    memcpy(before, &writer->done, sizeof own);
    for (int i = 0; i < WORDS; i++) {
        int64_t earlier = before[i];
        before[i] += comm_sum_before(comm, words[i]);
        words[i] += comm->rank == 0 ? earlier : 0;
    }
    comm_sum_each(comm, words, WORDS);
    memcpy(&writer->done, words, sizeof own);
    memcpy(&own, before, sizeof own);
    return own;
}

static void write_numbers(Store *store, const Column *column, int64_t *numbers, size_t count, int64_t first) {
    store_write(store, column, (Rows){numbers, sizeof(int64_t), count, first});
}

static void write_figures(void *context, const void *records, size_t count, int64_t first_row) {
    (void)first_row;
    FrameWriter *writer = context;
    Store *store = writer->store;
    const FrameIndex *frame = &writer->frame;
    FigureCounts before = take_turn(writer, figures_count(writer->figures, records, count));
    Drawn drawn = figures_draw(writer->figures, records, count, before);
    for (size_t i = 0; i < writer->layout.points.count; i++)
        store_write(store, &writer->layout.points.at[i],
                    (Rows){drawn.points.at, sizeof(FramePoint), drawn.points.count,
                           frame->first_point + before.points});
    write_numbers(store, &writer->layout.ids[POLYGONS], drawn.corners.at, drawn.corners.count,
                  frame->first_id[POLYGONS] + before.corners);
    write_numbers(store, &writer->layout.offsets[POLYGONS], drawn.ends.at, drawn.ends.count,
                  frame->first_cell[POLYGONS] + frame->number + 1 + before.polygons);
    write_numbers(store, &writer->layout.ids[VERTICES], drawn.vertices.at, drawn.vertices.count,
                  frame->first_id[VERTICES] + before.vertices);
    for (size_t i = 0; i < drawn.vertices.count; i++)
        drawn.vertices.at[i] = before.vertices + 1 + (int64_t)i;
    write_numbers(store, &writer->layout.offsets[VERTICES], drawn.vertices.at, drawn.vertices.count,
                  frame->first_cell[VERTICES] + frame->number + 1 + before.vertices);
    free_all(drawn.points.at, drawn.vertices.at, drawn.corners.at, drawn.ends.at);
}

/* The lines' points follow those of the bodies. */
static void write_chains(void *context, const void *records, size_t count, int64_t first_row) {
    FrameWriter *writer = context;
    const FrameIndex *frame = &writer->frame;
    const Chain *chains = records;
    FramePoint *points = memory_zeroed(2 * count, sizeof(FramePoint));
    int64_t *numbers = memory_zeroed(2 * count, sizeof(int64_t)),
            first_point = writer->done.points + 2 * first_row;
    for (size_t i = 0; i < 2 * count; i++) {
        const CachedContact *cached = &chains[i / 2].cached;
        points[i] = (FramePoint){.body = {.entry = -1,
                                          .id = i % 2 ? cached->guest : cached->host,
                                          .position = chains[i / 2].ends[i % 2]},
                                 .force = cached->impulse,
                                 .bonded = chains[i / 2].bonded};
        points[i].body = body_with_defaults(points[i].body);
        numbers[i] = first_point + (int64_t)i;
    }
    for (size_t i = 0; i < writer->layout.points.count; i++)
        store_write(writer->store, &writer->layout.points.at[i],
                    (Rows){points, sizeof(FramePoint), 2 * count, frame->first_point + first_point});
    write_numbers(writer->store, &writer->layout.ids[LINES], numbers, 2 * count,
                  frame->first_id[LINES] + 2 * first_row);
    for (size_t i = 0; i < count; i++)
        numbers[i] = 2 * (first_row + 1 + (int64_t)i);
    write_numbers(writer->store, &writer->layout.offsets[LINES], numbers, count,
                  frame->first_cell[LINES] + frame->number + 1 + first_row);
    free_all(points, numbers);
}

static void append(FrameWriter *writer, IdOrder bodies, const Chains *chains, double bytes) {
    Store *store = writer->store;
    FrameIndex frame = writer->frame;
    bool leader = store->comm->rank == 0;
    frames_resize(store, &writer->layout, frame_after(frame));
    id_order_visit(store->comm, bodies, write_figures, writer);
    if (frame.cells[LINES] > 0)
        id_order_visit(store->comm,
                       (IdOrder){chains->at, chains->count, sizeof(Chain), offsetof(CachedContact, host), 0,
                                 bodies.id_end, compare_cached_ids},
                       write_chains, writer);
    for (int i = 0; i < TOPOLOGIES; i++)
        write_numbers(store, &writer->layout.offsets[i], (int64_t[]){0, 0},
                      leader ? 1U + (frame.cells[i] == 0) : 0, frame.first_cell[i] + frame.number);
    for (size_t i = 0; i < writer->layout.index.count; i++)
        store_write(store, &writer->layout.index.at[i], (Rows){&frame, sizeof frame, leader, frame.number});

    /* The frame counts only once all of it is in the file. */
    store_flush_safely(store, bytes);
    store_put(store, STEPS_GROUP, "NSteps", INT64, 1, &(int64_t){frame.number + 1});
    store_flush(store);
}

static bool open_once(Frames *frames, Communicator *comm, const Scene *scene, FrameIndex frame,
                      Error *error) {
    if (frames->store.file > 0)
        return true;
    if (comm->rank == 0 && frames->next.number == 0)
        create(frames, scene, frame, error);
    if (!comm_agree(comm, error))
        return false;
    frames->store = store_open(frames->path, STORE_UPDATE, comm);
    return true;
}

static FrameIndex measure_frame(const Frames *frames, Communicator *comm, IdOrder bodies, size_t chains,
                                double time) {
    FigureCounts own = figures_count(&frames->figures, bodies.records, bodies.count);
    int64_t all[] = {own.points, own.vertices, own.polygons, own.corners, (int64_t)chains};
    comm_sum_each(comm, all, COUNT_OF(all));
    FrameIndex frame = frames->next;
    frame.time = time;
    frame.parts = 1;
    frame.points = all[0] + 2 * all[4];
    frame.cells[LINES] = all[4];
    frame.ids[LINES] = 2 * all[4];
    frame.cells[VERTICES] = frame.ids[VERTICES] = all[1];
    frame.cells[POLYGONS] = all[2];
    frame.ids[POLYGONS] = all[3];
    return frame;
}

bool frames_write(Frames *frames, Domain *domain, const Scene *scene, const Controls *controls,
                  const Chains *chains, double time, int64_t id_end, Error *error) {
    if (frames->format == 0)
        frames->format = format_for(scene);
    if (!frames->figures.by_entry)
        frames->figures = figures_open(scene, controls, frames->set);
    if (frames->set == FIGURES_OF_FRAME)
        figures_cut_planes(&frames->figures, domain);
    IdOrder bodies = id_order_of_bodies(domain, id_end);
    FrameIndex frame = measure_frame(frames, domain->comm, bodies,
                                     frames->format == FORMAT_OF_SPHERES ? 0 : chains->count, time);
    if (frames->set == FIGURES_OF_SCENERY && frame.points == 0)
        return true;
    if (domain->cell.periodic)
        memcpy(frame.cell, domain->cell.state->length, sizeof frame.cell);
    double cells = 2 * sizeof(int64_t) * (double)(frame.cells[POLYGONS] + frame.ids[POLYGONS]);
    double bytes =
        (double)(frame.points + frames_chunk_rows(frame.points)) * POINT_BYTES + cells + OVERHEAD_BYTES;
    if (!store_check_growth(domain->comm, frames->folder, frames->path, bytes, error) ||
        !open_once(frames, domain->comm, scene, frame, error))
        return false;
    FrameWriter writer = {
        &frames->store, &frames->figures, frame_layout(&frames->store, frames->format), frame, {0}};
    append(&writer, bodies, chains, bytes);
    frame_layout_free(&writer.layout);
    frames->next = frame_after(frame);
    return true;
}

bool frames_write_scenery(const char *folder, const char *path, Domain *domain, const Scene *scene,
                          const Controls *controls, Error *error) {
    Frames scenery = {.folder = folder, .path = path, .set = FIGURES_OF_SCENERY};
    bool written =
        frames_write(&scenery, domain, scene, controls, &(Chains){0}, 0, (int64_t)scene->bodies.count, error);
    frames_close(&scenery);
    return written;
}

void frames_close(Frames *frames) {
    store_close(&frames->store);
    figures_close(&frames->figures);
}
