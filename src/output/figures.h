/* How the bodies look in a frame: as polygons and balls, and each particle also as its centre. */
#pragma once

#include "geometry/outline.h"
#include "measure/chains.h"
#include "model/scene.h"
#include "parallel/domain.h"

/* A fixed body with more polygons than this is drawn once, in a file of its own. */
enum { MOST_POLYGONS_OF_FIXED_BODY = 20000 };

typedef enum FigureSet { FIGURES_OF_FRAME, FIGURES_OF_SCENERY } FigureSet;

/* A body, moved to one of its points and with that point's radius. */
typedef struct FramePoint {
    Body body;
    double enclosing; /* the body's own radius at its centre, and elsewhere 0 */
    Vec3 force;       /* at both ends of a contact's line */
    int64_t bonded;   /* likewise */
} FramePoint;

typedef struct Figure {
    Outline outline; /* in the shape's frame, or for a plane in the world's */
    bool centred;    /* whether the body's centre comes first, as one more point */
    bool is_made;
    size_t balls;
} Figure;

typedef struct Figures {
    const Scene *scene;
    const Controls *controls;
    FigureSet set;
    Figure *by_entry;
} Figures;

/* What a run of bodies adds to a frame. */
typedef struct FigureCounts {
    int64_t points, vertices, polygons, corners;
} FigureCounts;

typedef struct Drawn {
    ARRAY(FramePoint) points;
    ARRAY(int64_t) vertices, corners, ends;
} Drawn;

Figures figures_open(const Scene *scene, const Controls *controls, FigureSet set);
void figures_close(Figures *figures);

/* Collective. Planes have no edges, so each frame cuts them anew. */
void figures_cut_planes(Figures *figures, const Domain *domain);

FigureCounts figures_count(const Figures *figures, const Body *bodies, size_t count);

/* Points and corners are numbered on from `before`. The caller frees the arrays. */
Drawn figures_draw(const Figures *figures, const Body *bodies, size_t count, FigureCounts before);
