/* The rows of the logs that no measure writes. Files, conditions and programs all read them here. */
#pragma once

#include "dynamics/impulses.h"
#include "measure/wrenches.h"
#include "model/log_columns.h"

typedef struct LogSource {
    Step next;
    int64_t particles, contacts;
    const StepReport *report;
    const Domain *domain;
    const Ledger *ledger;
    const JointState *joints;
    const NamedLoad *loads;
} LogSource;

/* Both return the number of columns. The first is collective for a body. */
size_t log_row(const LogSource *source, LogKind kind, size_t row, double values[MOST_LOG_COLUMNS]);
size_t log_row_of_body(const LogSource *source, const Body *body, double values[MOST_LOG_COLUMNS]);
