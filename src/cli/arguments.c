#include "cli/arguments.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const command_names[] = {"run",    "check",  "solve",   "status", "dump",
                                            "report", "schema", "devices", NULL};

/* In the order of TalusDumpFormat. */
static const char *const format_names[] = {"csv", "lammps", "lammps-data", NULL};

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
    STRESS,
    EXPORT_PROBLEM,
    SOLVER,
    FRICTION,
    TOLERANCE,
    MAX_ITERATIONS,
    HISTORY,
    REFERENCE,
    FORMAT,
    DEVICE,
    OPTIONS
} OptionId;

typedef struct Option {
    const char *name;
    bool has_value;
    unsigned commands;
} Option;

#define FOR(command) (1U << COMMAND_##command)

static const Option options[OPTIONS] = {{"-o", true, FOR(RUN) | FOR(SOLVE) | FOR(REPORT)},
                                        {"--set", true, FOR(RUN) | FOR(CHECK) | FOR(SOLVE)},
                                        {"--resume", false, FOR(RUN)},
                                        {"--force", false, FOR(RUN)},
                                        {"--max-wall-time", true, FOR(RUN)},
                                        {"--kernel", true, FOR(RUN)},
                                        {"--check-invariants", false, FOR(RUN)},
                                        {"--frame", true, FOR(DUMP)},
                                        {"--contacts", false, FOR(DUMP)},
                                        {"--stress", false, FOR(DUMP)},
                                        {"--export-problem", true, FOR(RUN)},
                                        {"--solver", true, FOR(SOLVE)},
                                        {"--friction", true, FOR(SOLVE)},
                                        {"--tolerance", true, FOR(SOLVE)},
                                        {"--max-iterations", true, FOR(SOLVE)},
                                        {"--history", true, FOR(SOLVE)},
                                        {"--reference", true, FOR(SOLVE)},
                                        {"--format", true, FOR(DUMP)},
                                        {"--device", true, FOR(RUN) | FOR(CHECK)}};

/* False, for `return misuse(...)`. */
__attribute__((format(printf, 2, 3))) static bool misuse(TalusError *error, const char *format, ...) {
    error->status = TALUS_BAD_INPUT;
    size_t used = (size_t)snprintf(error->message, sizeof error->message, "talus: ");
    va_list values;
    va_start(values, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, values);
    va_end(values);
    return false;
}

static void *allocate(size_t count, size_t size) {
    void *block = calloc(count, size);
    if (!block) {
        perror("talus");
        exit(TALUS_FAILED);
    }
    return block;
}

static void add_word(WordList *list, char *word) {
    list->at[list->count++] = word;
}

/* The first `length` characters of `start`, and then `end`. */
static char *join(Arguments *arguments, const char *start, size_t length, const char *end) {
    size_t size = length + strlen(end) + 1;
    char *word = allocate(size, 1);
    snprintf(word, size, "%.*s%s", (int)length, start, end);
    add_word(&arguments->made, word);
    return word;
}

static bool choose(const char *kind, const char *const *names, const char *word, int *choice,
                   TalusError *error) {
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(names[*choice], word) == 0)
            return true;
    char advice[sizeof error->message];
    talus_advise(names, word, advice, sizeof advice);
    return misuse(error, "the %s '%s' is unknown; %s", kind, word, advice);
}

/* A time in one of the forms of sbatch's --time; 0 for anything else. */
static double duration_seconds(const char *text) {
    static const struct {
        const char *separators;
        double units[4];
    } forms[] = {{"", {60}},
                 {":", {60, 1}},
                 {"::", {3600, 60, 1}},
                 {"-", {86400, 3600}},
                 {"-:", {86400, 3600, 60}},
                 {"-::", {86400, 3600, 60, 1}}};
    if (strcasecmp(text, "unlimited") == 0 || strcasecmp(text, "infinite") == 0)
        return INFINITY;
    for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
        double seconds = 0;
        const char *rest = text;
        for (size_t part = 0; isdigit((unsigned char)*rest); part++) {
            char *end = NULL;
            seconds += forms[form].units[part] * (double)strtoull(rest, &end, 10);
            if (*end != forms[form].separators[part])
                break;
            if (!*end)
                return seconds;
            rest = end + 1;
        }
    }
    return 0;
}

