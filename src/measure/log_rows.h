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

/* What a row of the bodies' log has besides the body. */
typedef struct LoggedLoad {
    NamedLoad last;
    WrenchSum sum;
} LoggedLoad;

/* For a body in this rank's NamedShare. */
static inline LoggedLoad logged_load(const LogSource *source, int32_t entry) {
    return (LoggedLoad){source->loads[entry], source->ledger->wrench_sums[entry]};
}

/* All return the number of columns. The first is collective for a body or a joint. */
size_t log_row(const LogSource *source, LogKind kind, size_t row, double values[MOST_LOG_COLUMNS]);
size_t log_row_of_body(const LogSource *source, const Body *body, const LoggedLoad *logged,
                       double values[MOST_LOG_COLUMNS]);
size_t log_row_of_joint(const JointState *state, double values[MOST_LOG_COLUMNS]);

/* Collective. Gives every rank all rows of a kind, whether they are logged or not, each in MOST_LOG_COLUMNS
   numbers. The caller frees them. */
double *log_all_rows(const LogSource *source, LogKind kind, size_t rows);
