#pragma once

#include "core/base/random.h"
#include "core/splat/painter.h"

namespace maquette::test {

/// It stands `distance` from the origin and looks at it.
inline SplatCamera cameraAround(Vec3f turn, float distance, int width, int height) {
    const auto focal = float(width);
    return {{focal, 1.1f * focal, 0.48f * float(width), 0.53f * float(height), width, height},
            {rotationFromAxisAngle(turn), {0, 0, distance}}};
}

/// In the cube from -1 to 1, with sizes about `size` and colours that change with the direction by `sheen`.
inline SplatList randomSplats(int count, float size, float sheen, float meanLogit = 0) {
    SplatList list;
    for (int i = 0; i < count; ++i) {
        Random random(5, i);
        const auto three = [&](float low, float high) {
            return Vec3f{random.uniform(low, high), random.uniform(low, high), random.uniform(low, high)};
        };
        list.splats.push_back({.position = three(-1, 1),
                               .logit = meanLogit + random.uniform(-1, 1),
                               .logScale = three(std::log(size / 2), std::log(size * 2)),
                               .rotation = quaternionOf(rotationFromAxisAngle(three(-2, 2)))});
        SplatColor& color = list.colors.emplace_back(splat::plainColor(three(0.25f, 0.9f)));
        for (auto& channel : color.terms)
            for (int term = 1; term < SplatColor::kTerms; ++term)
                channel[term] = random.uniform(-sheen, sheen);
    }
    return list;
}

inline SplatScene sceneOf(Backend& backend, const SplatList& list) {
    return {{backend, list.splats}, {backend, list.colors}};
}

inline DeviceImage<Rgba8> pictureOf(Backend& backend, const SplatList& list, const SplatCamera& camera,
                                    const SplatExposure& exposure = {}) {
    SplatPainter painter(backend);
    painter.draw(sceneOf(backend, list).spans(), camera);
    return painter.developed(exposure);
}

}  // namespace maquette::test
