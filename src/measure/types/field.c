/* The particles of a box, on a grid. Each sample is a file of VTK image data; ParaView takes the numbered
   files as a time series. */
#include <inttypes.h>

#include "measure/bins.h"

static const char *const quantity_names[] = {QUANTITY_NAMES, NULL};

static const Field keys[] = {BINS_FIELDS, CELLS_FIELD("How many along x, y and z of a box."), END_OF_FIELDS};

static bool check(const SceneIo *io, const Node *node, const void *settings) {
    return measure_check_file_name(io, settings) && bins_check_upright_box(io, node, settings) &&
           bins_check(io, node, settings);
}

static void write_array(FILE *out, const char *name, int first, int width, size_t cells,
                        const double *values) {
    /* VTK orders a symmetric tensor xx, yy, zz, xy, yz, xz. */
    static const int order[] = {0, 1, 2, 3, 5, 4};
    fprintf(out, "<DataArray type=\"Float64\" Name=\"%s\" NumberOfComponents=\"%d\" format=\"ascii\">\n",
            name, width);
    for (size_t cell = 0; cell < cells; cell++)
        for (int i = 0; i < width; i++)
            fprintf(out, "%.9g%c", values[cell * QUANTITIES + (size_t)(first + order[i])],
                    i + 1 < width ? ' ' : '\n');
    fputs("</DataArray>\n", out);
}

static void print_image(FILE *out, const MeasureFiles *files) {
    const Bins *grid = files->settings;
    const double *values = files->values;
    const int64_t *bins = grid->counts;
    Region region = bins_region(grid, files->cell);
    Bounds box = region_bounds(&region);
    Vec3 size = bounds_size(box);
    size_t cells = bins_count(grid);
    char extent[80];
    snprintf(extent, sizeof extent, "0 %" PRId64 " 0 %" PRId64 " 0 %" PRId64, bins[0], bins[1], bins[2]);
    fprintf(out,
            "<VTKFile type=\"ImageData\" version=\"1.0\">\n<ImageData WholeExtent=\"%s\" Origin=\"%.17g "
            "%.17g %.17g\" Spacing=\"%.17g %.17g %.17g\">\n",
            extent, box.low.x, box.low.y, box.low.z, size.x / (double)bins[0], size.y / (double)bins[1],
            size.z / (double)bins[2]);
    measure_print_time(out, files);
    fprintf(out, "<Piece Extent=\"%s\">\n<CellData>\n", extent);
    for (int quantity = 0; quantity < Q_STRESS; quantity++)
        if (quantity < Q_VELOCITY || quantity >= Q_TEMPERATURE)
            write_array(out, quantity_names[quantity], quantity, 1, cells, values);
    write_array(out, "velocity", Q_VELOCITY, 3, cells, values);
    write_array(out, "stress", Q_STRESS, 6, cells, values);
    write_array(out, "kinetic_stress", Q_KINETIC, 6, cells, values);
    write_array(out, "fabric", Q_FABRIC, 6, cells, values);
    fputs("</CellData>\n</Piece>\n</ImageData>\n</VTKFile>\n", out);
}

static bool write_image(const MeasureFiles *files, Error *error) {
    char numbered[64];
    snprintf(numbered, sizeof numbered, "field.%" PRId64 ".vti", files->next->number);
    return measure_write_file(files, numbered, print_image, error);
}

const MeasureType field_measure = {
    .keys = keys,
    .settings_size = sizeof(Bins),
    .check = check,
    .interval = 100,
    .columns = quantity_names,
    .rows = bins_count,
    .needs_contacts = true,
    .sample = bins_sample,
    .files = "*.field.*.vti",
    .write = write_image,
};
