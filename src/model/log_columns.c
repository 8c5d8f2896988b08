#include "model/log_columns.h"

#include <stddef.h>

const char *const log_names[] = {"steps", "bodies", "joints", "cell", NULL};

const char *const log_columns[LOG_KINDS][MOST_LOG_COLUMNS] = {
    [LOG_STEPS] = {"particles", "contacts", "iterations", "sweeps", "residual", "residual_max", "max_overlap",
                   "kinetic_energy", "converged", "rounds", "outrun", "overlap_sweeps", "step_length",
                   "asleep"},
    [LOG_BODIES] = {"x",       "y",       "z",       "qw",      "qx",         "qy",           "qz",
                    "vx",      "vy",      "vz",      "wx",      "wy",         "wz",           "fx",
                    "fy",      "fz",      "tx",      "ty",      "tz",         "fx_mean",      "fy_mean",
                    "fz_mean", "tx_mean", "ty_mean", "tz_mean", "force_peak", "normal_force", "power"},
    [LOG_JOINTS] = {"position", "speed", "fx", "fy", "fz", "tx", "ty", "tz", "error"},
    [LOG_CELL] = {"lx", "ly", "lz", "shear_strain"}};
