#pragma once

#include "core/base/portable.h"

/// Unrolls the next loop on the host too, where the compiler would otherwise leave it a loop.
#ifdef __CUDACC__
#define MAQUETTE_UNROLL_FULLY MAQUETTE_UNROLL
#else
#define MAQUETTE_UNROLL_FULLY _Pragma("GCC unroll 16")
#endif
