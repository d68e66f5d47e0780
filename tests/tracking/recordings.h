#pragma once

#include "core/synthetic/recording.h"
#include "core/tracking/tracker.h"

namespace maquette::test {

/// Rendered frames, and where they were taken.
struct RenderedRecording {
    tracking::Sensor sensor;
    std::vector<std::shared_ptr<const tracking::FrameImages>> frames;
    std::vector<Rigid3d> worldFromCamera;

    void add(const synthetic::Scene& scene, const synthetic::Camera& camera) {
        synthetic::Rendering rendering = synthetic::render(scene, camera);
        sensor.depthCamera = sensor.colorCamera = camera.pinhole();
        frames.push_back(std::make_shared<tracking::FrameImages>(tracking::FrameImages{
            synthetic::sensedDepth(rendering, camera, frames.size()), std::move(rendering.color)}));
        worldFromCamera.push_back(inverse(camera.cameraFromWorld));
    }
    /// Appends the frames of another from `first` up to `end`.
    RenderedRecording& take(const RenderedRecording& other, int first, int end, int step = 1) {
        sensor = other.sensor;
        for (int i = first; i < end; i += step) {
            frames.push_back(other.frames[i % other.frames.size()]);
            worldFromCamera.push_back(other.worldFromCamera[i % other.frames.size()]);
        }
        return *this;
    }
    template <class Change>
    void edit(std::size_t frame, const Change& change) {
        const auto copy = std::make_shared<tracking::FrameImages>(*frames[frame]);
        change(*copy);
        frames[frame] = copy;
    }
    [[nodiscard]] tracking::FrameSource source() const {
        return [this](int frame) { return frames[frame]; };
    }
    [[nodiscard]] icp::DepthPyramid pyramid(Backend& backend, int index) const {
        const tracking::Frame frame = uploadFrame(backend, sensor, *frames[index]);
        icp::DepthPyramid result(backend, sensor.depthCamera);
        result.build(frame.depth.pixels, frame.color.pixels);
        return result;
    }
    [[nodiscard]] Rigid3d trueMotion(int target, int source) const {
        return inverse(worldFromCamera[target]) * worldFromCamera[source];
    }
};

struct PoseError {
    double metres = 0, degrees = 0;
};

inline PoseError errorOf(const Rigid3d& found, const Rigid3d& truth) {
    const Rigid3d gap = inverse(truth) * found;
    return {norm(gap.translation), degrees(norm(axisAngleOf(gap.rotation)))};
}

/// Once around the sample scene, in 72 frames. Its rows are no multiple of a vector's width.
inline const RenderedRecording& lap() {
    static const RenderedRecording recording = [] {
        RenderedRecording made;
        const synthetic::Scene scene = synthetic::recordingScene();
        for (int frame = 0; frame < 72; ++frame) made.add(scene, synthetic::recordingCamera(2 * frame, 204));
        return made;
    }();
    return recording;
}

/// Steps of 2 cm along a flat wall, which is bare if `contrast` is 0.
inline RenderedRecording alongAWall(int count, float contrast) {
    synthetic::Scene scene;
    scene.add(synthetic::box({0, 1.7, -5}, {10, 1, 10}), {.grain = 0.3f, .contrast = contrast});
    RenderedRecording recording;
    for (int frame = 0; frame < count; ++frame) {
        const Vec3d eye{0.02 * frame, 0, 0.005 * frame};
        recording.add(
            scene, {synthetic::centredLens(160, 120, 130), synthetic::lookAt(eye, eye + Vec3d{0.1, 1, 0})});
    }
    return recording;
}

}  // namespace maquette::test
