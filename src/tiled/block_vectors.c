/* The kernels take the contacts, with their resisting torques. The lanes of joints are few, and come last. */
#include "tiled/block_vectors.h"

#include <assert.h>

#include "tiled/lane_rules.h"

#define FOR_ENTRIES(problem, lane, row, index)                                        \
    for (size_t lane = 0; (lane) < (problem)->layout->blocks * LANES; (lane)++)       \
        for (size_t(row) = 0, (index) = vector_index(lane, law_rows((problem)->law)); \
             (row) < (size_t)law_rows((problem)->law); (row)++, (index) += LANES)

static Vector *zeroed(const Problem *problem, Workspace *workspace, size_t which) {
    Vector **vector = &workspace->vectors[which];
    if (!*vector || block_vector_bytes(problem) > workspace->capacities[which])
        *vector = memory_grow(*vector, 0, &workspace->capacities[which], block_vector_bytes(problem), 1);
    workspace->release = free;
    return memset(*vector, 0, block_vector_bytes(problem));
}

static void copy(const Problem *problem, Vector *to, const Vector *from) {
    if (to != from)
        memcpy(to, from, block_vector_bytes(problem));
}

static void extrapolate(const Problem *problem, const Vector *x, const Vector *y, double factor,
                        Vector *result) {
    problem->layout->kernels->extrapolate(problem->length, x, y, factor, result);
}

static void add_scaled(const Problem *problem, Vector *y, double factor, const Vector *x) {
    for (size_t i = 0; i < problem->length; i++)
        as_doubles(y)[i] += factor * as_doubles(x)[i];
}

static Span contact_blocks(const VectorLayout *layout) {
    Span joints = layout->cones.bounded.blocks, torques = layout->cones.resisted.blocks;
    return (Span){0, layout->blocks - (joints.end - joints.first) - (torques.end - torques.first)};
}

void block_add_compliance(const Problem *problem, const Vector *impulse, Vector *velocity) {
    Cones cones = problem_cones(problem);
    for (size_t lane = cones.bounded.blocks.first * LANES; lane < cones.bounded.blocks.end * LANES; lane++)
        bounded_comply(&cones, lane, as_doubles(impulse), as_doubles(velocity));
    if (cones.compliance)
        problem->layout->kernels->comply(
            (Span){0, problem->layout->blocks - (cones.bounded.blocks.end - cones.bounded.blocks.first)},
            &cones, impulse, velocity);
}

static void descend(const Problem *problem, StepMetric metric, double step, const Vector *impulse,
                    const Vector *velocity, Vector *result) {
    Cones cones = problem_cones(problem);
    problem->layout->kernels->descend(contact_blocks(problem->layout), &cones, metric, step, impulse,
                                      velocity, result);
    for (size_t lane = cones.bounded.blocks.first * LANES; lane < cones.bounded.blocks.end * LANES; lane++)
        bounded_descend(&cones, lane, step, as_doubles(impulse), as_doubles(velocity), as_doubles(result));
}

/* A small mechanism uses two lines in six, which the processor does not foresee. */
static void prefetch_bounded(const Cones *cones, size_t block, const Vector *impulse,
                             const Vector *velocity) {
    if (block >= cones->bounded.blocks.end)
        return;
    size_t at = vector_index(block * LANES, law_rows(cones->law)),
           bound = bounded_index(cones, block * LANES);
    const double *rows[] = {as_doubles(impulse) + at, as_doubles(velocity) + at,
                            as_doubles(cones->mobility) + block * LANES, cones->bounded.low + bound,
                            cones->bounded.high + bound};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        prefetch_line(rows[i]);
        prefetch_line(rows[i] + LANES - 1);
    }
}

static ErrorSums span_error(const Kernels *kernels, const Cones *cones, Span span, const Vector *impulse,
                            const Vector *velocity) {
    /* The torques count with their contacts. */
    if (span_has_lane(cones->resisted.blocks, span.first * LANES))
        return (ErrorSums){0};
    if (!span_has_lane(cones->bounded.blocks, span.first * LANES))
        return kernels->error(span, cones, impulse, velocity);
    prefetch_bounded(cones, span.first + JOINT_BLOCKS_AHEAD, impulse, velocity);
    return bounded_error(span, cones, as_doubles(impulse), as_doubles(velocity));
}

