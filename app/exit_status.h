#pragma once

#include "core/base/error.h"

namespace maquette {

/// As a shell reports a program that SIGINT has ended.
inline constexpr int kInterruptedStatus = 130;

[[nodiscard]] inline int exitStatusOf(Fault fault) {
    return fault == Fault::Input ? 2 : 1;
}

}  // namespace maquette
