#pragma once

#include <string>
#include <string_view>

#include "core/base/lens.h"

namespace maquette {

/// One of COLMAP's camera models that a `Lens` can hold.
struct ColmapCameraType {
    int number = 0;
    std::string_view name;
    LensModel model = LensModel::Pinhole;
    /// A letter for each parameter: f for both focal lengths, x and y for one, u and v for the principal
    /// point, 1 to 4 for k1 to k4, p and q for p1 and p2, and 0 for one that must be zero.
    std::string_view parameters;

    [[nodiscard]] bool has(char parameter) const {
        return parameters.find(parameter) != std::string_view::npos;
    }
};

/// Null for a model that is unknown or that no `Lens` can hold.
[[nodiscard]] const ColmapCameraType* colmapCameraType(int number);
[[nodiscard]] const ColmapCameraType* colmapCameraType(std::string_view name);
/// Also of a model that no `Lens` can hold. One that is unknown goes by its number.
[[nodiscard]] std::string colmapCameraName(int number);
/// The simplest one that holds this lens exactly.
[[nodiscard]] const ColmapCameraType& colmapCameraTypeFor(const Lensd& lens);

/// The number that a letter of `ColmapCameraType::parameters` names; fx for f, and null for 0.
[[nodiscard]] double Lensd::*lensMemberOf(char parameter);

}  // namespace maquette
