#include "io/durable.h"
#include "io/frames_layout.h"
#include "io/scenery.h"
#include "parallel/id_order.h"

enum { SMALL_CHUNK_ROWS = 256, LARGEST_CHUNK_ROWS = 1 << 22 };

/* A point's data, its id and its offset. */
#define POINT_BYTES (sizeof(Body) + 2 * sizeof(int64_t))

/* For a chunk of each of the small datasets, and the index of each. */
#define OVERHEAD_BYTES 500000.0

static int64_t chunk_rows_for(int64_t points) {
    return (int64_t)clamp((double)points, SMALL_CHUNK_ROWS, LARGEST_CHUNK_ROWS);
}

/* Made under another name, so that a file with the true name always opens. */
static bool create(const Frames *frames, const Scene *scene, int64_t points, Error *error) {
    Arena arena = {0};
    const char *draft = durable_draft_path(&arena, frames->path);
    Store store = store_open(draft, STORE_CREATE, NULL);
    for (size_t i = 0; i < COUNT_OF(index_columns); i++)
        store_add_column(&store, &index_columns[i], 0, SMALL_CHUNK_ROWS);
    for (size_t i = 0; i < COUNT_OF(point_columns); i++)
        store_add_column(&store, &point_columns[i], 0, chunk_rows_for(points));
    for (int i = 0; i < TOPOLOGIES; i++) {
        store_add_column(&store, &cell_columns[i].ids, 0, chunk_rows_for(i == VERTICES ? points : 0));
        store_add_column(&store, &cell_columns[i].offsets, 0, chunk_rows_for(i == VERTICES ? points : 0));
    }
    store_put(&store, "VTKHDF", "Version", INT64, 2, (int64_t[]){2, 0});
    store_put_word(&store, "VTKHDF", "Type", "PolyData");
    store_put(&store, STEPS_GROUP, "NSteps", INT64, 1, &(int64_t){0});
    store_put(&store, "/", "format_version", INT64, 1, &(int64_t){FRAMES_FORMAT});
    entry_names_write(&store, scene);
    store_close(&store);
    bool made = store.failed ? fail_to_write(error, frames->path)
                             : durable_publish(frames->folder, draft, frames->path, error);
    arena_free(&arena);
    return made;
}

static void write_points(Store *store, const Body *bodies, size_t count, int64_t first) {
    for (size_t i = 0; i < COUNT_OF(point_columns); i++)
        store_write(store, &point_columns[i], (Rows){(void *)bodies, sizeof(Body), count, first});
}

typedef struct ParticleWriter {
    Store *store;
    int64_t first_point;
} ParticleWriter;

static void write_particles(void *context, const void *records, size_t count, int64_t first_row) {
    const ParticleWriter *writer = context;
    write_points(writer->store, records, count, writer->first_point + first_row);
}

/* Writes `count` numbers that count up from `start`, each rank its part. */
static void write_counting(Store *store, const Column *column, int64_t first_row, int64_t count,
                           int64_t start) {
    int64_t first = team_part_start(store->team, count, store->team->rank);
    size_t part = (size_t)(team_part_start(store->team, count, store->team->rank + 1) - first);
    int64_t *numbers = memory_zeroed(part, sizeof(int64_t));
    for (size_t i = 0; i < part; i++)
        numbers[i] = start + first + (int64_t)i;
    store_write(store, column, (Rows){numbers, sizeof(int64_t), part, first_row + first});
    free(numbers);
}

static void write_cells(Store *store, const FrameIndex *frame, const Outline *outline) {
    for (int i = 0; i < TOPOLOGIES; i++) {
        int64_t first_offset = frame->first_cell[i] + frame->number;
        write_counting(store, &cell_columns[i].ids, frame->first_id[i], frame->ids[i],
                       i == VERTICES ? frame->ids[POLYGONS] : 0);
        write_counting(store, &cell_columns[i].offsets, first_offset, i == VERTICES ? frame->cells[i] + 1 : 1,
                       0);
        if (i == POLYGONS)
            store_write(store, &cell_columns[i].offsets,
                        (Rows){outline->ends.at, sizeof(size_t),
                               store->team->rank == 0 ? outline->ends.count : 0, first_offset + 1});
    }
}

static void append(Store *store, FrameIndex frame, const Scenery *scenery, IdOrder particles, double bytes) {
    bool leader = store->team->rank == 0;
    frames_resize(store, frame_after(frame));
    write_points(store, scenery->points.at, leader ? scenery->points.count : 0, frame.first_point);
    ParticleWriter writer = {store, frame.first_point + (int64_t)scenery->points.count};
    id_order_visit(store->team, particles, write_particles, &writer);
    write_cells(store, &frame, &scenery->outline);
    for (size_t i = 0; i < COUNT_OF(index_columns); i++)
        store_write(store, &index_columns[i], (Rows){&frame, sizeof frame, leader, frame.number});
    /* The frame counts only once all of it is in the file. */
    store_flush_safely(store, bytes);
    store_put(store, STEPS_GROUP, "NSteps", INT64, 1, &(int64_t){frame.number + 1});
    store_flush(store);
}

static bool open_once(Frames *frames, Team *team, const Scene *scene, int64_t points, Error *error) {
    if (frames->store.file > 0)
        return true;
    if (team->rank == 0 && frames->next.number == 0)
        create(frames, scene, points, error);
    if (!team_agree(team, error))
        return false;
    frames->store = store_open(frames->path, STORE_UPDATE, team);
    return true;
}

bool frames_write(Frames *frames, Domain *domain, const Scene *scene, double time, int64_t id_end,
                  Error *error) {
    Scenery scenery = scenery_build(domain, scene);
    IdOrder particles = id_order_of_bodies(domain, id_end);
    particles.first_id = (int64_t)scene->bodies.count;
    FrameIndex frame = frames->next;
    frame.time = time;
    frame.parts = 1;
    frame.points =
        (int64_t)scenery.points.count + team_sum(domain->team, (int64_t)particles.count) - particles.first_id;
    frame.cells[POLYGONS] = (int64_t)scenery.outline.ends.count;
    frame.ids[POLYGONS] = (int64_t)scenery.outline.corners.count;
    frame.cells[VERTICES] = frame.ids[VERTICES] = frame.points - frame.ids[POLYGONS];

    double bytes = (double)(frame.points + chunk_rows_for(frame.points)) * POINT_BYTES + OVERHEAD_BYTES;
    bool ready = store_check_room(domain->team, frames->folder, frames->path, bytes, error) &&
                 open_once(frames, domain->team, scene, frame.points, error);
    if (ready) {
        append(&frames->store, frame, &scenery, particles, bytes);
        frames->next = frame_after(frame);
    }
    scenery_free(&scenery);
    return ready;
}

void frames_close(Frames *frames) {
    store_close(&frames->store);
}