static bool take_whole(OptionId id, const char *value, int64_t *whole, TalusError *error) {
    char *end = NULL;
    double number = strtod(value, &end);
    if (*end || !(number >= 0 && number <= 0x1p53) || number != floor(number))
        return misuse(error, "%s is '%s'; it must be a whole number from 0", options[id].name, value);
    *whole = (int64_t)number;
    return true;
}

static bool take_value(Arguments *arguments, OptionId id, const char *value, TalusError *error) {
    static const char *const keys[OPTIONS] = {[SOLVER] = "type=",
                                              [FRICTION] = "friction=",
                                              [TOLERANCE] = "tolerance=",
                                              [MAX_ITERATIONS] = "max_iterations="};
    TalusSimulationDef *run = &arguments->run;
    const char *key = keys[id] ? keys[id] : "";
    int format = 0;
    switch (id) {
    case OUTPUT:
        run->directory = arguments->solve.solution_path = value;
        return true;
    case HISTORY:
        arguments->solve.history_path = value;
        return true;
    case REFERENCE:
        arguments->solve.reference_path = value;
        return true;
    case KERNEL:
        run->kernel = value;
        return true;
    case DEVICE:
        run->device = value;
        return true;
    case MAX_WALL_TIME:
        run->max_wall_seconds = duration_seconds(value);
        return run->max_wall_seconds > 0 ||
               misuse(error,
                      "--max-wall-time is '%s'; it must be above 0, and as SLURM has it: MM, MM:SS, "
                      "HH:MM:SS, D-HH, D-HH:MM, D-HH:MM:SS or UNLIMITED",
                      value);
    case FORMAT:
        if (!choose("format", format_names, value, &format, error))
            return false;
        arguments->dump.format = (TalusDumpFormat)format;
        return true;
    case FRAME:
        return take_whole(id, value, &arguments->dump.frame, error);
    case EXPORT_PROBLEM:
        return take_whole(id, value, &arguments->export_steps[run->export_count++], error);
    default:
        add_word(&arguments->settings, join(arguments, key, strlen(key), value));
        return true;
    }
}

static bool take_flag(Arguments *arguments, OptionId id, TalusError *error) {
    arguments->run.checks_invariants |= id == CHECK_INVARIANTS;
    arguments->dump.contacts |= id == CONTACTS;
    arguments->dump.stress |= id == STRESS;
    if (id != RESUME && id != FORCE)
        return true;
    TalusStart start = id == RESUME ? TALUS_RESUME_RUN : TALUS_REPLACE_RUN;
    if (arguments->run.start != TALUS_REFUSE_RUN && arguments->run.start != start)
        return misuse(error, "--resume continues a run and --force replaces it; give one of them");
    arguments->run.start = start;
    return true;
}

