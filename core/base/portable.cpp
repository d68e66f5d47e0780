#include "core/base/portable.h"

#include <cstdlib>

namespace maquette {

bool cpuHasAvx2() {
#if defined(__x86_64__)
    // The variable lets the tests cover the plain code on a processor that has AVX2.
    static const bool has = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                            __builtin_cpu_supports("bmi2") && std::getenv("MAQUETTE_NO_AVX2") == nullptr;
    return has;
#else
    return false;
#endif
}

}  // namespace maquette
