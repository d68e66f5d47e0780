#pragma once

#include <cstdint>
#include <vector>

namespace maquette {

/// A coordinate system as GeoTIFF holds it, and LAS before version 1.4, without the names that it gives.
struct GeoKeys {
    std::vector<std::uint16_t> directory;  ///< Empty if there are none.
    std::vector<double> doubles;
};

}  // namespace maquette