/* Takes the option at *word, and moves past its value. */
static bool take_option(Arguments *arguments, char ***word, TalusError *error) {
    const char *names[OPTIONS + 1] = {0}, *given = **word;
    const char *name = join(arguments, given, strcspn(given, "="), "");
    const char *value = given[strlen(name)] ? given + strlen(name) + 1 : NULL;
    size_t count = 0;
    for (int id = 0; id < OPTIONS; id++) {
        if (!(options[id].commands & 1U << arguments->command))
            continue;
        names[count++] = options[id].name;
        if (strcmp(options[id].name, name) != 0)
            continue;
        if (!options[id].has_value)
            return value ? misuse(error, "%s takes no value", name)
                         : take_flag(arguments, (OptionId)id, error);
        if (!value && (*word)[1])
            value = *++*word;
        return value && *value ? take_value(arguments, (OptionId)id, value, error)
                               : misuse(error, "%s needs a value", name);
    }
    names[count] = "--help";
    char advice[sizeof error->message];
    talus_advise(names, name, advice, sizeof advice);
    return misuse(error, "'talus %s' has no option %s; %s", command_names[arguments->command], name, advice);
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

static bool take_words(Arguments *arguments, char **word, TalusError *error) {
    size_t last_value = 0;
    for (; *word; word++) {
        if (!is_option(*word)) {
            if (arguments->operand || arguments->command >= COMMAND_SCHEMA)
                return misuse(error, "'%s' is one word too many; see talus %s --help", *word,
                              command_names[arguments->command]);
            arguments->operand = *word;
        } else if (is_petsc_option(*word)) {
            add_word(&arguments->petsc, *word);
            if (word[1] && !is_option(word[1])) {
                last_value = arguments->petsc.count;
                add_word(&arguments->petsc, *++word);
            }
        } else if (!take_option(arguments, &word, error)) {
            return false;
        }
    }
    /* In `talus run -log_view scene.yaml`, what looked like a value was the scene. */
    if (!arguments->operand && last_value) {
        char **value = &arguments->petsc.at[last_value];
        arguments->operand = *value;
        memmove(value, value + 1, (arguments->petsc.count-- - last_value) * sizeof *value);
    }
    return true;
}

static const char *default_directory(Arguments *arguments) {
    const char *slash = strrchr(arguments->operand, '/'), *name = slash ? slash + 1 : arguments->operand,
               *dot = strrchr(name, '.');
    return join(arguments, name, dot ? (size_t)(dot - name) : strlen(name), ".run");
}

static bool complete(Arguments *arguments, TalusError *error) {
    const char *command = command_names[arguments->command];
    if (arguments->command >= COMMAND_SCHEMA)
        return true;
    if (!arguments->operand)
        return misuse(error, "'talus %s' needs %s; see talus %s --help", command,
                      arguments->command <= COMMAND_CHECK   ? "a scene file"
                      : arguments->command == COMMAND_SOLVE ? "an FCLIB file"
                                                            : "a run's directory",
                      command);
    arguments->solve.settings = (const char *const *)arguments->settings.at;
    arguments->solve.setting_count = arguments->settings.count;
    arguments->run.export_steps = arguments->export_steps;
    if (!arguments->run.directory)
        arguments->run.directory = default_directory(arguments);
    return true;
}

bool arguments_read(Arguments *arguments, int count, char **words, TalusError *error) {
    size_t room = (size_t)count + 2;
    *arguments = (Arguments){.command = COMMAND_NONE,
                             .settings.at = allocate(room, sizeof(char *)),
                             .petsc.at = allocate(room, sizeof(char *)),
                             .run = talus_simulation_def(),
                             .solve = talus_solve_def(),
                             .dump = talus_dump_def(),
                             .export_steps = allocate(room, sizeof(int64_t)),
                             /* An option makes its name and its setting. */
                             .made.at = allocate(2 * room, sizeof(char *))};
    add_word(&arguments->petsc, words[0]);
    if (count < 2)
        return misuse(error, "give a command, as in 'talus run scene.yaml'; see talus --help");
    int command = 0;
    TalusError unknown = {0};
    if (choose("command", command_names, words[1], &command, &unknown))
        arguments->command = (Command)command;
    for (int i = 1; i < count; i++) {
        arguments->help |= strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0;
        arguments->version |= strcmp(words[i], "--version") == 0;
    }
    if (arguments->help || arguments->version)
        return true;
    *error = unknown;
    return arguments->command != COMMAND_NONE && take_words(arguments, words + 2, error) &&
           complete(arguments, error);
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < arguments->made.count; i++)
        free(arguments->made.at[i]);
    free(arguments->made.at);
    free(arguments->settings.at);
    free(arguments->petsc.at);
    free(arguments->export_steps);
}
