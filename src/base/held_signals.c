#include "base/held_signals.h"

HeldSignals signals_hold(const int *numbers, size_t count) {
    HeldSignals held = {.count = count};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < count; i++) {
        held.numbers[i] = numbers[i];
        sigaction(numbers[i], NULL, &held.actions[i]);
        sigaddset(&set, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &set, &held.earlier_mask);
    return held;
}

void signals_release(const HeldSignals *held) {
    for (size_t i = 0; i < held->count; i++)
        sigaction(held->numbers[i], &held->actions[i], NULL);
    sigprocmask(SIG_SETMASK, &held->earlier_mask, NULL);
}

HeldSignals signals_hold_handled(void) {
    static const int taken[MOST_HELD_SIGNALS] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                                 SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    int chosen[MOST_HELD_SIGNALS];
    size_t count = 0;
    for (size_t i = 0; i < MOST_HELD_SIGNALS; i++) {
        struct sigaction action;
        if (sigaction(taken[i], NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            chosen[count++] = taken[i];
    }
    return signals_hold(chosen, count);
}
