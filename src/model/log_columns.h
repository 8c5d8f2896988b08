/* The columns of the logs that no measure writes, after their time and name. Events can wait on any. */
#pragma once

typedef enum LogKind { LOG_STEPS, LOG_BODIES, LOG_JOINTS, LOG_CELL, LOG_KINDS } LogKind;

enum { MOST_LOG_COLUMNS = 32 };

/* Each list ends with a null. */
extern const char *const log_names[];
extern const char *const log_columns[LOG_KINDS][MOST_LOG_COLUMNS];
