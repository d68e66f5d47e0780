#pragma once

#include "core/synthetic/range_scans.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/align/trials.h"

namespace maquette::test {

/// Scans of the sample scene from 40° apart, each in its scanner's frame. A ray is about 5 mm from the next.
inline std::vector<TrueScan> sampleScans(int count) {
    const synthetic::Scene scene = synthetic::sampleScene();
    std::vector<TrueScan> scans;
    for (const synthetic::Camera& camera :
         synthetic::sampleCameras({.count = count, .width = 160, .height = 120, .maxStepDegrees = 40}))
        scans.push_back({synthetic::rangeScan(scene, camera, 0.0002f, int(scans.size())),
                         inverse(camera.cameraFromWorld)});
    return scans;
}

/// A square of the given width, with the height `heightAt(x, y)` for x and y from -1 to 1.
template <class Height>
Geometry sheet(float width, const Height& heightAt) {
    Geometry cloud;
    for (int row = 0; row < 90; ++row) {
        for (int column = 0; column < 90; ++column) {
            const float x = float(column) / 45 - 1, y = float(row) / 45 - 1;
            cloud.positions.push_back(Vec3f{x, y, heightAt(x, y)} * (width / 2));
        }
    }
    return cloud;
}

inline Geometry waves(float width) {
    return sheet(width,
                 [](float x, float y) { return 0.15f * std::sin(7 * x + y * y) * std::cos(5 * y + x); });
}

}  // namespace maquette::test
