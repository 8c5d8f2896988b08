/* Shields the program's signals from a library that installs handlers of its own. While they are held, they
   wait; afterwards they go to the handlers that they had before. */
#pragma once

#include <signal.h>
#include <stddef.h>

enum { MOST_HELD_SIGNALS = 8 };

typedef struct HeldSignals {
    size_t count;
    int numbers[MOST_HELD_SIGNALS];
    struct sigaction actions[MOST_HELD_SIGNALS];
    sigset_t earlier_mask;
} HeldSignals;

/* Both act on the calling thread. A thread that starts in between never gets these signals. */
HeldSignals signals_hold(const int *numbers, size_t count);
void signals_release(const HeldSignals *held);

/* Holds those that stop a run, and that the LLVM of an OpenCL driver takes over, as far as the program
   handles or ignores them. */
HeldSignals signals_hold_handled(void);
