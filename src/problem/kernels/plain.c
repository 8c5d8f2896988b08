#define KERNELS kernels_plain
#define KERNELS_NAME "plain"
#define ROUGH_KERNELS kernels_plain_rough

#include "problem/kernels/plain.h"
