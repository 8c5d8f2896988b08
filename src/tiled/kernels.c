#include "tiled/kernels.h"

extern const Kernels kernels_plain, kernels_avx2, kernels_avx512;

const char *const kernel_names[] = {"avx512", "avx2", "plain", NULL};

const Kernels *kernels_find(const char *name) {
    const Kernels *usable[] = {
#ifdef __x86_64__
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("fma") ? &kernels_avx512 : NULL,
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &kernels_avx2 : NULL,
#endif
        &kernels_plain};
    for (size_t i = 0; i < COUNT_OF(usable); i++)
        if (usable[i] && (!name || strcmp(name, usable[i]->name) == 0))
            return usable[i];
    return NULL;
}
