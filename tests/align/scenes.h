#pragma once

#include "core/synthetic/range_scans.h"
#include "core/synthetic/sample_scenes.h"
#include "tests/align/trials.h"

namespace maquette::test {

/// Scans of the sample scene from at most 40° apart, each in its scanner's frame. A ray is about 5 mm from
/// the next.
inline std::vector<TrueScan> sampleScans(int count, int width = 160) {
    const synthetic::Scene scene = synthetic::sampleScene();
    std::vector<TrueScan> scans;
    for (const synthetic::Camera& camera : synthetic::sampleCameras(
             {.count = count, .width = width, .height = width * 3 / 4, .maxStepDegrees = 40}))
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

/// Squares of a long strip of hills, each 2 wide and `step` beyond the one before. With a step of 1, each
/// overlaps only its two neighbours.
inline std::vector<TrueScan> stripScans(int count, float step, int side = 70) {
    Random random(1);
    std::vector<Vec3f> hills(std::size_t(40 * (step * float(count) + 2)));  // A place, and a height.
    for (Vec3f& hill : hills)
        hill = {random.uniform(-1, step * float(count) + 1), random.uniform(-1, 1),
                random.uniform(-0.1f, 0.1f)};
    std::vector<TrueScan> scans(count);
    for (int i = 0; i < count; ++i) {
        for (int k = 0; k < side * side; ++k) {
            Vec3f point{step * float(i) + random.uniform(-1, 1), random.uniform(-1, 1),
                        0.0005f * random.normal()};
            for (const Vec3f hill : hills)
                if (const float off = square(point.x - hill.x) + square(point.y - hill.y); off < 0.2f)
                    point.z += hill.z * std::exp(-off / 0.02f);
            scans[i].geometry.positions.push_back(point);
        }
    }
    return scans;
}

/// Scans from all around a standing leaf: a wavy blade, 2 wide, with a thick rib. Its two faces lie about one
/// and a half cells apart.
inline std::vector<TrueScan> leafScans(int count) {
    const auto pointAt = [](float turn, float height) {
        const float x = std::cos(turn) * std::sqrt(1 - square(height)), y = std::sin(turn);
        const float rib = 0.25f * std::exp(-square((x - 0.3f * height - 0.2f) / 0.2f)), blade = 0.025f;
        const float bend =
            0.07f * std::sin(7 * x + 2 * x * x + height) * std::cos(6 * height + 2 * x + 1) + 0.1f * x * x;
        return Vec3f{x, bend + y * (blade + rib * (1 + 0.4f * std::sin(9 * height + 2 * y))), 0.7f * height};
    };
    std::vector<TrueScan> scans(count);
    for (int i = 0; i < count; ++i) {
        constexpr float kStep = 1e-3f;
        Random random(i);
        const float azimuth = float(2 * kPi * (i + 0.5) / count);
        const Vec3f eye{std::cos(azimuth), std::sin(azimuth), 0};
        for (int k = 0; k < 30'000; ++k) {
            const float turn = random.uniform(0, 2 * kPi), height = random.uniform(-0.95f, 0.95f);
            const Vec3f point = pointAt(turn, height);
            const Vec3f normal =
                cross(pointAt(turn + kStep, height) - point, pointAt(turn, height + kStep) - point);
            if (dot(normalized(normal), eye) < 0.3f) continue;
            scans[i].geometry.positions.push_back(point);
            scans[i].geometry.normals.push_back(normalized(normal));
        }
    }
    return scans;
}

}  // namespace maquette::test
