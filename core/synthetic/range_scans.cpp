#include "core/synthetic/range_scans.h"

#include "core/base/random.h"

namespace maquette::synthetic {

Geometry rangeScan(const Scene& scene, const Camera& camera, float noise, int seed, bool colored) {
    constexpr float kLeastCosine = 0.2f;
    const Rendering seen = colored ? render(scene, camera) : renderGeometry(scene, camera);
    const Pinhole pinhole = camera.pinhole();
    const Mat3f rotation = camera.cameraFromWorld.rotation.as<float>();
    Random random(seed);
    Geometry scan;
    for (int y = 0; y < pinhole.height; ++y) {
        for (int x = 0; x < pinhole.width; ++x) {
            const Vec3f ray{(float(x) + 0.5f - pinhole.cx) / pinhole.fx,
                            (float(y) + 0.5f - pinhole.cy) / pinhole.fy, 1};
            if (-dot(rotation * seen.normals(x, y), normalized(ray)) < kLeastCosine) continue;
            scan.positions.push_back(ray * (seen.depth(x, y) + noise * random.normal()));
            if (colored) scan.colors.push_back(seen.color(x, y));
        }
    }
    return scan;
}

}  // namespace maquette::synthetic
