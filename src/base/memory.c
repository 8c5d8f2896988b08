#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise.
#include "base/memory.h"

#include <assert.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/prefetch.h"

enum { HUGE_PAGE = 1 << 21, LARGE_BLOCK = 1 << 22, WORTH_RELEASING = 8 << 20, AMPLY_GROWN = 64 << 20 };

static void *checked(void *block, size_t count, size_t size) {
    if (!block) {
        fprintf(stderr, "talus: out of memory for %zu items of %zu bytes; use more nodes\n", count, size);
        abort();
    }
    return block;
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size), count, size);
}

void memory_give_back(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* Large arrays ask for huge pages, which spare most page faults and misses of the address cache. */
static void *aligned_block(size_t bytes) {
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *block = NULL;
    if (posix_memalign(&block, alignment, (bytes / CACHE_LINE + 1) * CACHE_LINE) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

/* For a part of a large block, from a huge page on. */
static void drop_pages(void *first, size_t bytes) {
    madvise(first, bytes / HUGE_PAGE * HUGE_PAGE, MADV_DONTNEED);
}

void memory_release(void *items, size_t bytes) {
    if (bytes >= WORTH_RELEASING)
        drop_pages(items, bytes);
}

/* Page by page, so that a large array is never there twice. */
static void move_out(char *to, char *from, size_t bytes) {
    size_t moved = 0;
    for (; bytes >= LARGE_BLOCK && moved + HUGE_PAGE <= bytes; moved += HUGE_PAGE) {
        memcpy(to + moved, from + moved, HUGE_PAGE);
        drop_pages(from + moved, HUGE_PAGE);
    }
    memcpy(to + moved, from + moved, bytes - moved);
}

/* Room that is never touched costs nothing, while each move faults in all pages again. But a limit on the
   address space counts it, so the largest arrays get less. */
static size_t room_for(size_t wanted, size_t size) {
    bool is_ample = wanted * size >= HUGE_PAGE && wanted * size < AMPLY_GROWN;
    return is_ample ? 4 * wanted : wanted + wanted / 2 + 1;
}

void *memory_grow(void *items, size_t used, size_t *capacity, size_t wanted, size_t size) {
    size_t room = room_for(wanted, size);
    void *block = NULL;
    if (wanted < SIZE_MAX / 2 / size)
        block = aligned_block(room * size);
    checked(block, wanted, size);
    /* It may lie over pages that were in use before. */
    if (room * size >= LARGE_BLOCK)
        drop_pages(block, room * size);
    if (items && used)
        move_out(block, items, used * size);
    free(items);
    if (*capacity * size >= LARGE_BLOCK)
        memory_give_back();
    *capacity = room;
    return block;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    void *block = memory_zeroed(count, size);
    *array_push(arena) = block;
    return block;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *block = arena_zeroed(arena, count, size);
    return count > 0 ? memcpy(block, items, count * size) : block;
}

void arena_free(Arena *arena) {
    for (size_t i = 0; i < arena->count; i++)
        free(arena->at[i]);
    array_free(arena);
}

/* The figure of getrusage starts from the memory of whatever process has launched this one. */
int64_t memory_peak_bytes(void) {
    static const char key[] = "\nVmHWM:";
    char *status = NULL;
    const char *line =
        g_file_get_contents("/proc/self/status", &status, NULL, NULL) ? strstr(status, key) : NULL;
    int64_t kilobytes = line ? strtoll(line + strlen(key), NULL, 10) : 0;
    g_free(status);
    return 1024 * kilobytes;
}

void memory_free_each(void *const *blocks, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(blocks[i]);
}

void merge_sorted(void *sorted, size_t count, const void *others, size_t other_count, size_t size,
                  RecordOrder *compare) {
    char *records = sorted;
    for (size_t left = other_count; left > 0; left--) {
        const char *other = (const char *)others + (left - 1) * size;
        /* Its place is sought from the end, in strides that double, as it is seldom far from there. */
        size_t stride = 1;
        while (stride <= count && compare(records + (count - stride) * size, other) >= 0)
            stride *= 2;
        size_t first = stride <= count ? count - stride : 0,
               low = first +
                     count_before(other, records + first * size, count - stride / 2 - first, size, compare);
        memmove(records + (low + left) * size, records + low * size, (count - low) * size);
        memcpy(records + (low + left - 1) * size, other, size);
        assert(low == count || compare(other, records + (low + left) * size) < 0);
        count = low;
    }
}

void *memory_aligned(size_t size) {
    size_t capacity = 0;
    return memset(memory_grow(NULL, 0, &capacity, size, 1), 0, size);
}