static ErrorSums total_error(const Problem *problem, const Vector *impulse, const Vector *velocity) {
    const VectorLayout *layout = problem->layout;
    Cones cones = problem_cones(problem);
    Tally tallies[ERROR_TERMS] = {0};
    for (const Span *span = layout->spans; span < layout->spans + layout->span_count; span++) {
        double terms[ERROR_TERMS];
        error_terms(terms, problem->least_load, *span,
                    span_error(layout->kernels, &cones, *span, impulse, velocity));
        tally_add_each(tallies, terms, ERROR_TERMS);
    }
    comm_tally(problem->comm, tallies, ERROR_TERMS);
    return tallied_error(tallies);
}

static TrialSums measure(const Problem *problem, Trial trial, ErrorSums *error) {
    const VectorLayout *layout = problem->layout;
    Cones cones = problem_cones(problem);
    Tally tallies[TRIAL_TERMS] = {0};
    for (const Span *span = layout->spans; span < layout->spans + layout->span_count; span++) {
        double terms[TRIAL_TERMS];
        trial_terms(terms, layout->kernels->measure(*span, &cones, trial));
        error_terms(terms, problem->least_load, *span,
                    span_error(layout->kernels, &cones, *span, trial.trial, trial.trial_velocity));
        tally_add_each(tallies, terms, TRIAL_TERMS);
    }
    comm_tally(problem->comm, tallies, TRIAL_TERMS);
    *error = tallied_error(tallies);
    return tallied_trial(tallies);
}

static ScalingSums scaling(const Problem *problem, const Vector *impulse, const Vector *velocity) {
    const VectorLayout *layout = problem->layout;
    Cones cones = problem_cones(problem);
    Tally tallies[SCALING_TERMS] = {0};
    for (const Span *span = layout->spans; span < layout->spans + layout->span_count; span++) {
        bool of_torques = span_has_lane(cones.resisted.blocks, span->first * LANES);
        double terms[SCALING_TERMS];
        scaling_terms(
            terms, layout->kernels->scaling(*span, &cones, !of_torques, impulse, velocity, problem->offset));
        tally_add_each(tallies, terms, SCALING_TERMS);
    }
    comm_tally(problem->comm, tallies, SCALING_TERMS);
    return tallied_scaling(tallies);
}

static void scale(const Problem *problem, Vector *x, double factor) {
    problem->layout->kernels->scale(problem->length, x, factor);
}

