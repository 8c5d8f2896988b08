/* The command line. */
#pragma once

#include "sim/run.h"
#include "sim/solve_file.h"

typedef enum Command {
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_SOLVE,
    COMMAND_STATUS,
    COMMAND_DUMP,
    COMMAND_NONE
} Command;

typedef struct Arguments {
    Command command;
    bool help, version;
    const char *operand; /* the scene, the problem or the directory */
    RunOptions run;
    SolveOptions solve;
    int64_t frame; /* -1 for the last state */
    bool contacts;
    ARRAY(char *) petsc; /* the program's name and the single-dash options, ending with a null */
    Arena arena;
} Arguments;

bool arguments_read(Arguments *arguments, int count, char **words, Error *error);
void arguments_free(Arguments *arguments);

const char *help_text(Command command);
