#ifndef TALUS_STATUS_H
#define TALUS_STATUS_H

/* How a piece of work ended. The values are also the exit statuses of the `talus` program. */
typedef enum TalusStatus {
    TALUS_OK = 0,
    TALUS_FAILED = 1,
    TALUS_BAD_INPUT = 2,
    TALUS_NOT_CONVERGED = 3
} TalusStatus;

#endif
