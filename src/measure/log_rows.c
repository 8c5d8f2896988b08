#include "measure/log_rows.h"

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

size_t log_row_of_body(const LogSource *source, const Body *body, double values[MOST_LOG_COLUMNS]) {
    const NamedLoad *load = &source->loads[body->entry];
    const WrenchSum *sum = &source->ledger->wrench_sums[body->entry];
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

static size_t joint_row(const JointState *state, double *values) {
    double row[] = {state->position, state->speed, XYZ(state->force), XYZ(state->torque), state->error};
    return copied(values, row, COUNT_OF(row));
}

static size_t cell_row(const CellState *cell, double *values) {
    double row[] = {cell->length[0], cell->length[1], cell->length[2], cell->shear_strain};
    return copied(values, row, COUNT_OF(row));
}

size_t log_row(const LogSource *source, LogKind kind, size_t row, double values[MOST_LOG_COLUMNS]) {
    if (kind == LOG_BODIES) {
        Body body = domain_share_body(source->domain, (int64_t)row);
        return log_row_of_body(source, &body, values);
    }
    return kind == LOG_STEPS  ? step_row(source, values)
           : kind == LOG_CELL ? cell_row(source->ledger->cell, values)
                              : joint_row(&source->joints[row], values);
}
