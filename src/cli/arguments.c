#include "cli/arguments.h"

#include <ctype.h>

#include "base/text.h"

static const char *const command_names[] = {"run", "check", "solve", "status", "dump", NULL};

typedef enum OptionId {
    OUTPUT,
    SET,
    RESUME,
    FORCE,
    MAX_WALL_TIME,
    KERNEL,
    CHECK_INVARIANTS,
    FRAME,
    CONTACTS,
    EXPORT_PROBLEM,
    SOLVER,
    FRICTION,
    TOLERANCE,
    MAX_ITERATIONS,
    HISTORY,
    REFERENCE,
    OPTIONS
} OptionId;

typedef struct Option {
    const char *name;
    bool has_value;
    unsigned commands;
} Option;

#define FOR(command) (1U << COMMAND_##command)

static const Option options[OPTIONS] = {
    {"-o", true, FOR(RUN) | FOR(SOLVE)},     {"--set", true, FOR(RUN) | FOR(CHECK) | FOR(SOLVE)},
    {"--resume", false, FOR(RUN)},           {"--force", false, FOR(RUN)},
    {"--max-wall-time", true, FOR(RUN)},     {"--kernel", true, FOR(RUN)},
    {"--check-invariants", false, FOR(RUN)}, {"--frame", true, FOR(DUMP)},
    {"--contacts", false, FOR(DUMP)},        {"--export-problem", true, FOR(RUN)},
    {"--solver", true, FOR(SOLVE)},          {"--friction", true, FOR(SOLVE)},
    {"--tolerance", true, FOR(SOLVE)},       {"--max-iterations", true, FOR(SOLVE)},
    {"--history", true, FOR(SOLVE)},         {"--reference", true, FOR(SOLVE)}};

/* [D-]HH:MM:SS, as SLURM writes it; 0 for anything else. */
static double duration_seconds(const char *text) {
    static const char separators[] = "-::";
    static const double units[] = {86400, 3600, 60, 1};
    double seconds = 0;
    for (size_t part = strchr(text, '-') ? 0 : 1; part < COUNT_OF(units); part++) {
        char *end = NULL;
        seconds += units[part] * (double)strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || *end != separators[part])
            return 0;
        text = end + 1;
    }
    return seconds;
}

static bool take_value(Arguments *arguments, OptionId id, const char *value, Error *error) {
    RunOptions *run = &arguments->run;
    double number = 0;
    switch (id) {
    case OUTPUT:
        run->folder = arguments->solve.solution_path = value;
        return true;
    case SET:
        run->overrides.at[run->overrides.count++] = value;
        return true;
    case SOLVER:
    case FRICTION:
    case TOLERANCE:
    case MAX_ITERATIONS:
        run->overrides.at[run->overrides.count++] = text_format(
            &arguments->arena, "%s=%s",
            (const char *[]){"type", "friction", "tolerance", "max_iterations"}[id - SOLVER], value);
        return true;
    case HISTORY:
        arguments->solve.history_path = value;
        return true;
    case REFERENCE:
        arguments->solve.reference_path = value;
        return true;
    case MAX_WALL_TIME:
        run->max_wall_time = duration_seconds(value);
        return run->max_wall_time > 0 ||
               refuse(error, COMMAND_LINE, "--max-wall-time is '%s'; it must be [D-]HH:MM:SS, and above 0",
                      value);
    case KERNEL:
        run->kernel = value;
        return text_find(kernel_names, value) >= 0 ||
               refuse(error, COMMAND_LINE, "the kernel '%s' is unknown; %s", value,
                      text_advise(&arguments->arena, kernel_names, value));
    default:
        if (!text_to_number(value, &number) || number < 0 || number > 0x1p53 || number != floor(number))
            return refuse(error, COMMAND_LINE, "%s is '%s'; it must be a whole number from 0",
                          options[id].name, value);
        *(id == FRAME ? &arguments->frame : array_push(&run->export_steps)) = (int64_t)number;
        return true;
    }
}

/* Takes the option at *word, and moves past its value. */
static bool take_option(Arguments *arguments, char ***word, Error *error) {
    const char *names[OPTIONS + 1] = {0}, *given = **word;
    const char *name = text_format(&arguments->arena, "%.*s", (int)strcspn(given, "="), given);
    const char *value = given[strlen(name)] ? given + strlen(name) + 1 : NULL;
    size_t count = 0;
    for (int id = 0; id < OPTIONS; id++) {
        if (!(options[id].commands & 1U << arguments->command))
            continue;
        names[count++] = options[id].name;
        if (strcmp(options[id].name, name) != 0)
            continue;
        arguments->run.resume |= id == RESUME;
        arguments->run.force |= id == FORCE;
        arguments->run.check_invariants |= id == CHECK_INVARIANTS;
        arguments->contacts |= id == CONTACTS;
        if (!options[id].has_value)
            return !value || refuse(error, COMMAND_LINE, "%s takes no value", name);
        if (!value && (*word)[1])
            value = *++*word;
        return value && *value ? take_value(arguments, (OptionId)id, value, error)
                               : refuse(error, COMMAND_LINE, "%s needs a value", name);
    }
    names[count] = "--help";
    return refuse(error, COMMAND_LINE, "'talus %s' has no option %s; %s", command_names[arguments->command],
                  name, text_advise(&arguments->arena, names, name));
}

