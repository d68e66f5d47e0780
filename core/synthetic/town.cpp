#include "core/synthetic/town.h"

#include "core/base/launch.h"
#include "core/synthetic/town_kernel.h"

namespace maquette::synthetic {

std::vector<Camera> townCameras(const TownFlight& flight) {
    constexpr double kAltitude = 80, kStep = 17, kLineGap = 31, kPitch = radians(12.0), kSway = radians(3.0);
    const Lensd lens = centredLens(flight.width, flight.height, 0.9 * flight.width, -0.05);
    const int perLine = int(std::ceil(std::sqrt(flight.count)));
    std::vector<Camera> cameras;
    for (int i = 0; i < flight.count; ++i) {
        Random random(2, i);
        const auto jitter = [&] {
            return Vec3d{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
        };
        const int line = i / perLine;
        const bool returns = line % 2 == 1;
        const Vec3d eye =
            Vec3d{line * kLineGap, (returns ? perLine - 1 - i % perLine : i % perLine) * kStep, kAltitude} +
            jitter();
        const Vec3d ahead{0, returns ? -std::tan(kPitch) : std::tan(kPitch), -1};
        const Mat3d rotation = rotationFromAxisAngle(jitter() * kSway) * lookAt(eye, eye + ahead).rotation;
        cameras.push_back({lens, {rotation, -(rotation * eye)}});
    }
    return cameras;
}

Image<Rgba8> renderTown(Backend& backend, const Camera& camera, int seed) {
    DeviceImage<Rgba8> image(backend, camera.lens.width, camera.lens.height);
    forEachPixel(backend, image.width, image.height,
                 RenderTown{camera.lens.as<float>(), camera.cameraFromWorld.rotation.as<float>(),
                            camera.cameraFromWorld.centre().as<float>(), std::uint32_t(seed), image.view()});
    return image.download();
}

}  // namespace maquette::synthetic
