#pragma once

#include <memory>

#include "core/base/geometry.h"
#include "core/base/similarity.h"

namespace maquette {

struct PlacedCloud {
    std::shared_ptr<const DeviceCloud> cloud;
    Similarity worldFromCapture;
    bool hasColor = true;
};

/// One cloud in the world. Where captures overlap the more precise one gives the surface, and points without
/// colour take that of a capture that has some.
[[nodiscard]] DeviceCloud combineClouds(Backend& backend, const std::vector<PlacedCloud>& clouds);

/// Moves the positions, turns the normals and scales the footprints.
[[nodiscard]] DeviceCloud transformed(const DeviceCloud& cloud, const Similarity& newFromOld);

}  // namespace maquette