static bool is_option(const char *word) {
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

/* PETSc would pass over `-resume` in silence, and the run would not be the one that was meant. */
static bool is_petsc_option(const char *word) {
    for (int id = 0; id < OPTIONS; id++)
        if (strcmp(word, options[id].name) == 0 || strcmp(word, options[id].name + 1) == 0)
            return false;
    return word[1] != '-';
}

static bool take_words(Arguments *arguments, char **word, Error *error) {
    size_t last_value = 0;
    for (; *word; word++) {
        if (!is_option(*word)) {
            if (arguments->operand)
                return refuse(error, COMMAND_LINE, "'%s' is one word too many; see talus %s --help", *word,
                              command_names[arguments->command]);
            arguments->operand = *word;
        } else if (is_petsc_option(*word)) {
            *array_push(&arguments->petsc) = *word;
            if (word[1] && !is_option(word[1])) {
                last_value = arguments->petsc.count;
                *array_push(&arguments->petsc) = *++word;
            }
        } else if (!take_option(arguments, &word, error)) {
            return false;
        }
    }
    /* In `talus run -log_view scene.yaml`, what looked like a value was the scene. */
    if (!arguments->operand && last_value) {
        char **value = &arguments->petsc.at[last_value];
        arguments->operand = *value;
        memmove(value, value + 1, (--arguments->petsc.count - last_value) * sizeof *value);
    }
    return true;
}

static const char *default_folder(Arena *arena, const char *scene_path) {
    const char *name = strrchr(scene_path, '/') ? strrchr(scene_path, '/') + 1 : scene_path,
               *dot = strrchr(name, '.');
    return text_format(arena, "%.*s.run", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static bool check_complete(Arguments *arguments, Error *error) {
    const char *command = command_names[arguments->command];
    if (!arguments->operand)
        return refuse(error, COMMAND_LINE, "'talus %s' needs %s; see talus %s --help", command,
                      arguments->command <= COMMAND_CHECK   ? "a scene file"
                      : arguments->command == COMMAND_SOLVE ? "an FCLIB file"
                                                            : "a run's directory",
                      command);
    if (arguments->run.resume && arguments->run.force)
        return refuse(error, COMMAND_LINE,
                      "--resume continues a run and --force replaces it; give one of them");
    if (arguments->contacts && arguments->frame >= 0)
        return refuse(error, COMMAND_LINE,
                      "only the last state's contacts can be printed; leave out --frame");
    if (arguments->solve.reference_path && !arguments->solve.history_path)
        return refuse(error, COMMAND_LINE, "--reference adds a column to the history; give --history too");
    arguments->run.scene_path = arguments->solve.problem_path = arguments->operand;
    arguments->solve.settings = arguments->run.overrides;
    if (!arguments->run.folder)
        arguments->run.folder = default_folder(&arguments->arena, arguments->operand);
    *array_push(&arguments->petsc) = NULL;
    return true;
}

bool arguments_read(Arguments *arguments, int count, char **words, Error *error) {
    *arguments = (Arguments){.command = COMMAND_NONE, .frame = -1};
    arguments->run.overrides.at = arena_zeroed(&arguments->arena, (size_t)count, sizeof(char *));
    *array_push(&arguments->petsc) = words[0];
    if (count < 2)
        return refuse(error, COMMAND_LINE, "give a command, as in 'talus run scene.yaml'; see talus --help");
    int command = text_find(command_names, words[1]);
    arguments->command = command < 0 ? COMMAND_NONE : (Command)command;
    for (int i = 1; i < count; i++) {
        arguments->help |= strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0;
        arguments->version |= strcmp(words[i], "--version") == 0;
    }
    if (arguments->help || arguments->version)
        return true;
    if (command < 0)
        return refuse(error, COMMAND_LINE, "the command '%s' is unknown; %s", words[1],
                      text_advise(&arguments->arena, command_names, words[1]));
    return take_words(arguments, words + 2, error) && check_complete(arguments, error);
}

void arguments_free(Arguments *arguments) {
    array_free(&arguments->petsc);
    array_free(&arguments->run.export_steps);
    arena_free(&arguments->arena);
}
