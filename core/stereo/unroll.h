#pragma once

#include "core/base/portable.h"

/// Unrolls the next loop on the host too, so that the offsets in it become constants.
#ifdef __CUDACC__
#define MAQUETTE_UNROLL_ALWAYS MAQUETTE_UNROLL
#else
#define MAQUETTE_UNROLL_ALWAYS _Pragma("GCC unroll 32")
#endif

/// Keeps the device's compiler from unrolling the next loop, whose body is large.
#ifdef __CUDA_ARCH__
#define MAQUETTE_KEEP_LOOP _Pragma("unroll 1")
#else
#define MAQUETTE_KEEP_LOOP
#endif
