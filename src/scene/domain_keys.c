/* The keys of `domain` and `sinks`. */
#include "scene/fields.h"

static const char *const axis_names[] = {"x", "y", "z", NULL};

static bool read_periodic(const SceneIo *io, const Node *node, void *value) {
    return read_choices(io, node, axis_names, "a list of axes, such as [x, y]", value);
}

static Node *show_periodic(const SceneIo *io, const void *value) {
    return show_choices(io, axis_names, *(const unsigned *)value);
}

static bool read_shear_axes(const SceneIo *io, const Node *node, void *value) {
    int *axes = value;
    bool listed = node->kind == NODE_LIST && node->count == 2;
    if (listed && !(read_choice(io, node->first, axis_names, axes) &&
                    read_choice(io, node->last, axis_names, axes + 1)))
        return false;
    return (listed && axes[0] != axes[1]) ||
           refuse_value(io, node, "two different axes: of the flow, and of its gradient");
}

static Node *show_shear_axes(const SceneIo *io, const void *value) {
    Node *list = node_new(io->arena, NODE_LIST);
    for (int i = 0; i < 2; i++)
        node_append(list, NULL, node_of_name(io->arena, axis_names[((const int *)value)[i]]));
    return list;
}

static const ValueType periodic_type = {read_periodic,
                                        show_periodic,
                                        {LIST_OF(ONLY_FORM(WORD_OF(axis_names)))}},
                       shear_axes_type = {
                           read_shear_axes, show_shear_axes, {TUPLE_OF(2, ONLY_FORM(WORD_OF(axis_names)))}};

static const Field control_fields[] = {
    {"x", &signal_type, 0, OPTIONAL, "Along x."},
    {"y", &signal_type, sizeof(Signal *), OPTIONAL, "Along y."},
    {"z", &signal_type, 2 * sizeof(Signal *), OPTIONAL, "Along z."},
    {"shear", &signal_type, 3 * sizeof(Signal *), OPTIONAL, "In the plane of `shear_axes`."},
    END_OF_FIELDS};
MAP_TYPE(control_type, "cell control", control_fields);

static const char *const hold_words[] = {"nothing", "volume", NULL};
static const Field hold_fields[] = {FIELD(CellControls, mean_stress, signal_type, OPTIONAL,
                                          "The mean of the normal stresses on all faces that move."),
                                    {"stress_ratio", &non_negative_type, offsetof(CellControls, hold.ratio),
                                     OPTIONAL,
                                     "The stress on the held faces over the mean of that on the others."},
                                    END_OF_FIELDS};

static bool read_hold(const SceneIo *io, const Node *node, void *value) {
    CellControls *cell = value;
    if (node->kind == NODE_SCALAR)
        return read_choice(io, node, hold_words, (int *)&cell->hold.kind);
    if (!fields_read(io, node, hold_fields, cell))
        return false;
    cell->hold.kind = cell->mean_stress ? HOLD_MEAN_STRESS : HOLD_STRESS_RATIO;
    return node->count == 1 ||
           refuse(io->error, node->place, "a cell holds one thing; give it 'mean_stress' or 'stress_ratio'");
}

static Node *show_hold(const SceneIo *io, const void *value) {
    const CellControls *cell = value;
    if (cell->hold.kind <= HOLD_VOLUME)
        return cell->hold.kind == HOLD_VOLUME ? node_of_word(io->arena, "volume") : NULL;
    return node_without(fields_show(io, hold_fields, cell), cell->mean_stress ? KEYS("stress_ratio") : NULL);
}

static const ValueType hold_type = {
    read_hold, show_hold, {EITHER(ONLY_FORM(WORD_OF(hold_words)), ONLY_FORM(MAP_OF("hold", hold_fields)))}};
POINTER_TYPE(static, edges_type, Vec3, vector_type);

static const Field domain_fields[] = {
    FIELD(DomainSettings, min, vector_type, REQUIRED, "The lowest corner."),
    FIELD(DomainSettings, max, vector_type, REQUIRED, "The highest corner."),
    FIELD(DomainSettings, periodic, periodic_type, OPTIONAL, "The axes along which it repeats."),
    FIELD(DomainSettings, shear_axes, shear_axes_type, PRESET([ "x", "z" ]),
          "The axes of the flow and of its gradient."),
    FIELD(DomainSettings, tilt, number_pointer_type,
          "that of the particles' LAMMPS box or earlier run, or else 0",
          "The shear at the start, as a length: how far the next image along the gradient has slid along the "
          "flow."),
    CONTROL(DomainSettings, strain_rate, control_type, OPTIONAL,
            "Relative to the present length, and negative in compression."),
    CONTROL(DomainSettings, stress, control_type, OPTIONAL, "Positive in compression."),
    {"hold", &hold_type, offsetof(DomainSettings, initial), PRESET("nothing"),
     "What the edges without a control keep: the `volume`, a `mean_stress` or a `stress_ratio`."},
    FIELD(DomainSettings, unstrained, edges_type, "those at time 0",
          "The edges that a region's strains count from."),
    END_OF_FIELDS};

static bool read_domain(const SceneIo *io, const Node *node, void *value) {
    DomainSettings *domain = value;
    domain->given = true;
    domain->place = node->place;
    if (!fields_read(io, node, domain_fields, domain))
        return false;
    if (vec3_largest(vec3_sub(domain->min, domain->max)) >= 0)
        return refuse(io->error, node->place,
                      "this domain is empty; each coordinate of max must be above that of min");
    unsigned sheared = 1U << domain->shear_axes[0] | 1U << domain->shear_axes[1];
    if (domain->tilt && *domain->tilt != 0 && (domain->periodic & sheared) != sheared)
        return refuse(io->error, node->place,
                      "a 'tilt' needs both shear_axes, %s and %s, to be periodic; add them",
                      axis_names[domain->shear_axes[0]], axis_names[domain->shear_axes[1]]);
    if (domain->unstrained && vec3_largest(vec3_negated(*domain->unstrained)) >= 0)
        return refuse_value(io, node_child(node, "unstrained"), "three lengths above 0");
    for (int k = 0; k < CELL_FREEDOMS; k++)
        if (domain->initial.strain_rate[k] && domain->initial.stress[k])
            return refuse(io->error, node->place, "'%s' has both a strain rate and a stress; give it one",
                          control_fields[k].key);
    return true;
}

static Node *show_domain(const SceneIo *io, const void *value) {
    return ((const DomainSettings *)value)->given ? fields_show(io, domain_fields, value) : NULL;
}

const ValueType domain_type = {read_domain, show_domain, {MAP_OF("domain", domain_fields)}};

POINTER_TYPE(, optional_region_type, Region, region_type);

static const Field sink_fields[] = {
    FIELD(SinkEntry, name, name_type, REQUIRED, ENTRY_NAME),
    FIELD(SinkEntry, region, region_type, REQUIRED, "It takes the particles whose centres end a step here."),
    FIELD(SinkEntry, reinsert, optional_region_type, OPTIONAL,
          "Where they are put back, at rest and with the same ids, instead of being removed."),
    FIELD(SinkEntry, only, name_type, "all", "The one entry of `particles` that it takes."), END_OF_FIELDS};
MAP_TYPE(sink_type, "sink", sink_fields);
LIST_TYPE(, sinks_type, SinkEntry, sink_type, "a list of entries, each with a name and a region",
          HIDDEN_EMPTY);
