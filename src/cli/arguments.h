/* The command line. Like the rest of this folder, it knows only the public API. */
#pragma once

#include "talus/talus.h"

/* Those up to COMMAND_SOLVE need MPI. */
typedef enum Command {
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_SOLVE,
    COMMAND_STATUS,
    COMMAND_DUMP,
    COMMAND_REPORT,
    COMMAND_SCHEMA, /* this and the next take no operand */
    COMMAND_DEVICES,
    COMMAND_NONE
} Command;

/* With room for all of the command line, and a null. */
typedef struct WordList {
    char **at;
    size_t count;
} WordList;

typedef struct Arguments {
    Command command;
    bool help, version;
    const char *operand; /* the scene, the problem or the directory */
    WordList settings;   /* each KEY=VALUE, in order */
    WordList petsc;      /* the program's name, and the single-dash options */
    TalusSimulationDef run;
    TalusSolveDef solve;
    TalusDumpDef dump;
    int64_t *export_steps;
    WordList made; /* the words that are not the command line's own */
} Arguments;

/* Free them whether or not this succeeds. */
bool arguments_read(Arguments *arguments, int count, char **words, TalusError *error);
void arguments_free(Arguments *arguments);

extern const char *const help_texts[]; /* by Command */
