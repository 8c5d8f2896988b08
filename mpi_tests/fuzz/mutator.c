/* Changing bytes mostly breaks the syntax. So half of the mutations put an awkward value in place of a
   number, which reaches the code behind the parser. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/hash.h"
#include "base/memory.h"

/* libFuzzer has the first, and looks for the second. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static const char *const awkward[] = {
    "0",      "-0",     "-1",         "2",          "0.5",   "1e-9",
    "1e9",    "1e-40",  "1e40",       "1e-160",     "1e160", "1e308",
    "-1e308", "5e-324", "2147483647", "4294967296", "9e15",  "9223372036854775807",
    "nan",    "inf",    "[]",         "{}",         ""};

static bool in_number(uint8_t letter) {
    return isdigit(letter) || letter == '.' || letter == '-' || letter == 'e';
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t start = hash_word(1, seed) % (size + 1);
    while (start < size && !isdigit(data[start]))
        start++;
    const char *value = awkward[hash_word(2, seed) % COUNT_OF(awkward)];
    size_t end = start, length = strlen(value);
    if (hash_word(3, seed) % 2 || start == size || size + length > room)
        return LLVMFuzzerMutate(data, size, room);
    while (start > 0 && in_number(data[start - 1]))
        start--;
    while (end < size && in_number(data[end]))
        end++;
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)value[i];
    return size - (end - start) + length;
}
