/* The keys of `solver`. Those that belong to one method are passed on, for its registry to check. */
#include "io/scene/fields.h"
#include "io/scene/scene_file.h"

static bool read_law(const SceneIo *io, const Node *node, void *value) {
    int law = 0;
    if (!read_choice(io, node, friction_law_names, &law))
        return false;
    *(FrictionLaw *)value = (FrictionLaw)law;
    return true;
}

static Node *show_law(const SceneIo *io, const void *value) {
    return node_of_word(io->arena, friction_law_names[*(const FrictionLaw *)value]);
}

static const char *const bound_names[] = {"frictionless", "previous", NULL};

static bool read_bounds(const SceneIo *io, const Node *node, void *value) {
    int source = 0;
    if (!read_choice(io, node, bound_names, &source))
        return false;
    ((SolverSettings *)value)->bounds = (BoundSource)source;
    return true;
}

static Node *show_bounds(const SceneIo *io, const void *value) {
    const SolverSettings *settings = value;
    return law_has_fixed_bounds(settings->law) ? node_of_word(io->arena, bound_names[settings->bounds])
                                               : NULL;
}

static const char *const stabilisation_names[] = {"post", "scaled", "clamped", NULL};

static bool read_stabilisation(const SceneIo *io, const Node *node, void *value) {
    return read_choice(io, node, stabilisation_names, value);
}

static Node *show_stabilisation(const SceneIo *io, const void *value) {
    return *(const int *)value == STABILISE_POST
               ? NULL
               : node_of_word(io->arena, stabilisation_names[*(const int *)value]);
}

static const ValueType stabilisation_type = {read_stabilisation, show_stabilisation};
static const ValueType law_type = {read_law, show_law}, bounds_type = {read_bounds, show_bounds};

static const Field solver_fields[] = {
    {"type", &name_type, offsetof(SolverSettings, method), OPTIONAL},
    {"friction", &law_type, offsetof(SolverSettings, law), OPTIONAL},
    FIELD(SolverSettings, tolerance, non_negative_type, OPTIONAL),
    FIELD(SolverSettings, absolute_tolerance, non_negative_type, OPTIONAL),
    FIELD(SolverSettings, contact_tolerance, non_negative_type, OPTIONAL),
    FIELD(SolverSettings, min_iterations, whole_type, OPTIONAL),
    FIELD(SolverSettings, max_iterations, counting_type, OPTIONAL),
    FIELD(SolverSettings, outer_tolerance, positive_type, OPTIONAL),
    FIELD(SolverSettings, outer_iterations, counting_type, OPTIONAL),
    {"bounds", &bounds_type, 0, OPTIONAL},
    FIELD(SolverSettings, stabilisation, stabilisation_type, OPTIONAL),
    FIELD(SolverSettings, recovery_share, optional_positive_type, OPTIONAL),
    FIELD(SolverSettings, recovery_speed, optional_positive_type, OPTIONAL),
    FIELD(SolverSettings, position_iterations, optional_counting_type, OPTIONAL),
    FIELD(SolverSettings, strict, flag_type, OPTIONAL),
    FIELD(SolverSettings, warm_start, flag_type, OPTIONAL),
    END_OF_FIELDS};

static bool read_solver(const SceneIo *io, const Node *node, void *value) {
    SolverSettings *settings = value;
    if (node->kind != NODE_MAP)
        return refuse_value(io, node, "a map, such as {type: accelerated-gs}");
    /* A tolerance that the user gives is the whole rule, unless they add to it. */
    if (node_child(node, "tolerance")) {
        settings->absolute_tolerance = settings->contact_tolerance = 0;
        settings->min_iterations = 0;
    }
    settings->options.at = arena_zeroed(io->arena, node->count, sizeof(MethodOption));
    for (const Node *child = node->first; child; child = child->next)
        if (text_find(solver_setting_keys, child->key) < 0)
            settings->options.at[settings->options.count++] = (MethodOption){
                child->key, {child->text ? child->text : "not a single value", child->key_place}};
    if (!fields_read_values(io, node, solver_fields, settings))
        return false;
    static const char *const foreign[][3] = {{"recovery_share", "recovery_speed"},
                                             {"recovery_speed", "position_iterations"},
                                             {"recovery_share", "position_iterations"}};
    if (!check_absent(io, node, foreign[settings->stabilisation],
                      text_format(io->arena, "for the stabilisation '%s'",
                                  stabilisation_names[settings->stabilisation])))
        return false;
    if (settings->recovery_share > 1)
        return refuse_value(io, node_child(node, "recovery_share"), "at most 1");
    if (settings->outer_tolerance >= 1)
        return refuse_value(io, node_child(node, "outer_tolerance"), "below 1");
    return settings->bounds != BOUNDS_PREVIOUS || settings->warm_start ||
           refuse(io->error, node->place,
                  "without warm_start there are no previous impulses; use 'bounds: frictionless'");
}

static Node *show_solver(const SceneIo *io, const void *value) {
    const MethodOptions *options = &((const SolverSettings *)value)->options;
    Node *map = fields_show(io, solver_fields, value);
    for (size_t i = 0; i < options->count; i++)
        node_append(map, options->at[i].key, node_of_word(io->arena, options->at[i].value.text));
    return map;
}

const ValueType solver_type = {read_solver, show_solver};

bool solver_settings_read(SolverSettings *settings, Overrides overrides, Arena *arena, Error *error) {
    Node *map = node_new(arena, NODE_MAP);
    map->key = "solver";
    map->place = COMMAND_LINE;
    for (size_t i = 0; i < overrides.count; i++)
        if (!document_set(arena, map, overrides.at[i], error))
            return false;
    return read_solver(&(SceneIo){NULL, arena, error, NULL}, map, settings);
}
