/* Takes stock of the named bodies and joints when the controls change, so that no step has to. */
#pragma once

#include "model/scene.h"

/* Once the tiles have a size. */
Roster roster_of(const Scene *scene, const Controls *controls);

/* A mesh that has an inside; and that, or a compound with one. */
bool shape_is_closed_mesh(const Shape *shape);
bool shape_has_closed_mesh(const Shape *shape);
