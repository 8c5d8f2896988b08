/* The lanes of the kernel templates as plain doubles, one contact at a time. */
#pragma once

#include "base/vec3.h"
#include "problem/kernels/template.h"

enum { WIDTH = 1 };

typedef double Real;

#define real_all(value) ((double)(value))
#define real_load(from) (*(from))
#define real_store(to, value) (*(to) = (value))
#define real_min lesser
#define real_max greater
#define real_sqrt sqrt
#define real_sign(value) ((value) < 0 ? -1.0 : 1.0)
