#include "output/frame_file.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/body_columns.h"

enum { SMALL_CHUNK_ROWS = 256, LARGEST_CHUNK_ROWS = 1 << 22 };

/* So that sums of a few cannot overflow. */
#define LARGEST_INDEX (INT64_MAX / 4)

#define FRAME_WORD(name, member) \
    { "VTKHDF/" name, INT64, 1, offsetof(FrameIndex, member) }
#define CELL_COUNTS(kind, topology)                     \
    FRAME_WORD(kind "/NumberOfCells", cells[topology]), \
        FRAME_WORD(kind "/NumberOfConnectivityIds", ids[topology])

static const Column index_columns[] = {
    {"VTKHDF/Steps/Values", REAL, 1, offsetof(FrameIndex, time)},
    {"VTKHDF/Steps/CellOffsets", INT64, TOPOLOGIES, offsetof(FrameIndex, first_cell)},
    {"VTKHDF/Steps/ConnectivityIdOffsets", INT64, TOPOLOGIES, offsetof(FrameIndex, first_id)},
    FRAME_WORD("Steps/PartOffsets", number),
    FRAME_WORD("Steps/NumberOfParts", parts),
    FRAME_WORD("Steps/PointOffsets", first_point),
    FRAME_WORD("NumberOfPoints", points),
    CELL_COUNTS("Vertices", VERTICES),
    CELL_COUNTS("Lines", LINES),
    CELL_COUNTS("Polygons", POLYGONS),
    CELL_COUNTS("Strips", STRIPS)};

static const Column positions = {"VTKHDF/Points", REAL, 3, offsetof(Body, position)};

/* Only for a periodic scene, and not in all files of either format. */
static const Column periodic_column = {"periodic_cell", REAL, CELL_FREEDOMS, offsetof(FrameIndex, cell)};

static Column as_point_data(FrameLayout *layout, Column column) {
    column.name = text_format(&layout->names, "VTKHDF/PointData/%s", column.name);
    return column;
}

static void add_point_data(FrameLayout *layout, Column column) {
    *array_push(&layout->points) = as_point_data(layout, column);
    *array_push(&layout->index) =
        (Column){text_format(&layout->names, STEPS_GROUP "/PointDataOffsets/%s", column.name), INT64, 1,
                 offsetof(FrameIndex, first_point)};
}

static bool has_added(FrameLayout *layout, const Store *store, const Scene *scene, Column column,
                      const ColumnRule *rule) {
    return store ? store_has(store, as_point_data(layout, column).name)
                 : !rule->is_used || rule->is_used(scene);
}

/* A new file has no store yet, and gets the added columns that its scene uses. */
static FrameLayout lay_out(const Store *store, const Scene *scene, int64_t format) {
    static const char *const kinds[TOPOLOGIES] = {"Vertices", "Lines", "Polygons", "Strips"};
    FrameLayout layout = {0};
    for (size_t i = 0; i < COUNT_OF(index_columns); i++)
        *array_push(&layout.index) = index_columns[i];
    if (store && store_has(store, periodic_column.name))
        *array_push(&layout.index) = periodic_column;
    *array_push(&layout.points) = positions;
    for (int c = 0; c < BODY_COLUMNS; c++) {
        Column column = body_columns[c].column;
        if (c < BASIC_COLUMNS ? column.offset != positions.offset && column.offset != offsetof(Body, jolt)
                              : has_added(&layout, store, scene, column, body_columns[c].rule))
            add_point_data(&layout, column);
    }
    if (format != FORMAT_OF_SPHERES) {
        add_point_data(&layout, (Column){"enclosing_radius", REAL, 1, offsetof(FramePoint, enclosing)});
        add_point_data(&layout, (Column){"force", REAL, 3, offsetof(FramePoint, force)});
        Column bonded = {"bonded", INT64, 1, offsetof(FramePoint, bonded)};
        if (has_added(&layout, store, scene, bonded, &fragment_column))
            add_point_data(&layout, bonded);
    }
    for (int i = 0; i < TOPOLOGIES; i++) {
        layout.ids[i] = (Column){text_format(&layout.names, "VTKHDF/%s/Connectivity", kinds[i]), INT64, 1, 0};
        layout.offsets[i] = (Column){text_format(&layout.names, "VTKHDF/%s/Offsets", kinds[i]), INT64, 1, 0};
    }
    return layout;
}

FrameLayout frame_layout(const Store *store, int64_t format) {
    return lay_out(store, NULL, format);
}

void frame_layout_free(FrameLayout *layout) {
    free_all(layout->points.at, layout->index.at);
    arena_free(&layout->names);
}

int64_t frames_chunk_rows(int64_t rows_of_frame) {
    return (int64_t)clamp((double)rows_of_frame, SMALL_CHUNK_ROWS, LARGEST_CHUNK_ROWS);
}

void frames_begin_file(Store *store, int64_t format, const Scene *scene, FrameIndex first) {
    FrameLayout layout = lay_out(NULL, scene, format);
    if (scene->domain.periodic)
        *array_push(&layout.index) = periodic_column;
    for (size_t i = 0; i < layout.index.count; i++)
        store_add_column(store, &layout.index.at[i], 0, SMALL_CHUNK_ROWS);
    for (size_t i = 0; i < layout.points.count; i++)
        store_add_column(store, &layout.points.at[i], 0, frames_chunk_rows(first.points));
    for (int i = 0; i < TOPOLOGIES; i++) {
        store_add_column(store, &layout.ids[i], 0, frames_chunk_rows(first.ids[i]));
        store_add_column(store, &layout.offsets[i], 0, frames_chunk_rows(first.cells[i]));
    }
    frame_layout_free(&layout);
    store_put(store, "VTKHDF", "Version", INT64, 2, (int64_t[]){2, 0});
    store_put_word(store, "VTKHDF", "Type", "PolyData");
    store_put(store, STEPS_GROUP, "NSteps", INT64, 1, &(int64_t){0});
    store_put(store, "/", "format_version", INT64, 1, &format);
}

