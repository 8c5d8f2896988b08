/* Brings memory into the cache before it is needed. A pass over contacts jumps about in its tile's arrays and
   among the bodies, and would wait for each of those lines in turn. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* How many items a loop looks ahead, to hide the time of a fetch. */
enum { LOOK_AHEAD = 16 };

/* For a few lines at a time, among other work. GCC deletes a function or a loop that does nothing but
   prefetch, unless it is told of some other effect. */
static inline void prefetch_line(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* It may begin anywhere in a line. */
static inline void prefetch_record(const void *record, size_t bytes) {
    for (size_t at = 0; at < bytes - 1; at += CACHE_LINE)
        prefetch_line((const char *)record + at);
    prefetch_line((const char *)record + bytes - 1);
}

/* For many lines at once. It reads them, because some processors drop most of a burst of prefetches. */
static inline void fetch_bytes(const void *first, size_t bytes) {
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        (void)((const volatile char *)first)[at];
}
