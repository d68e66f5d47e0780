#pragma once

#include "core/pipeline/stages/elevation_stage.h"

namespace maquette {

/// It lies on the pixels of the elevation models' layout. core/pipeline/maps.h reads it.
struct Orthophoto {
    RasterIndex colors;
    RasterGrid plan;
    Image<std::uint16_t> photos;  ///< For each cell of the plan, a place in the roster; 65535 for none.
};

inline constexpr Port<Orthophoto> kOrtho{{"ortho"}};
inline constexpr PortName kOrthoBlocks{"ortho_blocks"};

inline void transfer(Archive& archive, Orthophoto& ortho) {
    archive(ortho.colors, ortho.plan, ortho.photos);
}

}  // namespace maquette
