#include "core/tracking/key_frames.h"

#include <algorithm>

#include "core/tracking/places.h"

namespace maquette::tracking {

std::vector<int> keyFrames(const SparseModel& poses, const Sensor& sensor) {
    constexpr double kKeySpacing = kPlaceSpacing * 2 / 3;
    std::vector<int> keys;
    for (int frame = 0; frame < int(poses.photos.size()); ++frame) {
        const auto isAlike = [&](int key) {
            return viewChange(inverse(poses.photos[key].cameraFromWorld),
                              inverse(poses.photos[frame].cameraFromWorld),
                              sensor.typicalDepthM) < kKeySpacing;
        };
        if (poses.photos[frame].placed && std::none_of(keys.rbegin(), keys.rend(), isAlike))
            keys.push_back(frame);
    }
    return keys;
}

DepthMap witnessOf(Backend& backend, const Sensor& sensor, const Image<std::uint16_t>& raw,
                   const Rigid3d& cameraFromWorld) {
    constexpr int kWitnessWidth = 320;
    Sensor small = sensor;
    const int stride = ceilDiv(raw.width, kWitnessWidth);
    small.depthCamera = sensor.depthCamera.resized(raw.width / stride, maxOf(raw.height / stride, 1));
    FrameImages images{.depth = {small.depthCamera.width, small.depthCamera.height}};
    for (int y = 0; y < images.depth.height; ++y)
        for (int x = 0; x < images.depth.width; ++x)
            images.depth(x, y) = raw((2 * x + 1) * raw.width / (2 * images.depth.width),
                                     (2 * y + 1) * raw.height / (2 * images.depth.height));
    return {small.depthCamera, cameraFromWorld.as<float>(), uploadFrame(backend, small, images).depth};
}

}  // namespace maquette::tracking
