/* The keys of `fluid`. */
#include "formats/images/image_file.h"
#include "scene/fields.h"

static const Field fluid_fields[] = {
    FIELD(Fluid, density, non_negative_type, REQUIRED, "Mass over volume."),
    FIELD(Fluid, viscosity, non_negative_type, REQUIRED, "The dynamic one. With 0 there is no drag."),
    FIELD(Fluid, velocity, signals_type, PRESET([ 0, 0, 0 ]),
          "The flow through a unit of area, grains included, wherever `file` does not reach."),
    {"file", &path_type, offsetof(Fluid, file.path), OPTIONAL, "A VTK image of that flow."},
    {"hash", &hash_type, offsetof(Fluid, file.hash), OPTIONAL, INPUT_HASH},
    FIELD(Fluid, array, name_type, "its vectors", "The name of the velocity in that image."),
    FIELD(Fluid, averaging_length, optional_positive_type, "3 mean diameters",
          "The spacing of the grid on which the packing is found."),
    END_OF_FIELDS};

static bool read_fluid(const SceneIo *io, const Node *node, void *value) {
    Fluid *fluid = value;
    if (!fields_read(io, node, fluid_fields, fluid))
        return false;
    if (!fluid_is_given(fluid))
        return refuse(io->error, node->place,
                      "this fluid has neither density nor viscosity; give one, or remove it");
    if (!fluid->file.path.text)
        return check_absent(io, node, KEYS("hash", "array"), "without 'file'");
    WholeFile whole;
    Error found = {0};
    bool read = input_read(io, fluid->file.path, &fluid->file.hash, &whole) &&
                (image_file_parse(&(ImageRequest){whole.bytes, whole.length, fluid->file.path.text,
                                                  fluid->array.text, io->arena, &found},
                                  &fluid->field) ||
                 refuse(io->error, fluid->file.path.place, "%s", found.message));
    free(whole.bytes);
    return read;
}

static Node *show_fluid(const SceneIo *io, const void *value) {
    return fluid_is_given(value) ? fields_show(io, fluid_fields, value) : NULL;
}

const ValueType fluid_type = {read_fluid, show_fluid, {MAP_OF("fluid", fluid_fields)}};
