/* The keys of `solver`. Those that belong to one method are passed on, for its registry to check. */
#include "io/scene/fields.h"

static bool read_law(const SceneIo *io, const Node *node, void *value) {
    static const char *const to_come[] = {"pyramid", "polygon", "box", "prism", "cylinder", NULL};
    int law = 0;
    if (!read_choice(io, node, friction_law_names, to_come, &law))
        return false;
    *(FrictionLaw *)value = (FrictionLaw)law;
    return true;
}

static Node *show_law(const SceneIo *io, const void *value) {
    return node_of_word(io->arena, friction_law_names[*(const FrictionLaw *)value]);
}

static const ValueType law_type = {read_law, show_law};

static const Field solver_fields[] = {{"type", &name_type, offsetof(SolverSettings, method), OPTIONAL},
                                      {"friction", &law_type, offsetof(SolverSettings, law), OPTIONAL},
                                      FIELD(SolverSettings, tolerance, non_negative_type, OPTIONAL),
                                      FIELD(SolverSettings, absolute_tolerance, non_negative_type, OPTIONAL),
                                      FIELD(SolverSettings, contact_tolerance, non_negative_type, OPTIONAL),
                                      FIELD(SolverSettings, min_iterations, whole_type, OPTIONAL),
                                      FIELD(SolverSettings, max_iterations, counting_type, OPTIONAL),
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
    return fields_read_values(io, node, solver_fields, settings);
}

static Node *show_solver(const SceneIo *io, const void *value) {
    const MethodOptions *options = &((const SolverSettings *)value)->options;
    Node *map = fields_show(io, solver_fields, value);
    for (size_t i = 0; i < options->count; i++)
        node_append(map, options->at[i].key, node_of_word(io->arena, options->at[i].value.text));
    return map;
}

const ValueType solver_type = {read_solver, show_solver};
