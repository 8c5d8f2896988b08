/* How calls end. */
#ifndef TALUS_STATUS_H
#define TALUS_STATUS_H

#include <stddef.h>

/* What the library exports, with C's linkage. */
#ifdef __cplusplus
#define TALUS_API extern "C" __attribute__((visibility("default")))
#else
#define TALUS_API __attribute__((visibility("default")))
#endif

/* The values are also the exit statuses of the `talus` program. */
typedef enum TalusStatus {
    TALUS_OK = 0,
    TALUS_FAILED = 1,
    TALUS_BAD_INPUT = 2,
    TALUS_NOT_CONVERGED = 3
} TalusStatus;

typedef struct TalusError {
    TalusStatus status;
    char message[2044]; /* "SOURCE:LINE: what is wrong; what would be right", or empty */
} TalusError;

/* For a program's own messages about a `wrong` word, in the library's wording: "did you mean 'x'? " if one of
   the null-terminated `words` is close, and then "use one of: a, b, c". Writes at most `size` bytes. */
TALUS_API void talus_advise(const char *const *words, const char *wrong, char *advice, size_t size);

#endif
