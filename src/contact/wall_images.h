/* The periodic images of global bodies, such as tools and floors. These bodies are never wrapped, so a body
   in the cell meets whichever image is nearest to it. */
#pragma once

#include "model/scene.h"
#include "parallel/halo.h"

/* How a global body repeats. Both sets have a bit for each axis. */
typedef struct Repetition {
    unsigned axes;
    unsigned seams; /* those along which two images lie so close that one body can touch both */
    Vec3 middle;    /* of its bounds, from its position */
} Repetition;

typedef ARRAY(Repetition) Repetitions; /* by named entry */

Repetition wall_repetition(const Scene *scene, const Controls *controls, const Cell *cell, const Body *body);

/* A bit for each axis along which a global body has images. */
unsigned wall_repeating_axes(const Scene *scene, const Controls *controls, const Cell *cell,
                             const Body *body);

/* Collective. Lists the images that may be touched in this step, in the halo. */
void wall_images_plan(Repetitions *repetitions, Halo *halo, const Scene *scene, const Controls *controls,
                      const Domain *domain, const Bounds *swept);

/* Whether `wall`, a global body or one of those images, is the one that a body at `point` is to meet. */
bool wall_image_serves(const Repetitions *repetitions, const Cell *cell, const Body *wall, Vec3 point);

/* The image of any body that one at `point` meets. */
Body image_near(const Repetitions *repetitions, const Cell *cell, const Body *body, Vec3 point);
