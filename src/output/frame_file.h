/* The datasets of a VTKHDF time series of PolyData, and how to read them back. */
#pragma once

#include "output/entry_names.h"
#include "output/figures.h"

#define STEPS_GROUP "VTKHDF/Steps"

/* The second format adds two columns. It is used only for contacts, or for particles that are not spheres. */
enum { FORMAT_OF_SPHERES = 1, FRAMES_FORMAT = 2 };
enum { VERTICES, LINES, POLYGONS, STRIPS, TOPOLOGIES };

/* Where one frame lies in the datasets. */
typedef struct FrameIndex {
    double time;
    int64_t number, parts, first_point, points;
    int64_t first_cell[TOPOLOGIES], cells[TOPOLOGIES], first_id[TOPOLOGIES], ids[TOPOLOGIES];
    double cell[CELL_FREEDOMS]; /* the periodic one's edges and tilt */
} FrameIndex;

typedef struct FrameLayout {
    ARRAY(Column) points, index; /* of FramePoint and of FrameIndex */
    Column ids[TOPOLOGIES], offsets[TOPOLOGIES];
    Arena names;
} FrameLayout;

/* Of an existing file, which may lack the periodic cell and any of the added columns. */
FrameLayout frame_layout(const Store *store, int64_t format);
void frame_layout_free(FrameLayout *layout);

/* Fills a new file with empty datasets, whose chunks suit the `first` frame. */
void frames_begin_file(Store *store, int64_t format, const Scene *scene, FrameIndex first);
int64_t frames_chunk_rows(int64_t rows_of_frame);

/* An empty frame that begins where `frame` ends. */
FrameIndex frame_after(FrameIndex frame);

/* Makes every dataset end where `next` begins. */
void frames_resize(Store *store, const FrameLayout *layout, FrameIndex next);

/* Drops the frames after `time`, and returns the next one. The format is 0 if none is left. */
FrameIndex frames_cut_back(const char *path, double time, int64_t *kept_format, Error *error);

/* Gives the format, and the number of complete frames. */
bool frames_count(Store *store, int64_t *format, int64_t *count, Error *error);
FrameIndex frames_read_index(Store *store, int64_t number);

/* Fills in the frame's `cell`, if the file records it. */
bool frames_read_cell(Store *store, FrameIndex *frame);

void frames_read_points(Store *store, int64_t format, int64_t first, size_t count, FramePoint *points);
