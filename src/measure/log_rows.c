#include "measure/log_rows.h"

#include "parallel/joint_states.h"

#define XYZ(vector) (vector).x, (vector).y, (vector).z

static size_t copied(double *values, const double *row, size_t count) {
    memcpy(values, row, count * sizeof(double));
    return count;
}

static size_t step_row(const LogSource *source, double *values) {
    const StepReport *report = source->report;
    double row[] = {(double)source->particles,
                    (double)source->contacts,
                    (double)report->iterations,
                    report->sweeps,
                    report->residual,
                    report->largest_error,
                    report->max_overlap,
                    report->kinetic_energy,
                    report->converged,
                    (double)report->rounds,
                    report->outrun,
                    report->overlap_sweeps,
                    source->next.previous_length,
                    (double)report->sleepers};
    return copied(values, row, COUNT_OF(row));
}

size_t log_row_of_body(const LogSource *source, const Body *body, const LoggedLoad *logged,
                       double values[MOST_LOG_COLUMNS]) {
    const NamedLoad *load = &logged->last;
    const WrenchSum *sum = &logged->sum;
    double steps = source->ledger->monitor->summed_steps, share = steps > 0 ? 1 / steps : 0;
    double row[] = {XYZ(body->position),
                    body->orientation.w,
                    XYZ(body->orientation),
                    XYZ(body->velocity.linear),
                    XYZ(body->velocity.angular),
                    XYZ(load->wrench.force),
                    XYZ(load->wrench.torque),
                    XYZ(vec3_scale(share, sum->force)),
                    XYZ(vec3_scale(share, sum->torque)),
                    sum->peak_force,
                    load->normal_force,
                    load->power};
    return copied(values, row, COUNT_OF(row));
}

size_t log_row_of_joint(const JointState *state, double values[MOST_LOG_COLUMNS]) {
    double row[] = {state->position, state->speed, XYZ(state->force), XYZ(state->torque), state->error};
    return copied(values, row, COUNT_OF(row));
}

static size_t cell_row(const CellState *cell, double *values) {
    double row[] = {cell->length[0], cell->length[1], cell->length[2], cell->shear_strain};
    return copied(values, row, COUNT_OF(row));
}

/* Collective. Those of the entries in `range`, on every rank. */
static LoggedLoad *share_loads(const LogSource *source, EntryRange range) {
    NamedShare share = named_share(source->next.scene, source->domain->comm);
    LoggedLoad *loads = memory_zeroed(range_length(range), sizeof(LoggedLoad));
    for (int32_t entry = range.first; entry < range.end; entry++)
        if (range_has(share.bodies, entry))
            loads[entry - range.first] = logged_load(source, entry);
    if (share.is_split)
        comm_merge(share.comm, loads, range_length(range) * sizeof *loads);
    return loads;
}

size_t log_row(const LogSource *source, LogKind kind, size_t row, double values[MOST_LOG_COLUMNS]) {
    if (kind == LOG_BODIES) {
        Body body = domain_share_body(source->domain, (int64_t)row);
        LoggedLoad *load = share_loads(source, (EntryRange){body.entry, body.entry + 1});
        size_t columns = log_row_of_body(source, &body, load, values);
        free(load);
        return columns;
    }
    if (kind == LOG_JOINTS) {
        JointState state = joint_state_share(source->joints, source->domain, source->next.scene, row);
        return log_row_of_joint(&state, values);
    }
    return kind == LOG_STEPS ? step_row(source, values) : cell_row(source->ledger->cell, values);
}

double *log_all_rows(const LogSource *source, LogKind kind, size_t rows) {
    double *values = memory_zeroed(rows * MOST_LOG_COLUMNS, sizeof(double));
    if (kind == LOG_BODIES) {
        Body *bodies = memory_zeroed(rows, sizeof(Body));
        domain_gather_first(source->domain, bodies, rows);
        LoggedLoad *loads = share_loads(source, (EntryRange){0, (int32_t)rows});
        for (size_t row = 0; row < rows; row++)
            log_row_of_body(source, &bodies[row], &loads[row], values + row * MOST_LOG_COLUMNS);
        free_all(bodies, loads);
    } else if (kind == LOG_JOINTS) {
        JointState *states = joint_states_gather_all(source->joints, source->domain, source->next.scene);
        for (size_t row = 0; row < rows; row++)
            log_row_of_joint(&states[row], values + row * MOST_LOG_COLUMNS);
        free(states);
    } else {
        log_row(source, kind, 0, values);
    }
    return values;
}
