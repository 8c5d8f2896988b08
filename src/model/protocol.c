#include "model/protocol.h"

const char *const quantity_names[] = {
    "particles", "packing", "coordination", "backbone", "rattlers", "sliding", "bonds", "vx",
    "vy",        "vz",      "temperature",  "pressure", "sxx",      "syy",     "szz",   "sxy",
    "sxz",       "syz",     "kxx",          "kyy",      "kzz",      "kxy",     "kxz",   "kyz",
    "fxx",       "fyy",     "fzz",          "fxy",      "fxz",      "fyz",     NULL};
const char *const flow_quantity_names[] = {"count", "mass", NULL};
const char *const run_quantity_names[] = {"kinetic_energy", "particles", "speed", NULL};
