/* The top of a bed, in the upright columns of a box, and the plane and the cone that fit it. */
#include "base/angle.h"
#include "measure/bins.h"

static const Field keys[] = {
    BINS_FIELDS,
    CELLS_FIELD("How many columns along x and y, and then 1. Each should be two grains wide or more."),
    END_OF_FIELDS};

static bool check(const SceneIo *io, const Node *node, const void *settings) {
    const Bins *grid = settings;
    return measure_check_file_name(io, settings) && bins_check_upright_box(io, node, settings) &&
           bins_check(io, node, settings) &&
           (grid->counts[2] == 1 || refuse(io->error, node_child(node, "cells")->place,
                                           "a free surface has columns; end its 'cells' with 1"));
}

/* The latest heights, for the file. */
static size_t kept_words(const Scene *scene, const void *settings) {
    (void)scene;
    return bins_count(settings);
}

static Vec3 top_of(const Bins *grid, const Cell *cell, const double *heights, size_t column) {
    Region region = bins_region(grid, cell);
    Bounds box = region_bounds(&region);
    size_t across = (size_t)grid->counts[0], row = column / across;
    return (Vec3){box.low.x + bounds_size(box).x * ((double)(column % across) + 0.5) / (double)across,
                  box.low.y + bounds_size(box).y * ((double)row + 0.5) / (double)grid->counts[1],
                  heights[column]};
}

/* Grains in flight touch nothing, and are left out. An empty column has minus infinity. */
static void find_heights(const Bins *grid, const StepView *view, double *heights) {
    const Domain *domain = view->domain;
    Region region = bins_region(grid, &domain->cell);
    for (size_t i = 0; i < bins_count(grid); i++)
        heights[i] = -INFINITY;
    FOR_LOCATED (i, view, PARTICLES_AT, bins_bounds(grid)) {
        const Body *body = &domain->bodies.at[i];
        int64_t column = bins_find(grid, &region, view->step->scene, body);
        if (column >= 0 && view->coordination[i].all > 0)
            heights[column] = greater(body->position.z + body->radius, heights[column]);
    }
    comm_max_each(domain->comm, heights, bins_count(grid));
}

typedef ARRAY(Vec3) Points;

static Vec3 mean_of(const Points *points) {
    Vec3 sum = {0};
    for (size_t i = 0; i < points->count; i++)
        sum = vec3_add(sum, points->at[i]);
    return vec3_scale(1 / greater((double)points->count, 1), sum);
}

/* Of z, by least squares. It is 0 along a direction in which the points do not spread. */
static Vec3 gradient_of(const Points *points) {
    Vec3 mean = mean_of(points), by_x = {0}, by_y = {0};
    for (size_t i = 0; i < points->count; i++) {
        Vec3 offset = vec3_sub(points->at[i], mean);
        by_x = vec3_add_scaled(by_x, offset.x, offset);
        by_y = vec3_add_scaled(by_y, offset.y, offset);
    }
    double least = 1e-12 * (by_x.x + by_y.y), xx = by_x.x + least, yy = by_y.y + least,
           determinant = xx * yy - by_x.y * by_x.y;
    return determinant > 0 ? (Vec3){(yy * by_x.z - by_x.y * by_y.z) / determinant,
                                    (xx * by_y.z - by_x.y * by_x.z) / determinant, 0}
                           : vec3_all(0);
}

/* Its axis goes through the centre of the volume above the lowest top. The points become radii and heights.
 */
static double cone_slope(Points *tops) {
    double lowest = bounds_of_points(tops->at, tops->count).low.z, volume = 0;
    Vec3 moment = {0};
    for (size_t i = 0; i < tops->count; i++) {
        moment = vec3_add_scaled(moment, tops->at[i].z - lowest, tops->at[i]);
        volume += tops->at[i].z - lowest;
    }
    for (size_t i = 0; i < tops->count && volume > 0; i++)
        tops->at[i] =
            (Vec3){vec3_length(vec3_across(vec3_add_scaled(tops->at[i], -1 / volume, moment), vec3_axis(2))),
                   0, tops->at[i].z};
    return -gradient_of(tops).x;
}

static void sample(const void *settings, const StepView *view, double *values) {
    double *heights = measure_kept(settings, view);
    Points tops = {0};
    find_heights(settings, view, heights);
    for (size_t i = 0; i < bins_count(settings); i++)
        if (isfinite(heights[i]))
            *array_push(&tops) = top_of(settings, &view->domain->cell, heights, i);
    Vec3 gradient = gradient_of(&tops);
    double row[] = {(double)tops.count,
                    mean_of(&tops).z,
                    tops.count > 0 ? bounds_of_points(tops.at, tops.count).high.z : 0,
                    gradient.x,
                    gradient.y,
                    angle_of(1, vec3_length(gradient))};
    memcpy(values, row, sizeof row);
    values[COUNT_OF(row)] = angle_of(1, cone_slope(&tops));
    array_free(&tops);
}

static void print_heights(FILE *out, const MeasureFiles *files) {
    fputs("x,y,z\n", out);
    for (size_t i = 0; i < bins_count(files->settings); i++) {
        Vec3 top = top_of(files->settings, files->cell, files->kept, i);
        if (isfinite(top.z))
            fprintf(out, "%.9g,%.9g,%.9g\n", top.x, top.y, top.z);
    }
}

static bool write_heights(const MeasureFiles *files, Error *error) {
    return measure_write_file(files, "heights.csv", print_heights, error);
}

const MeasureType free_surface_measure = {
    .keys = keys,
    .settings_size = sizeof(Bins),
    .check = check,
    .interval = 100,
    .log = "free_surfaces.csv",
    .columns = KEYS("columns", "height", "peak", "slope_x", "slope_y", "angle", "cone_angle"),
    .needs_contacts = true,
    .kept_words = kept_words,
    .sample = sample,
    .files = "*.heights.csv",
    .write = write_heights,
};
