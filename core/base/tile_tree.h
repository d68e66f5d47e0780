#pragma once

#include <string>
#include <vector>

#include "core/base/vec.h"

namespace maquette {

/// A part of a model at one level of detail. Its children together show the same part in more.
struct TileNode {
    std::string name;
    Vec3f low, high;   ///< The box around it and its children.
    double error = 0;  ///< The size of what it fails to show; 0 for a tile without children.
    std::vector<TileNode> children;
};

}  // namespace maquette
