/* Allocation and growing arrays. Running out of memory ends the process with a message: a rank that
   returned an error instead would leave the others waiting for it. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed, never null, and freed with free(). */
void *memory_zeroed(size_t count, size_t size);

/* The same for one item that begins on a cache line. */
void *memory_aligned(size_t size);

/* Returns freed pages to the system. Network libraries that MPI loads tell malloc never to do that itself,
   and every outgrown array would then count against the job's memory. */
void memory_give_back(void);

/* Returns the pages of an array whose contents are no longer needed, if they are enough to be worth the page
 * faults of its next use. It stays allocated, and may read as zeros. */
void memory_release(void *items, size_t bytes);

/* Of this process so far. */
int64_t memory_peak_bytes(void);

/* Moves the `used` items to a cache-line-aligned block with room for at least `wanted`. */
void *memory_grow(void *items, size_t used, size_t *capacity, size_t wanted, size_t size);

/* Arrays start out zeroed, and keep their storage when emptied, so that a step allocates little.
   The macros evaluate their arguments more than once. */
#define ARRAY(Type)             \
    struct {                    \
        Type *at;               \
        size_t count, capacity; \
    }

#define array_reserve(array, wanted)                                                                   \
    ((void)((wanted) > (array)->capacity || !(array)->at                                               \
                ? (array)->at = memory_grow((array)->at, (array)->count, &(array)->capacity, (wanted), \
                                            sizeof *(array)->at)                                       \
                : NULL))

#define array_bytes(array) ((array)->count * sizeof *(array)->at)

/* New items are left unset. */
#define array_resize(array, wanted) (array_reserve(array, wanted), (void)((array)->count = (wanted)))

#define array_reset_zeroed(array, wanted)             \
    ((array)->count = 0, array_resize(array, wanted), \
     (void)memset((array)->at, 0, (array)->count * sizeof *(array)->at))

#define array_extend_zeroed(array, wanted)                                                             \
    (array_reserve(array, wanted),                                                                     \
     (void)memset((array)->at + (array)->count, 0, ((wanted) - (array)->count) * sizeof *(array)->at), \
     (void)((array)->count = (wanted)))

/* A pointer to one more item, which is left unset. */
#define array_push(array) (array_reserve(array, (array)->count + 1), &(array)->at[(array)->count++])

#define array_sort(array, compare) \
    ((array)->count > 1 ? qsort((array)->at, (array)->count, sizeof *(array)->at, compare) : (void)0)

/* Empties an array that is idle for a part of each step. */
#define array_release(array) (memory_release((array)->at, array_bytes(array)), (void)((array)->count = 0))

#define array_free(array) (free((array)->at), (void)memset((array), 0, sizeof *(array)))

/* Frees each of the blocks, such as the `at` of every array in a struct. */
#define free_all(...) memory_free_each((void *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})))
void memory_free_each(void *const *blocks, size_t count);

typedef ARRAY(double) Doubles;
typedef ARRAY(int32_t) Indices;

/* Items that an arena owns. */
#define LIST(Type)    \
    struct {          \
        Type *at;     \
        size_t count; \
    }

/* Negative, zero or positive, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef int RecordOrder(const void *, const void *);

/* For int32_t. */
static inline int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

/* How many of the sorted records come before `key`. */
static inline size_t count_before(const void *key, const void *sorted, size_t count, size_t size,
                                  RecordOrder *compare) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare((const char *)sorted + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts other sorted records among the `count` of `sorted`, which has room for them. */
void merge_sorted(void *sorted, size_t count, const void *others, size_t other_count, size_t size,
                  RecordOrder *compare);

/* Many small blocks that are freed together. */
typedef ARRAY(void *) Arena;

void *arena_zeroed(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
void arena_free(Arena *arena);