static double span_product(Product product, size_t first, size_t end) {
    const double *x = as_doubles(product.x), *y = as_doubles(product.y), *weight = as_doubles(product.weight);
    double lanes[LANES] = {0}, sum = 0;
    for (size_t block = first; block < end; block += LANES)
        for (size_t i = block; i < block + LANES; i++)
            lanes[i - block] += x[i] * y[i] * (weight ? weight[i] : 1);
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

static void inner_products(const Problem *problem, const Product *products, size_t count, double *results) {
    assert(count <= MOST_PRODUCTS);
    const VectorLayout *layout = problem->layout;
    Tally tallies[MOST_PRODUCTS] = {0};
    size_t block = LANES * (size_t)law_rows(problem->law);
    for (const Span *span = layout->spans; span < layout->spans + layout->span_count; span++)
        for (size_t i = 0; i < count; i++)
            tally_add(&tallies[i], span_product(products[i], span->first * block, span->end * block));
    comm_tally(problem->comm, tallies, count);
    for (size_t i = 0; i < count; i++)
        results[i] = tally_sum(&tallies[i]);
}

static void fill_metric(const Problem *problem, StepMetric metric, Vector *diagonal, Vector *inverse) {
    const double *normal = as_doubles(problem->layout->cones.mobility),
                 *tangent = as_doubles(problem->layout->cones.tangent_mobility);
    int rows = law_rows(problem->law);
    FOR_ENTRIES (problem, lane, row, index) {
        double own = row == 0 ? normal[lane] : tangent[lane];
        as_doubles(diagonal)[index] =
            metric == METRIC_TRACE ? (normal[lane] + (rows - 1) * tangent[lane]) / rows : own;
        if (inverse)
            as_doubles(inverse)[index] = 1 / as_doubles(diagonal)[index];
    }
}

static const double *friction_of(const Problem *problem) {
    return as_doubles(problem_cones(problem).friction);
}

static void freeze_bounds(const Problem *problem, const Vector *impulse, Vector *bounds) {
    const double *friction = friction_of(problem);
    for (size_t lane = 0; lane < problem->layout->blocks * LANES; lane++)
        lane_freeze_bound(lane, friction, as_doubles(impulse), as_doubles(bounds));
}

static void add_slip(const Problem *problem, const Vector *velocity, Vector *offset) {
    const double *friction = friction_of(problem);
    for (size_t lane = 0; lane < problem->layout->blocks * LANES; lane++)
        lane_add_slip(lane, friction, as_doubles(velocity), as_doubles(offset));
}

/* The size of a tangential impulse, in the norm whose unit ball is the section. */
static double section_size(Section section, const double *rows, size_t row) {
    double x = fabs(rows[LANES]), y = fabs(rows[LANES + LANES]);
    if (section == SECTION_OCTAGON)
        return greater(x, y) + lesser(x, y) * OCTAGON_SINE / OCTAGON_COSINE;
    return section == SECTION_DISC ? sqrt(x * x + y * y) : row == 1 ? x : y;
}

static bool torque_is_free(const Resisted *resisted, size_t lane, size_t row, const Vector *impulse) {
    size_t contact = lane - resisted->blocks.first * LANES;
    const Resistances *own = (const Resistances *)resisted->at + contact / LANES;
    if (own->spinning[lane % LANES] == WELDED)
        return true;
    const double *rows = as_doubles(impulse) + vector_index(lane, 3);
    const Vector *normal = resisted->frozen ? resisted->frozen : impulse;
    double pressure = AT_BOUND * as_doubles(normal)[vector_index(contact, 3)];
    return row == 0 ? fabs(rows[0]) < own->spinning[lane % LANES] * pressure
                    : section_size(SECTION_DISC, rows, row) < own->rolling[lane % LANES] * pressure;
}

static bool is_free(const Cones *cones, size_t lane, size_t row, const Vector *impulse) {
    const double *rows = as_doubles(impulse) + vector_index(lane, law_rows(cones->law));
    if (row == 0 && span_has_lane(cones->bounded.blocks, lane)) {
        size_t at = bounded_index(cones, lane);
        return rows[0] > cones->bounded.low[at] && rows[0] < cones->bounded.high[at];
    }
    if (cones->law != LAW_NONE && span_has_lane(cones->resisted.blocks, lane))
        return torque_is_free(&cones->resisted, lane, row, impulse);
    if (as_doubles(cones->friction)[lane] < 0)
        return true;
    double bound = as_doubles(cones->friction)[lane] * (law_has_fixed_bounds(cones->law) ? 1 : rows[0]);
    return row == 0 ? rows[0] > 0 : !(section_size(law_section(cones->law), rows, row) >= bound * AT_BOUND);
}

static void find_free(const Problem *problem, const Vector *impulse, Vector *free) {
    Cones cones = problem_cones(problem);
    FOR_ENTRIES (problem, lane, row, index)
        as_doubles(free)[index] = is_free(&cones, lane, row, impulse);
}

static void fill_box(const Problem *problem, Vector *low, Vector *high) {
    const double *bounds = friction_of(problem);
    FOR_ENTRIES (problem, lane, row, index) {
        as_doubles(high)[index] = row == 0 ? INFINITY : bounds[lane];
        as_doubles(low)[index] = row == 0 ? 0 : -bounds[lane];
    }
}

static double step_to_circle(Vec3 point, Vec3 way, double radius) {
    double along = vec3_dot(point, way), room = greater(radius * radius - vec3_dot(point, point), 0);
    return (along + sqrt(along * along + vec3_dot(way, way) * room)) / vec3_dot(way, way);
}

static double longest_step(const Problem *problem, const Vector *impulse, const Vector *direction) {
    const double *x = as_doubles(impulse), *way = as_doubles(direction), *bounds = friction_of(problem);
    double longest = INFINITY;
    FOR_ENTRIES (problem, lane, row, i) {
        if (row == 0 && way[i] > 0)
            longest = lesser(x[i] / way[i], longest);
        else if (row > 0 && way[i] != 0 && problem->law == LAW_BOX)
            longest = lesser((x[i] + copysign(bounds[lane], way[i])) / way[i], longest);
        else if (row > 0 && way[i] != 0) {
            size_t other = row == 1 ? i + LANES : i - LANES;
            Vec3 point = {x[i], x[other], 0}, along = {way[i], way[other], 0};
            longest = lesser(step_to_circle(point, along, bounds[lane]), longest);
        }
    }
    return -comm_max(problem->comm, -longest);
}

Problem block_problem(const ProblemOperations *operations, void *source, const VectorLayout *layout,
                      Communicator *comm, FrictionLaw law, const double *offset) {
    static const VectorOperations vectors = {
        true,          zeroed,   copy,      extrapolate, descend,        total_error,
        measure,       scaling,  scale,     add_scaled,  inner_products, fill_metric,
        freeze_bounds, add_slip, find_free, fill_box,    longest_step};
    size_t length = layout->blocks * LANES * (size_t)law_rows(law);
    return (Problem){operations, source, &vectors, layout, comm, law, as_vector(offset), .length = length};
}