/* A frame without cells of a kind leaves room for one. VTK 9.5 and 9.6 find a frame's offsets by counting
   earlier frames only until their cells add up to its first_cell, and would miss empty ones just before. */
FrameIndex frame_after(FrameIndex frame) {
    FrameIndex next = {.number = frame.number + 1, .first_point = frame.first_point + frame.points};
    for (int i = 0; i < TOPOLOGIES; i++) {
        next.first_cell[i] = frame.first_cell[i] + (frame.cells[i] > 0 ? frame.cells[i] : 1);
        next.first_id[i] = frame.first_id[i] + frame.ids[i];
    }
    return next;
}

/* Each frame has one more offset than cells. */
void frames_resize(Store *store, const FrameLayout *layout, FrameIndex next) {
    for (size_t i = 0; i < layout->index.count; i++)
        store_resize(store, &layout->index.at[i], next.number);
    for (size_t i = 0; i < layout->points.count; i++)
        store_resize(store, &layout->points.at[i], next.first_point);
    for (int i = 0; i < TOPOLOGIES; i++) {
        store_resize(store, &layout->ids[i], next.first_id[i]);
        store_resize(store, &layout->offsets[i], next.first_cell[i] + next.number);
    }
}

static bool refuse_damaged(const Store *store, Error *error) {
    return refuse(error, ((Place){store->path, 0}),
                  "these frames are damaged; move the file away, and a resumed run starts a new one");
}

bool frames_count(Store *store, int64_t *format, int64_t *count, Error *error) {
    store_get(store, "/", "format_version", INT64, format);
    if (*format > FRAMES_FORMAT)
        return refuse(error, ((Place){store->path, 0}),
                      "these frames have format version %" PRId64 ", which is newer than this program's %d; "
                      "use a newer Talus",
                      *format, FRAMES_FORMAT);
    store_get(store, STEPS_GROUP, "NSteps", INT64, count);
    if (*count != 0)
        store_expect_rows(store, &index_columns[0], *count);
    return !store->failed || refuse_damaged(store, error);
}

FrameIndex frames_read_index(Store *store, int64_t number) {
    FrameIndex frame = {0};
    for (size_t i = 0; i < COUNT_OF(index_columns); i++)
        store_read(store, &index_columns[i], (Rows){&frame, sizeof frame, 1, number});
    store_expect_rows(store, &positions, frame.first_point);
    store_expect_rows(store, &positions, frame.points);
    for (int i = 0; i < TOPOLOGIES; i++) {
        const int64_t counts[] = {frame.first_cell[i], frame.cells[i], frame.first_id[i], frame.ids[i]};
        for (size_t k = 0; k < COUNT_OF(counts); k++)
            store_check(store, counts[k] >= 0 && counts[k] < LARGEST_INDEX ? 0 : -1);
    }
    store_check(store, frame.number == number ? 0 : -1);
    return store->failed ? (FrameIndex){0} : frame;
}

bool frames_read_cell(Store *store, FrameIndex *frame) {
    if (!store_has(store, periodic_column.name) || store_rows(store, &periodic_column) <= frame->number)
        return false;
    store_read(store, &periodic_column, (Rows){frame, sizeof *frame, 1, frame->number});
    return !store->failed;
}

void frames_read_points(Store *store, int64_t format, int64_t first, size_t count, FramePoint *points) {
    for (size_t i = 0; i < count; i++)
        points[i].body = body_with_defaults((Body){0});
    FrameLayout layout = frame_layout(store, format);
    for (size_t i = 0; i < layout.points.count; i++)
        store_read(store, &layout.points.at[i], (Rows){points, sizeof(FramePoint), count, first});
    frame_layout_free(&layout);
    for (size_t i = 0; i < count && format == FORMAT_OF_SPHERES; i++)
        points[i].enclosing = points[i].body.radius;
}

FrameIndex frames_cut_back(const char *path, double time, int64_t *kept_format, Error *error) {
    Store store = store_open(path, STORE_UPDATE, NULL);
    FrameIndex next = {0};
    int64_t format = 0, count = 0;
    if (frames_count(&store, &format, &count, error)) {
        /* A killed job may have written beyond the end that it last recorded. */
        store_check(&store, H5Fincrement_filesize(store.file, 0));
        while (count > 0 && !store.failed && frames_read_index(&store, count - 1).time > time)
            count--;
        if (count > 0)
            next = frame_after(frames_read_index(&store, count - 1));
    }
    if (!store.failed && error->status == TALUS_OK) {
        store_put(&store, STEPS_GROUP, "NSteps", INT64, 1, &count);
        store_flush(&store);
        FrameLayout layout = frame_layout(&store, format);
        frames_resize(&store, &layout, next);
        frame_layout_free(&layout);
    }
    store_close(&store);
    if (store.failed)
        refuse_damaged(&store, error);
    *kept_format = count > 0 ? format : 0;
    return next;
}
