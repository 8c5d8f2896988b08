/* A table of the latest sample, and a file of VTK's PolyData for each; ParaView takes those as a time series.
 */
#include <inttypes.h>

#include "measure/types/surface.h"

enum { WORN_DEPTH = TRIANGLE_WORDS, SHOWN_QUANTITIES };

static const char *const quantity_names[] = {"pressure", "shear",  "impact_energy",
                                             "archard",  "finnie", "depth"};

static const Shape *shape_of(const MeasureFiles *files) {
    return surface_shape(files->next->scene, files->settings);
}

static double area_of(const MeasureFiles *files, size_t triangle) {
    return vec3_length(mesh_facing(&shape_of(files)->mesh, triangle)) / 2;
}

static double quantity_of(const MeasureFiles *files, size_t triangle, int quantity) {
    const SurfaceState *state = (const SurfaceState *)files->kept;
    const double *own = state->triangles[triangle];
    if (quantity == WORN_DEPTH)
        return (own[ARCHARD_WEAR] + own[FINNIE_WEAR]) / area_of(files, triangle);
    return quantity < IMPACT_ENERGY ? own[quantity] / (state->duration * area_of(files, triangle))
                                    : own[quantity];
}

static void print_table(FILE *out, const MeasureFiles *files) {
    const Mesh *mesh = &shape_of(files)->mesh;
    fputs("triangle,area", out);
    for (int i = 0; i < SHOWN_QUANTITIES; i++)
        fprintf(out, ",%s", quantity_names[i]);
    fputs(",x,y,z\n", out);
    for (size_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        Vec3 corners[3];
        mesh_corners(mesh, triangle, corners);
        Vec3 centre = vec3_scale(1.0 / 3, vec3_add(corners[0], vec3_add(corners[1], corners[2])));
        fprintf(out, "%zu,%.15g", triangle, area_of(files, triangle));
        for (int i = 0; i < SHOWN_QUANTITIES; i++)
            fprintf(out, ",%.15g", quantity_of(files, triangle, i));
        fprintf(out, ",%.9g,%.9g,%.9g\n", centre.x, centre.y, centre.z);
    }
}

static void print_geometry(FILE *out, const MeasureFiles *files) {
    const Shape *shape = shape_of(files);
    const Mesh *mesh = &shape->mesh;
    fputs("<Points>\n<DataArray type=\"Float64\" NumberOfComponents=\"3\" format=\"ascii\">\n", out);
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        Vec3 point = pose_place(((const SurfaceState *)files->kept)->pose,
                                vec3_sub(mesh->vertices.at[i], shape->origin));
        fprintf(out, "%.9g %.9g %.9g\n", point.x, point.y, point.z);
    }
    fputs("</DataArray>\n</Points>\n<Polys>\n<DataArray type=\"Int32\" Name=\"connectivity\" "
          "format=\"ascii\">\n",
          out);
    for (const Triangle *triangle = mesh->triangles.at; triangle < mesh->triangles.at + mesh->triangles.count;
         triangle++)
        fprintf(out, "%d %d %d\n", triangle->vertex[0], triangle->vertex[1], triangle->vertex[2]);
    fputs("</DataArray>\n<DataArray type=\"Int32\" Name=\"offsets\" format=\"ascii\">\n", out);
    for (size_t i = 1; i <= mesh->triangles.count; i++)
        fprintf(out, "%zu\n", 3 * i);
    fputs("</DataArray>\n</Polys>\n", out);
}

static void print_polydata(FILE *out, const MeasureFiles *files) {
    const Mesh *mesh = &shape_of(files)->mesh;
    fputs("<VTKFile type=\"PolyData\" version=\"1.0\">\n<PolyData>\n", out);
    measure_print_time(out, files);
    fprintf(out, "<Piece NumberOfPoints=\"%zu\" NumberOfPolys=\"%zu\">\n", mesh->vertices.count,
            mesh->triangles.count);
    print_geometry(out, files);
    fputs("<CellData Scalars=\"depth\">\n", out);
    for (int i = 0; i < SHOWN_QUANTITIES; i++) {
        fprintf(out, "<DataArray type=\"Float64\" Name=\"%s\" format=\"ascii\">\n", quantity_names[i]);
        for (size_t triangle = 0; triangle < mesh->triangles.count; triangle++)
            fprintf(out, "%.9g\n", quantity_of(files, triangle, i));
        fputs("</DataArray>\n", out);
    }
    fputs("</CellData>\n</Piece>\n</PolyData>\n</VTKFile>\n", out);
}

bool surface_write(const MeasureFiles *files, Error *error) {
    char numbered[64];
    snprintf(numbered, sizeof numbered, "surface.%" PRId64 ".vtp", files->next->number);
    return measure_write_file(files, "surface.csv", print_table, error) &&
           measure_write_file(files, numbered, print_polydata, error);
}
