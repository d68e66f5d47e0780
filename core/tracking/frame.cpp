#include "core/tracking/frame.h"

#include "core/base/error.h"
#include "core/base/launch.h"

namespace maquette::tracking {
namespace {

bool isRegistered(const Sensor& sensor) {
    constexpr float kRoundingPx = 0.01f;
    const Pinhole &a = sensor.depthCamera, &b = sensor.colorCamera;
    const float gap =
        std::abs(a.fx - b.fx) + std::abs(a.fy - b.fy) + std::abs(a.cx - b.cx) + std::abs(a.cy - b.cy);
    return a.width == b.width && a.height == b.height && gap < kRoundingPx &&
           sensor.colorFromDepth == Vec3f{};
}

}  // namespace

Frame uploadFrame(Backend& backend, const Sensor& sensor, const FrameImages& images) {
    const int width = sensor.depthCamera.width, height = sensor.depthCamera.height;
    require(images.depth.width == width && images.depth.height == height, "a frame has its camera's size");
    const DeviceImage<std::uint16_t> raw(backend, images.depth);
    Frame frame{.depth = {backend, width, height}};
    forEach(backend, width * height,
            DepthToMetres{raw.pixels, 1 / sensor.unitsPerMetre, sensor.maxDepthM, frame.depth.pixels});
    if (images.color.pixels.empty()) return frame;

    DeviceImage<Rgba8> color(backend, images.color);
    Sensor scaled = sensor;
    scaled.colorCamera = sensor.colorCamera.resized(color.width, color.height);
    if (isRegistered(scaled)) {
        frame.color = std::move(color);
    } else {
        frame.color = {backend, width, height};
        forEachPixel(backend, width, height,
                     RegisterColor{scaled, frame.depth.view(), color.view(), frame.color.view()});
    }
    return frame;
}

}  // namespace maquette::tracking
