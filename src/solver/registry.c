/* The methods by name, and the checking of their settings. */
#include <assert.h>

#include "base/text.h"
#include "solver/fixed_point.h"

#define METHOD(name) extern const Method name;
#include "solver/method_list.h"
#undef METHOD

static const Method *const methods[] = {
#define METHOD(name) &(name),
#include "solver/method_list.h"
};

static bool find_method(Solver *solver, Word name, Arena *arena, Error *error) {
    const char *names[COUNT_OF(methods) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        names[i] = methods[i]->name;
    int found = text_find(names, name.text);
    if (found < 0)
        return refuse(error, name.place, "the solver '%s' is unknown; %s", name.text,
                      text_advise(arena, names, name.text));
    solver->method = methods[found];
    /* The list of settings ends with an empty one. */
    assert(!solver->method->settings[MOST_METHOD_SETTINGS - 1].key);
    return true;
}

static bool check_law(const Solver *solver, FrictionLaw law, Arena *arena, Error *error) {
    if (method_route(solver->method, law) != LAW_COUNT)
        return true;
    const char *taken = NULL;
    for (int other = 0; other < LAW_COUNT; other++)
        if (method_route(solver->method, (FrictionLaw)other) != LAW_COUNT)
            taken = taken ? text_format(arena, "%s, %s", taken, friction_law_names[other])
                          : friction_law_names[other];
    return refuse(error, solver->settings.method.place,
                  "the solver '%s' cannot take the friction law '%s'; choose one that it takes: %s",
                  solver->method->name, friction_law_names[law], taken);
}

static bool read_option(Solver *solver, const MethodOption *option, Arena *arena, Error *error) {
    const char *keys[MOST_METHOD_SETTINGS + 24] = {0};
    size_t own = 0;
    for (; solver->method->settings[own].key; own++)
        keys[own] = solver->method->settings[own].key;
    int found = text_find(keys, option->key);
    if (found < 0) {
        const char *const *common_keys = solver->settings.options.common_keys;
        for (size_t i = 0; common_keys[i]; i++) {
            assert(own + i + 1 < COUNT_OF(keys));
            keys[own + i] = common_keys[i];
        }
        return refuse(error, option->value.place, "unknown key '%s' for the solver '%s'; %s", option->key,
                      solver->method->name, text_advise(arena, keys, option->key));
    }
    const MethodSetting *setting = &solver->method->settings[found];
    double *value = &solver->options[found];
    if (setting->choices) {
        *value = text_find(setting->choices, option->value.text);
        return *value >= 0 ||
               refuse(error, option->value.place, "solver.%s is '%s'; %s", option->key, option->value.text,
                      text_advise(arena, setting->choices, option->value.text));
    }
    if (!text_to_number(option->value.text, value) || *value <= setting->above || *value > setting->at_most)
        return refuse(error, option->value.place,
                      "solver.%s is '%s'; it must be a number above %g and at most %g", option->key,
                      option->value.text, setting->above, setting->at_most);
    return true;
}

bool solver_configure(Solver *solver, const SolverSettings *settings, FrictionLaw law, Error *error) {
    Arena arena = {0};
    solver->settings = *settings;
    bool valid =
        find_method(solver, settings->method, &arena, error) && check_law(solver, law, &arena, error);
    for (size_t i = 0; valid && i < MOST_METHOD_SETTINGS; i++)
        solver->options[i] = solver->method->settings[i].preset;
    for (size_t i = 0; valid && i < settings->options.count; i++)
        valid = read_option(solver, &settings->options.at[i], &arena, error);
    arena_free(&arena);
    return valid;
}

static bool takes_joints(const Method *method) {
    return method->takes_joints;
}

static bool takes_device(const Method *method) {
    return method->device_vectors > 0;
}

static bool check_able(const Solver *solver, bool (*is_able)(const Method *), const char *verb,
                       const char *what, Error *error) {
    if (is_able(solver->method))
        return true;
    Arena arena = {0};
    const char *able = NULL;
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (is_able(methods[i]))
            able = able ? text_format(&arena, "%s, %s", able, methods[i]->name) : methods[i]->name;
    (void)refuse(error, solver->settings.method.place,
                 "the solver '%s' cannot %s %s; choose one that does: %s", solver->method->name, verb, what,
                 able);
    arena_free(&arena);
    return false;
}

bool solver_check_takes_joints(const Solver *solver, const char *what, Error *error) {
    return check_able(solver, takes_joints, "take", what, error);
}

bool solver_check_takes_device(const Solver *solver, Error *error) {
    return check_able(solver, takes_device, "run on", "a device", error);
}

MethodOptions solver_resolved_options(const Solver *solver, Arena *arena) {
    MethodOptions options = {arena_zeroed(arena, MOST_METHOD_SETTINGS, sizeof(MethodOption)), 0, NULL};
    for (; solver->method->settings[options.count].key; options.count++) {
        const char *const *choices = solver->method->settings[options.count].choices;
        double number = solver->options[options.count];
        const char *value =
            choices ? choices[(int)number] : text_format(arena, "%s", text_of_number(number).text);
        options.at[options.count] =
            (MethodOption){solver->method->settings[options.count].key, {value, COMMAND_LINE}};
    }
    return options;
}

const Method *method_at(size_t index) {
    return index < COUNT_OF(methods) ? methods[index] : NULL;
}
