#include "base/splice.h"

#include <assert.h>

static size_t length_of(const size_t *starts, size_t part) {
    return starts[part + 1] - starts[part];
}

/* Parts that move toward the front go first, and the others from the back, so that none is overwritten before
   it has moved. */
size_t splice_parts(void *items, size_t size, const size_t *starts, Splicing plan) {
    char *bytes = items;
    size_t old_end = starts[plan.parts], added = starts[plan.parts + plan.appended] - old_end,
           place = starts[0];
    char *fresh = memcpy(memory_zeroed(added, size), bytes + old_end * size, added * size);
    for (size_t part = 0; part < plan.parts; place += length_of(starts, plan.source[part++]))
        if (plan.source[part] == part && place < starts[part])
            memmove(bytes + place * size, bytes + starts[part] * size, length_of(starts, part) * size);
    size_t count = place;
    for (size_t part = plan.parts; part-- > 0;) {
        size_t source = plan.source[part], length = length_of(starts, source);
        place -= length;
        if (source != part)
            memcpy(bytes + place * size, fresh + (starts[source] - old_end) * size, length * size);
        else if (place > starts[part])
            memmove(bytes + place * size, bytes + starts[part] * size, length * size);
    }
    free(fresh);
    return count;
}

size_t splice_elements(void *elements, size_t count, size_t size, const size_t *starts, Splicing plan) {
    if (count == 0)
        return 0;
    size_t items = starts[plan.parts + plan.appended], each = count / items;
    assert(each * items == count);
    return each * splice_parts(elements, each * size, starts, plan);
}
