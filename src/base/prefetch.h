/* Asks for memory before it is needed. A pass over contacts jumps about in its tile's arrays and among the
   bodies, and would wait for each of those lines in turn. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* How many items a loop looks ahead, to hide the time of a fetch. */
enum { LOOK_AHEAD = 16 };

/* GCC deletes a function or a loop that does nothing but prefetch, unless it is told of some other effect. */
static inline void prefetch_line(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

static inline void prefetch_bytes(const void *first, size_t bytes) {
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        prefetch_line((const char *)first + at);
}

/* For a record that may begin anywhere in a line. */
static inline void prefetch_record(const void *record, size_t bytes) {
    prefetch_bytes(record, bytes - 1);
    prefetch_line((const char *)record + bytes - 1);
}
