#pragma once

#include "core/pipeline/graph/ports.h"
#include "core/splat/scene.h"

namespace maquette {

/// In the world. Its roster, like its exposures, has every view.
inline constexpr Port<SplatScene> kSplats{{"splats"}};

inline void transfer(Archive& archive, SplatScene& scene) {
    archive(scene.splats, scene.colors, scene.degree, scene.exposures, scene.sky);
}

}  // namespace maquette
