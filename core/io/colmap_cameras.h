#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/lens.h"

namespace maquette {

/// One of COLMAP's camera models.
struct ColmapCameraType {
    int number = 0;
    std::string_view name;
    LensModel model = LensModel::Pinhole;
    /// A letter for each parameter: f for both focal lengths, x and y for one, u and v for the principal
    /// point, 1 to 4 for k1 to k4, p and q for p1 and p2, w and h for the size, and 0 for one that a `Lens`
    /// lacks.
    std::string_view parameters;
    /// If it has such: where a direction lands before it is scaled, given the parameters after the principal
    /// point.
    Vec2d (*distorted)(Vec3d ray, const double* terms) = nullptr;

    [[nodiscard]] bool has(char parameter) const {
        return parameters.find(parameter) != std::string_view::npos;
    }
};

/// Null for a model that is unknown.
[[nodiscard]] const ColmapCameraType* colmapCameraType(int number);
[[nodiscard]] const ColmapCameraType* colmapCameraType(std::string_view name);
/// The simplest one that holds this lens exactly, but for its spin.
[[nodiscard]] const ColmapCameraType& colmapCameraTypeFor(const Lensd& lens);

/// The lens itself where a `Lens` can hold it, or else the nearest; nothing if none is near.
[[nodiscard]] std::optional<Lensd> lensOf(const ColmapCameraType& type, Vec2i size,
                                          const std::vector<double>& values);
/// `type` must hold the lens.
[[nodiscard]] std::vector<double> valuesOf(const ColmapCameraType& type, const Lensd& lens);

}  // namespace maquette
