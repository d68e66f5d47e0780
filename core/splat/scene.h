#pragma once

#include <functional>

#include "core/base/buffer.h"
#include "core/base/lens.h"
#include "core/base/similarity.h"
#include "core/base/splat.h"

namespace maquette {

/// Splats as kernels see them.
struct SplatSpans {
    Span<const Splat> splats;
    Span<const SplatColor> colors;
};

struct SplatCamera {
    Pinhole pinhole;
    Rigid3f cameraFromWorld;
    float nearest = 0;  ///< Splats at a lesser depth are not drawn.
};

/// How a photo shows the scene's colours, which run from 0 to 1.
struct SplatExposure {
    Vec3f gain{1, 1, 1}, offset;

    MAQUETTE_HD float of(float value, int channel) const { return value * gain[channel] + offset[channel]; }
};

/// The sphere on which the sky is drawn.
struct SplatSky {
    Vec3f centre;
    float radius = 0;

    [[nodiscard]] MAQUETTE_HD bool holds(Vec3f position) const {
        return norm(position - centre) > radius / 2;
    }
};

/// Splats in a back end's memory.
struct SplatScene {
    Buffer<Splat> splats;
    Buffer<SplatColor> colors;
    int degree = SplatColor::kMaxDegree;
    std::vector<SplatExposure> exposures;  ///< One for each view, held out or not.
    SplatSky sky;

    [[nodiscard]] SplatSpans spans() const { return {splats, colors}; }
    [[nodiscard]] SplatList download() const { return {splats.download(), colors.download(), degree}; }
};

/// The splats whose centres are wanted. Throws `empty_crop` if there are none.
[[nodiscard]] SplatScene partWhere(const SplatScene& scene, const std::function<bool(Vec3f)>& isWanted);

/// Also turns the harmonics, so that each splat looks the same from a camera that has moved with it.
void transform(SplatList& list, const Similarity& newFromOld);

}  // namespace maquette
