#pragma once

#include <cmath>
#include <initializer_list>

namespace maquette {

/// One, two or five times a power of ten, and no less than `least`.
[[nodiscard]] inline double roundStepAbove(double least) {
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 5.0})
        if (factor * power >= least) return factor * power;
    return 10 * power;
}

}  // namespace maquette
