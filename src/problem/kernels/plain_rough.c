#define ROUGH
#define KERNELS kernels_plain_rough
#define KERNELS_NAME "plain"

#include "problem/kernels/plain.h"
