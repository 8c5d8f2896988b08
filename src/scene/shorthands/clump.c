/* {type: clump, file} stands for a compound of the spheres in a particle file. */
#include "formats/table_header.h"
#include "scene/shorthands/shorthands.h"

/* A longer file is a bed that was named by mistake, and its mass would take hours to find. */
enum { MOST_SPHERES = 2000 };

typedef struct Clump {
    const SceneIo *io;
    double scale;
    Node *parts;
} Clump;

static void add_sphere(const Clump *clump, const Body *sphere) {
    Arena *arena = clump->io->arena;
    Node *part = node_new(arena, NODE_MAP), *shape = node_new(arena, NODE_MAP);
    Vec3 position = vec3_scale(clump->scale, sphere->position);
    node_append(shape, "type", node_of_word(arena, "sphere"));
    node_append(shape, "radius", node_of_number(arena, clump->scale * sphere->radius));
    node_append(part, "shape", shape);
    node_append(part, "position", vector_type.show(clump->io, &position));
    node_append(clump->parts, NULL, part);
}

static bool read_spheres(void *context, Lines *lines, Error *error) {
    const Clump *clump = context;
    TableHeader header;
    RowRange rows;
    DecimalMarks marks = {0};
    Place whole = {lines->place.source, 0};
    if (!table_find_rows(lines, &header, &rows, error))
        return false;
    if (row_layout_count(&rows.layout, COLUMN_RADIUS, 2) == 0)
        return refuse(error, whole, "the spheres of a clump need a column 'radius' or 'diameter'; add one");
    lines_seek(lines, rows.first_byte, rows.end_byte, rows.lines_before);
    while (lines_next(lines)) {
        double values[PARTICLE_COLUMNS] = {0};
        Body sphere;
        if (line_is_empty(lines->text))
            continue;
        if (!row_read_values(&rows.layout, lines->text, lines->place, &marks, values, error) ||
            !row_make_body(&rows.layout, values, (ParticleDefaults){.fixed = true}, lines->place, &sphere,
                           error))
            return false;
        if (clump->parts->count == MOST_SPHERES)
            return refuse(error, whole, "a clump has at most %d spheres; use fewer", MOST_SPHERES);
        add_sphere(clump, &sphere);
    }
    return lines_check(lines, error) &&
           decimal_marks_check(&marks, rows.layout.separator, whole.source, error) &&
           (clump->parts->count > 0 || refuse(error, whole, "this clump has no spheres; give it a row"));
}

bool write_out_clump(const SceneIo *io, Node *map) {
    Node *type = node_child(map, "type");
    if (!type || type->kind != NODE_SCALAR || strcmp(type->text, "clump") != 0)
        return true;
    const Node *path = node_child(map, "file"), *scale = node_child(map, "scale");
    Clump clump = {io, 1, node_new(io->arena, NODE_LIST)};
    if (!fields_check_keys(io, map, clump_fields))
        return false;
    if (!path)
        return refuse(io->error, map->place, "a clump needs a 'file' of spheres; add one");
    if ((scale && !positive_type.read(io, scale, &clump.scale)) ||
        !shorthand_read_file(io, path, read_spheres, &clump))
        return false;
    type->text = "compound";
    node_append(node_without(map, KEYS("file", "scale")), "parts", clump.parts);
    node_settle(clump.parts, path->place);
    return true;
}
