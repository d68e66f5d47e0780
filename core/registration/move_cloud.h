#pragma once

#include "core/base/similarity.h"
#include "core/base/span.h"

namespace maquette::registration {

struct MoveCloud {
    Similarity newFromOld;
    Span<Vec3f> positions, normals;
    Span<float> footprints;
    Span<float> deviations;  ///< May be empty.

    MAQUETTE_HD void operator()(int i) const {
        positions[i] = (newFromOld * positions[i].as<double>()).as<float>();
        normals[i] = newFromOld.rotation.as<float>() * normals[i];
        footprints[i] *= float(newFromOld.scale);
        if (!deviations.empty()) deviations[i] *= float(newFromOld.scale);
    }
};

}  // namespace maquette::registration
