/* The time series for ParaView. A frame holds the walls' corners, then the spheres in order of id. */
#pragma once

#include "io/entry_names.h"
#include "parallel/domain.h"

enum { FRAMES_FORMAT = 1 };
enum { VERTICES, LINES, POLYGONS, STRIPS, TOPOLOGIES };

/* Where one frame lies in the datasets. */
typedef struct FrameIndex {
    double time;
    int64_t number, parts, first_point, points;
    int64_t first_cell[TOPOLOGIES], cells[TOPOLOGIES], first_id[TOPOLOGIES], ids[TOPOLOGIES];
} FrameIndex;

typedef struct Frames {
    const char *folder, *path;
    Store store; /* open from the first frame that this job writes */
    FrameIndex next;
} Frames;

/* Collective. Continues any file at `path`, less its frames after `time`. */
bool frames_continue(Frames *frames, Team *team, const char *folder, const char *path, double time,
                     Error *error);
bool frames_write(Frames *frames, Domain *domain, const Scene *scene, double time, int64_t id_end,
                  Error *error);
void frames_close(Frames *frames);

/* For any store. Gives the number of complete frames. */
bool frames_count(Store *store, int64_t *count, Error *error);
FrameIndex frames_read_index(Store *store, int64_t number);
void frames_read_points(Store *store, int64_t first, size_t count, Body *bodies);
