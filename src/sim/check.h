/* The command `talus check`. */
#pragma once

#include "model/scene.h"
#include "parallel/team.h"

/* Collective. Reads the scene's files, and prints what a run would need. */
bool check_scene(Scene *scene, Team *team, Error *error);
